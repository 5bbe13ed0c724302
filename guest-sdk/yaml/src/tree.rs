//! The flat node array behind a document.

use crate::{Document, words};

/// Names a node within its [`Document`]. It stays valid across edits of that document, and means
/// nothing in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(crate) u32);

/// What a node holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A string, number, boolean or null.
    Scalar,
    /// Keys with values.
    Mapping,
    /// A list.
    Sequence,
}

/// Stands for "no such node or offset".
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    Single,
    Double,
    /// `|` or `>` for a scalar; one entry to a line for a collection.
    Block,
    Flow,
}

/// How a node stood in the source. Edits never change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Made by an edit.
    New,
    /// A null with no text.
    Empty,
    /// A plain or quoted scalar, an alias or a flow collection.
    Inline,
    BlockScalar,
    BlockCollection,
}

/// Byte offsets of a node in the source, in ascending order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    /// The end of the token before.
    pub gap: u32,
    /// The `-` or `?` that opens the entry, or else the node's first byte.
    pub lead: u32,
    /// Just after the `:` or `-`.
    pub slot: u32,
    /// Just after the anchor and tag, or else `slot`.
    pub properties_end: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of a node that has no text yet.
    #[inline]
    pub fn opening(gap: usize, lead: usize, slot: usize) -> Self {
        let [gap, lead, slot] = [gap, lead, slot].map(|offset| offset as u32);
        Self { gap, lead, slot, properties_end: slot, start: slot, end: slot }
    }

    #[inline]
    pub fn holding(self, text: std::ops::Range<usize>) -> Self {
        Self { start: text.start as u32, end: text.end as u32, ..self }
    }
}

pub(crate) mod flag {
    /// This node or one below it was edited.
    pub const DIRTY: u8 = 1;
    /// The node's source text is out of date as a whole.
    pub const REWRITE: u8 = 1 << 1;
    /// The scalar's text is in `Document::texts`, not in the source.
    pub const OWNED: u8 = 1 << 2;
    /// The scalar's type follows from its text.
    pub const TYPED: u8 = 1 << 3;
    /// The mapping has a `<<` key.
    pub const MERGES: u8 = 1 << 4;
    /// The collection is spelled in a rare way that splices do not handle.
    pub const IRREGULAR: u8 = 1 << 5;
    /// The source may have a comment on this node. Most nodes need no search for one.
    pub const NEAR_HASH: u8 = 1 << 6;
    /// `first` is the node that this one refers to.
    pub const ALIAS: u8 = 1 << 7;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Raw {
    pub kind: Kind,
    pub style: Style,
    pub shape: Shape,
    pub flags: u8,
    pub parent: u32,
    /// With `len`: a scalar's text, or a collection's children in `Document::links`.
    pub first: u32,
    pub len: u32,
    /// An index into `Document::extras`.
    pub extra: u32,
    pub start: u32,
    pub end: u32,
    /// How far before `start` the rest of the [`Span`] lies, or else `FAR`. Nodes are most of a run's
    /// memory, and this way two fit in a cache line.
    pub before: [u8; 4],
}

/// The span is in `Extra::far`.
const FAR: [u8; 4] = [u8::MAX; 4];

impl Raw {
    #[inline]
    pub fn new(kind: Kind, style: Style, parent: u32) -> Self {
        Self { kind, style, parent, flags: 0, ..NULL }
    }

    #[inline]
    pub fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// How many children make one entry.
    #[inline]
    pub fn stride(&self) -> usize {
        if self.kind == Kind::Mapping { 2 } else { 1 }
    }

    #[inline]
    fn range(&self) -> std::ops::Range<usize> {
        self.first as usize..self.first as usize + self.len as usize
    }
}

/// What few nodes have. A comment here overrides the source's, and an empty one removes it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extra {
    pub children: Option<Vec<NodeId>>,
    pub comment: Option<Box<str>>,
    pub head_comment: Option<Box<str>>,
    pub anchor: Option<Box<str>>,
    pub tag: Option<Box<str>>,
    /// The source has a tag on this node.
    pub had_tag: bool,
    pub far: Option<Box<Span>>,
}

/// What an id from another document reads as.
const NULL: Raw = Raw {
    kind: Kind::Scalar,
    style: Style::Plain,
    shape: Shape::New,
    flags: flag::TYPED,
    parent: NONE,
    first: 0,
    len: 0,
    extra: NONE,
    start: 0,
    end: 0,
    before: [0; 4],
};

impl Document {
    #[inline]
    pub(crate) fn raw(&self, id: NodeId) -> &Raw {
        self.nodes.get(id.0 as usize).unwrap_or(&NULL)
    }

    #[inline]
    pub(crate) fn raw_mut(&mut self, id: NodeId) -> &mut Raw {
        &mut self.nodes[id.0 as usize]
    }

    #[inline]
    pub(crate) fn add(&mut self, raw: Raw) -> NodeId {
        if self.nodes.len() == self.nodes.capacity() {
            self.grow();
        }
        self.nodes.push(raw);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Adds a node that stands in the source.
    #[inline(always)]
    pub(crate) fn add_at(&mut self, raw: Raw, span: Span) -> NodeId {
        let Span { gap, lead, slot, properties_end, start, end } = span;
        let before = [gap, lead, slot, properties_end].map(|offset| start.wrapping_sub(offset));
        let is_near = before[0] | before[1] | before[2] | before[3] < u8::MAX.into();
        let before = if is_near { before.map(|distance| distance as u8) } else { FAR };
        let id = self.add(Raw { start, end, before, ..raw });
        if !is_near {
            self.extra_mut(id).far = Some(span.into());
        }
        id
    }

    #[inline]
    pub(crate) fn span(&self, id: NodeId) -> Span {
        let &Raw { start, end, before, .. } = self.raw(id);
        if before == FAR
            && let Some(far) = self.extra(id).and_then(|extra| extra.far.as_deref())
        {
            return Span { end, ..*far };
        }
        let [gap, lead, slot, properties_end] = before.map(|distance| start - u32::from(distance));
        Span { gap, lead, slot, properties_end, start, end }
    }

    /// Doubling would leave much of a large package's memory unused.
    #[cold]
    fn grow(&mut self) {
        self.nodes.reserve_exact(self.nodes.len() / 4 + 8);
    }

    #[inline]
    pub(crate) fn resolve(&self, id: NodeId) -> NodeId {
        let raw = self.raw(id);
        if raw.has(flag::ALIAS) { NodeId(raw.first) } else { id }
    }

    #[inline]
    pub(crate) fn parent(&self, id: NodeId) -> Option<NodeId> {
        let parent = self.raw(id).parent;
        (parent != NONE).then_some(NodeId(parent))
    }

    #[inline]
    pub(crate) fn extra(&self, id: NodeId) -> Option<&Extra> {
        self.extras.get(self.raw(id).extra as usize)
    }

    pub(crate) fn extra_mut(&mut self, id: NodeId) -> &mut Extra {
        if self.raw(id).extra == NONE {
            self.raw_mut(id).extra = self.extras.len() as u32;
            self.extras.reserve_exact(if self.extras.len() < 4 { 1 } else { 0 });
            self.extras.push(Extra::default());
        }
        let index = self.raw(id).extra as usize;
        &mut self.extras[index]
    }

    pub(crate) fn anchor(&self, id: NodeId) -> Option<&str> {
        self.extra(id)?.anchor.as_deref()
    }

    pub(crate) fn tag(&self, id: NodeId) -> Option<&str> {
        self.extra(id)?.tag.as_deref()
    }

    /// A scalar's text, through an alias; empty for a collection.
    #[inline]
    pub(crate) fn text(&self, id: NodeId) -> &str {
        let raw = self.raw(self.resolve(id));
        let store = if raw.has(flag::OWNED) { &*self.texts } else { &*self.source };
        store.get(raw.range()).filter(|_| raw.kind == Kind::Scalar).unwrap_or_default()
    }

    /// The bytes of a scalar that is no alias.
    #[inline(always)]
    pub(crate) fn bytes_of(&self, raw: &Raw) -> &[u8] {
        let store = if raw.has(flag::OWNED) { &*self.texts } else { &*self.source };
        store.as_bytes().get(raw.range()).unwrap_or_default()
    }

    /// Whether a key has this text. Most differ in length, which is known without reading them.
    #[inline(always)]
    pub(crate) fn has_text(&self, key: NodeId, text: &str) -> bool {
        let raw = self.raw(key);
        if raw.has(flag::ALIAS) {
            return self.text(key) == text;
        }
        raw.len as usize == text.len() && words::same(self.bytes_of(raw), text.as_bytes())
    }

    pub(crate) fn store_text(&mut self, id: NodeId, text: &str) {
        let first = self.texts.len() as u32;
        self.texts.push_str(text);
        let raw = self.raw_mut(id);
        (raw.first, raw.len) = (first, text.len() as u32);
        raw.flags |= flag::OWNED;
    }

    #[inline]
    pub(crate) fn source_children(&self, id: NodeId) -> &[NodeId] {
        let raw = self.raw(id);
        if raw.kind == Kind::Scalar { &[] } else { &self.links[raw.range()] }
    }

    #[inline]
    pub(crate) fn edited_children(&self, id: NodeId) -> Option<&[NodeId]> {
        self.extra(id)?.children.as_deref()
    }

    /// A mapping's children alternate key and value. An alias has none.
    #[inline]
    pub(crate) fn children(&self, id: NodeId) -> &[NodeId] {
        self.edited_children(id).unwrap_or_else(|| self.source_children(id))
    }

    pub(crate) fn children_mut(&mut self, id: NodeId) -> &mut Vec<NodeId> {
        self.touch(id);
        self.forget_keys(id);
        let unedited = self.edited_children(id).is_none();
        let mut children = Vec::new();
        if unedited {
            // With room for the entry that usually follows.
            children.reserve(self.source_children(id).len() + 2);
            children.extend_from_slice(self.source_children(id));
        }
        self.extra_mut(id).children.get_or_insert(children)
    }

    /// Marks the way from the root to an edit, so that printing visits nothing else.
    pub(crate) fn touch(&mut self, id: NodeId) {
        let mut next = Some(id);
        while let Some(id) = next.filter(|id| !self.raw(*id).has(flag::DIRTY)) {
            self.raw_mut(id).flags |= flag::DIRTY;
            next = self.parent(id);
        }
    }

    /// Visits `id` and all below it in document order, without following aliases.
    pub(crate) fn subtree(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![id];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(self.children(next).iter().rev());
            Some(next)
        })
    }
}
