//! Where a replacement's value comes from.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Document;

use crate::config::{self, Options};
use crate::index::Index;
use crate::path::FieldPath;
use crate::select::Identity;
use crate::{Generation, walk};

pub enum Source {
    Text(String),
    Field(Identity, FieldPath, Options),
}

impl Source {
    pub fn read(replacement: &Field<'_>) -> Result<Self> {
        let [source, text] = ["source", "sourceValue"].map(|key| config::field(replacement, key));
        match [&source, &text].map(|field| field.node().is_some_and(|node| !node.is_null())) {
            [true, false] => Ok(Self::Field(
                Identity::read(&source, Generation::First)?,
                FieldPath::read(&config::field(&source, "fieldPath"), Generation::First)?,
                Options::read(&source)?,
            )),
            [false, true] => Ok(Self::Text(config::text(&text)?.into())),
            _ => Err(Error::at(replacement, "give either `source` or `sourceValue`")),
        }
    }

    pub fn value(&self, items: &[Resource], index: &mut Index) -> Result<Document> {
        match self {
            Self::Text(text) => Ok(Document::from_value(&text.as_str().into())),
            Self::Field(identity, path, options) => {
                let resource = only_match(items, identity, index)?;
                field_value(resource, path)
                    .and_then(|value| part_of(value, options))
                    .map_err(|error| Error::at(resource, error).context(format!("source `{path}`")))
            }
        }
    }
}

fn only_match<'a>(
    items: &'a [Resource],
    identity: &Identity,
    index: &mut Index,
) -> Result<&'a Resource> {
    let candidates = index.candidates(items, &identity.required());
    let mut matches =
        candidates.iter().map(|position| &items[*position]).filter(|item| identity.matches(item));
    match (matches.next(), matches.next()) {
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => {
            let (first, file) = (first.reference(), first.file().unwrap_or_default());
            let message = format!("source {identity} also matches {first} in {file}; narrow it");
            Err(Error::at(second, message))
        }
        (None, _) => bail!("source {identity} matches no resource"),
    }
}

fn field_value(resource: &Resource, path: &FieldPath) -> Result<Document> {
    let untracked = path.encloses_annotations().then(|| resource.untracked());
    let values = walk::read(untracked.as_ref().unwrap_or(resource).root(), &path.steps);
    let is_filled = |value: &Document| !value.is_empty() && has_content(value.root());
    match <[Document; 1]>::try_from(values) {
        Ok([value]) if is_filled(&value) => Ok(value),
        Err(values) if values.len() > 1 => bail!("{} fields match; pick one", values.len()),
        _ => bail!("the field is missing or empty"),
    }
}

fn has_content(value: Node<'_>) -> bool {
    value.text().is_some() || value.items().len() + value.entries().len() > 0
}

fn part_of(value: Document, Options { delimiter, index, .. }: &Options) -> Result<Document> {
    if delimiter.is_empty() {
        return Ok(value);
    }
    let Some(text) = value.root().text() else {
        bail!("`delimiter` cannot split {}", value.root().type_name());
    };
    let parts: Vec<&str> = text.split(delimiter).collect();
    match usize::try_from(*index).ok().and_then(|index| parts.get(index)) {
        Some(part) => Ok(Document::from_value(&(*part).into())),
        None => bail!("`index` is {index}, but the value has {} part(s)", parts.len()),
    }
}
