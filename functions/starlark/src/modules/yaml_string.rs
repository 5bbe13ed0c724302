//! Spells a string as kpt's `yaml.dumps` does: bare if it can be, and folded at column 80.

use krmwasm_function_go_regex::cached;
use krmwasm_sdk::yaml::Scalar;

const FOLD_AFTER: usize = 80;
/// Dates, and numbers in base 60, which other readers do not take for strings.
const OTHER_TYPES: &str = concat!(
    r"^(?:\d{4}-(?:0?[1-9]|1[0-2])-(?:0?[1-9]|[12]\d|3[01])",
    r"(?:[Tt]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(?:\.\d+)?)?",
    r"|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?)$",
);

/// Writes from the current place. Further lines start at `indent`.
pub fn write(value: &str, indent: usize, out: &mut String) {
    let fits_a_block = |line: &str| !line.ends_with(' ') && line.chars().all(is_printable);
    if value.contains('\n') && value.split('\n').all(fits_a_block) {
        block(value, indent, out)
    } else {
        fold(&inline(value), indent, out)
    }
}

pub fn new_line(indent: usize, out: &mut String) {
    if !out.ends_with('\n') {
        out.push('\n');
    }
    out.push_str(&" ".repeat(indent));
}

/// Double quotes are for escapes, and for text that would read as another type.
pub fn inline(value: &str) -> String {
    if !value.chars().all(is_printable) || reads_as_another_type(value) {
        format!("\"{}\"", value.chars().map(escaped).collect::<String>())
    } else if reads_as_syntax(value) {
        format!("'{}'", value.replace('\'', "''"))
    } else {
        value.to_owned()
    }
}

fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}'..)
}

fn reads_as_another_type(value: &str) -> bool {
    !matches!(Scalar::of_plain(value), Scalar::Str(_))
        || (value.starts_with(|first: char| first.is_ascii_digit() || "-+".contains(first))
            && cached(OTHER_TYPES).is_ok_and(|types| types.is_match(value)))
}

fn reads_as_syntax(value: &str) -> bool {
    value.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || matches!(value.split(' ').next(), Some("-" | "?"))
        || ["---", "..."].iter().any(|marker| value.starts_with(marker))
        || value.ends_with([' ', ':'])
        || value.contains(": ")
        || value.contains(" #")
}

fn escaped(character: char) -> String {
    const NAMED: &str = "\"\\\0\x07\x08\t\n\x0b\x0c\r\x1b\u{85}\u{2028}\u{2029}";
    const NAMES: &str = "\"\\0abtnvfreNLP";
    let name = NAMED.chars().zip(NAMES.chars()).find(|(named, _)| *named == character);
    match (name, u32::from(character)) {
        (Some((_, name)), _) => format!("\\{name}"),
        _ if is_printable(character) => character.into(),
        (_, code @ ..0x100) => format!("\\x{code:02X}"),
        (_, code @ ..0x10000) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}

fn block(value: &str, indent: usize, out: &mut String) {
    out.push_str(if value.starts_with([' ', '\n']) { "|2" } else { "|" });
    out.push_str(match value.strip_suffix('\n') {
        None => "-\n",
        Some(body) if body.is_empty() || body.ends_with('\n') => "+\n",
        Some(_) => "\n",
    });
    for line in value.split_inclusive('\n') {
        out.push_str(&" ".repeat(if line == "\n" { 0 } else { indent }));
        out.push_str(line);
    }
}

/// Breaks the line at each lone space that lies past the margin. In double quotes it also breaks at
/// the first of several, since the next can be escaped.
fn fold(scalar: &str, indent: usize, out: &mut String) {
    let quotes = usize::from(scalar.starts_with(['"', '\'']));
    let mut column = out.chars().rev().take_while(|&character| character != '\n').count();
    for (at, character) in scalar.char_indices() {
        let may_break = character == ' '
            && column > FOLD_AFTER
            && at > quotes
            && at + 1 + quotes < scalar.len()
            && !scalar[..at].ends_with(' ');
        if may_break && !scalar[at + 1..].starts_with(' ') {
            new_line(indent, out);
            column = indent;
        } else if may_break && scalar.starts_with('"') {
            new_line(indent, out);
            out.push('\\');
            column = indent + 1;
        } else {
            out.push(character);
            column += 1;
        }
    }
}
