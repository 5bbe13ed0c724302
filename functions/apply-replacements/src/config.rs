//! The pieces of config that sources and targets share.

use krmwasm_sdk::prelude::*;

/// A source's or target's `options`.
pub struct Options {
    /// Empty for the whole value.
    pub delimiter: String,
    pub index: i64,
    pub create: bool,
}

impl Options {
    pub fn read(owner: &Field<'_>) -> Result<Self> {
        let options = field(owner, "options");
        Ok(Self {
            delimiter: text(&field(&options, "delimiter"))?.into(),
            index: field(&options, "index").get()?.unwrap_or(0),
            create: field(&options, "create").get()?.unwrap_or(false),
        })
    }
}

/// Go reads a config's keys in any case, so `fieldpath` is common.
pub fn field<'a>(owner: &Field<'a>, key: &str) -> Field<'a> {
    let mut keys = owner.entries().map(|(written, _)| written);
    owner.field(keys.find(|written| written.eq_ignore_ascii_case(key)).unwrap_or(key))
}

/// A scalar as it is spelled, or nothing.
pub fn text<'a>(field: &Field<'a>) -> Result<&'a str> {
    match field.node().filter(|node| !node.is_null()).and_then(Node::text) {
        Some(text) => Ok(text),
        None => Ok(field.get()?.unwrap_or_default()),
    }
}

/// Reads each item of a list that may be absent.
pub fn list<T>(field: &Field<'_>, read: impl Fn(&Field<'_>) -> Result<T>) -> Result<Vec<T>> {
    if field.node().is_some_and(|node| !node.is_sequence() && !node.is_null()) {
        return Err(Error::at(field, "this field must be a list"));
    }
    field.items().map(|item| read(&item)).collect()
}
