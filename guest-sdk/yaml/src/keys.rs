//! Finds a mapping's own entry by its key, in constant time however many keys there are.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::tree::flag;
use crate::{Document, Kind, NodeId};

/// Up to here, going through a mapping's children is quicker than an index.
const FEW_CHILDREN: usize = 256;

/// A large mapping's values by key, made when it is first asked. One with an alias among its keys has
/// none, as those change with their anchors.
pub(crate) type KeyIndex = OnceLock<Option<HashMap<Box<str>, NodeId>>>;

impl Document {
    /// The value under a key that the mapping spells out itself.
    #[inline]
    pub(crate) fn own_value(&self, mapping: NodeId, key: &str) -> Option<NodeId> {
        let children = self.children(mapping);
        if children.len() > FEW_CHILDREN
            && let Some(index) = self.key_index(mapping)
        {
            return index.get(key).copied();
        }
        let mut entries = children.as_chunks::<2>().0.iter();
        let entry = entries.find(|[own, _]| self.has_text(*own, key) && !self.is_merge_key(*own));
        entry.map(|&[_, value]| value)
    }

    #[cold]
    #[inline(never)]
    fn key_index(&self, mapping: NodeId) -> Option<&HashMap<Box<str>, NodeId>> {
        let own = self.children(mapping).chunks_exact(2).filter(|e| !self.is_merge_key(e[0]));
        let pair = |entry: &[NodeId]| {
            (!self.raw(entry[0]).has(flag::ALIAS)).then(|| (self.text(entry[0]).into(), entry[1]))
        };
        self.key_indexes.get(&mapping)?.get_or_init(|| own.map(pair).collect()).as_ref()
    }

    /// Call whenever a collection gets other children.
    #[inline]
    pub(crate) fn forget_keys(&mut self, id: NodeId) {
        let is_large = self.raw(id).kind == Kind::Mapping && self.children(id).len() > FEW_CHILDREN;
        if is_large || self.key_indexes.contains_key(&id) {
            self.key_indexes.insert(id, KeyIndex::new());
        }
    }

    pub(crate) fn push_entry(&mut self, mapping: NodeId, key: NodeId, value: NodeId) {
        let index = self.key_indexes.remove(&mapping);
        self.children_mut(mapping).extend([key, value]);
        if let Some(mut index) = index {
            if let Some(Some(values)) = index.get_mut() {
                values.insert(self.text(key).into(), value);
            }
            self.key_indexes.insert(mapping, index);
        }
    }

    /// Leaves a collection with only the children `kept`.
    pub(crate) fn remove_children(&mut self, id: NodeId, kept: Vec<NodeId>, removed: &[NodeId]) {
        let index = self.key_indexes.remove(&id);
        *self.children_mut(id) = kept;
        if let Some(mut index) = index {
            if let Some(Some(values)) = index.get_mut() {
                removed.iter().step_by(2).for_each(|key| _ = values.remove(self.text(*key)));
            }
            self.key_indexes.insert(id, index);
        }
        self.detached(removed);
    }
}
