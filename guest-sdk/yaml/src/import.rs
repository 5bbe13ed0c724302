//! Giving a node new content: a scalar, a JSON value or a node of another document.

use crate::scalar::{float_text, is_ambiguous};
use crate::tree::{NONE, Raw, Style, flag};
use crate::{Document, Kind, Node, NodeId, Value};

impl Document {
    pub(crate) fn add_null(&mut self, parent: NodeId) -> NodeId {
        self.add(Raw { flags: flag::TYPED, ..Raw::new(Kind::Scalar, Style::Plain, parent.0) })
    }

    pub(crate) fn add_key(&mut self, mapping: NodeId, key: &str) -> NodeId {
        let id = self.add_null(mapping);
        self.fill_string(id, key, Style::Plain);
        id
    }

    /// Lets `fill` give an existing node new content. Its anchor, comments and place stay.
    pub(crate) fn replace(&mut self, id: NodeId, fill: impl FnOnce(&mut Self)) {
        // A merge key that names this collection could not use what replaces it.
        if self.raw(id).kind != Kind::Scalar {
            self.expand_uses(id);
        }
        let former = if self.traits.aliases { self.children(id).to_vec() } else { Vec::new() };
        self.touch(id);
        if self.raw(id).extra != NONE {
            let extra = self.extra_mut(id);
            (extra.children, extra.tag) = (None, None);
        }
        let raw = self.raw_mut(id);
        raw.flags = raw.flags & flag::NEAR_HASH | flag::DIRTY | flag::REWRITE;
        fill(self);
        self.detached(&former);
    }

    fn fill_scalar(&mut self, id: NodeId, text: &str, style: Style, typed: bool) {
        let raw = self.raw_mut(id);
        (raw.kind, raw.style) = (Kind::Scalar, style);
        raw.flags = raw.flags & !flag::TYPED | if typed { flag::TYPED } else { 0 };
        self.store_text(id, text);
    }

    /// Text whose type is whatever YAML makes of it.
    pub(crate) fn fill_plain(&mut self, id: NodeId, text: &str) {
        self.fill_scalar(id, text, Style::Plain, true);
    }

    /// A string, in the `preferred` style if that keeps it a string.
    pub(crate) fn fill_string(&mut self, id: NodeId, text: &str, preferred: Style) {
        let style = match preferred {
            Style::Plain | Style::Single if text.contains('\n') => Style::Block,
            Style::Plain if is_ambiguous(text) => Style::Double,
            style => style,
        };
        self.fill_scalar(id, text, style, false);
    }

    pub(crate) fn fill_collection(
        &mut self,
        id: NodeId,
        kind: Kind,
        style: Style,
        children: Vec<NodeId>,
    ) {
        let first = self.links.len() as u32;
        let raw = self.raw_mut(id);
        (raw.kind, raw.style, raw.first, raw.len) = (kind, style, first, children.len() as u32);
        self.links.extend(children);
        self.forget_keys(id);
    }

    pub(crate) fn fill_from_value(&mut self, id: NodeId, value: &Value) {
        let child = |document: &mut Self, value| {
            let child = document.add_null(id);
            document.fill_from_value(child, value);
            child
        };
        match value {
            Value::Null => self.fill_plain(id, "null"),
            Value::Bool(value) => self.fill_plain(id, if *value { "true" } else { "false" }),
            Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
                Some(float) => self.fill_plain(id, &float_text(float)),
                None => self.fill_plain(id, &number.to_string()),
            },
            Value::String(text) => self.fill_string(id, text, Style::Plain),
            Value::Array(items) => {
                let children = items.iter().map(|item| child(self, item)).collect();
                self.fill_collection(id, Kind::Sequence, Style::Block, children);
            }
            Value::Object(entries) => {
                let entry =
                    |(key, value): (&String, _)| [self.add_key(id, key), child(self, value)];
                let children = entries.iter().flat_map(entry).collect();
                self.fill_collection(id, Kind::Mapping, Style::Block, children);
            }
        }
    }

    /// Copies the data, spelling and inner comments. JSON's spelling says nothing, and is dropped.
    pub(crate) fn fill_from_node(&mut self, id: NodeId, node: Node<'_>) {
        let (from, target) = (node.document, node.target());
        let raw = from.raw(target);
        if let Some(tag) = from.tag(target) {
            self.extra_mut(id).tag = Some(tag.into());
        }
        let all_flow = from.raw(from.root).style == Style::Flow;
        let children = match raw.kind {
            Kind::Scalar if from.traits.json && !raw.has(flag::TYPED) => {
                return self.fill_string(id, from.text(target), Style::Plain);
            }
            Kind::Scalar => {
                return self.fill_scalar(id, from.text(target), raw.style, raw.has(flag::TYPED));
            }
            Kind::Mapping => {
                node.pairs().flat_map(<[_; 2]>::from).map(|n| self.import(n, id)).collect()
            }
            Kind::Sequence => node.items().map(|item| self.import(item, id)).collect(),
        };
        self.fill_collection(
            id,
            raw.kind,
            if all_flow { Style::Block } else { raw.style },
            children,
        );
    }

    pub(crate) fn copy_comments(&mut self, id: NodeId, node: Node<'_>) {
        self.write_comment(id, node.document.comment(node.id));
        if id != self.root {
            self.write_head_comment(id, &node.document.head_comment(node.id));
        }
    }

    /// A new node that copies `node`. The caller puts it among `parent`'s children.
    pub(crate) fn import(&mut self, node: Node<'_>, parent: NodeId) -> NodeId {
        let id = self.add_null(parent);
        self.fill_from_node(id, node);
        self.copy_comments(id, node);
        id
    }

    /// Like `import`, from within this document.
    pub(crate) fn duplicate(&mut self, id: NodeId, parent: NodeId) -> NodeId {
        let mut scratch = Self::default();
        let copy = scratch.import(self.node(id), scratch.root);
        self.import(scratch.node(copy), parent)
    }
}
