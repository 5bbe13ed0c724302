//! Lists without a merge key, which a patch can only replace.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Document;

use crate::directive::{self, Action, DELETE_FROM, PATCH};
use crate::fault::{Fault, Outcome};

/// The list that `patch` gives, without its directives.
pub fn replacement(patch: Node<'_>) -> Outcome<Document> {
    check(patch)?;
    let mut list = Document::from_node(patch);
    let collections = list.root().descendants().filter(|node| node.text().is_none());
    for id in collections.map(Node::id).collect::<Vec<_>>() {
        let mut collection = list.node_mut(id);
        if collection.as_node().is_sequence() {
            collection.retain(|item| !directive::is_about_list(item));
        } else {
            collection.retain_keys(|key| !directive::is_directive(key));
        }
    }
    Ok(list)
}

/// An order about single items shows that the patch is not the whole list, so replacing would lose
/// the rest.
fn refusal(directive: Node<'_>) -> Fault {
    let cause = "this needs a list with a merge key, and the schema gives none";
    let way_out = "write the whole list as it should be, use a JSON patch, or add a CRD or \
                   OpenAPI file with `x-kubernetes-list-map-keys`";
    Fault::at(directive, format_args!("{cause}; {way_out}"))
}

fn check(patch: Node<'_>) -> Outcome {
    for (key, value) in patch.entries() {
        if key.starts_with(DELETE_FROM) || key == PATCH && Action::of(patch)? != Action::Replace {
            return Err(refusal(value));
        }
        check(value)?;
    }
    patch.items().try_for_each(|item| match item.get(PATCH) {
        Some(order) if !directive::is_about_list(item) => Err(refusal(order)),
        _ => check(item),
    })
}
