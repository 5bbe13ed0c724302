//! What tells a list's items apart, as hashes.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::lines::column;
use crate::tree::Shape;
use crate::{Node, Scalar};

/// Kubernetes' merge keys, the most telling first.
const MERGE_KEYS: [&str; 10] = [
    "mountPath",
    "devicePath",
    "name",
    "containerPort",
    "port",
    "ip",
    "topologyKey",
    "uid",
    "key",
    "type",
];

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A collision only costs a larger diff, since paired items are then compared in full.
pub(crate) fn fingerprint(node: Node<'_>) -> u64 {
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

/// An item's merge key with its value, or the name in a scalar such as `--level=2` or `--tls`.
pub(super) fn identity(item: Node<'_>) -> Option<(&str, &str)> {
    match item.text() {
        Some(text) => match text.split_once('=') {
            Some((name, _)) => Some(("=", name)),
            None => text.starts_with("--").then_some(("=", text)),
        },
        None => MERGE_KEYS.iter().find_map(|key| Some((*key, item.get(key)?.text()?))),
    }
}

/// The values of a merge key that two items have, if those differ.
pub(super) fn rival_keys<'a>(old: Node<'a>, new: Node<'a>) -> Option<[&'a str; 2]> {
    let (key, ours) = identity(old)?;
    let theirs = identity(new).or(new.text().map(|text| ("=", text)));
    theirs.filter(|theirs| theirs.0 == key && theirs.1 != ours).map(|theirs| [ours, theirs.1])
}

/// Whether a value is unlikely to stand in two places by chance, as an image or an address is.
pub(crate) fn is_specific(node: Node<'_>) -> bool {
    node.as_str().is_some_and(|text| text.len() >= 6 && text.contains(|c: char| !c.is_alphabetic()))
}

/// The comments in and above an item.
#[derive(Default)]
pub(super) struct Comments {
    pub at_line_ends: Vec<u64>,
    pub on_own_lines: Vec<u64>,
}

impl Comments {
    pub fn of(item: Node<'_>) -> Self {
        let (document, source) = (item.document, &*item.document.source);
        let at_line_ends = item.commented().into_iter().map(|node| hash(node.comment())).collect();
        // From the text, since many of them belong to no node.
        let text = match document.raw(item.id).shape {
            Shape::New => "",
            _ if document.in_flow(item.id) => {
                &source[document.span(item.id).lead as usize..document.raw(item.id).end as usize]
            }
            _ => {
                let lead = document.span(item.id).lead as usize;
                &source[lead..document.entry_end(item.id, column(source, lead))]
            }
        };
        let head = document.head_comment(item.id);
        let lines = head.lines().chain(text.lines()).map(str::trim);
        Self {
            at_line_ends,
            on_own_lines: lines.filter(|line| line.starts_with('#')).map(hash).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.at_line_ends.is_empty() && self.on_own_lines.is_empty()
    }
}

/// Each scalar in an item, with the keys that lead to it, and whether it is specific.
pub(super) fn leaves(item: Node<'_>) -> HashSet<(u64, bool)> {
    let (mut found, mut pending) = (HashSet::new(), vec![(0, item)]);
    while let Some((path, node)) = pending.pop() {
        found.extend(node.text().map(|_| (hash((path, fingerprint(node))), is_specific(node))));
        pending.extend(node.entries().map(|(key, value)| (hash((path, key)), value)));
        pending.extend(node.items().map(|item| (path, item)));
    }
    found
}
