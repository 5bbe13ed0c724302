use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::keys::KeyIndex;
use crate::position::Milestones;
use crate::tree::{Extra, NONE, Raw, Style, flag};
use crate::{Error, ErrorKind, Kind, Node, NodeId, NodeMut, Stream, Value, lines, parse, print};

/// One YAML or JSON document: its source text and the edits made since.
///
/// `to_string` gives the source with the edits spliced in.
#[derive(Clone)]
pub struct Document {
    pub(crate) source: Arc<str>,
    /// The line of its file on which `source` starts.
    pub(crate) first_line: usize,
    pub(crate) frame: Frame,
    pub(crate) root: NodeId,
    pub(crate) nodes: Vec<Raw>,
    pub(crate) links: Vec<NodeId>,
    pub(crate) texts: String,
    pub(crate) extras: Vec<Extra>,
    /// The aliases of each anchored node. Some may have been written out since.
    pub(crate) uses: BTreeMap<NodeId, Vec<NodeId>>,
    pub(crate) key_indexes: BTreeMap<NodeId, KeyIndex>,
    pub(crate) traits: Traits,
    pub(crate) milestones: OnceLock<Milestones>,
}

/// What surrounds the root in the source.
#[derive(Clone, Debug)]
pub(crate) enum Frame {
    /// `body` leaves out directives, `---` and `...`.
    File { body: Range<usize> },
    /// A list of one item, which is the root.
    Item,
}

/// Facts about the source that spare most documents some work.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    pub json: bool,
    /// It is JSON or was copied from JSON, where every string has quotes.
    pub from_json: bool,
    pub aliases: bool,
    /// Set before parsing: a mapping may have a key twice.
    pub allows_repeated_keys: bool,
    pub merges: bool,
    /// Two anchors have one name, so an alias's meaning depends on its place.
    pub reuses_anchors: bool,
    /// Some `|+` scalar would take in blank lines that came to follow it.
    pub keeps_blank_lines: bool,
    /// The header of a block scalar whose value a final line break would change.
    pub unterminated: Option<u32>,
}

impl Document {
    pub(crate) fn with_source(source: Arc<str>, first_line: usize, frame: Frame) -> Self {
        Self {
            source,
            first_line,
            frame,
            root: NodeId(0),
            nodes: Vec::new(),
            links: Vec::new(),
            texts: String::new(),
            extras: Vec::new(),
            uses: BTreeMap::new(),
            key_indexes: BTreeMap::new(),
            traits: Traits::default(),
            milestones: OnceLock::new(),
        }
    }

    /// Reads a text that holds at most one document with content. See [`Stream`] for more.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (empty, full): (Vec<_>, Vec<_>) =
            Stream::parse(text)?.documents.into_iter().partition(Self::is_empty);
        if let Some(second) = full.get(1) {
            let message = "expected one document, found another".to_owned();
            return Err(Error::new(ErrorKind::Unsupported, message, second.root().position()));
        }
        Ok(full.into_iter().chain(empty).next().unwrap_or_default())
    }

    /// Reads one item of a block list, from its dash in the first column. Errors and positions
    /// count lines from `first_line`.
    pub fn parse_item(text: Arc<str>, first_line: usize) -> Result<Self, Error> {
        let text =
            if let Cow::Owned(changed) = lines::regular(&text) { changed.into() } else { text };
        parse::parse(Self::with_source(text, first_line, Frame::Item))
    }

    /// A new document holding `value`.
    pub fn from_value(value: &Value) -> Self {
        let mut document = Self::default();
        document.fill_from_value(document.root, value);
        document
    }

    /// A new document holding a copy of `node`, with its comments and with aliases expanded.
    pub fn from_node(node: Node<'_>) -> Self {
        let mut document = Self::default();
        document.fill_from_node(document.root, node);
        document.copy_comments(document.root, node);
        document.traits.from_json = node.document.traits.from_json;
        document
    }

    /// The top node.
    #[inline]
    pub fn root(&self) -> Node<'_> {
        self.node(self.root)
    }

    /// The top node, for editing.
    pub fn root_mut(&mut self) -> NodeMut<'_> {
        self.node_mut(self.root)
    }

    /// The node that [`Node::id`] named.
    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { document: self, id }
    }

    /// The node that [`Node::id`] named, for editing. The edit lands where the node is written,
    /// and nowhere else. A function's items have no aliases; in another document, reach a place
    /// behind an alias by its path.
    pub fn node_mut(&mut self, id: NodeId) -> NodeMut<'_> {
        let known = (id.0 as usize) < self.nodes.len();
        let id = if known { id } else { self.add(*self.raw(id)) };
        NodeMut { document: self, id }
    }

    /// Whether the document holds nothing but comments, or a null.
    pub fn is_empty(&self) -> bool {
        self.root().is_null()
    }

    /// Whether the source is JSON, in which case edits are written as JSON and comments dropped.
    pub fn is_json(&self) -> bool {
        self.traits.json
    }

    /// Whether any edit has changed it since it was parsed or made.
    pub fn is_edited(&self) -> bool {
        self.raw(self.root).has(flag::DIRTY)
    }

    /// How many values and bytes it may come to when written out: aliases expanded, and indented.
    pub fn expanded_size(&self) -> (usize, usize) {
        let mut size = (1, self.text(self.root).len());
        self.add_size(self.root, 2, &mut size);
        size
    }

    /// The parser has bounded the depth, and what aliases stand for.
    fn add_size(&self, id: NodeId, indent: usize, size: &mut (usize, usize)) {
        let stride = self.raw(id).stride();
        for (&child, index) in self.children(id).iter().zip(1..) {
            let (target, is_value) = (self.resolve(child), index & (stride - 1) == 0);
            let raw = self.raw(target);
            // Text that stands in the source as it is has one line.
            let breaks =
                if raw.has(flag::OWNED) { lines::count_breaks(self.text(child)) } else { 0 };
            size.0 += usize::from(is_value);
            size.1 += raw.len as usize + indent * (usize::from(is_value) + breaks);
            if raw.kind != Kind::Scalar {
                self.add_size(target, indent + 2, size);
            }
        }
    }

    /// A clone that takes a few more entries without moving in memory.
    #[must_use]
    pub fn clone_for_editing(&self) -> Self {
        fn roomy<T: Clone>(items: &[T], room: usize) -> Vec<T> {
            let mut copy = Vec::with_capacity(items.len() + room);
            copy.extend_from_slice(items);
            copy
        }
        let mut texts = String::with_capacity(self.texts.len() + 320);
        texts.push_str(&self.texts);
        let (nodes, extras) = (roomy(&self.nodes, 16), roomy(&self.extras, 2));
        let (source, frame, links) = (self.source.clone(), self.frame.clone(), self.links.clone());
        let (uses, key_indexes) = (self.uses.clone(), self.key_indexes.clone());
        let milestones = OnceLock::new();
        Self { source, frame, nodes, links, texts, extras, uses, key_indexes, milestones, ..*self }
    }

    /// The document as it was parsed, if it was.
    pub fn unedited(&self) -> Option<Self> {
        let unparsed = Self::with_source(self.source.clone(), self.first_line, self.frame.clone());
        parse::parse(unparsed).ok().filter(|_| !self.source.is_empty())
    }

    /// Whether [`parse_item`](Self::parse_item) read it.
    pub fn is_item(&self) -> bool {
        matches!(self.frame, Frame::Item)
    }

    /// False if none of its keys and values holds what `finder` looks for. It visits no node.
    pub fn may_contain(&self, finder: &memchr::memmem::Finder<'_>) -> bool {
        [&*self.source, &self.texts].iter().any(|text| finder.find(text.as_bytes()).is_some())
    }

    /// If the source ends inside a block scalar with no line break, the document with one, as
    /// kubectl reads it.
    pub fn terminated(&self) -> Option<Self> {
        self.traits.unterminated?;
        let source = [&self.source, lines::line_break_of(&self.source)].concat();
        let frame = Frame::File { body: self.body().start..source.len() };
        parse::parse(Self::with_source(source.into(), self.first_line, frame)).ok()
    }

    /// The data as indented JSON, with a final line break.
    pub fn to_json(&self) -> String {
        let mut copy = Self::from_node(self.root());
        copy.traits.json = true;
        copy.to_string()
    }
}

impl Default for Document {
    fn default() -> Self {
        let mut document = Self::with_source(Arc::default(), 1, Frame::File { body: 0..0 });
        document.add(Raw { flags: flag::TYPED, ..Raw::new(Kind::Scalar, Style::Plain, NONE) });
        document
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = String::with_capacity(self.source.len());
        print::print(self, 0..self.source.len(), print::Ending::AsInSource, &mut out);
        f.write_str(&out)
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Document").field(&self.to_string()).finish()
    }
}
