//! JSON as Go writes it.

use krmwasm_sdk::yaml::Value;

/// Keys are sorted, and HTML and line separators escaped.
pub fn go_json(mut value: Value, is_indented: bool) -> String {
    value.sort_all_objects();
    let mut json = if is_indented { format!("{value:#}") } else { value.to_string() };
    for escaped in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        json = json.replace(escaped, &format!("\\u{:04x}", u32::from(escaped)));
    }
    json
}
