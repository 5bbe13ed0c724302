//! Takes scalars from granit-parser, the only code that knows escapes, folding and chomping.

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};

use super::{Builder, header_end};
use crate::NodeId;
use crate::lines::{leading_spaces, line_start, next_line, skip_trivia};
use crate::tree::{Span, Style};

pub(super) fn parser(text: &str) -> Parser<'_, StrInput<'_>> {
    let options = granit_parser::options! { block_scalar_eof_without_line_feed: true };
    Parser::new_from_str_with_options(text, options)
}

/// A scalar as granit-parser gives it.
pub(super) struct Decoded<'a> {
    pub value: &'a str,
    pub style: ScalarStyle,
    /// In the source. For a block scalar it leaves out the header, and takes in blank lines.
    pub range: Range<usize>,
    pub column: usize,
}

impl Builder<'_> {
    /// Adds the scalar that starts `range`, and returns its end. `span` holds what leads up to it.
    pub fn decode(&mut self, source: &str, range: Range<usize>, span: Span) -> Option<usize> {
        let (start, mut scalar) = (range.start, None);
        for event in parser(source.get(range)?) {
            match event.ok()? {
                (Event::Scalar { value, style, .. }, found) if scalar.is_none() => {
                    scalar = Some((value, style, found));
                }
                (Event::Scalar { .. } | Event::MappingStart { .. }, _) => return None,
                _ => {}
            }
        }
        let (value, style, found) = scalar?;
        let within = found.byte_range()?;
        let range = start + within.start..start + within.end;
        let decoded = Decoded { value: &value, style, range, column: found.start.col() };
        let id = self.decoded(source, &decoded, span);
        // On its own, text such as `--- a` reads as a marker and a scalar.
        let span = self.document.span(id);
        (span.start as usize == start).then_some(span.end as usize)
    }

    /// Adds a scalar. `span` holds what leads up to it.
    pub fn decoded(&mut self, source: &str, scalar: &Decoded<'_>, span: Span) -> NodeId {
        let (range, after_properties) = (scalar.range.clone(), span.properties_end as usize);
        let (style, range) = match scalar.style {
            ScalarStyle::Plain { .. } if range.is_empty() => {
                return self.scalar(Style::Plain, span.holding(after_properties..after_properties));
            }
            ScalarStyle::Plain { .. } => (Style::Plain, range),
            ScalarStyle::SingleQuoted { .. } => (Style::Single, range),
            ScalarStyle::DoubleQuoted { .. } => (Style::Double, range),
            _ => (Style::Block, self.block_extent(source, scalar, after_properties)),
        };
        let id = self.scalar(style, span.holding(range));
        if self.document.text(id) != scalar.value {
            self.document.store_text(id, scalar.value);
        }
        id
    }

    /// A block scalar runs from its header to the end of the last line that adds to its value.
    fn block_extent(&mut self, source: &str, scalar: &Decoded<'_>, from: usize) -> Range<usize> {
        let start = skip_trivia(source, from);
        let header_end = header_end(source, start);
        let keeps = source[start..header_end].contains('+');
        let is_blank = scalar.value.trim_matches('\n').is_empty();
        let indent = if is_blank { usize::MAX } else { scalar.column };
        let (mut at, mut end) = (next_line(source, header_end), header_end);
        let limit = scalar.range.end;
        let limit = if limit == source.len() { limit } else { line_start(source, limit) };
        while at < limit {
            let next = next_line(source, at);
            let line = source[at..next].trim_end_matches(['\n', '\r']);
            let has_content = line.len() > indent && leading_spaces(line) >= indent;
            if has_content || (keeps && source[at..next].ends_with('\n')) {
                end = at + line.len();
            }
            at = next;
        }
        self.document.traits.keeps_blank_lines |= keeps;
        if end == source.len() && end > header_end {
            self.document.traits.unterminated = Some(start as u32);
        }
        start..end
    }
}
