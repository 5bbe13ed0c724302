//! A step's input.

use std::sync::Arc;

use krmwasm_model::ListWriter;
use krmwasm_model::write_back::Item;

use super::Step;
use crate::error::Result;
use crate::package::stream::write_items;

/// The items that a step takes, and its ResourceList.
pub struct Sent {
    /// Their indexes among all items, ascending.
    pub indexes: Vec<usize>,
    /// The whole list, once it is written.
    pub stdin: Arc<Vec<u8>>,
    /// Where each one's text starts in it, and where the last one's ends.
    bounds: Vec<usize>,
}

impl Sent {
    /// Also returns the list so far.
    pub fn select(step: &Step, items: &[Item]) -> Result<(Self, ListWriter)> {
        let indexes: Vec<usize> = (0..items.len()).filter(|at| step.selects(&items[*at])).collect();
        let mut list = ListWriter::default();
        let bounds =
            write_items(&mut list, &indexes, |at, out| Ok(items[*at].write(&step.package, out)?))?;
        Ok((Self { indexes, stdin: Arc::default(), bounds }, list))
    }

    pub fn pick<'a>(&self, items: &'a mut [Item]) -> impl Iterator<Item = &'a mut Item> {
        let mut wanted = self.indexes.iter().peekable();
        items
            .iter_mut()
            .zip(0..)
            .filter_map(move |(item, at)| wanted.next_if_eq(&&at).and(Some(item)))
    }

    /// Whether the item in this position was sent as `text`.
    pub fn has_text(&self, position: usize, text: &str) -> bool {
        let bounds = self.bounds.get(position..position + 2);
        bounds.is_some_and(|bounds| self.stdin[bounds[0]..bounds[1]] == *text.as_bytes())
    }
}
