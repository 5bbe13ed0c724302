//! Editing a document.

use crate::tree::{Style, flag};
use crate::{Document, Error, Kind, Node, NodeId, Provenance, Scalar, Segment, Value};

/// A value in a [`Document`], for editing.
///
/// Setting a value that is already there changes nothing. A changed value keeps its comment and,
/// where the new value allows, its quoting. An edit shows in one place: any alias or merge
/// key that it goes through, or would show through, is written out first.
pub struct NodeMut<'a> {
    pub(crate) document: &'a mut Document,
    pub(crate) id: NodeId,
}

impl NodeMut<'_> {
    /// The node, for reading.
    pub fn as_node(&self) -> Node<'_> {
        self.document.node(self.id)
    }

    /// Makes the node hold `value`, touching only what differs. Returns whether anything did.
    pub fn set(&mut self, value: impl Into<Value>) -> bool {
        match value.into() {
            Value::String(text) => self.set_str(&text),
            value => self.copy_from(Document::from_value(&value).root()),
        }
    }

    /// Like [`set`](Self::set), with no copy of the string.
    pub fn set_str(&mut self, text: &str) -> bool {
        if self.document.traits.aliases && self.as_node().as_str() != Some(text) {
            self.document.unshare(self.id);
        }
        self.document.assign_string(self.id, text)
    }

    /// Like [`set`](Self::set), with a value from another document and its comments.
    pub fn copy_from(&mut self, value: Node<'_>) -> bool {
        self.update(value, Provenance::Unrelated)
    }

    /// Sets a scalar whose type is whatever YAML makes of `text` without quotes: `3` is a number,
    /// and `a: b` a string.
    pub fn set_plain(&mut self, text: &str) -> bool {
        let scalar = Scalar::of_plain(text);
        if let Scalar::Str(text) = scalar {
            return self.set_str(text);
        }
        let (id, differs) = (self.id, self.as_node().scalar() != Some(scalar));
        if differs {
            self.document.unshare(id);
            self.document.replace(id, |document| document.fill_plain(id, text));
        }
        differs
    }

    /// Sets the value at the end of a path, making the mappings that are missing or null on the way.
    /// Returns whether anything changed.
    pub fn set_at<'s>(
        &mut self,
        path: impl IntoIterator<Item = impl Into<Segment<'s>>> + Clone,
        value: impl Into<Value>,
    ) -> Result<bool, Error> {
        let value = value.into();
        let Some(present) = self.as_node().at(path.clone()) else {
            self.make(path)?.set(value);
            return Ok(true);
        };
        let is_equal = match &value {
            Value::String(text) => present.as_str() == Some(text),
            value => present == Document::from_value(value).root(),
        };
        Ok(!is_equal && self.make(path)?.set(value))
    }

    /// The node at the end of a path. Missing keys are added, the last one with a null.
    pub fn make<'s>(
        &mut self,
        path: impl IntoIterator<Item = impl Into<Segment<'s>>>,
    ) -> Result<NodeMut<'_>, Error> {
        let mut id = self.id;
        for segment in path {
            id = match segment.into() {
                Segment::Key(key) => self.document.make_entry(id, &key)?,
                Segment::Index(index) => {
                    self.document.expand_alias(id);
                    let list = self.document.node(id);
                    let expected = || format!("a list with an item {index}");
                    list.get(index).ok_or_else(|| Error::mistyped(list, &expected()))?.id
                }
            };
        }
        Ok(self.document.node_mut(id))
    }

    /// The node at the end of a path, if there is one.
    pub fn at<'s>(
        &mut self,
        path: impl IntoIterator<Item = impl Into<Segment<'s>>> + Clone,
    ) -> Option<NodeMut<'_>> {
        self.as_node().at(path.clone())?;
        self.make(path).ok()
    }

    /// Removes a mapping's key or a list's item, with its comments. Returns whether it was there.
    pub fn remove<'s>(&mut self, segment: impl Into<Segment<'s>>) -> bool {
        let (id, segment) = (self.id, segment.into());
        if self.as_node().get(&segment).is_none() {
            return false;
        }
        let document = &mut *self.document;
        document.expand_alias(id);
        if matches!(&segment, Segment::Key(key) if document.inherited_value(id, key).is_some()) {
            document.expand_merges(id);
        }
        let value = document.node(id).get(segment).map(Node::id);
        document.retain_entries(id, |node| Some(node.id) != value)
    }

    /// Keeps the items of a list, or the values of a mapping, that `keep` accepts. Returns whether
    /// any was removed.
    pub fn retain(&mut self, mut keep: impl FnMut(Node<'_>) -> bool) -> bool {
        let node = self.as_node();
        let values = node.items().chain(node.entries().map(|entry| entry.1));
        self.retain_by(values.map(&mut keep).collect())
    }

    /// Keeps the entries of a mapping whose keys `keep` accepts. Returns whether any was removed.
    pub fn retain_keys(&mut self, mut keep: impl FnMut(&str) -> bool) -> bool {
        self.retain_by(self.as_node().entries().map(|(key, _)| keep(key)).collect())
    }

    fn retain_by(&mut self, verdicts: Vec<bool>) -> bool {
        if !verdicts.contains(&false) {
            return false;
        }
        self.document.expand_alias(self.id);
        if self.document.raw(self.id).has(flag::MERGES) {
            self.document.expand_merges(self.id);
        }
        let mut verdicts = verdicts.into_iter();
        self.document.retain_entries(self.id, |_| verdicts.next().unwrap_or(true))
    }

    /// Adds a null to a list before the item at `index`, or at the end, and returns it for setting.
    /// A null becomes a list first.
    pub fn insert(&mut self, index: usize) -> Result<NodeMut<'_>, Error> {
        self.document.make_collection(self.id, Kind::Sequence)?;
        self.document.unshare(self.id);
        let item = self.document.add_null(self.id);
        let items = self.document.children_mut(self.id);
        items.insert(index.min(items.len()), item);
        Ok(self.document.node_mut(item))
    }

    /// Adds `value` at the end of a list.
    pub fn push(&mut self, value: impl Into<Value>) -> Result<(), Error> {
        self.insert(usize::MAX)?.set(value);
        Ok(())
    }
}

impl Document {
    pub(crate) fn assign_string(&mut self, id: NodeId, text: &str) -> bool {
        let present = self.node(id).as_str();
        if present == Some(text) {
            return false;
        }
        let style = present.map_or(Style::Plain, |_| self.raw(self.resolve(id)).style);
        self.replace(id, |document| document.fill_string(id, text, style));
        true
    }

    fn make_collection(&mut self, id: NodeId, kind: Kind) -> Result<(), Error> {
        let node = self.node(id);
        if node.is_null() {
            self.unshare(id);
            self.replace(id, |document| {
                document.fill_collection(id, kind, Style::Block, Vec::new())
            });
        } else if node.kind() == kind {
            self.expand_alias(id);
        } else {
            return Err(Error::mistyped(
                node,
                if kind == Kind::Mapping { "a mapping" } else { "a list" },
            ));
        }
        Ok(())
    }

    fn make_entry(&mut self, mapping: NodeId, key: &str) -> Result<NodeId, Error> {
        self.make_collection(mapping, Kind::Mapping)?;
        if let Some(value) = self.own_value(mapping, key) {
            return Ok(value);
        }
        self.unshare(mapping);
        let key_id = self.add_key(mapping, key);
        let value = match self.inherited_value(mapping, key) {
            Some(inherited) => self.duplicate(inherited, mapping),
            None => self.add_null(mapping),
        };
        self.push_entry(mapping, key_id, value);
        Ok(value)
    }

    fn retain_entries(&mut self, id: NodeId, mut keep: impl FnMut(Node<'_>) -> bool) -> bool {
        let stride = self.raw(id).stride();
        let (mut kept, mut removed) = (Vec::new(), Vec::new());
        for entry in self.children(id).chunks_exact(stride) {
            if keep(self.node(entry[stride - 1])) { &mut kept } else { &mut removed }.extend(entry);
        }
        self.unshare(id);
        self.remove_children(id, kept, &removed);
        !removed.is_empty()
    }
}
