//! Reading a document.

use std::collections::HashMap;
use std::fmt;

use crate::tree::{Shape, Style, flag};
use crate::{Document, Kind, NodeId, Path, Position, Scalar, Segment};

/// A value in a [`Document`]. Reading sees through aliases and merge keys.
///
/// Two nodes are equal when their data is: key order, spelling and comments do not count.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(crate) document: &'a Document,
    pub(crate) id: NodeId,
}

impl<'a> Node<'a> {
    /// A handle that outlives this borrow, for [`Document::node_mut`].
    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }

    #[inline]
    pub(crate) fn target(self) -> NodeId {
        self.document.resolve(self.id)
    }

    /// Whether it is a scalar, mapping or list.
    #[inline]
    pub fn kind(self) -> Kind {
        self.document.raw(self.target()).kind
    }

    /// Whether it is a mapping.
    #[inline]
    pub fn is_mapping(self) -> bool {
        self.kind() == Kind::Mapping
    }

    /// Whether it is a list.
    #[inline]
    pub fn is_sequence(self) -> bool {
        self.kind() == Kind::Sequence
    }

    /// Whether it is `null`, `~` or nothing.
    #[inline]
    pub fn is_null(self) -> bool {
        let typed = self.document.raw(self.target()).has(flag::TYPED);
        typed && self.text().is_some_and(crate::scalar::is_null)
    }

    /// Whether it is written as `*name`.
    #[inline]
    pub fn is_alias(self) -> bool {
        self.target() != self.id
    }

    /// Whether it is a scalar in quotes or in a `|` or `>` block.
    pub fn is_quoted(self) -> bool {
        let (raw, in_flow) =
            (self.document.raw(self.target()), self.document.in_flow(self.target()));
        // An edit leaves it to the printer to quote what cannot stand bare.
        let needs_quotes = |text| !raw.has(flag::TYPED) && !crate::quote::fits_plain(text, in_flow);
        self.text().is_some_and(|text| raw.style != Style::Plain || needs_quotes(text))
    }

    /// Whether it stands within `{}` or `[]`.
    pub fn is_in_brackets(self) -> bool {
        std::iter::successors(Some(self), |node| node.parent())
            .any(|own| self.document.in_flow(own.id))
    }

    /// Its tag, such as `!!binary`.
    pub fn tag(self) -> Option<&'a str> {
        self.document.tag(self.target())
    }

    /// A scalar's typed value.
    pub fn scalar(self) -> Option<Scalar<'a>> {
        let text = self.text()?;
        let typed = self.document.raw(self.target()).has(flag::TYPED);
        Some(if typed { Scalar::of_plain(text) } else { Scalar::Str(text) })
    }

    /// A scalar's text whatever its type, without quotes or escapes: `0755` stays `0755`.
    #[inline]
    pub fn text(self) -> Option<&'a str> {
        (self.kind() == Kind::Scalar).then(|| self.document.text(self.id))
    }

    /// The value, if it is a string.
    pub fn as_str(self) -> Option<&'a str> {
        match self.scalar()? {
            Scalar::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The type in words, such as "a list".
    pub fn type_name(self) -> &'static str {
        match self.scalar() {
            Some(Scalar::Null) => "null",
            Some(Scalar::Bool(_)) => "a boolean",
            Some(Scalar::Int(_) | Scalar::Float(_)) => "a number",
            Some(Scalar::Str(_)) => "a string",
            None if self.is_mapping() => "a mapping",
            None => "a list",
        }
    }

    /// A mapping's value under a key, or a list's item at an index.
    #[inline]
    pub fn get<'s>(self, segment: impl Into<Segment<'s>>) -> Option<Self> {
        let (document, target) = (self.document, self.target());
        let id = match (segment.into(), self.kind()) {
            (Segment::Key(key), Kind::Mapping) => document.lookup(target, &key)?,
            (Segment::Index(index), Kind::Sequence) => *document.children(target).get(index)?,
            _ => return None,
        };
        Some(document.node(id))
    }

    /// The node at the end of a path of keys or indexes.
    pub fn at<'s>(self, path: impl IntoIterator<Item = impl Into<Segment<'s>>>) -> Option<Self> {
        path.into_iter().try_fold(self, Self::get)
    }

    /// The [`text`](Self::text) at the end of a path, unless that is absent or null.
    pub fn text_at<'s>(
        self,
        path: impl IntoIterator<Item = impl Into<Segment<'s>>>,
    ) -> Option<&'a str> {
        self.at(path).filter(|node| !node.is_null())?.text()
    }

    /// A mapping's keys and values in order. Any other node has none.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Self)> + use<'a> {
        self.pairs().map(|(key, value)| (key.document.text(key.id), value))
    }

    /// Like [`entries`](Self::entries), with each key as a node, which has a type.
    pub fn pairs(self) -> impl ExactSizeIterator<Item = (Self, Self)> + use<'a> {
        let document = self.document;
        let ids = document.merged_children(self.target());
        (0..ids.len() / 2).map(move |i| (document.node(ids[2 * i]), document.node(ids[2 * i + 1])))
    }

    /// A list's items in order. Any other node has none.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + use<'a> {
        let ids = if self.is_sequence() { self.document.children(self.target()) } else { &[] };
        ids.iter().map(move |id| self.document.node(*id))
    }

    /// This node and every value below it, as written: keys are left out, and aliases are listed
    /// but not entered.
    pub fn descendants(self) -> impl Iterator<Item = Self> + use<'a> {
        let (document, mut pending) = (self.document, vec![self.id]);
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(document.children(id).iter().rev().step_by(document.raw(id).stride()));
            Some(document.node(id))
        })
    }

    /// Those of the [`descendants`](Self::descendants) that have a [`comment`](Self::comment).
    pub fn commented(self) -> Vec<Self> {
        let mut found = Vec::new();
        self.add_commented(&mut found);
        found
    }

    fn add_commented(self, found: &mut Vec<Self>) {
        let (document, stride) = (self.document, self.document.raw(self.id).stride());
        found.extend(self.comment().map(|_| self));
        for entry in document.children(self.id).chunks_exact(stride) {
            let raw = document.raw(entry[stride - 1]);
            // All that is around a comment in the source is marked, and all that an edit made is new.
            if raw.has(flag::NEAR_HASH | flag::DIRTY) || raw.shape == Shape::New {
                document.node(entry[stride - 1]).add_commented(found);
            }
        }
    }

    /// The collection in which this node is written.
    pub fn parent(self) -> Option<Self> {
        self.document.parent(self.id).map(|id| self.document.node(id))
    }

    fn index_in(self, parent: Self) -> Option<usize> {
        let siblings = self.document.children(parent.id);
        // Ids ascend unless an edit has inserted among them.
        siblings
            .binary_search(&self.id)
            .ok()
            .or_else(|| siblings.iter().position(|id| *id == self.id))
    }

    pub(crate) fn key_node(self) -> Option<Self> {
        let parent = self.parent().filter(|parent| parent.is_mapping())?;
        let key = self.document.children(parent.id)[self.index_in(parent)? & !1];
        Some(self.document.node(key))
    }

    /// The key under which this node is written.
    pub fn key(self) -> Option<&'a str> {
        self.key_node()?.text()
    }

    /// The way from the root to where this node is written.
    pub fn path(self) -> Path {
        let step = |node: Self| match node.key_node() {
            Some(key) if self.document.is_merge_key(key.id) => None,
            Some(key) => key.text().map(Segment::from),
            None => node.index_in(node.parent()?).map(Segment::Index),
        };
        let upwards = std::iter::successors(Some(self), |node| node.parent());
        upwards.filter_map(step).collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// Where the node is in the parsed text; `None` if an edit made it. A block mapping or list
    /// under a key is placed at that key.
    pub fn position(self) -> Option<Position> {
        let raw = self.document.raw(self.id);
        let at = match raw.shape {
            Shape::New => return None,
            Shape::BlockCollection | Shape::Empty => match self.key_node() {
                Some(key) if key.id != self.id => return key.position(),
                _ => raw.start as usize,
            },
            Shape::Inline | Shape::BlockScalar => raw.start as usize,
        };
        Some(self.document.position_of(at))
    }

    /// Where a place in the text of a `|` block is in the file. Any other node has no such places.
    pub fn position_within(self, inner: Position) -> Option<Position> {
        let (raw, outer) = (self.document.raw(self.id), self.position()?);
        let block = self.document.source.get(raw.start as usize..raw.end as usize)?;
        let lengths = [
            block.strip_prefix('|')?.lines().nth(inner.line)?,
            self.text()?.lines().nth(inner.line.checked_sub(1)?)?,
        ]
        .map(str::len);
        Some(Position {
            line: outer.line + inner.line,
            column: lengths[0].saturating_sub(lengths[1]) + inner.column,
        })
    }

    /// Where anything after its `:` or `-` starts on that line, be it an anchor, tag or comment.
    pub fn opening_position(self) -> Option<Position> {
        let at = crate::lines::skip_blanks(
            &self.document.source,
            self.document.span(self.id).slot as usize,
        );
        (self.document.raw(self.id).shape != Shape::New).then(|| self.document.position_of(at))
    }
}

impl PartialEq<Node<'_>> for Node<'_> {
    fn eq(&self, other: &Node<'_>) -> bool {
        equal_by(*self, *other, &|a, b| a.scalar() == b.scalar())
    }
}

/// Whether two nodes have the same structure, and scalars that `same` accepts.
pub(crate) fn equal_by(
    a: Node<'_>,
    b: Node<'_>,
    same: &impl Fn(Node<'_>, Node<'_>) -> bool,
) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::Scalar, Kind::Scalar) => same(a, b),
        (Kind::Sequence, Kind::Sequence) => {
            a.items().len() == b.items().len()
                && a.items().zip(b.items()).all(|(a, b)| equal_by(a, b, same))
        }
        (Kind::Mapping, Kind::Mapping) => {
            let (mut ours, mut theirs) = (a.entries(), Entries::of(b));
            ours.len() == theirs.list.len()
                && ours.all(|(key, a)| {
                    theirs.find(key).is_some_and(|i| equal_by(a, theirs.list[i].1, same))
                })
        }
        _ => false,
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.to_value(), f)
    }
}

/// Finds a mapping's entries by key: at once when asked in order, and otherwise by hash.
pub(crate) struct Entries<'a> {
    /// Keys and values.
    pub list: Vec<(Node<'a>, Node<'a>)>,
    next: usize,
    by_key: Option<HashMap<&'a str, usize>>,
}

impl<'a> Entries<'a> {
    pub fn of(mapping: Node<'a>) -> Self {
        Self { list: mapping.pairs().collect(), next: 0, by_key: None }
    }

    pub fn find(&mut self, key: &str) -> Option<usize> {
        let text = |entry: &(Node<'a>, Node<'a>)| entry.0.document.text(entry.0.id);
        let found = if self.list.get(self.next).is_some_and(|entry| text(entry) == key) {
            self.next
        } else if self.list.len() <= 16 {
            self.list.iter().position(|entry| text(entry) == key)?
        } else {
            let index = || self.list.iter().map(text).zip(0..).collect();
            *self.by_key.get_or_insert_with(index).get(key)?
        };
        self.next = found + 1;
        Some(found)
    }
}
