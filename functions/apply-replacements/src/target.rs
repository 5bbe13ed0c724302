//! Where a replacement's value goes.

use krmwasm_function_field_types::{FieldTypes, loses_spelling};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, MAX_DEPTH, NodeId, Scalar};

use crate::Generation;
use crate::config::{self, Options};
use crate::path::FieldPath;
use crate::select::Selector;
use crate::walk::Writer;

pub struct Target {
    pub select: Selector,
    reject: Vec<Selector>,
    paths: Vec<FieldPath>,
    options: Options,
    generation: Generation,
}

impl Target {
    pub fn read(target: &Field<'_>, generation: Generation) -> Result<Self> {
        let select = config::field(target, "select");
        if !select.node().is_some_and(Node::is_mapping) {
            return Err(Error::at(select, "a target needs `select`; `{}` selects everything"));
        }
        let selector = |field: &Field<'_>| Selector::read(field, generation);
        let paths = config::field(target, "fieldPaths");
        let mut paths = config::list(&paths, |path| FieldPath::read(path, generation))?;
        if paths.is_empty() {
            paths.push(FieldPath::parse("", generation));
        }
        Ok(Self {
            select: selector(&select)?,
            reject: config::list(&config::field(target, "reject"), selector)?,
            paths,
            options: Options::read(target)?,
            generation,
        })
    }

    pub fn selects(&self, item: &Resource) -> bool {
        self.select.selects(item) && !self.reject.iter().any(|reject| reject.rejects(item))
    }

    pub fn write(
        &self,
        item: &mut Resource,
        value: Node<'_>,
        types: &mut FieldTypes,
    ) -> Result<()> {
        let mut write_all = |item: &mut Resource| {
            self.paths.iter().try_for_each(|path| {
                self.write_at(item.document_mut(), path, value, types)
                    .map_err(|error| Error::at(&*item, error).context(format!("target `{path}`")))
            })
        };
        if value.is_mapping() { item.edit_in_place(write_all) } else { write_all(item) }
    }

    fn write_at(
        &self,
        document: &mut Document,
        path: &FieldPath,
        value: Node<'_>,
        types: &mut FieldTypes,
    ) -> Result<()> {
        let Self { generation, options: Options { create, .. }, .. } = *self;
        if path.steps.is_empty() {
            bail!("the path names no field; give one such as metadata.name");
        } else if path.steps.len() > MAX_DEPTH {
            bail!("the path is more than {MAX_DEPTH} fields deep; shorten it");
        }
        let visit = &|document: &mut Document, field, types: &mut FieldTypes| {
            self.write_field(document, field, value, types)
        };
        let top = document.root().id();
        let count =
            Writer { create, generation, types, visit }.below(document, top, &path.steps)?;
        if count == 0 && generation != Generation::First {
            let way_out = if create { "check the path" } else { "set `options.create`" };
            bail!("there is no such field; {way_out}, or leave this resource out");
        }
        Ok(())
    }

    fn write_field(
        &self,
        document: &mut Document,
        field: NodeId,
        value: Node<'_>,
        types: &mut FieldTypes,
    ) -> Result<()> {
        let (present, is_kustomize) =
            (document.node(field), self.generation == Generation::Kustomize);
        let text = match (value.text(), present.text()) {
            (Some(text), _) if self.options.delimiter.is_empty() => text.to_owned(),
            (None, _) if self.options.delimiter.is_empty() => {
                if is_kustomize && present.text().is_some() && !present.is_null() {
                    bail!(
                        "the source is {}, so kustomize would empty the field in silence; give the source a longer path",
                        value.type_name()
                    );
                } else if types.takes_only_scalars(document, present.path()) {
                    bail!(
                        "the field cannot hold {}; give the source a longer path",
                        value.type_name()
                    );
                }
                document.node_mut(field).copy_from(value);
                return Ok(());
            }
            (Some(part), Some(_)) if present.is_null() => self.splice("", part),
            (Some(part), Some(whole)) => self.splice(whole, part),
            _ => bail!("`delimiter` needs a source and a target that are not mappings or lists"),
        };
        let is_source_string = value.as_str().is_some();
        let has_type = present.text().is_some() && !present.is_null();
        match self.generation {
            Generation::Kustomize if present.text().is_none() => {
                document.node_mut(field).copy_from(value)
            }
            Generation::Kustomize => match Scalar::of_plain(&text) {
                // A new field with no text is a null, except where that needs quotes.
                _ if present.as_str().is_some() || text.is_empty() && present.is_in_brackets() => {
                    document.node_mut(field).set_str(&text)
                }
                Scalar::Str(_) if !present.is_null() => {
                    bail!(
                        "the field is {}, and the new value is not; put the field in quotes",
                        present.type_name()
                    )
                }
                // To YAML 1.2, `yes` and `off` are words.
                Scalar::Bool(_) if text.len() <= 3 => document.node_mut(field).set_str(&text),
                _ => document.node_mut(field).set_plain(&text),
            },
            Generation::First => types.overwrite(document, field, &text, |_| is_source_string),
            _ if has_type => types.put(document, field, &text, |own| own.as_str().is_some()),
            Generation::Second if present.is_null() => {
                types.put(document, field, &text, |_| is_source_string && loses_spelling(&text))
            }
            _ => types.put(document, field, &text, |_| is_source_string),
        };
        Ok(())
    }

    /// Puts `part` at `index` among the parts of `whole`, unless an earlier run already has.
    fn splice(&self, whole: &str, part: &str) -> String {
        let Options { delimiter, index, .. } = &self.options;
        let mut parts: Vec<&str> = whole.split(delimiter).collect();
        let new: Vec<&str> = part.split(delimiter).collect();
        let may_be_done = self.generation != Generation::Kustomize;
        let has_more = may_be_done && parts.len() > new.len();
        match usize::try_from(*index) {
            Err(_) if has_more && parts.starts_with(&new) => {}
            Err(_) => parts.insert(0, part),
            Ok(index) if may_be_done && index < parts.len() && parts[index..].starts_with(&new) => {
            }
            Ok(index) if index > parts.len() && has_more && parts.ends_with(&new) => {}
            Ok(index) if index < parts.len() => parts[index] = part,
            Ok(_) => parts.push(part),
        }
        parts.join(delimiter)
    }
}
