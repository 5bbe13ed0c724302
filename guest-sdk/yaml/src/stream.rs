use std::fmt;
use std::ops::Range;

use crate::document::Frame;
use crate::lines::{
    BYTE_ORDER_MARK, count_breaks, has_marker, line_break_of, next_line, regular, skip_blanks,
    skip_trivia, unindented_lines,
};
use crate::print::{self, Ending};
use crate::{Document, Error, parse};

/// A file's documents, the empty ones too. `to_string` gives the file back, and adds or drops
/// separators where documents were added or removed. A lone carriage return becomes a line feed,
/// and only the first byte order mark stays.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    /// The documents in file order.
    pub documents: Vec<Document>,
    byte_order_mark: bool,
    opens_with_separator: bool,
    /// `None` for a new file, which takes that of its first document.
    line_break: Option<&'static str>,
    /// Its documents end their lines in different ways, and each may go on doing so.
    is_mixed: bool,
}

impl Stream {
    /// Reads every document of a file.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_with(text, |jobs, parse| jobs.into_iter().map(parse).collect())
    }

    /// Like [`Stream::parse`], for another program's data, in which a mapping may have a key twice.
    /// [`Node::entries`](crate::Node::entries) then lists both.
    pub fn parse_with_repeated_keys(text: &str) -> Result<Self, Error> {
        Self::parse_with(text, |mut jobs, parse| {
            jobs.iter_mut().for_each(|job| job.traits.allows_repeated_keys = true);
            jobs.into_iter().map(parse).collect()
        })
    }

    /// Like [`Stream::parse`], but `map` applies the parser to the documents, perhaps in parallel.
    pub fn parse_with(
        text: &str,
        map: impl FnOnce(
            Vec<Document>,
            fn(Document) -> Result<Document, Error>,
        ) -> Vec<Result<Document, Error>>,
    ) -> Result<Self, Error> {
        let bare = &*regular(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text));
        let (unparsed, line_break) = (cut(bare), line_break_of(bare));
        let differs =
            |own: &Document| own.source.contains('\n') && line_break_of(&own.source) != line_break;
        Ok(Self {
            is_mixed: unparsed.iter().skip(1).any(differs),
            documents: map(unparsed, parse::parse).into_iter().collect::<Result<_, _>>()?,
            byte_order_mark: text.starts_with(BYTE_ORDER_MARK),
            opens_with_separator: has_marker(bare, 0, "---"),
            line_break: Some(line_break),
        })
    }

    /// The text of a file in this one's manner that holds `documents` instead.
    pub fn print_with<'a>(&self, documents: impl IntoIterator<Item = &'a Document>) -> String {
        let mut out = String::from(if self.byte_order_mark { BYTE_ORDER_MARK } else { "" });
        let mut documents = documents.into_iter().peekable();
        let of_first = documents.peek().map(|first| line_break_of(&first.source));
        let line_break = self.line_break.or(of_first).unwrap_or_default();
        let mut previous: Option<&Document> = None;
        while let Some(document) = documents.next() {
            let (source, body) = (&*document.source, document.body());
            let mut from = 0;
            match previous {
                None if !self.opens_with_separator && source[..body.start].trim_end() == "---" => {
                    from = body.start;
                }
                Some(previous) if previous.body().end == previous.source.len() => {
                    if source[skip_trivia(source, 0)..].starts_with('%') {
                        out.extend(["...", line_break]);
                    } else if body.start == 0 {
                        out.extend(["---", line_break]);
                    }
                }
                _ => {}
            }
            let ending = documents.peek().map_or(Ending::AsInSource, |_| Ending::LineBreak);
            let start = out.len();
            print::print(document, from..source.len(), ending, &mut out);
            if line_break_of(source) != line_break && !(self.is_mixed && source.contains('\n')) {
                let converted = out.split_off(start).replace("\r\n", "\n");
                out.push_str(&converted.replace('\n', line_break));
            }
            previous = Some(document);
        }
        out
    }
}

impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.print_with(&self.documents))
    }
}

/// A file's documents, each with only its source.
pub(crate) fn cut(text: &str) -> Vec<Document> {
    let (mut unparsed, mut rest, mut line) = (Vec::new(), text, 1);
    while !rest.is_empty() {
        let (length, body) = first_document(rest);
        let (source, after) = rest.split_at(length);
        unparsed.push(Document::with_source(source.into(), line, Frame::File { body }));
        (rest, line) = (after, line + count_breaks(source));
    }
    unparsed
}

/// The length and body of the first document. A marker in the first column is never content, so
/// this needs no parser.
fn first_document(text: &str) -> (usize, Range<usize>) {
    let mut at = 0;
    if text[skip_trivia(text, 0)..].starts_with('%') {
        while at < text.len() && !has_marker(text, at, "---") {
            at = next_line(text, at);
        }
    }
    let mut start = 0;
    if has_marker(text, at, "---") {
        let content = skip_blanks(text, at + 3);
        at = next_line(text, at);
        start = if skip_trivia(text, content) >= at { at } else { content };
    }
    for line in [at].into_iter().chain(unindented_lines(&text[at..]).map(|line| at + line)) {
        if has_marker(text, line, "---") {
            return (line, start..line);
        } else if has_marker(text, line, "...") {
            return (next_line(text, line), start..line);
        }
    }
    (text.len(), start..text.len())
}
