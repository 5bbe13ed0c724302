//! The forms in which a secret may turn up in a message.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use krmwasm_yaml::json;

use super::mask::{SHORTEST, TELLING};

/// Enough of a longer text lies between its escapes to be found as it is.
const LONGEST_ESCAPED: usize = 256;

/// A value as it is, decoded and encoded; and the same for what follows a `KEY=` in it.
pub(super) fn spellings(value: &str) -> Vec<String> {
    let packed: String = value.split_ascii_whitespace().collect();
    let decoded = STANDARD.decode(packed).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let assigned = value.split_once('=').map(|(_, rest)| rest.trim().trim_matches(['"', '\'']));
    let plain = [Some(value), assigned, value.strip_prefix('!'), decoded.as_deref()];
    let forms = |text: &str| [text.trim().to_owned(), STANDARD_NO_PAD.encode(text)];
    let is_word =
        |text: &&str| text.trim().len() < SHORTEST || matches!(*text, "true" | "false" | "null");
    plain.into_iter().flatten().filter(|text| !is_word(text)).flat_map(forms).collect()
}

/// The lines of a value, and what may be a password within a config file or URL that it holds.
pub(super) fn parts(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim);
    let assigned = lines.clone().filter_map(|line| line.split_once(['=', ':']));
    let assigned = assigned.map(|(_, rest)| rest.trim().trim_matches(['"', '\'', ',']));
    let in_json = text
        .split("\":")
        .skip(1)
        .filter_map(|rest| rest.trim().strip_prefix('"')?.split('"').next());
    let in_urls = text
        .split("://")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('@')?.0.split_once(':')?.1));
    let inner = assigned.chain(in_json).filter(|value| value.len() >= TELLING).chain(in_urls);
    lines.chain(inner).filter(move |part| part.len() < text.len())
}

/// As the usual JSON writers quote it, once and twice.
pub(super) fn escapes(text: &str) -> Vec<String> {
    let is_plain = |c: char| c.is_ascii() && !c.is_ascii_control() && !"\"\\<>&".contains(c);
    let quoted = |text: &str| {
        let quoted = json!(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let numbered = |text: &str, wanted: fn(char) -> bool| -> String {
        let number = |c: char| {
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
        };
        text.chars().map(|c| if wanted(c) { number(c) } else { String::from(c) }).collect()
    };
    if text.len() > LONGEST_ESCAPED || text.chars().all(is_plain) {
        return Vec::new();
    }
    let once = quoted(text);
    let forms = [numbered(&once, |c| "<>&".contains(c)), numbered(&once, |c| !c.is_ascii()), once];
    forms.into_iter().flat_map(|form| [quoted(&form), form]).collect()
}
