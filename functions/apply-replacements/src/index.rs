//! Finds the resources that have a given name, kind or label without looking at all the others.

use std::collections::{BTreeSet, HashMap};

use krmwasm_sdk::prelude::*;

use crate::select::Attribute;

/// A replacement may change what a later one selects by, so the index follows the writes.
pub struct Index {
    /// The position of every item, and then of each one that was written to.
    log: Vec<usize>,
    columns: HashMap<Attribute, Column>,
}

#[derive(Default)]
struct Column {
    /// How much of the log it has taken in.
    read: usize,
    /// The items that have each value, or had it once.
    holders: HashMap<String, BTreeSet<usize>>,
}

impl Index {
    pub fn new(items: &[Resource]) -> Self {
        Self { log: (0..items.len()).collect(), columns: HashMap::new() }
    }

    pub fn note_write(&mut self, position: usize) {
        self.log.push(position);
    }

    /// The positions, in order, of some items that include all those with the `required` values.
    pub fn candidates(
        &mut self,
        items: &[Resource],
        required: &[(Attribute, String)],
    ) -> Vec<usize> {
        for (attribute, _) in required {
            self.catch_up(items, attribute);
        }
        let holders = required
            .iter()
            .map(|(attribute, value)| self.columns.get(attribute)?.holders.get(value));
        match holders.min_by_key(|holders| holders.map(BTreeSet::len)) {
            Some(fewest) => fewest.into_iter().flatten().copied().collect(),
            None => (0..items.len()).collect(),
        }
    }

    fn catch_up(&mut self, items: &[Resource], attribute: &Attribute) {
        let column = self.columns.entry(attribute.clone()).or_default();
        for &position in &self.log[column.read..] {
            for value in attribute.values(&items[position]) {
                column.holders.entry(value.into()).or_default().insert(position);
            }
        }
        column.read = self.log.len();
    }
}
