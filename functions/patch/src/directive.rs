//! The keys by which a strategic merge patch gives orders.

use krmwasm_sdk::prelude::*;

use crate::fault::{Fault, Outcome};

pub const PATCH: &str = "$patch";
pub const RETAIN_KEYS: &str = "$retainKeys";
/// These two are followed by a list's key.
pub const DELETE_FROM: &str = "$deleteFromPrimitiveList/";
pub const SET_ORDER: &str = "$setElementOrder/";

pub fn is_directive(key: &str) -> bool {
    [PATCH, RETAIN_KEYS].contains(&key)
        || key.starts_with(DELETE_FROM)
        || key.starts_with(SET_ORDER)
}

/// The first directive anywhere in `value`, with its argument.
pub fn first_below(value: Node<'_>) -> Option<(&str, Node<'_>)> {
    let own = value.entries().find(|(key, _)| is_directive(key));
    own.or_else(|| {
        value.items().chain(value.entries().map(|(_, child)| child)).find_map(first_below)
    })
}

/// Whether a list's item speaks of the list, and is not itself data.
pub fn is_about_list(item: Node<'_>) -> bool {
    item.entries().len() == 1 && item.get(PATCH).is_some()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Merge,
    Replace,
    Delete,
}

impl Action {
    /// What a value in a patch asks for. A null deletes.
    pub fn of(patch: Node<'_>) -> Outcome<Self> {
        let holder = patch.items().find(|item| is_about_list(*item)).unwrap_or(patch);
        match holder.get(PATCH).map(|directive| (directive, directive.text())) {
            None if patch.is_null() => Ok(Self::Delete),
            None | Some((_, Some("merge"))) => Ok(Self::Merge),
            Some((_, Some("replace"))) => Ok(Self::Replace),
            Some((_, Some("delete"))) => Ok(Self::Delete),
            Some((other, _)) => Err(Fault::at(other, "`$patch` must be merge, replace or delete")),
        }
    }
}

/// The values that a directive lists.
pub fn listed(directive: Node<'_>) -> Outcome<impl Iterator<Item = Node<'_>>> {
    match directive.is_sequence() {
        true => Ok(directive.items()),
        false => Err(Fault::at(directive, "this directive takes a list")),
    }
}
