//! Gives comments back to a value that an update took out in one place and put in at another.

use std::collections::HashMap;

use crate::align::{fingerprint, is_specific};
use crate::{Document, Kind, Node, NodeId, Provenance};

impl Document {
    /// Only a collection or a specific scalar can be known again, and only if it has no twin.
    pub(crate) fn rehome(&mut self, removed: &[NodeId], added: &[NodeId]) {
        let is_telling =
            |node: &Node<'_>| node.items().len() + node.entries().len() > 0 || is_specific(*node);
        let mut homeless = HashMap::new();
        let commented = removed.iter().filter(|id| {
            let mut nodes = self.subtree(**id).chain([self.former_entry(**id)]);
            !added.is_empty() && nodes.any(|id| self.may_have_comments(id))
        });
        for node in commented.flat_map(|id| self.node(*id).descendants()).filter(is_telling) {
            homeless
                .entry(fingerprint(node))
                .and_modify(|one| *one = None)
                .or_insert(Some(node.id));
        }
        let mut pending = if homeless.is_empty() { Vec::new() } else { added.to_vec() };
        while let Some(id) = pending.pop() {
            let node = self.node(id);
            let former = is_telling(&node).then(|| homeless.remove(&fingerprint(node))).flatten();
            match former.flatten().filter(|former| self.node(*former) == node) {
                Some(former) => self.take_comments(id, former),
                None => {
                    pending.extend(self.children(id).iter().rev().step_by(self.raw(id).stride()))
                }
            }
        }
    }

    /// The node that started a removed value's entry. A key's id comes just before its value's.
    fn former_entry(&self, id: NodeId) -> NodeId {
        let has_key = self.parent(id).is_some_and(|parent| self.raw(parent).kind == Kind::Mapping);
        NodeId(id.0.saturating_sub(has_key.into()))
    }

    /// Comments that `id` came with win.
    fn take_comments(&mut self, id: NodeId, former: NodeId) {
        let mut copy = Self::from_node(self.node(former));
        copy.root_mut().update(self.node(id), Provenance::Unrelated);
        self.replace(id, |document| document.fill_from_node(id, copy.root()));
        let comment =
            [self.comment(id), self.comment(former)].into_iter().find(|own| !own.is_empty());
        let comment = comment.unwrap_or_default().to_owned();
        self.write_comment(id, &comment);
        let head = self.head_comment(self.former_entry(former)).into_owned();
        if !head.is_empty() && self.head_comment(self.entry_of(id)).is_empty() {
            self.write_head_comment(self.entry_of(id), &head);
        }
    }
}
