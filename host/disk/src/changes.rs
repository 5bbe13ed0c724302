//! What a run wants changed.

use std::collections::{BTreeMap, btree_map};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Write(Vec<u8>),
    Delete,
}

/// Changes by path, in sorted order. A later change to a path replaces an earlier one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangeSet(BTreeMap<String, Change>);

impl ChangeSet {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn write(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(path.into(), Change::Write(bytes.into()));
    }

    pub fn delete(&mut self, path: impl Into<String>) {
        self.0.insert(path.into(), Change::Delete);
    }
}

/// Gives `get`, `iter`, `len` and `is_empty`.
impl std::ops::Deref for ChangeSet {
    type Target = BTreeMap<String, Change>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl FromIterator<(String, Change)> for ChangeSet {
    fn from_iter<I: IntoIterator<Item = (String, Change)>>(changes: I) -> Self {
        Self(changes.into_iter().collect())
    }
}

impl<'a> IntoIterator for &'a ChangeSet {
    type Item = (&'a String, &'a Change);
    type IntoIter = btree_map::Iter<'a, String, Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
