//! Builds the node array, and refuses what Kubernetes cannot hold.

use std::collections::HashMap;

use crate::document::{Frame, Traits};
use crate::lines::{has_marker, skip_trivia};
use crate::tree::{NONE, Raw, Shape, Span, Style, flag};
use crate::{Document, Error, ErrorKind, Kind, NodeId};

/// How deeply collections may nest, counted through aliases.
pub const MAX_DEPTH: usize = 200;

/// A mapping with more keys is checked by hash.
const FEW_KEYS: usize = 32;

pub(super) struct Builder<'a> {
    pub document: &'a mut Document,
    /// The innermost open collection. While it is open, its `first` is where its children start
    /// in `children`.
    parent: u32,
    depth: usize,
    /// The children so far of every open collection, and before them the root.
    children: Vec<NodeId>,
}

impl<'a> Builder<'a> {
    /// Forgets whatever another reader made of the document.
    pub fn new(document: &'a mut Document) -> Self {
        // A key and a value for each colon, and room for list items and edits.
        let colons = memchr::memchr_iter(b':', document.source.as_bytes()).count();
        let expected = (2 * colons + 6).min(4096);
        (document.nodes, document.links) =
            (Vec::with_capacity(expected), Vec::with_capacity(expected));
        (document.texts, document.extras, document.uses, document.key_indexes) = Default::default();
        let Traits { allows_repeated_keys, .. } = document.traits;
        document.traits = Traits { allows_repeated_keys, ..Traits::default() };
        document.root = NodeId(0);
        Self { document, parent: NONE, depth: 0, children: Vec::with_capacity(48) }
    }

    /// The innermost open collection, and how many children it has.
    pub fn parent(&self) -> Option<(NodeId, usize)> {
        let raw = self.document.nodes.get(self.parent as usize)?;
        Some((NodeId(self.parent), self.children.len() - raw.first as usize))
    }

    pub fn is_empty(&self) -> bool {
        self.children.is_empty()
    }

    #[inline(always)]
    fn add(&mut self, raw: Raw, span: Span) -> NodeId {
        let id = self.document.add_at(raw, span);
        self.children.push(id);
        id
    }

    /// A scalar whose value stands in the source as it is, inside any quotes.
    #[inline(always)]
    pub fn scalar(&mut self, style: Style, span: Span) -> NodeId {
        let quotes = u32::from(matches!(style, Style::Single | Style::Double));
        let shape = match style {
            Style::Block => Shape::BlockScalar,
            _ if span.start == span.end => Shape::Empty,
            _ => Shape::Inline,
        };
        self.add(
            Raw {
                shape,
                flags: if style == Style::Plain { flag::TYPED } else { 0 },
                first: span.start + quotes,
                len: (span.end - span.start).saturating_sub(2 * quotes),
                ..Raw::new(Kind::Scalar, style, self.parent)
            },
            span,
        )
    }

    /// Starts a collection, whose `style` is block or flow.
    #[inline]
    pub fn open(&mut self, kind: Kind, style: Style, span: Span) -> Result<NodeId, Error> {
        let shape = if style == Style::Block { Shape::BlockCollection } else { Shape::Inline };
        let first = self.children.len() as u32 + 1;
        let id = self.add(Raw { shape, first, ..Raw::new(kind, style, self.parent) }, span);
        self.check_depth(id, 1)?;
        (self.parent, self.depth) = (id.0, self.depth + 1);
        Ok(id)
    }

    /// Ends the innermost collection at `end`.
    pub fn close(&mut self, end: usize) -> Result<(), Error> {
        let (id, Document { nodes, links, .. }) = (NodeId(self.parent), &mut *self.document);
        let Some(raw) = nodes.get_mut(id.0 as usize) else { return Ok(()) };
        let first = links.len() as u32;
        links.extend_from_slice(&self.children[raw.first as usize..]);
        self.children.truncate(raw.first as usize);
        (raw.first, raw.len, raw.end) = (first, links.len() as u32 - first, end as u32);
        (self.parent, self.depth) = (raw.parent, self.depth - 1);
        if raw.kind == Kind::Mapping && self.check_keys(id)? {
            self.document.raw_mut(id).flags |= flag::MERGES;
            self.document.traits.merges = true;
        }
        self.document.forget_keys(id);
        Ok(())
    }

    pub fn refuse(&self, id: NodeId, message: String) -> Error {
        self.error(ErrorKind::Unsupported, id, message)
    }

    #[cold]
    pub fn error(&self, kind: ErrorKind, id: NodeId, message: String) -> Error {
        let raw = self.document.raw(id);
        let position = self.document.position_of(raw.start as usize);
        Error::new(kind, message, Some(position))
    }

    /// Checks that a value of this height fits where `id` stands.
    #[inline]
    pub fn check_depth(&self, id: NodeId, height: usize) -> Result<(), Error> {
        if self.depth + height > MAX_DEPTH {
            return Err(self.error(ErrorKind::Limit, id, too_deep()));
        }
        Ok(())
    }

    /// Returns whether the mapping has a merge key.
    fn check_keys(&self, mapping: NodeId) -> Result<bool, Error> {
        let document = &*self.document;
        let entries = document.source_children(mapping).as_chunks::<2>().0;
        let (mut lengths, mut by_text) = (0_u64, None);
        let mut merges = false;
        for (index, &[key, value]) in entries.iter().enumerate() {
            let raw = document.raw(document.resolve(key));
            if raw.kind != Kind::Scalar || raw.shape == Shape::Empty {
                let message = "a key must be text; if this is a template, quote the `{{ }}`";
                return Err(self.refuse(key, message.into()));
            }
            // Most keys differ in length from those before them.
            let length = 1 << (raw.len % 64);
            let earlier = if entries.len() > FEW_KEYS {
                by_text.get_or_insert_with(HashMap::new).insert(document.text(key), key)
            } else if lengths & length != 0 {
                let text = document.text(key);
                let mut keys = entries[..index].iter().map(|entry| entry[0]);
                keys.find(|other| document.has_text(*other, text))
            } else {
                None
            };
            lengths |= length;
            if document.is_merge_key(key) {
                merges = true;
                self.check_merge(value)?;
            } else if let Some(earlier) = earlier
                && !document.traits.allows_repeated_keys
            {
                let line = document.node(earlier).position().map_or(0, |at| at.line);
                let text = document.text(key);
                let message =
                    format!("duplicate key {text:?}, first on line {line}; remove one of them");
                return Err(self.refuse(key, message));
            }
        }
        Ok(merges)
    }

    fn check_merge(&self, value: NodeId) -> Result<(), Error> {
        let node = self.document.node(value);
        if node.is_mapping() || (node.is_sequence() && node.items().all(|item| item.is_mapping())) {
            return Ok(());
        }
        let message = "`<<` merges a mapping or a list of mappings".into();
        Err(Error::new(ErrorKind::Unsupported, message, node.position()))
    }

    /// Call once the root is complete.
    pub fn finish(self) -> Result<(), Error> {
        let Self { document, children: roots, .. } = self;
        mark_near_hashes(document);
        let stray = |at: Option<&NodeId>, message: &str| {
            let position = at.and_then(|id| document.node(*id).position());
            Err(Error::new(ErrorKind::Syntax, message.to_owned(), position))
        };
        if roots.len() > 1 {
            return stray(roots.get(1), "`---` must start its own line");
        }
        if let Frame::Item = document.frame {
            let is_list = has_marker(&document.source, skip_trivia(&document.source, 0), "-");
            let (true, &[item]) = (is_list, document.children(NodeId(0))) else {
                return stray(roots.first(), "expected one list item");
            };
            document.root = item;
            document.raw_mut(item).parent = NONE;
        }
        document.traits.json = is_json(document);
        document.traits.from_json = document.traits.json;
        Ok(())
    }
}

/// A comment belongs to the node whose gap it is in, to the entry before, or to a collection around those.
fn mark_near_hashes(document: &mut Document) {
    let (source, mut next) = (document.source.clone(), 0);
    for hash in memchr::memchr_iter(b'#', source.as_bytes()) {
        next += document.nodes[next..].partition_point(|raw| raw.start as usize <= hash);
        while next < document.nodes.len() && document.span(NodeId(next as u32)).gap as usize <= hash
        {
            next += 1;
        }
        let nodes = &mut document.nodes;
        for mut at in next.saturating_sub(3)..next {
            while let Some(raw) = nodes.get_mut(at).filter(|raw| !raw.has(flag::NEAR_HASH)) {
                raw.flags |= flag::NEAR_HASH;
                at = raw.parent as usize;
            }
        }
    }
}

pub(super) fn too_deep() -> String {
    format!("nesting is past the limit of {MAX_DEPTH} levels")
}

/// A flow root whose first key is in double quotes marks JSON.
fn is_json(document: &Document) -> bool {
    let mut id = document.root;
    while document.raw(id).style == Style::Flow {
        let Some(&first) = document.children(id).first() else { return false };
        if document.raw(id).kind == Kind::Mapping {
            return document.raw(first).style == Style::Double;
        }
        id = first;
    }
    false
}
