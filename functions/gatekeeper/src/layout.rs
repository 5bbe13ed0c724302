//! Two ways to lay out Rego that OPA takes and regorus does not.

use anyhow::Result;
use regorus::Source;

use crate::rewrite::{self, Word};

/// After these an expression has yet to come.
const OPEN_KEYWORDS: [&str; 5] = ["as", "contains", "if", "in", "not"];

/// Ends a statement before a line that starts with `(`, which regorus would take for a call. Repeats
/// the head in `violation[x] {...} {...}`, whose second body it would take for an `else`.
pub fn spelled_out(name: &str, text: &str) -> Result<String> {
    let words = rewrite::words(&Source::from_contents(name.into(), text.into())?)?;
    let mut edits = Vec::new();
    // Where the rule starts, and its first body if the head is a set's.
    let (mut depth, mut rule_start, mut set_head) = (0_usize, 0, None);
    for (previous, word) in words.iter().zip(words.iter().skip(1)) {
        let here = word.start..word.start;
        let starts_line = word.line > previous.line;
        match (previous.text.as_str(), word.text.as_str()) {
            (_, "(") if starts_line && ends_a_reference(previous) => {
                edits.push((here, "; ".into()))
            }
            _ if depth > 0 => {}
            _ if word.is_name && starts_line => (rule_start, set_head) = (word.start, None),
            ("]", "{") => set_head = text.get(rule_start..word.start),
            ("}", "{") => edits.extend(set_head.map(|head| (here, head.to_owned()))),
            _ => {}
        }
        match word.text.as_str() {
            "(" | "[" | "{" | "set(" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(rewrite::edited(text, edits))
}

fn ends_a_reference(word: &Word) -> bool {
    matches!(word.text.as_str(), "]" | ")")
        || (word.is_name && word.text != "set(" && !OPEN_KEYWORDS.contains(&word.text.as_str()))
}
