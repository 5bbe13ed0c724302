//! Writes out aliases and merge keys, so that an edit shows in one place.

use std::collections::HashSet;

use crate::comment::is_marker;
use crate::tree::flag;
use crate::{Document, NodeId};

impl Document {
    /// Writes out every alias and merge key, so that each value stands in one place. A setter's marker
    /// on an anchored value goes along, since it sets all of them.
    pub fn expand_aliases(&mut self) {
        if !self.traits.aliases && !self.traits.merges {
            return;
        }
        for id in self.subtree(self.root).collect::<Vec<_>>() {
            if self.raw(id).has(flag::MERGES) {
                self.expand_merges(id);
            } else if self.raw(id).has(flag::ALIAS) {
                let marker = self.comment(self.resolve(id)).to_owned();
                self.expand_alias(id);
                if is_marker(&marker) && self.comment(id).is_empty() {
                    self.write_comment(id, &marker);
                }
            }
        }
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
        let merges = self.children(mapping).chunks_exact(2).filter(|e| self.is_merge_key(e[0]));
        let removed: Vec<_> = merges.flatten().copied().collect();
        let mut merged = self.merged_children(mapping).into_owned();
        for id in &mut merged {
            if self.parent(*id) != Some(mapping) {
                *id = self.duplicate(*id, mapping);
            }
        }
        *self.children_mut(mapping) = merged;
        self.raw_mut(mapping).flags &= !flag::MERGES;
        self.detached(&removed);
    }

    pub(crate) fn expand_uses(&mut self, anchored: NodeId) {
        for alias in self.uses.remove(&anchored).unwrap_or_default() {
            self.expand_alias(alias);
        }
    }

    /// The nodes at or below `id` that have aliases.
    fn shared_below(&self, id: NodeId) -> Vec<NodeId> {
        let nodes = (!self.uses.is_empty()).then(|| self.subtree(id)).into_iter().flatten();
        nodes.filter(|id| self.uses.contains_key(id)).collect()
    }

    fn upwards(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |id| self.parent(*id))
    }

    /// Call after nodes have left the document: an alias must not outlive its anchor.
    pub(crate) fn detached(&mut self, nodes: &[NodeId]) {
        for node in nodes {
            self.shared_below(*node).into_iter().for_each(|shared| self.expand_uses(shared));
        }
    }

    /// Call before an edit of `id`, which must show through no alias.
    #[inline]
    pub(crate) fn unshare(&mut self, id: NodeId) {
        if !self.uses.is_empty() {
            self.upwards(id).collect::<Vec<_>>().into_iter().for_each(|id| self.expand_uses(id));
        }
    }

    /// Call before edits anywhere below `id`, which must show through no alias elsewhere.
    pub(crate) fn unshare_subtree(&mut self, id: NodeId) {
        self.unshare(id);
        for shared in self.shared_below(id) {
            let uses = self.uses.remove(&shared).unwrap_or_default().into_iter();
            let (inside, outside): (Vec<_>, Vec<_>) =
                uses.partition(|alias| self.upwards(*alias).any(|above| above == id));
            self.uses.insert(shared, inside);
            outside.into_iter().for_each(|alias| self.expand_alias(alias));
        }
    }

    /// Call after a list's items have changed places: an alias must follow its anchor.
    pub(crate) fn reordered(&mut self, list: NodeId) {
        if self.traits.reuses_anchors {
            while let Some(&shared) = self.uses.keys().next() {
                self.expand_uses(shared);
            }
        }
        let mut ahead: HashSet<NodeId> = self.shared_below(list).into_iter().collect();
        let nodes = (!ahead.is_empty()).then(|| self.subtree(list).collect::<Vec<_>>());
        for id in nodes.unwrap_or_default() {
            if !ahead.remove(&id) && ahead.contains(&self.resolve(id)) {
                self.expand_alias(id);
            }
        }
    }
}
