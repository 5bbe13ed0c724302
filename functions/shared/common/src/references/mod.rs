//! Keeps references pointing at resources that are renamed or moved.
//!
//! Tell [`Moves`] of each resource before you change its name or namespace, and then let it follow.

mod directory;
mod field;
mod kinds;
pub mod kustomize;
mod moves;
mod search;
mod spelling;
mod table;
#[cfg(test)]
mod tests;

use krmwasm_sdk::Resource;

use kinds::{Kind, Kinds};
pub use moves::Moves;
use search::{Reach, Search};

/// What a field refers to.
#[derive(Clone, Copy)]
struct Reference<'a> {
    kind: Kind<'a>,
    lookup: Lookup<'a>,
    name: &'a str,
}

/// Where a reference's name is looked up, if its kind lives in a namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup<'a> {
    /// In the namespace that the reference gives.
    Stated(&'a str),
    /// In the referrer's own namespace.
    Beside,
    /// The referrer has no namespace, and the reference gives none.
    Anywhere,
}

/// What a reference should say now.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Destination<'a> {
    name: &'a str,
    /// Only if the resource has moved to one.
    namespace: Option<&'a str>,
}

/// A reference to a resource that may or may not exist.
pub struct Mention<'a> {
    pub referrer: &'a Resource,
    pub lookup: Lookup<'a>,
    pub name: &'a str,
}

/// Every reference among `items` to one of Kubernetes' own kinds.
pub fn mentions<'a>(items: &'a [Resource], kind: &str) -> Vec<Mention<'a>> {
    let known_as = |index: usize| items[index].name();
    let (kinds, mut mentions) = (Kinds::among(items, &known_as), Vec::new());
    for referrer in items {
        Search::run(referrer, &kinds, Reach::Everything, &mut |reference| {
            if reference.kind == Kind::built_in(kind) {
                mentions.push(Mention { referrer, lookup: reference.lookup, name: reference.name });
            }
            None
        });
    }
    mentions
}
