//! Aliases and merge keys: reading through them.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::tree::flag;
use crate::{Document, Kind, Node, NodeId};

impl Document {
    #[inline(always)]
    pub(crate) fn is_merge_key(&self, key: NodeId) -> bool {
        self.raw(key).len == 2 && self.is_unquoted_merge(key)
    }

    fn is_unquoted_merge(&self, key: NodeId) -> bool {
        self.text(key) == "<<"
            && (self.raw(key).has(flag::TYPED) || self.tag(key) == Some("!!merge"))
    }

    /// The mappings that a `<<` names, the one that wins first.
    fn merge_sources(&self, value: NodeId) -> impl Iterator<Item = NodeId> {
        let node = self.node(value);
        node.is_mapping().then_some(node).into_iter().chain(node.items()).map(|n| n.target())
    }

    pub(crate) fn inherited_value(&self, mapping: NodeId, key: &str) -> Option<NodeId> {
        if !self.raw(mapping).has(flag::MERGES) {
            return None;
        }
        let merges = self.children(mapping).chunks_exact(2).filter(|e| self.is_merge_key(e[0]));
        merges
            .flat_map(|entry| self.merge_sources(entry[1]))
            .find_map(|from| self.lookup(from, key))
    }

    pub(crate) fn lookup(&self, mapping: NodeId, key: &str) -> Option<NodeId> {
        let merges = self.raw(mapping).has(flag::MERGES);
        self.own_value(mapping, key)
            .or_else(|| merges.then(|| self.inherited_value(mapping, key))?)
    }

    /// A mapping's keys and values, with what `<<` brings in standing in its place.
    pub(crate) fn merged_children(&self, mapping: NodeId) -> Cow<'_, [NodeId]> {
        let raw = self.raw(mapping);
        let children = if raw.kind == Kind::Mapping { self.children(mapping) } else { &[] };
        if !raw.has(flag::MERGES) {
            return children.into();
        }
        let own_keys = children.iter().step_by(2).filter(|key| !self.is_merge_key(**key));
        let mut seen: HashSet<&str> = own_keys.map(|key| self.text(*key)).collect();
        let mut merged = Vec::new();
        for entry in children.chunks_exact(2) {
            if !self.is_merge_key(entry[0]) {
                merged.extend(entry);
                continue;
            }
            for from in self.merge_sources(entry[1]) {
                let inherited = self.merged_children(from);
                merged.extend(
                    inherited.chunks_exact(2).filter(|e| seen.insert(self.text(e[0]))).flatten(),
                );
            }
        }
        merged.into()
    }

    /// The keys that stand before a `<<` which brings them in too, by their values. Readers disagree
    /// on those: kubectl takes the merged value, and kustomize and this library the one written out.
    pub fn keys_before_their_merge(&self) -> Vec<Node<'_>> {
        let everything = self.traits.merges.then(|| self.subtree(self.root)).into_iter().flatten();
        let mut found = Vec::new();
        for mapping in everything.filter(|id| self.raw(*id).has(flag::MERGES)) {
            let entries = self.children(mapping).as_chunks::<2>().0;
            let merge = entries.iter().rposition(|entry| self.is_merge_key(entry[0])).unwrap_or(0);
            for &[key, value] in &entries[..merge] {
                let inherited = self.inherited_value(mapping, self.text(key));
                let differs = inherited.is_some_and(|other| self.node(other) != self.node(value));
                found.extend(differs.then(|| self.node(value)));
            }
        }
        found
    }
}
