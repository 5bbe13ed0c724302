//! `replacements`.

use apply_replacements::{Replacement, Replacer};
use krmwasm_sdk::prelude::*;

use crate::layer::Layer;
use crate::operation::Operation;

const IDENTITY: [&str; 5] = ["group", "version", "kind", "name", "namespace"];

/// `replacer` keeps its index from one entry to the next.
pub fn apply(
    operation: &Operation<'_>,
    layer: &mut Layer,
    replacer: &mut Option<Replacer>,
) -> Result<()> {
    check_keys(operation, &operation.spec, "")?;
    if replacer.is_none() {
        layer.write_histories()?;
    }
    let replacer = replacer.get_or_insert_with(|| Replacer::new(&layer.items));
    for at in replacer.apply(&Replacement::as_in_kustomize(&operation.spec)?, &mut layer.items)? {
        layer.facts[at].history.ties.spread(&mut layer.items[at]);
    }
    Ok(())
}

/// `field` stands under `key`. A misspelt `fieldPath` would otherwise mean the name.
fn check_keys(operation: &Operation<'_>, field: &Field<'_>, key: &str) -> Result<()> {
    let keys = match &*key.to_lowercase() {
        "" => vec!["source", "sourceValue", "targets", "path"],
        "source" => [&IDENTITY[..], &["fieldPath", "options"]].concat(),
        "targets" => vec!["select", "reject", "fieldPaths", "options"],
        "select" | "reject" => [&IDENTITY[..], &["labelSelector", "annotationSelector"]].concat(),
        "options" => vec!["delimiter", "index", "encoding", "create"],
        _ => return Ok(()),
    };
    operation.check_keys(field, &keys, &[])?;
    field.items().try_for_each(|item| check_keys(operation, &item, key))?;
    field.entries().try_for_each(|(key, value)| check_keys(operation, &value, key))
}
