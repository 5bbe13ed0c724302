//! Spells a string: bare if it can be, and folded at column 80.

use std::borrow::Cow;

use super::time;
use crate::Scalar;

const FOLD_AFTER: usize = 80;

/// Writes from the current place. Further lines start at `indent`.
pub fn write(value: &str, indent: usize, out: &mut String) {
    if value.contains('\n') && fits_a_block(value) {
        block(value, indent, out)
    } else {
        fold(&inline(value), indent, out)
    }
}

pub fn fits_a_block(value: &str) -> bool {
    value.split('\n').all(|line| !line.ends_with(' ') && is_all_printable(line))
}

pub fn new_line(indent: usize, out: &mut String) {
    if !out.ends_with('\n') {
        out.push('\n');
    }
    pad(indent, out);
}

fn pad(width: usize, out: &mut String) {
    const SPACES: &str = "                                ";
    (0..width / SPACES.len()).for_each(|_| out.push_str(SPACES));
    out.push_str(&SPACES[..width % SPACES.len()]);
}

/// Double quotes are for escapes, and for text that would read as another type.
pub fn inline(value: &str) -> Cow<'_, str> {
    if !is_all_printable(value) || reads_as_another_type(value) {
        let mut quoted = String::from('"');
        value.chars().for_each(|character| escape(character, &mut quoted));
        (quoted + "\"").into()
    } else if reads_as_syntax(value) {
        format!("'{}'", value.replace('\'', "''")).into()
    } else {
        value.into()
    }
}

fn is_all_printable(text: &str) -> bool {
    // Most text is ASCII, which is checked without a branch for each byte.
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
        || text.chars().all(is_printable)
}

fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}'..)
}

fn reads_as_another_type(value: &str) -> bool {
    !matches!(Scalar::of_plain(value), Scalar::Str(_))
        || time::normal(value).is_some()
        || is_base_sixty(value.strip_prefix(['-', '+']).unwrap_or(value))
}

fn is_base_sixty(text: &str) -> bool {
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return false;
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    let is_place =
        |place: &str| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    first.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit() || byte == b'_')
        && rest.split(':').all(is_place)
}

fn reads_as_syntax(value: &str) -> bool {
    let bytes = value.as_bytes();
    let is_marked = |at: usize| match bytes[at] {
        b':' => matches!(bytes.get(at + 1), None | Some(b' ')),
        _ => bytes[..at].ends_with(b" "),
    };
    bytes.first().is_some_and(|first| b" #,[]{}&*!|>'\"%@`".contains(first))
        || matches!(bytes, [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [.., b' '])
        || matches!(bytes, [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..])
        || memchr::memchr2_iter(b':', b'#', bytes).any(is_marked)
}

fn escape(character: char, out: &mut String) {
    const NAMED: &str = "\"\\\0\x07\x08\t\n\x0b\x0c\r\x1b\u{85}\u{2028}\u{2029}";
    const NAMES: &str = "\"\\0abtnvfreNLP";
    if is_printable(character) && !matches!(character, '"' | '\\') {
        return out.push(character);
    }
    let name = NAMED.chars().zip(NAMES.chars()).find(|(named, _)| *named == character);
    out.push_str(&match (name, u32::from(character)) {
        (Some((_, name)), _) => format!("\\{name}"),
        (_, code @ ..0x100) => format!("\\x{code:02X}"),
        (_, code @ ..0x10000) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    });
}

fn block(value: &str, indent: usize, out: &mut String) {
    out.push_str(if value.starts_with([' ', '\n']) { "|2" } else { "|" });
    out.push_str(match value.strip_suffix('\n') {
        None => "-\n",
        Some(body) if body.is_empty() || body.ends_with('\n') => "+\n",
        Some(_) => "\n",
    });
    for line in value.split_inclusive('\n') {
        pad(if line == "\n" { 0 } else { indent }, out);
        out.push_str(line);
    }
}

/// Breaks the line at each lone space that lies past the margin. In double quotes it also breaks at
/// the first of several, since the next can be escaped.
fn fold(scalar: &str, indent: usize, out: &mut String) {
    if !scalar.contains(' ') {
        return out.push_str(scalar);
    }
    let quotes = usize::from(scalar.starts_with(['"', '\'']));
    let line_start = memchr::memrchr(b'\n', out.as_bytes()).map_or(0, |at| at + 1);
    let (mut column, mut written) = (out[line_start..].chars().count(), 0);
    for (at, byte) in scalar.bytes().enumerate() {
        let may_break = column > FOLD_AFTER
            && byte == b' '
            && at > quotes
            && at + 1 + quotes < scalar.len()
            && !scalar[..at].ends_with(' ');
        let is_followed = may_break && scalar[at + 1..].starts_with(' ');
        if may_break && (!is_followed || scalar.starts_with('"')) {
            out.push_str(&scalar[written..at]);
            new_line(indent, out);
            out.push_str(if is_followed { "\\" } else { "" });
            (column, written) = (indent + usize::from(is_followed), at + 1);
        } else {
            column += usize::from(scalar.is_char_boundary(at));
        }
    }
    out.push_str(&scalar[written..]);
}
