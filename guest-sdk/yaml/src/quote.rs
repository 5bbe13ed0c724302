//! Which spellings can hold a given string.

use std::fmt::Write;

pub(crate) fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether `text` is one scalar when written bare. Its type is another question.
pub(crate) fn fits_plain(text: &str, in_flow: bool) -> bool {
    let bytes = text.as_bytes();
    // Most keys and values, checked without a branch for each byte.
    let is_word = |b: &u8| b.is_ascii_alphanumeric() | matches!(b, b'-'..=b'/' | b'_');
    if bytes.first().is_some_and(u8::is_ascii_alphanumeric)
        && bytes.iter().fold(true, |all, b| all & is_word(b))
    {
        return true;
    }
    let starts_well = match bytes {
        [] | [b'-'] | [b'-', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [first, ..] => !b" ?:,[]{}#&*!|>'\"%@`".contains(first),
    };
    let breaks_flow = in_flow && text.contains([',', '[', ']', '{', '}', ':', '?']);
    starts_well
        && !(breaks_flow
            || text.ends_with([' ', ':'])
            || bytes.windows(2).any(|pair| matches!(pair, b": " | b" #"))
            || text.contains(needs_escape))
}

pub(crate) fn fits_single_quotes(text: &str) -> bool {
    !text.contains(needs_escape)
}

pub(crate) fn fits_literal(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains(|c| needs_escape(c) && c != '\n' && c != '\t')
}

pub(crate) fn write_single_quoted(out: &mut String, text: &str) {
    out.push('\'');
    for (i, part) in text.split('\'').enumerate() {
        out.push_str(if i == 0 { "" } else { "''" });
        out.push_str(part);
    }
    out.push('\'');
}

/// Uses only the escapes that YAML and JSON share.
pub(crate) fn write_double_quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if needs_escape(c) => drop(write!(out, "\\u{:04x}", u32::from(c))),
            _ => out.push(c),
        }
    }
    out.push('"');
}

/// `text` as a comment that cannot end its line early.
pub(crate) fn comment_line(text: &str) -> String {
    format!("# {}", text.replace(needs_escape, " ")).trim_end().to_owned()
}
