//! Finds the structure of everyday YAML and JSON in one pass.
//!
//! It declines (`None`) anchors, aliases, tags, `?`, tabs, carriage returns, rare layouts and all
//! that is wrong. Of a scalar that is not its own text it finds only the extent, for `decode`.

use std::ops::Range;

use super::{Builder, header_end};
use crate::Kind;
use crate::lines::next_line;
use crate::tree::{Span, Style};
use crate::words::{find_any, has_only_usual_characters, skip_spaces};

/// YAML allows a key without `?` only up to 1024 characters.
const LONGEST_KEY: usize = 1000;

struct Scanner<'a> {
    source: &'a str,
    bytes: &'a [u8],
    builder: Builder<'a>,
    /// The end of the last token.
    cursor: usize,
    /// The start of the next token.
    at: usize,
    /// The start of the line that holds `at`.
    line: usize,
}

/// A plain or quoted scalar, whose place among the nodes is not yet known.
#[derive(Clone, Copy)]
struct Word {
    style: Style,
    start: usize,
    end: usize,
    /// It has no escapes or line breaks.
    is_verbatim: bool,
    /// The `:` that makes it a key.
    colon: Option<usize>,
}

/// What comes before a value in a block.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Colon,
    Dash,
}

pub(super) fn read<'a>(source: &'a str, builder: Builder<'a>) -> Option<()> {
    let (body, bytes) = (builder.document.body(), source.as_bytes());
    let has_plain_head = body.start == 0 || (bytes[0] == b'-' && bytes[body.start - 1] == b'\n');
    if body.end != bytes.len() || !has_plain_head || !has_only_usual_characters(source) {
        return None;
    }
    let start = body.start;
    let mut scanner = Scanner { source, bytes, builder, cursor: start, at: start, line: start };
    scanner.advance(start)?;
    scanner.block_node(Span::opening(start, scanner.at, start), 0, After::Dash)?;
    let is_collection = scanner.builder.document.root().kind() != Kind::Scalar;
    (is_collection && scanner.is_over()).then(|| scanner.builder.finish().ok())?
}

impl Scanner<'_> {
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\n')
    }

    fn is_over(&self) -> bool {
        self.at >= self.bytes.len()
    }

    fn column(&self) -> usize {
        self.at - self.line
    }

    /// Whether the next token is on a later line than the last.
    fn is_on_new_line(&self) -> bool {
        self.line >= self.cursor
    }

    #[inline]
    fn is_at_dash(&self) -> bool {
        self.byte(self.at) == b'-' && self.is_blank(self.at + 1)
    }

    /// Ends a token at `end`, and finds the next one.
    #[inline(always)]
    fn advance(&mut self, end: usize) -> Option<()> {
        let mut at = end;
        if self.bytes.get(at) == Some(&b'\n') {
            self.line = at + 1;
            at = skip_spaces(self.bytes, at + 1);
        } else if self.bytes.get(at) == Some(&b' ') {
            at += 1;
        }
        if matches!(self.bytes.get(at), Some(b'\n' | b' ' | b'#')) {
            at = self.skip_trivia(at, end)?;
        }
        (self.cursor, self.at) = (end, at);
        Some(())
    }

    /// A comment must not touch the token that ends at `end`.
    fn skip_trivia(&mut self, mut at: usize, end: usize) -> Option<usize> {
        loop {
            at = match self.bytes.get(at) {
                Some(b'\n') => {
                    self.line = at + 1;
                    skip_spaces(self.bytes, at + 1)
                }
                Some(b' ') => at + 1,
                Some(b'#') if at == end && at != self.line => return None,
                Some(b'#') => find_any(self.bytes, at, [b'\n']),
                _ => return Some(at),
            };
        }
    }

    /// The value that `span` opens, whose lines must be indented by `least`.
    #[inline(always)]
    fn block_node(&mut self, span: Span, least: usize, after: After) -> Option<()> {
        let may_nest = self.is_on_new_line() || after == After::Dash;
        // A list may stand in the column of its key.
        let slack = usize::from(after == After::Colon && self.is_at_dash());
        if self.is_over() || (self.is_on_new_line() && self.column() + slack < least) {
            self.builder.scalar(Style::Plain, span);
            return Some(());
        }
        match self.byte(self.at) {
            b'-' if self.is_at_dash() => may_nest.then(|| self.block_sequence(span))?,
            b'[' | b'{' => self.flow_collection(span, least),
            b'|' | b'>' => self.block_scalar(span, least),
            _ => match self.word::<false>()? {
                key @ Word { colon: Some(_), .. } => {
                    may_nest.then(|| self.block_mapping(span, key))?
                }
                word => self.block_word(word, span, least),
            },
        }
    }

    fn block_mapping(&mut self, span: Span, mut key: Word) -> Option<()> {
        let indent = self.column();
        self.builder.open(Kind::Mapping, Style::Block, span.holding(self.at..self.at)).ok()?;
        loop {
            let value = self.key(key)?;
            self.block_node(value, indent + 1, After::Colon)?;
            if !self.continues(indent)? {
                return self.builder.close(self.cursor).ok();
            }
            key = self.word::<false>()?;
        }
    }

    fn block_sequence(&mut self, span: Span) -> Option<()> {
        let indent = self.column();
        self.builder.open(Kind::Sequence, Style::Block, span.holding(self.at..self.at)).ok()?;
        loop {
            let item = Span::opening(self.cursor, self.at, self.at + 1);
            self.advance(self.at + 1)?;
            self.block_node(item, indent + 1, After::Dash)?;
            if !self.continues(indent)? || !self.is_at_dash() {
                return self.builder.close(self.cursor).ok();
            }
        }
    }

    /// Whether the next token is in the column of a block collection's entries.
    #[inline]
    fn continues(&self, indent: usize) -> Option<bool> {
        if self.is_over() {
            return Some(false);
        }
        (self.is_on_new_line() && self.column() <= indent).then_some(self.column() == indent)
    }

    /// Adds a key, passes its `:`, and returns the opening of its value.
    #[inline(always)]
    fn key(&mut self, key: Word) -> Option<Span> {
        let slot = key.colon.filter(|colon| colon - key.start < LONGEST_KEY)? + 1;
        self.add(key, Span::opening(self.cursor, key.start, key.start))?;
        self.advance(slot)?;
        Some(Span::opening(key.end, slot, slot))
    }

    #[inline(always)]
    fn add(&mut self, word: Word, span: Span) -> Option<()> {
        if word.is_verbatim {
            self.builder.scalar(word.style, span.holding(word.start..word.end));
        } else {
            let end = self.builder.decode(self.source, word.start..word.end, span);
            end.filter(|end| *end == word.end)?;
        }
        Some(())
    }

    /// Adds a value in a block, with the further lines that it is folded over.
    #[inline(always)]
    fn block_word(&mut self, mut word: Word, span: Span, least: usize) -> Option<()> {
        self.advance(word.end)?;
        while word.style == Style::Plain && !self.is_over() && self.column() >= least {
            let has_comment = self.bytes[word.end..self.at].contains(&b'#');
            let (end, colon) = self.plain_end::<false>(self.at);
            if has_comment || colon.is_some() {
                return None;
            }
            (word.end, word.is_verbatim) = (end, false);
            self.advance(end)?;
        }
        if !word.is_verbatim && !self.is_indented(word.start..word.end, least) {
            return None;
        }
        self.add(word, span)
    }

    /// Whether each line that starts in `range` is blank or indented by `least`, and by some.
    fn is_indented(&self, range: Range<usize>, least: usize) -> bool {
        memchr::memchr_iter(b'\n', &self.bytes[range.clone()]).all(|line_break| {
            let line = range.start + line_break + 1;
            let content = skip_spaces(self.bytes, line);
            content - line >= least.max(1) || self.byte(content) == b'\n'
        })
    }

    /// Takes a block scalar whose first line has text, and so gives its indentation.
    fn block_scalar(&mut self, span: Span, least: usize) -> Option<()> {
        let (start, header_end) = (self.at, header_end(self.source, self.at));
        let mut line = next_line(self.source, header_end);
        let indent = skip_spaces(self.bytes, line) - line;
        let has_digit = self.bytes[start..header_end].iter().any(u8::is_ascii_digit);
        if has_digit || indent < least.max(1) || self.byte(line + indent) == b'\n' {
            return None;
        }
        while line < self.bytes.len() {
            let content = skip_spaces(self.bytes, line);
            if content - line < indent && self.byte(content) != b'\n' {
                break;
            }
            line = next_line(self.source, content);
        }
        let end = self.builder.decode(self.source, start..line, span)?;
        self.advance(end)
    }

    fn flow_collection(&mut self, span: Span, least: usize) -> Option<()> {
        let (kind, closer) = match self.byte(self.at) {
            b'{' => (Kind::Mapping, b'}'),
            _ => (Kind::Sequence, b']'),
        };
        self.builder.open(kind, Style::Flow, span.holding(self.at..self.at)).ok()?;
        self.advance(self.at + 1)?;
        while self.flow_token(least)? != closer {
            let value = match kind {
                Kind::Mapping => self.word::<true>().and_then(|key| self.key(key))?,
                _ => Span::opening(self.cursor, self.at, self.at),
            };
            if matches!(self.flow_token(least)?, b'[' | b'{') {
                self.flow_collection(value, least)?;
            } else {
                let word = self.word::<true>().filter(|word| word.colon.is_none())?;
                self.add(word, value)?;
                self.advance(word.end)?;
            }
            match self.flow_token(least)? {
                b',' => {
                    // The gap before the next entry takes in the comma.
                    let gap = self.cursor;
                    self.advance(self.at + 1)?;
                    self.cursor = gap;
                }
                other if other == closer => {}
                _ => return None,
            }
        }
        self.builder.close(self.at + 1).ok()?;
        self.advance(self.at + 1)
    }

    /// The first byte of the next token, if that is indented enough.
    fn flow_token(&self, least: usize) -> Option<u8> {
        self.bytes.get(self.at).copied().filter(|_| self.column() >= least)
    }

    /// The scalar that is the next token. Only a quoted value in a block may span lines.
    #[inline(always)]
    fn word<const IN_FLOW: bool>(&self) -> Option<Word> {
        let (start, first) = (self.at, self.byte(self.at));
        match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'_' | b'$' | b'(' | b'+' => {}
            b'"' | b'\'' => return self.quoted::<IN_FLOW>(first),
            b'~' | b'^' | b'\\' | b'<' | b'=' | 0x80.. => {}
            // In the first column, these may be markers.
            b'-' | b'.' if self.column() > 0 && !self.ends_plain::<IN_FLOW>(start + 1) => {}
            _ => return None,
        }
        let (end, colon) = self.plain_end::<IN_FLOW>(start);
        let is_plain_key = |colon| !IN_FLOW || self.is_blank(colon + 1);
        let word = Word { style: Style::Plain, start, end, is_verbatim: true, colon };
        colon.is_none_or(is_plain_key).then_some(word)
    }

    #[inline]
    fn ends_plain<const IN_FLOW: bool>(&self, at: usize) -> bool {
        self.is_blank(at) || (IN_FLOW && matches!(self.byte(at), b',' | b'[' | b']' | b'{' | b'}'))
    }

    /// Where the plain text at `start` ends on its line, and the `:` that follows it.
    #[inline(always)]
    fn plain_end<const IN_FLOW: bool>(&self, start: usize) -> (usize, Option<usize>) {
        let mut at = start;
        let colon = loop {
            at = match IN_FLOW {
                true => find_any(self.bytes, at, *b"\n:#,[]{}"),
                false => find_any(self.bytes, at, *b"\n:#"),
            };
            match self.byte(at) {
                b':' if self.ends_plain::<IN_FLOW>(at + 1) => break Some(at),
                b'#' if self.byte(at - 1) == b' ' => break None,
                b':' | b'#' => at += 1,
                _ => break None,
            }
        };
        while at > start && self.byte(at - 1) == b' ' {
            at -= 1;
        }
        (at, colon)
    }

    fn quoted<const IN_FLOW: bool>(&self, quote: u8) -> Option<Word> {
        let style = if quote == b'"' { Style::Double } else { Style::Single };
        let (mut at, mut is_verbatim, mut is_one_line) = (self.at + 1, true, true);
        loop {
            at = find_any(self.bytes, at, [quote, b'\\', b'\n']);
            let (byte, next) = (*self.bytes.get(at)?, self.byte(at + 1));
            let is_escape = match style {
                Style::Double => byte == b'\\',
                _ => byte == quote && next == quote,
            };
            if byte == quote && !is_escape {
                break;
            }
            is_one_line &= byte != b'\n' && !(is_escape && next == b'\n');
            is_verbatim &= is_one_line && !is_escape;
            at += 1 + usize::from(is_escape);
        }
        let (end, after) = (at + 1, skip_spaces(self.bytes, at + 1));
        let is_key = self.byte(after) == b':' && (IN_FLOW || self.is_blank(after + 1));
        let word = Word { style, start: self.at, end, is_verbatim, colon: is_key.then_some(after) };
        (is_one_line || !(IN_FLOW || is_key)).then_some(word)
    }
}
