//! Aliases and merge keys: reading through them, and writing them out when an edit needs that.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::tree::flag;
use crate::{Document, Kind, NodeId};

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

    /// The value under a key that the mapping spells out itself.
    #[inline]
    pub(crate) fn own_value(&self, mapping: NodeId, key: &str) -> Option<NodeId> {
        let mut entries = self.children(mapping).as_chunks::<2>().0.iter();
        let entry = entries.find(|[own, _]| self.has_text(*own, key) && !self.is_merge_key(*own));
        entry.map(|&[_, value]| value)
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

    /// Replaces an alias with a copy of its value.
    #[inline]
    pub(crate) fn expand_alias(&mut self, id: NodeId) {
        if self.raw(id).has(flag::ALIAS) {
            let copy = Self::from_node(self.node(id));
            self.replace(id, |document| document.fill_from_node(id, copy.root()));
        }
    }

    /// Replaces a mapping's `<<` with copies of the entries that it brings in.
    pub(crate) fn expand_merges(&mut self, mapping: NodeId) {
        let before = self.children(mapping).to_vec();
        let mut merged = self.merged_children(mapping).into_owned();
        for id in &mut merged {
            if self.parent(*id) != Some(mapping) {
                *id = self.duplicate(*id, mapping);
            }
        }
        *self.children_mut(mapping) = merged;
        self.raw_mut(mapping).flags &= !flag::MERGES;
        self.detached(&before);
    }

    /// Call after nodes may have left the document: an alias must not outlive its anchor.
    pub(crate) fn detached(&mut self, nodes: &[NodeId]) {
        let anchored = |id: &NodeId| self.subtree(*id).any(|id| self.anchor(id).is_some());
        if self.traits.aliases && nodes.iter().any(anchored) {
            let present: HashSet<NodeId> = self.subtree(self.root).collect();
            self.expand_aliases_where(|target| !present.contains(&target));
        }
    }

    pub(crate) fn expand_aliases_where(&mut self, wanted: impl Fn(NodeId) -> bool) {
        let is_wanted = |id: &NodeId| self.raw(*id).has(flag::ALIAS) && wanted(self.resolve(*id));
        for alias in self.subtree(self.root).filter(is_wanted).collect::<Vec<_>>() {
            self.expand_alias(alias);
        }
    }

    /// Writes out every alias through which a later edit of `id` would show.
    pub(crate) fn unshare(&mut self, id: NodeId) {
        if self.traits.aliases {
            let enclosing: Vec<_> =
                std::iter::successors(Some(id), |id| self.parent(*id)).collect();
            self.expand_aliases_where(|target| enclosing.contains(&target));
        }
    }
}
