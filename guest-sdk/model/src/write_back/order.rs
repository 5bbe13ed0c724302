//! The order of items after a step, among themselves and within their files.

use std::collections::HashMap;

use super::Item;

/// What to sort each item by, given its position in the function's output. A deleted one has `None`.
pub(super) fn ranks(
    mut positions: Vec<Option<usize>>,
    sent: &[usize],
    may_reorder: bool,
) -> Vec<Option<usize>> {
    for (at, position) in positions.iter_mut().enumerate().filter(|_| !may_reorder) {
        *position = (position.is_some() || sent.binary_search(&at).is_err()).then_some(at);
    }
    positions
}

/// Sorts the items by `ranks`, and drops those that have none. Every id is below `id_limit`.
pub(super) fn arrange(items: &mut Vec<Item>, ranks: &[Option<usize>], id_limit: usize) {
    let mut by_id = vec![None; id_limit];
    for (item, rank) in items.iter().zip(ranks) {
        by_id[item.id] = *rank;
    }
    items.retain(|item| by_id[item.id].is_some());
    items.sort_by_cached_key(|item| by_id[item.id]);
    number_arrivals(items);
}

/// Puts each item that has a file but no index after the others in that file.
fn number_arrivals(items: &mut [Item]) {
    let origins = || items.iter().filter_map(|item| item.origin.as_ref());
    let unnumbered = origins().filter(|origin| origin.index.is_none());
    let mut next: HashMap<String, usize> = unnumbered.map(|new| (new.file.clone(), 0)).collect();
    for (file, index) in origins().filter_map(|origin| origin.slot()) {
        if let Some(next) = next.get_mut(file) {
            *next = index.saturating_add(1).max(*next);
        }
    }
    for origin in items.iter_mut().filter_map(|item| item.origin.as_mut()) {
        if let Some(next) = next.get_mut(&origin.file).filter(|_| origin.index.is_none()) {
            (origin.index, *next) = (Some(*next), next.saturating_add(1));
        }
    }
}
