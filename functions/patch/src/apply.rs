//! One patch on one resource.

use std::cell::RefCell;

use krmwasm_sdk::Schemas;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Document;

use crate::config::Options;
use crate::directive::Action;
use crate::fault::{Fault, Outcome};
use crate::rules::{Dialect, Rules};
use crate::{json_patch, kustomize, merge};

/// Whether a patch asks for its resource to go.
pub fn deletes(patch: Node<'_>) -> Outcome<bool> {
    Ok(patch.is_mapping() && Action::of(patch)? == Action::Delete)
}

/// A list is a JSON patch, and a mapping a strategic merge patch. Returns any warnings. After a fault,
/// `item` is half done.
pub fn apply(
    item: &mut Resource,
    patch: Node<'_>,
    options: &Options,
    schemas: &Schemas,
    dialect: Dialect,
) -> Outcome<Vec<Fault>> {
    let warnings = RefCell::default();
    let rules = Rules::of(item, schemas, dialect, &warnings);
    if patch.is_sequence() {
        patch.items().try_for_each(|operation| json_patch::apply(operation, item, &rules))?;
        return Ok(Vec::new());
    }
    if dialect == Dialect::Kustomize && Action::of(patch)? == Action::Replace {
        let message = "kustomize would ignore this patch in silence: `$patch: replace` does not work on a whole resource; put it under each field that is to be replaced";
        return Err(Fault::at(patch, message));
    }
    let identity: [(&[&str], bool); 4] = [
        (&["apiVersion"], false),
        (&["kind"], options.allow_kind_change),
        (&["metadata", "name"], options.allow_name_change),
        (&["metadata", "namespace"], false),
    ];
    let fixed = identity.into_iter().filter(|(_, may_change)| !may_change);
    let fixed: Vec<_> =
        fixed.map(|(path, _)| (path, item.root().at(path).map(Document::from_node))).collect();
    merge::value(item.root_mut(), patch, &rules)?;
    for (path, own) in fixed {
        let mut root = item.root_mut();
        match (own, path) {
            (Some(own), _) => root.make(path).map_err(Fault::about(patch))?.copy_from(own.root()),
            (None, [parent, key]) => root.at([parent]).is_some_and(|mut own| own.remove(key)),
            (None, _) => false,
        };
    }
    if dialect == Dialect::Kustomize {
        let root = item.root().id();
        kustomize::tidy(item.document_mut(), root, &rules).map_err(|why| Fault::at(patch, why))?;
    }
    Ok(warnings.into_inner())
}
