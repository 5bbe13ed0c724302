//! Writes nodes that have no usable source text, in the manner of the document around them.

use std::cell::OnceCell;

use crate::lines::{self, column, line_break_of};
use crate::quote::{self, fits_literal, fits_plain, fits_single_quotes};
use crate::scalar::float_text;
use crate::tree::{Shape, Style, flag};
use crate::{Document, Kind, NodeId, Scalar};

/// A longer key needs a `?` before it.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// What comes before a value in a block collection.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum After {
    Colon,
    Dash,
}

/// How the source indents.
#[derive(Clone, Copy)]
struct Manner {
    mapping: usize,
    sequence: usize,
    /// Whether the document is JSON on several lines.
    pretty: bool,
    tabs: bool,
    /// Whether JSON leaves out the space after `:` and `,`.
    tight: bool,
}

pub(crate) struct Renderer<'a> {
    pub document: &'a Document,
    pub out: &'a mut String,
    pub line_break: &'static str,
    /// Off where the lines that follow would become part of a block scalar.
    pub block_scalars: bool,
    /// The length of `out` at the end of the last `|+` scalar.
    pub kept_until: Option<usize>,
    manner: OnceCell<Manner>,
}

impl<'a> Renderer<'a> {
    pub fn new(document: &'a Document, out: &'a mut String) -> Self {
        let line_break = line_break_of(&document.source);
        Self {
            document,
            out,
            line_break,
            block_scalars: true,
            kept_until: None,
            manner: OnceCell::new(),
        }
    }

    fn manner(&self) -> Manner {
        *self.manner.get_or_init(|| manner_of(self.document))
    }

    pub fn new_line(&mut self, indent: usize) {
        self.out.push_str(self.line_break);
        if self.document.traits.json && self.manner().tabs {
            self.out.extend(std::iter::repeat_n('\t', indent));
        } else {
            lines::pad(self.out, indent);
        }
    }

    pub fn space(&mut self) {
        if !(self.document.traits.json && self.manner().tight) {
            self.out.push(' ');
        }
    }

    pub fn is_pretty_json(&self) -> bool {
        self.document.traits.json && self.manner().pretty
    }

    /// Whether the node is written without starting a line of its own.
    pub fn is_inline(&self, id: NodeId) -> bool {
        let (document, raw) = (self.document, self.document.raw(id));
        match raw.kind {
            _ if document.traits.json || raw.has(flag::ALIAS) => true,
            Kind::Scalar => {
                !(raw.style == Style::Block
                    && self.block_scalars
                    && fits_literal(document.text(id)))
            }
            // `{}` and `[]` are the only way to write an empty collection, not a choice of style.
            _ => document.children(id).is_empty() || (raw.style == Style::Flow && raw.len > 0),
        }
    }

    /// A whole document, from the start of a line.
    pub fn root(&mut self, id: NodeId) {
        if self.is_inline(id) || self.document.raw(id).kind == Kind::Scalar {
            self.properties(id, "", " ");
            self.inline(id, 0, false, self.is_pretty_json());
            self.end_line(id);
        } else {
            if self.properties(id, "", "") {
                self.new_line(0);
            }
            self.entries(id, 0);
        }
    }

    fn entries(&mut self, id: NodeId, indent: usize) {
        let document = self.document;
        for (i, entry) in document.children(id).chunks_exact(document.raw(id).stride()).enumerate()
        {
            lines::pad(self.out, if i == 0 { 0 } else { indent });
            self.entry(entry, indent);
        }
    }

    /// A block entry, from its column to the start of the next line.
    pub fn entry(&mut self, entry: &[NodeId], indent: usize) {
        self.head_comment(entry[0], indent);
        if let [key, value] = *entry {
            if self.key(key, false) {
                self.new_line(indent);
            }
            self.out.push(':');
            self.value(value, indent, After::Colon);
        } else {
            self.out.push('-');
            self.value(entry[0], indent, After::Dash);
        }
    }

    pub fn head_comment(&mut self, id: NodeId, indent: usize) {
        let comment = self.document.head_comment(id);
        for line in comment.split('\n').filter(|_| !comment.is_empty()) {
            if line.is_empty() {
                self.out.truncate(self.out.trim_end_matches(' ').len());
            }
            self.out.push_str(line);
            self.new_line(indent);
        }
    }

    /// Returns whether the key needed a `?`.
    fn key(&mut self, id: NodeId, in_flow: bool) -> bool {
        let start = self.out.len();
        self.properties(id, "", " ");
        self.inline(id, 0, in_flow, false);
        if self.document.raw(id).has(flag::ALIAS) {
            self.out.push(' ');
        }
        let explicit = self.out.len() - start > LONGEST_SIMPLE_KEY && !self.document.traits.json;
        if explicit {
            self.out.insert_str(start, "? ");
        }
        explicit
    }

    /// A value in a block collection at `indent`, from its indicator to the start of the next line.
    pub fn value(&mut self, id: NodeId, indent: usize, after: After) {
        let (document, raw) = (self.document, self.document.raw(id));
        let has_properties = self.properties(id, " ", "");
        if self.is_inline(id) {
            let is_blank = raw.kind == Kind::Scalar && raw.has(flag::TYPED) && raw.len == 0;
            if !is_blank {
                self.out.push(' ');
                self.inline(id, indent, false, false);
            }
            return self.end_line(id);
        }
        let step = match (after, raw.kind) {
            (After::Dash, _) => 2,
            (After::Colon, Kind::Sequence) => self.manner().sequence,
            (After::Colon, _) => self.manner().mapping,
        };
        if raw.kind == Kind::Scalar {
            return self.literal(id, indent, step);
        }
        let first_has_comment = || !document.head_comment(document.children(id)[0]).is_empty();
        if after == After::Dash
            && !has_properties
            && document.comment(id).is_empty()
            && !first_has_comment()
        {
            self.out.push(' ');
        } else {
            self.end_line(id);
            lines::pad(self.out, indent + step);
        }
        self.entries(id, indent + step);
    }

    fn literal(&mut self, id: NodeId, indent: usize, step: usize) {
        let text = self.document.text(id);
        self.out.push_str(" |");
        if text.starts_with([' ', '\t', '\n']) {
            self.out.push_str(&step.to_string());
        }
        let keeps = text.ends_with("\n\n");
        self.out.push_str(if keeps {
            "+"
        } else if text.ends_with('\n') {
            ""
        } else {
            "-"
        });
        self.end_line(id);
        for line in text.split_terminator('\n') {
            lines::pad(self.out, if line.is_empty() { 0 } else { indent + step });
            self.out.extend([line, self.line_break]);
        }
        self.kept_until = keeps.then_some(self.out.len());
    }

    fn comment(&mut self, id: NodeId) {
        let comment = self.document.comment(id);
        if !comment.is_empty() && !self.document.traits.json {
            self.out.extend([" ", comment]);
        }
    }

    fn end_line(&mut self, id: NodeId) {
        self.comment(id);
        self.out.push_str(self.line_break);
    }

    /// The anchor and tag, each between `before` and `after`. Returns whether there were any.
    pub fn properties(&mut self, id: NodeId, before: &str, after: &str) -> bool {
        let anchor = self.document.anchor(id);
        let tag = self.document.tag(id).filter(|_| !self.document.traits.json);
        if let Some(anchor) = anchor {
            self.out.extend([before, "&", anchor, after]);
        }
        if let Some(tag) = tag {
            let joins = anchor.is_some() && before.is_empty() && after.is_empty();
            self.out.extend([if joins { " " } else { before }, tag, after]);
        }
        anchor.or(tag).is_some()
    }

    /// A scalar, alias or flow collection. `spread` gives each entry a line.
    pub fn inline(&mut self, id: NodeId, indent: usize, in_flow: bool, spread: bool) {
        let (document, raw) = (self.document, self.document.raw(id));
        let (open, close) = match raw.kind {
            _ if raw.has(flag::ALIAS) => {
                return self
                    .out
                    .extend(["*", document.anchor(document.resolve(id)).unwrap_or_default()]);
            }
            Kind::Scalar => return self.scalar(id, in_flow),
            Kind::Mapping => ('{', '}'),
            Kind::Sequence => ('[', ']'),
        };
        let children = document.children(id);
        let has_comment = |id: &NodeId| {
            !document.comment(*id).is_empty() || !document.head_comment(*id).is_empty()
        };
        let spread = !children.is_empty()
            && (spread || (!document.traits.json && children.iter().any(has_comment)));
        let inner = if spread { indent + self.manner().mapping } else { indent };
        self.out.push(open);
        let mut entries = children.chunks_exact(raw.stride()).peekable();
        while let Some(entry) = entries.next() {
            if spread {
                self.new_line(inner);
                if !document.traits.json {
                    self.head_comment(entry[0], inner);
                }
            }
            self.flow_entry(entry, inner, spread);
            let is_last = entries.peek().is_none();
            self.out.push_str(if is_last { "" } else { "," });
            if spread {
                self.comment(entry[entry.len() - 1]);
            } else if !is_last {
                self.space();
            }
        }
        if spread {
            self.new_line(indent);
        }
        self.out.push(close);
    }

    pub fn flow_entry(&mut self, entry: &[NodeId], indent: usize, on_own_line: bool) {
        if let [key, _] = *entry {
            self.key(key, true);
            self.out.push(':');
            self.space();
        }
        let value = entry[entry.len() - 1];
        self.properties(value, "", " ");
        self.inline(value, indent, true, on_own_line && self.is_pretty_json());
    }

    fn scalar(&mut self, id: NodeId, in_flow: bool) {
        let (document, raw) = (self.document, self.document.raw(id));
        let (text, scalar) = (document.text(id), document.node(id).scalar());
        if document.traits.json {
            let is_key = || document.node(id).key_node().is_some_and(|key| key.id == id);
            return match scalar.filter(|scalar| !matches!(scalar, Scalar::Str(_)) && !is_key()) {
                Some(Scalar::Null) => self.out.push_str("null"),
                Some(Scalar::Bool(value)) => {
                    self.out.push_str(if value { "true" } else { "false" })
                }
                Some(Scalar::Int(value)) => self.out.push_str(&value.to_string()),
                Some(Scalar::Float(value)) if value.is_finite() => {
                    self.out.push_str(&float_text(value))
                }
                _ => quote::write_double_quoted(self.out, text),
            };
        }
        match raw.style {
            Style::Plain if text.is_empty() && scalar == Some(Scalar::Null) => {
                self.out.push_str("null")
            }
            Style::Plain if fits_plain(text, in_flow) => self.out.push_str(text),
            Style::Single if fits_single_quotes(text) => quote::write_single_quoted(self.out, text),
            _ => quote::write_double_quoted(self.out, text),
        }
    }
}

fn manner_of(document: &Document) -> Manner {
    let source = &*document.source;
    let mut manner = Manner { mapping: 2, sequence: 0, pretty: true, tabs: false, tight: false };
    if document.raw(document.root).shape == Shape::Inline {
        if let [first, rest @ ..] = document.source_children(document.root) {
            let lead = document.span(*first).lead as usize;
            manner.pretty = lines::starts_line(source, lead);
            manner.tabs = source[..lead].ends_with('\t');
            manner.mapping = if manner.pretty { column(source, lead).clamp(1, 8) } else { 2 };
            let value = rest.first().map(|value| document.span(*value));
            manner.tight = value.is_some_and(|span| span.slot == span.start) && !manner.pretty;
        }
        return manner;
    }
    let step_of = |kind: Kind| {
        document.nodes.iter().find_map(|raw| {
            let parent = document.raw(NodeId(raw.parent));
            let is_nested = raw.shape == Shape::BlockCollection && raw.kind == kind;
            let on_own_line = || lines::starts_line(source, raw.start as usize);
            let columns = |at: u32| column(source, at as usize);
            (is_nested && parent.kind == Kind::Mapping && !raw.has(flag::REWRITE) && on_own_line())
                .then(|| columns(raw.start).saturating_sub(columns(parent.start)).min(8))
        })
    };
    manner.mapping = step_of(Kind::Mapping).unwrap_or(2).max(1);
    manner.sequence = step_of(Kind::Sequence).unwrap_or(0);
    manner
}
