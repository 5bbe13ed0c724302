//! Reads any YAML from granit-parser's events.
//!
//! The parser's spans leave out indicators, anchors, tags and block scalar headers. A cursor that
//! trails the events finds those in the gaps between spans.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use granit_parser::{Event, StructureStyle, Tag};

use super::builder::too_deep;
use super::decode::{Decoded, parser};
use super::{Builder, MAX_BYTES};
use crate::lines::skip_trivia;
use crate::tree::{Shape, Span, Style, flag};
use crate::{Error, ErrorKind, Kind, NodeId, Position};

/// Aliases may stand for this many bytes, plus `ALIAS_FACTOR` times the document's size.
const ALIAS_ALLOWANCE: usize = 64 << 10;
const ALIAS_FACTOR: usize = 100;
/// What a node weighs beside its text, in bytes.
const NODE_WEIGHT: usize = 8;

struct Reader<'a> {
    source: &'a str,
    builder: Builder<'a>,
    /// The end of the last token that was accounted for.
    cursor: usize,
    /// By the parser's anchor number.
    anchors: HashMap<usize, NodeId>,
    anchor_names: HashSet<&'a str>,
    /// Of each anchored node that is complete.
    sizes: HashMap<NodeId, Size>,
    alias_weight: usize,
}

/// What a node stands for, with its aliases written out.
#[derive(Clone, Copy)]
struct Size {
    weight: usize,
    height: usize,
}

/// What comes before a node's content.
struct Opening<'a> {
    span: Span,
    anchor: Option<(usize, &'a str)>,
    tag: Option<Box<str>>,
}

pub(super) fn read<'a>(source: &'a str, builder: Builder<'a>) -> Result<(), Error> {
    let (first_line, body) = (builder.document.first_line, builder.document.body());
    let (anchors, anchor_names, sizes) = Default::default();
    let mut reader = Reader {
        source,
        builder,
        cursor: body.start,
        anchors,
        anchor_names,
        sizes,
        alias_weight: 0,
    };
    for event in parser(source) {
        let (event, span) = event.map_err(|error| {
            let line = first_line + error.marker().line().saturating_sub(1);
            let position = Position { line, column: error.marker().col() + 1 };
            // Its scanner reads ahead, and meets its own, higher limit first.
            let (kind, message) = match error.kind() {
                granit_parser::ErrorKind::RecursionLimitExceeded => (ErrorKind::Limit, too_deep()),
                _ => (ErrorKind::Syntax, error.info()),
            };
            Error::new(kind, message, Some(position))
        })?;
        reader.event(event, &span)?;
    }
    if reader.builder.is_empty() {
        let end = body.end;
        reader.builder.scalar(Style::Plain, Span::opening(end, end, end));
    }
    reader.builder.finish()
}

impl<'a> Reader<'a> {
    fn event(&mut self, event: Event<'a>, span: &granit_parser::Span) -> Result<(), Error> {
        let range = span.byte_range().unwrap_or_default();
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let opening = self.opening(anchor_id, tag.as_deref(), span);
                let decoded = Decoded { value: &value, style, range, column: span.start.col() };
                self.scalar(opening, &decoded, tag.as_deref());
            }
            Event::Alias { anchor_id, .. } => {
                let opening = self.opening(0, None, span);
                self.alias(opening.span, anchor_id, range)?;
            }
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                let opening = self.opening(anchor_id, tag.as_deref(), span);
                self.open(opening, Kind::Sequence, style)?;
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                let opening = self.opening(anchor_id, tag.as_deref(), span);
                self.open(opening, Kind::Mapping, style)?;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(range.start)?,
            _ => {}
        }
        Ok(())
    }

    fn byte(&self, at: usize) -> u8 {
        self.source.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn mark(&mut self, id: NodeId, flags: u8) {
        self.builder.document.raw_mut(id).flags |= flags;
    }

    /// Moves the cursor over whatever comes before the next node's content.
    fn opening(
        &mut self,
        anchor: usize,
        tag: Option<&Tag>,
        span: &granit_parser::Span,
    ) -> Opening<'a> {
        let (gap, lead) = (self.cursor, self.pass_indicator());
        let mut opening =
            Opening { span: Span::opening(gap, lead, self.cursor), anchor: None, tag: None };
        for _ in 0..usize::from(anchor != 0) + usize::from(tag.is_some()) {
            let start = skip_trivia(self.source, self.cursor);
            if let Some(rest) = self.source.get(start..).unwrap_or_default().strip_prefix('&') {
                let mut words = rest.split([' ', '\t', '\r', '\n', ',', '[', ']', '{', '}']);
                let name = words.next().unwrap_or_default();
                (self.cursor, opening.anchor) = (start + 1 + name.len(), Some((anchor, name)));
            } else {
                let written = span.tag_span().and_then(|tag| tag.byte_range());
                self.cursor = written.map_or(start, |range| range.end);
                opening.tag = tag.map(tag_text);
            }
        }
        opening.span.properties_end = self.cursor as u32;
        opening
    }

    /// Passes the `-`, `?`, `:` or `,` before the next node, and returns where its entry starts.
    fn pass_indicator(&mut self) -> usize {
        let mut at = skip_trivia(self.source, self.cursor);
        let Some((parent_id, siblings)) = self.builder.parent() else { return at };
        let parent = *self.builder.document.raw(parent_id);
        let in_flow = parent.style == Style::Flow;
        if parent.kind == Kind::Mapping && siblings % 2 == 1 {
            if self.byte(at) == b':' && (in_flow || self.byte(at + 1).is_ascii_whitespace()) {
                self.cursor = at + 1;
            } else {
                self.mark(parent_id, flag::IRREGULAR);
            }
            return self.cursor;
        }
        if in_flow && self.byte(at) == b',' {
            at = skip_trivia(self.source, at + 1);
        }
        let indicated = match parent.kind {
            Kind::Mapping => self.byte(at) == b'?' && self.byte(at + 1).is_ascii_whitespace(),
            _ => !in_flow,
        };
        self.cursor = at + usize::from(indicated);
        at
    }

    fn give_properties(&mut self, id: NodeId, opening: Opening<'a>) {
        if let Some((number, name)) = opening.anchor {
            self.builder.document.extra_mut(id).anchor = Some(name.into());
            self.anchors.insert(number, id);
            self.builder.document.traits.reuses_anchors |= !self.anchor_names.insert(name);
        }
        if opening.tag.is_some() {
            let extra = self.builder.document.extra_mut(id);
            (extra.tag, extra.had_tag) = (opening.tag, true);
        }
    }

    fn scalar(&mut self, opening: Opening<'a>, scalar: &Decoded<'_>, tag: Option<&Tag>) {
        let id = self.builder.decoded(self.source, scalar, opening.span);
        self.give_properties(id, opening);
        let document = &mut *self.builder.document;
        let raw = document.raw_mut(id);
        self.cursor = raw.end as usize;
        if let Some(tag) = tag {
            let typed = matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null"));
            raw.flags = raw.flags & !flag::TYPED | if typed { flag::TYPED } else { 0 };
        }
        let is_flow = |id: &NodeId| document.raw(*id).style == Style::Flow;
        if document.raw(id).shape == Shape::Empty
            && let Some(flow) = document.parent(id).filter(is_flow)
        {
            self.mark(flow, flag::IRREGULAR);
        }
        self.complete(id);
    }

    fn alias(&mut self, span: Span, anchor: usize, range: Range<usize>) -> Result<(), Error> {
        self.cursor = range.end;
        let id = self.builder.scalar(Style::Plain, span.holding(range));
        let target = self.anchors.get(&anchor).and_then(|id| self.sizes.get_key_value(id));
        let Some((target, size)) = target else {
            let message = "this alias refers to a value that contains it";
            return Err(self.builder.refuse(id, message.into()));
        };
        let raw = self.builder.document.raw_mut(id);
        (raw.first, raw.len, raw.flags) = (target.0, 0, flag::ALIAS);
        self.builder.document.traits.aliases = true;
        self.builder.document.uses.entry(*target).or_default().push(id);
        self.alias_weight = self.alias_weight.saturating_add(size.weight);
        let allowed = self.source.len().saturating_mul(ALIAS_FACTOR).min(MAX_BYTES);
        if self.alias_weight > ALIAS_ALLOWANCE + allowed {
            let message = format!(
                "aliases expand past the limit of {ALIAS_FACTOR} times the document's size; write some of the values out"
            );
            return Err(self.builder.error(ErrorKind::Limit, id, message));
        }
        self.builder.check_depth(id, size.height)
    }

    fn open(
        &mut self,
        opening: Opening<'a>,
        kind: Kind,
        style: StructureStyle,
    ) -> Result<(), Error> {
        let is_block = matches!(style, StructureStyle::Block);
        let start = skip_trivia(self.source, self.cursor);
        let bracket = if kind == Kind::Mapping { b'{' } else { b'[' };
        // A pair may have no braces, as in `[a: b]`.
        let is_bare = !is_block && self.byte(start) != bracket;
        if !is_block {
            self.cursor = start + usize::from(!is_bare);
        }
        let style = if is_block { Style::Block } else { Style::Flow };
        let id = self.builder.open(kind, style, opening.span.holding(start..self.cursor))?;
        self.mark(id, if is_bare { flag::IRREGULAR } else { 0 });
        self.give_properties(id, opening);
        Ok(())
    }

    fn close(&mut self, at: usize) -> Result<(), Error> {
        let Some((id, _)) = self.builder.parent() else { return Ok(()) };
        let raw = self.builder.document.raw(id);
        if raw.style == Style::Flow && raw.end > raw.start {
            self.cursor = at + 1;
        }
        self.builder.close(self.cursor)?;
        self.complete(id);
        Ok(())
    }

    /// From here on, aliases may refer to the node.
    fn complete(&mut self, id: NodeId) {
        if self.builder.document.anchor(id).is_some() {
            self.sizes.insert(id, self.size(id));
        }
    }

    fn size(&self, id: NodeId) -> Size {
        let document = &*self.builder.document;
        if let Some(known) = self.sizes.get(&document.resolve(id)) {
            return *known;
        }
        let own = Size {
            weight: NODE_WEIGHT + document.text(id).len(),
            height: usize::from(document.raw(id).kind != Kind::Scalar),
        };
        let children = document.children(id).iter().map(|child| self.size(*child));
        children.fold(own, |so_far, child| Size {
            weight: so_far.weight.saturating_add(child.weight),
            height: so_far.height.max(child.height + 1),
        })
    }
}

/// A spelling that needs no `%TAG` directive.
fn tag_text(tag: &Tag) -> Box<str> {
    match tag.parts() {
        ("tag:yaml.org,2002:", suffix) => format!("!!{}", percent_encoded(suffix, "")),
        ("!", suffix) | ("", suffix @ "!") => {
            format!("!{}", percent_encoded(suffix.trim_start_matches('!'), ""))
        }
        (prefix, suffix) => format!("!<{}>", percent_encoded(&[prefix, suffix].concat(), ",[]!")),
    }
    .into()
}

/// The parser has decoded a tag's escapes.
fn percent_encoded(text: &str, also_allowed: &str) -> String {
    let spell = |byte: u8| match char::from(byte) {
        c if c.is_ascii_alphanumeric() || "-#;/?:@&=+$_.~*'()".contains(c) => c.to_string(),
        c if also_allowed.contains(c) => c.to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(spell).collect()
}
