//! One entry of the config.

use std::cell::RefCell;

use base64::prelude::{BASE64_STANDARD, Engine};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::{Finding, Subject};

pub struct Operation<'a> {
    pub index: usize,
    /// A kustomization's field, a builtin config's kind, or a word of the host's own.
    pub kind: &'a str,
    /// The field's value or one of its entries, or the builtin config.
    pub spec: Field<'a>,
    /// What else the host knows that it needs.
    pub context: Field<'a>,
    /// How many of the first and last items belong to outer layers.
    pub before: usize,
    pub after: usize,
    pub warnings: RefCell<Vec<Error>>,
    files: Field<'a>,
    is_in_kustomization: bool,
}

impl<'a> Operation<'a> {
    pub fn read(index: usize, entry: &Field<'a>) -> Result<Self> {
        Ok(Self {
            index,
            kind: entry.field("kind").require()?,
            spec: entry.field("spec"),
            context: entry.field("context"),
            before: entry.field("before").require()?,
            after: entry.field("after").require()?,
            warnings: RefCell::default(),
            is_in_kustomization: entry.field("isInKustomization").require()?,
            files: entry.field("files"),
        })
    }

    /// Whether a builtin config declared it, which then names its own fields.
    pub fn is_builtin_config(&self) -> bool {
        self.kind.starts_with(char::is_uppercase)
    }

    pub fn decode<T: Deserialize<'a>>(&self) -> Result<T> {
        decode(&self.spec)
    }

    /// Like [`decode`](Self::decode), for a spec that is a field's entry or a whole builtin config.
    pub fn decode_entry<T: Deserialize<'a>>(&self, keys: &[&str]) -> Result<T> {
        let head: &[&str] =
            if self.is_builtin_config() { &["apiVersion", "kind", "metadata"] } else { &[] };
        self.check_keys(&self.spec, keys, head).and_then(|()| self.decode())
    }

    /// Any other key is an error in a kustomization. Elsewhere kustomize ignores it, so it is a warning.
    pub fn check_keys(&self, mapping: &Field<'_>, keys: &[&str], more: &[&str]) -> Result<()> {
        let is_known = |key: &str| keys.iter().chain(more).any(|own| own.eq_ignore_ascii_case(key));
        for (key, field) in mapping.entries().filter(|entry| !is_known(entry.0)) {
            let error = Error::at(
                field,
                format!("unknown field `{key}`, expected one of `{}`", keys.join("`, `")),
            );
            if self.is_in_kustomization {
                return Err(error);
            }
            self.warn(error);
        }
        Ok(())
    }

    /// The content of a file, by its path as the spec has it.
    pub fn file(&self, path: &str) -> Result<Vec<u8>> {
        Ok(BASE64_STANDARD.decode(self.files.field(path).require::<&str>()?)?)
    }

    pub fn warn(&self, warning: Error) {
        self.warnings.borrow_mut().push(warning);
    }
}

pub fn decode<'a, T: Deserialize<'a>>(field: &Field<'a>) -> Result<T> {
    let node = field.node().ok_or_else(|| Error::at(field, "this field is required"))?;
    node.decode_in_any_case().map_err(|error| field.resource().error(&error))
}

/// A line of a text that the operation holds: a file by its path, or else the setting of that name.
pub struct Line<'a> {
    pub text: &'a str,
    pub number: usize,
    pub column: usize,
}

impl Subject for Line<'_> {
    fn locate(&self, finding: &mut Finding) {
        finding.tags.insert("text".into(), self.text.into());
        finding.tags.insert("line".into(), self.number.to_string());
        finding.tags.insert("column".into(), self.column.to_string());
    }
}

/// A line with a name that matches nothing. The host suggests the nearest of `names`.
pub struct Misspelt<'a> {
    pub line: Line<'a>,
    pub name: &'a str,
    pub names: Vec<String>,
}

impl Subject for Misspelt<'_> {
    fn locate(&self, finding: &mut Finding) {
        self.line.locate(finding);
        finding.tags.insert("name".into(), self.name.into());
        finding.tags.insert("names".into(), self.names.join(" "));
    }
}
