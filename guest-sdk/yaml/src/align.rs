//! Decides which items of a changed list are the same items as before.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{Node, Scalar};

/// Where an item of the new list comes from, by index in the old one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Kept(usize),
    Moved(usize),
    Added,
}

/// Whether each item of the new list is the one that had its index.
pub(crate) fn stays_in_place(
    old: Node<'_>,
    new: Node<'_>,
    equal: impl Fn(Node<'_>, Node<'_>) -> bool,
) -> bool {
    let same = |(a, b)| name(a).is_some_and(|own| name(b) == Some(own)) || equal(a, b);
    let count = old.items().len();
    count == new.items().len() && (count == 1 || old.items().zip(new.items()).all(same))
}

/// Pairs items by equal data, then by `name`, then by place.
pub(crate) fn align(old: &[Node<'_>], new: &[Node<'_>]) -> Vec<Source> {
    let (mut sources, mut taken) = (vec![None; new.len()], vec![false; old.len()]);
    pair_by(old, new, &mut sources, &mut taken, |node| Some(fingerprint(node)));
    pair_by(old, new, &mut sources, &mut taken, |node| name(node).map(hash));
    let mut next = 0;
    for source in &mut sources {
        if source.is_none() && taken.get(next) == Some(&false) {
            (*source, taken[next]) = (Some(next), true);
        }
        next = source.map_or(next, |index| index + 1);
    }
    keep_longest_run(&sources)
}

fn name(node: Node<'_>) -> Option<&str> {
    node.get("name")?.text()
}

fn pair_by(
    old: &[Node<'_>],
    new: &[Node<'_>],
    sources: &mut [Option<usize>],
    taken: &mut [bool],
    key: impl Fn(Node<'_>) -> Option<u64>,
) {
    let mut free: HashMap<u64, VecDeque<usize>> = HashMap::new();
    for (index, node) in old.iter().enumerate().filter(|(index, _)| !taken[*index]) {
        if let Some(key) = key(*node) {
            free.entry(key).or_default().push_back(index);
        }
    }
    for (source, node) in sources.iter_mut().zip(new).filter(|(source, _)| source.is_none()) {
        *source = key(*node).and_then(|key| free.get_mut(&key)?.pop_front());
        if let Some(index) = *source {
            taken[index] = true;
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A collision only costs a larger diff, since paired items are then compared in full.
fn fingerprint(node: Node<'_>) -> u64 {
    // Without regard to quotes, which another library may have added or dropped.
    match node.text().map(Scalar::of_plain) {
        Some(Scalar::Null) => 0,
        Some(Scalar::Bool(value)) => hash(value),
        Some(Scalar::Int(value)) => hash((value as f64).to_bits()),
        Some(Scalar::Float(value)) => hash(value.to_bits()),
        Some(Scalar::Str(text)) => hash(text),
        None => {
            let entries = node.entries().map(|(key, value)| hash((key, fingerprint(value))));
            let unordered = entries.fold(1, u64::wrapping_add);
            node.items().fold(unordered, |so_far, item| hash((so_far, fingerprint(item))))
        }
    }
}

/// The most items that are still in order stay where they are; the others move.
fn keep_longest_run(sources: &[Option<usize>]) -> Vec<Source> {
    let (mut run_ends, mut previous) = (Vec::<usize>::new(), vec![None; sources.len()]);
    for (at, source) in sources.iter().enumerate().filter(|(_, source)| source.is_some()) {
        let length = run_ends.partition_point(|end| sources[*end] < *source);
        previous[at] = length.checked_sub(1).map(|shorter| run_ends[shorter]);
        match run_ends.get_mut(length) {
            Some(end) => *end = at,
            None => run_ends.push(at),
        }
    }
    let mut aligned: Vec<_> =
        sources.iter().map(|s| s.map_or(Source::Added, Source::Moved)).collect();
    for at in std::iter::successors(run_ends.last().copied(), |at| previous[*at]) {
        aligned[at] = sources[at].map_or(Source::Added, Source::Kept);
    }
    aligned
}
