//! Records what a step did to each item, for `explain`.

use std::collections::HashMap;

use krmwasm_yaml::Document;

use super::Step;
use crate::package::{Item, ItemKey};

/// An item at one moment.
pub struct Version {
    pub document: Document,
    pub file: Option<String>,
    /// The file that it was read from.
    pub source: Option<String>,
}

/// A created item has no `before`, and a deleted one no `after`.
pub struct Edit {
    pub key: ItemKey,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

impl Version {
    pub fn of(item: &Item) -> Self {
        let [file, source] = [&item.origin, &item.source].map(|at| Some(at.as_ref()?.file.clone()));
        Self { document: item.document.clone(), file, source }
    }
}

/// How `after` differs from the items as `step` found them.
pub fn edits(step: &Step, before: Vec<Item>, after: &[Item]) -> Vec<Edit> {
    let mut now: HashMap<ItemKey, &Item> = after.iter().map(|item| (item.key, item)).collect();
    let mut edits = Vec::new();
    for Item { key, document, origin, source, .. } in before {
        let item = now.remove(&key);
        if item.is_none_or(|item| item.changed_by == Some(step.number)) {
            let [file, source] = [origin, source].map(|at| Some(at?.file));
            let before = Some(Version { document, file, source });
            edits.push(Edit { key, before, after: item.map(Version::of) });
        }
    }
    let created =
        |item: &Item| Edit { key: item.key, before: None, after: Some(Version::of(item)) };
    edits.extend(after.iter().filter(|item| now.contains_key(&item.key)).map(created));
    edits
}
