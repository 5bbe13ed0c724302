//! Moving around source text by line. Offsets past the end count as the end.

use std::borrow::Cow;

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The same data with every line ending in a line feed, and none starting with a byte order mark,
/// as joining files leaves them. The parser takes both, but they would throw off every column.
pub(crate) fn regular(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let is_irregular = |at: usize| match bytes[at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        _ => text[at..].starts_with(BYTE_ORDER_MARK) && (at == 0 || bytes[at - 1] == b'\n'),
    };
    if !memchr::memchr2_iter(b'\r', BYTE_ORDER_MARK.as_bytes()[0], bytes).any(is_irregular) {
        return text.into();
    }
    let pieces: Vec<_> = text.split("\r\n").map(|piece| piece.replace('\r', "\n")).collect();
    let text = pieces.join("\r\n");
    text.split_inclusive('\n').map(|line| line.trim_start_matches(BYTE_ORDER_MARK)).collect()
}

pub(crate) fn line_start(source: &str, at: usize) -> usize {
    let before = source.as_bytes().get(..at).unwrap_or(source.as_bytes());
    memchr::memrchr(b'\n', before).map_or(0, |i| i + 1)
}

/// The start of the line after the one that holds `at`.
pub(crate) fn next_line(source: &str, at: usize) -> usize {
    let after = source.as_bytes().get(at..).unwrap_or_default();
    memchr::memchr(b'\n', after).map_or(source.len(), |i| at + i + 1)
}

/// The text from `at` up to its line break.
pub(crate) fn rest_of_line(source: &str, at: usize) -> &str {
    let line = source.get(at..next_line(source, at)).unwrap_or_default();
    line.trim_end_matches(['\n', '\r'])
}

pub(crate) fn column(source: &str, at: usize) -> usize {
    at - line_start(source, at)
}

pub(crate) fn leading_spaces(line: &str) -> usize {
    line.bytes().take_while(|b| *b == b' ').count()
}

pub(crate) fn skip_blanks(source: &str, at: usize) -> usize {
    let after = source.as_bytes().get(at..).unwrap_or_default();
    at + after.iter().take_while(|b| matches!(b, b' ' | b'\t')).count()
}

/// The first offset from `at` that is neither white space nor in a comment.
pub(crate) fn skip_trivia(source: &str, mut at: usize) -> usize {
    loop {
        match source.as_bytes().get(at) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
            Some(b'#') => at = next_line(source, at),
            _ => return at,
        }
    }
}

/// Whether only indentation comes before `at` on its line.
pub(crate) fn starts_line(source: &str, at: usize) -> bool {
    let before = source.as_bytes().get(..at).unwrap_or_default();
    matches!(before.iter().rfind(|b| !matches!(b, b' ' | b'\t')), None | Some(b'\n'))
}

/// The start of each line after the first that does not open with a space.
pub fn unindented_lines(text: &str) -> impl Iterator<Item = usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        at = crate::words::next_unindented(bytes, at)?;
        Some(at)
    })
}

pub(crate) fn count_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// Whether the line at `at` opens with `marker` (`---` or `...`) as a word of its own.
pub(crate) fn has_marker(source: &str, at: usize, marker: &str) -> bool {
    let rest = source.get(at..).and_then(|line| line.strip_prefix(marker));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\r', '\n']))
}

pub(crate) fn line_break_of(source: &str) -> &'static str {
    let first_line = source.get(..next_line(source, 0)).unwrap_or_default();
    if first_line.ends_with("\r\n") { "\r\n" } else { "\n" }
}

pub(crate) fn pad(out: &mut String, width: usize) {
    out.extend(std::iter::repeat_n(' ', width));
}
