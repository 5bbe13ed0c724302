//! A resource on its way through a pipeline.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use krmwasm_yaml::{self as yaml, Document, Node, Provenance};

use super::Origin;
use crate::tracking::{self, Stamp};
use crate::{Identity, annotation, paths};

/// Tells one item from all others in this process, whatever functions do to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemKey(usize);

/// A resource, and beside it where it came from.
#[derive(Clone, Debug)]
pub struct Item {
    /// What the host knows it by.
    pub key: ItemKey,
    /// What a step knows it by. Within one package's pipeline these count up from zero.
    pub id: usize,
    /// Only an item from a stream may have none.
    pub origin: Option<Origin>,
    /// Where it was loaded from. A generated item has none.
    pub source: Option<Origin>,
    /// The tracking annotations of the tool that sent it, to be given back to that tool.
    pub caller: Option<Box<Stamp<'static>>>,
    /// The number of the last step that made or changed it.
    pub changed_by: Option<usize>,
    /// The original text with the steps' changes, and none of our tracking annotations.
    pub document: Document,
    /// The last step that gave it another identity, and a digest of the one that it had before.
    pub(super) renamed: Option<(usize, u64)>,
}

impl Item {
    /// An item that no file held.
    pub fn new(document: Document, origin: Option<Origin>) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let key = ItemKey(COUNT.fetch_add(1, Ordering::Relaxed));
        let (source, caller, changed_by, renamed) = Default::default();
        Self { key, id: 0, origin, source, caller, changed_by, document, renamed }
    }

    /// An item that was read from a file.
    pub fn loaded(document: Document, origin: Origin) -> Self {
        Self { source: Some(origin.clone()), ..Self::new(document, Some(origin)) }
    }

    /// The items of each file.
    pub fn by_file(items: &[Self]) -> BTreeMap<&str, Vec<&Self>> {
        let mut files: BTreeMap<&str, Vec<&Self>> = BTreeMap::new();
        for item in items {
            if let Some(origin) = &item.origin {
                files.entry(&origin.file).or_default().push(item);
            }
        }
        files
    }

    /// The folder of its package.
    pub fn package(&self) -> &str {
        self.origin.as_ref().map_or("", Origin::package)
    }

    /// Its top mapping.
    pub fn root(&self) -> Node<'_> {
        self.document.root()
    }

    /// Such as `Deployment/web`.
    pub fn label(&self) -> String {
        Identity::of(self.root()).to_string()
    }

    /// Its tracking annotations, for a step of the package `viewer`.
    pub fn stamp(&self, viewer: &str) -> Stamp<'_> {
        let placed = self.origin.as_ref().map(|origin| Stamp::at(origin.path(), origin.index));
        let package = paths::relative(self.package(), viewer).filter(|folder| !folder.is_empty());
        Stamp {
            id: Some(self.id.to_string().into()),
            package: package.map(|folder| format!("/{folder}").into()),
            ..placed.unwrap_or_default()
        }
    }

    /// Appends it to the `items` for a step of the package `viewer`.
    pub fn write(&self, viewer: &str, out: &mut String) -> Result<(), yaml::Error> {
        let mut document = self.document.clone_for_editing();
        // Whatever a function edits is then one place. An alias stays in the file while it is right.
        document.expand_aliases();
        self.stamp(viewer).apply(document)?.write_item(out);
        Ok(())
    }

    /// Applies the differences in what the step of this `number` returned.
    pub(super) fn merge(&mut self, mut returned: Document, provenance: Provenance, number: usize) {
        tracking::undo(&mut returned, Some(self.root()));
        let before = Identity::parts(self.root());
        if before != Identity::parts(returned.root()) {
            self.renamed = Some((number, super::twins::digest(before)));
        }
        if self.document.root_mut().update(returned.root(), provenance) {
            self.mark_changed(number);
        }
    }

    /// Takes what the step of this `number` returned in place of its own document, if they differ.
    pub(super) fn replace(&mut self, mut returned: Document, number: usize) {
        let is_ours = |key: &str| Stamp::has_key(key) || key == annotation::REBUILT;
        tracking::remove_where(&mut returned, None, is_ours);
        if self.root() != returned.root() {
            (self.document, self.changed_by) = (returned, Some(number));
        }
    }

    /// As in kpt, tracking annotations that were saved in its file go when it changes.
    pub(super) fn mark_changed(&mut self, number: usize) {
        self.changed_by = Some(number);
        tracking::remove_where(&mut self.document, None, Stamp::has_key);
    }
}
