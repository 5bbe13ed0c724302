//! Two resources with one identity would overwrite each other in a cluster.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Item, ItemKey};
use crate::{Error, Identity, Resource, Result, annotation, paths};

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Fails if the step of this `number` made two resources of one package alike. Those that were alike
/// before, as a patch and its target are, may stay so.
///
/// The step gave the new items in `aimed` a file itself. Such a one is a variant made on purpose,
/// unless its twin is in that very file.
pub(super) fn check(items: &[Item], number: usize, aimed: &HashSet<ItemKey>) -> Result<()> {
    let former = |item: &Item| item.renamed.filter(|own| own.0 == number).map(|own| own.1);
    if items.iter().all(|item| former(item).is_none()) {
        return Ok(());
    }
    // A lone function takes all folders as one package, but their resources are still apart.
    let files = items.iter().map(|item| paths::split(file_of(item)));
    let packages: HashSet<&str> =
        files.filter(|(_, name)| *name == paths::KPTFILE).map(|(folder, _)| folder).collect();
    let mut holders = HashMap::with_capacity(items.len());
    for item in items {
        let is_package = |folder: &&str| *folder == item.package() || packages.contains(folder);
        let package = paths::ancestors(file_of(item)).find(is_package);
        let holder = holders.entry((package, Identity::parts(item.root()))).or_insert(item);
        let is_variant = || {
            file_of(holder) != file_of(item)
                && [holder.key, item.key].iter().any(|key| aimed.contains(key))
        };
        if former(holder) == former(item) || is_variant() {
            continue;
        } else if !is_applied(holder) {
            *holder = item;
        } else if is_applied(item) {
            return Err(twins(holder, item));
        }
    }
    Ok(())
}

fn file_of(item: &Item) -> &str {
    item.origin.as_ref().map_or("", |origin| &origin.file)
}

/// Whether it reaches a cluster under its name. A function's config does not.
fn is_applied(item: &Item) -> bool {
    let declares = |key| item.root().at(["metadata", "annotations", key]).is_some();
    !annotation::DECLARATIONS.into_iter().any(declares)
        && item.root().text_at(["metadata", "name"]).is_some()
        && !Resource::marks_local_config(item.root())
}

fn twins(first: &Item, second: &Item) -> Error {
    let identity = Identity::of(first.root());
    let namespace = match &*identity.namespace {
        "" => String::new(),
        namespace => format!(" in the namespace {namespace}"),
    };
    let files = match [first, second].map(file_of) {
        ["", _] | [_, ""] => String::new(),
        [one, other] if one == other => format!(", both in {one:?}"),
        [one, other] => format!(", in {one:?} and {other:?}"),
    };
    Error::new(format_args!(
        "the step leaves two of {identity}{namespace}{files}, and one would overwrite the other; \
         rename or remove one, or narrow the step's selectors"
    ))
}
