//! Finds comments in the source by their place beside a node.

use std::borrow::Cow;
use std::ops::Range;

use crate::lines::{self, leading_spaces, line_start, next_line, rest_of_line, skip_blanks};
use crate::tree::{Extra, Shape, flag};
use crate::{Document, Node, NodeId, NodeMut, parse, quote};

impl Document {
    /// The blanks and comment that end the line after `at`; `None` if more data follows there.
    fn line_tail(&self, at: usize) -> Option<Range<usize>> {
        let next = skip_blanks(&self.source, at);
        match self.source.as_bytes().get(next) {
            Some(b'#') => Some(at..next + rest_of_line(&self.source, next).len()),
            None | Some(b'\r' | b'\n') => Some(at..next),
            Some(_) => None,
        }
    }

    /// Like `line_tail`, past any comma.
    pub(crate) fn tail_after(&self, at: usize) -> Option<Range<usize>> {
        let next = skip_blanks(&self.source, at);
        self.line_tail(if self.source.as_bytes().get(next) == Some(&b',') { next + 1 } else { at })
    }

    /// Where a node's line comment stands or would stand, with the blanks before it.
    pub(crate) fn comment_place(&self, id: NodeId) -> Option<Range<usize>> {
        let (raw, source) = (self.raw(id), &*self.source);
        let after_key =
            || self.line_tail(self.span(id).properties_end as usize).filter(|_| id != self.root);
        match raw.shape {
            Shape::New => None,
            Shape::Empty if self.in_flow(id) => self.tail_after(raw.end as usize),
            Shape::Empty | Shape::BlockCollection => after_key(),
            Shape::BlockScalar => self.line_tail(parse::header_end(source, raw.start as usize)),
            Shape::Inline => {
                let after = self.tail_after(raw.end as usize);
                let is_used = |place: &Range<usize>| source[place.clone()].contains('#');
                match after {
                    Some(place) if is_used(&place) => Some(place),
                    // The value is on the line after its key.
                    _ => after_key().filter(is_used).or(after),
                }
            }
        }
    }

    /// False for most nodes, and quick.
    #[inline]
    pub(crate) fn may_have_comments(&self, id: NodeId) -> bool {
        let is_edited = |extra: &Extra| extra.comment.is_some() || extra.head_comment.is_some();
        self.raw(id).has(flag::NEAR_HASH) || self.extra(id).is_some_and(is_edited)
    }

    /// The line comment with its `#`, or nothing.
    #[inline]
    pub(crate) fn comment(&self, id: NodeId) -> &str {
        if self.may_have_comments(id) { self.find_comment(id) } else { "" }
    }

    pub(crate) fn find_comment(&self, id: NodeId) -> &str {
        match self.extra(id).and_then(|extra| extra.comment.as_deref()) {
            Some(edited) => edited,
            None => self
                .comment_place(id)
                .filter(|place| !place.is_empty())
                .map_or("", |place| self.source[place].trim()),
        }
    }

    /// Whether `id` opens the document, so that the comments above it are the document's own.
    pub(crate) fn is_first_entry(&self, id: NodeId) -> bool {
        self.raw(id).shape != Shape::New && self.source_children(self.root).first() == Some(&id)
    }

    /// Where the comment lines above a key or list item start: at their first `#`, or else at the
    /// entry itself. Deeper comments belong to the entry before.
    pub(crate) fn head_start(&self, id: NodeId) -> usize {
        let (span, source) = (self.span(id), &*self.source);
        let (gap, lead) = (span.gap as usize, span.lead as usize);
        let Some(first_hash) =
            source.get(gap..lead).and_then(|between| between.bytes().position(|b| b == b'#'))
        else {
            return lead;
        };
        if self.is_first_entry(id) && self.raw(self.root).shape == Shape::BlockCollection {
            return gap + first_hash;
        }
        let (mut start, mut line) = (lead, line_start(source, lead));
        let indent = lead - line;
        while lines::starts_line(source, lead) && line > gap {
            line = line_start(source, line - 1);
            let hash = line + leading_spaces(&source[line..]);
            if line < gap || hash - line > indent || !source[hash..].starts_with('#') {
                break;
            }
            start = hash;
        }
        start
    }

    /// The start of the line after a value and after the comments deeper than `indent` that trail it.
    pub(crate) fn entry_end(&self, value: NodeId, indent: usize) -> usize {
        let mut end = next_line(&self.source, self.raw(value).end as usize);
        let mut at = end;
        while at < self.source.len() {
            let line = rest_of_line(&self.source, at);
            let (content, deeper) =
                (line.trim_start(), leading_spaces(line) > indent || line.starts_with('\t'));
            at = next_line(&self.source, at);
            if deeper && (content.is_empty() || content.starts_with('#')) {
                end = at;
            } else if !content.is_empty() {
                break;
            }
        }
        end
    }

    /// The lines above a key or list item, each with its `#` and without indentation.
    #[inline]
    pub(crate) fn head_comment(&self, id: NodeId) -> Cow<'_, str> {
        if self.may_have_comments(id) { self.find_head_comment(id) } else { "".into() }
    }

    pub(crate) fn find_head_comment(&self, id: NodeId) -> Cow<'_, str> {
        if let Some(edited) = self.extra(id).and_then(|extra| extra.head_comment.as_deref()) {
            return edited.into();
        }
        let text =
            self.source.get(self.head_start(id)..self.span(id).lead as usize).unwrap_or_default();
        if text.is_empty() {
            return "".into();
        }
        let lines = text.trim_end_matches([' ', '\t']).lines().map(str::trim);
        lines
            .filter(|line| line.is_empty() || line.starts_with('#'))
            .collect::<Vec<_>>()
            .join("\n")
            .into()
    }

    pub(crate) fn write_comment(&mut self, id: NodeId, comment: &str) {
        if is_same(self.comment(id), comment) || self.traits.json {
            return;
        }
        let raw = *self.raw(id);
        let header_may_move = self.traits.unterminated == Some(raw.start);
        if raw.shape != Shape::New && (header_may_move || self.comment_place(id).is_none()) {
            if id == self.root {
                return;
            }
            // A flow collection makes room itself.
            self.raw_mut(id).flags |= if self.in_flow(id) { 0 } else { flag::REWRITE };
        }
        self.extra_mut(id).comment = Some(comment.into());
        self.touch(id);
    }

    pub(crate) fn write_head_comment(&mut self, id: NodeId, comment: &str) {
        if is_same(&self.head_comment(id), comment) || self.traits.json {
            return;
        }
        self.extra_mut(id).head_comment = Some(comment.into());
        self.touch(id);
    }

    pub(crate) fn in_flow(&self, id: NodeId) -> bool {
        self.parent(id).is_some_and(|parent| self.raw(parent).shape == Shape::Inline)
    }

    /// The node that starts the entry in which `id` is the value.
    pub(crate) fn entry_of(&self, id: NodeId) -> NodeId {
        self.node(id).key_node().map_or(id, |key| key.id)
    }
}

/// Nearly all comments are absent, and `memcmp` is very slow on the dangling pointer of an empty string.
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().eq(b.bytes())
}

/// Whether a comment tells a tool to set the value beside it, as kpt's setters and Flux's do.
pub(crate) fn is_marker(comment: &str) -> bool {
    ["kpt-set:", "{\"$"].iter().any(|opening| without_hash(comment).starts_with(opening))
}

fn without_hash(line: &str) -> &str {
    line.strip_prefix('#').unwrap_or(line).trim()
}

impl<'a> Node<'a> {
    /// The comment at the end of the node's line, without its `#`. For a block mapping or list,
    /// that is the line of its key.
    #[inline]
    pub fn comment(self) -> Option<&'a str> {
        Some(self.document.comment(self.id)).filter(|text| !text.is_empty()).map(without_hash)
    }

    /// The comment lines directly above the node's key or dash, without their `#`.
    pub fn head_comment(self) -> Option<String> {
        let text = self.document.head_comment(self.document.entry_of(self.id));
        (!text.is_empty()).then(|| text.lines().map(without_hash).collect::<Vec<_>>().join("\n"))
    }
}

impl NodeMut<'_> {
    /// Sets or removes what [`Node::comment`] reads.
    pub fn set_comment(&mut self, text: Option<&str>) {
        if self.as_node().comment() != text {
            self.document
                .write_comment(self.id, &text.map(quote::comment_line).unwrap_or_default());
        }
    }

    /// Sets or removes what [`Node::head_comment`] reads.
    pub fn set_head_comment(&mut self, text: Option<&str>) {
        if self.as_node().head_comment().as_deref() != text && self.id != self.document.root {
            let lines: Vec<_> = text.unwrap_or_default().lines().map(quote::comment_line).collect();
            self.document.write_head_comment(self.document.entry_of(self.id), &lines.join("\n"));
        }
    }
}
