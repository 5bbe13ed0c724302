//! Shows a file without its secrets.

use std::collections::BTreeMap;

use krmwasm_yaml::{Node, Stream};

use super::{MASK, Mask, Secrets};

/// What to show in place of each line of a file that holds a secret, by index from zero.
/// `copies` finds the secrets that stand outside a Secret.
pub fn masked_lines(text: &str, copies: &Mask) -> BTreeMap<usize, String> {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let hidden = lines.iter().enumerate().filter_map(|(at, line)| Some((at, copies.hidden(line)?)));
    let mut masked: BTreeMap<_, _> = hidden.collect();
    let Some(stream) = text.contains("ecret").then(|| Stream::parse(text).ok()).flatten() else {
        return masked;
    };
    for document in &stream.documents {
        for (index, kept) in cuts(document.root(), &lines) {
            let start: String = lines.get(index).unwrap_or(&"").chars().take(kept).collect();
            masked.insert(index, copies.hidden(&start).unwrap_or(start) + MASK);
        }
    }
    masked
}

/// How many characters may be shown of each line that holds a secret. A secret is taken to last
/// until the next key, which covers its further lines and any old value left in a comment.
fn cuts(root: Node<'_>, lines: &[&str]) -> BTreeMap<usize, usize> {
    let (secrets, mut cuts) = (Secrets::of(root), BTreeMap::new());
    let line = |index: usize| lines.get(index).copied().unwrap_or_default();
    let hide = |cuts: &mut BTreeMap<usize, usize>, index: usize| {
        if line(index).contains(|c: char| !c.is_whitespace() && !"{}[],".contains(c)) {
            cuts.insert(index, line(index).chars().take_while(|c| *c == ' ').count());
        }
    };
    let mut open_after: Option<usize> = None;
    for node in root.descendants() {
        let is_secret = secrets.has(node);
        let closing_key = node.key().filter(|_| open_after.is_some());
        if !is_secret && closing_key.is_none() {
            continue;
        }
        let Some(at) = node.position() else { continue };
        let index = at.line - 1;
        if let Some(key) = closing_key
            && let Some(start) = open_after.take()
        {
            let content = line(index).trim_start_matches([' ', '\t', '"', '\'', '-', '{']);
            let end = if content.starts_with(key) { index } else { index + 1 };
            (start + 1..end).for_each(|index| hide(&mut cuts, index));
        }
        if is_secret {
            open_after.get_or_insert(index);
            // A password that starts with `!`, `&` or `#` reads as a tag, an anchor or a comment.
            let opening = node.text().and(node.opening_position());
            let value = node.text().filter(|text| !text.is_empty()).and(Some(at));
            for at in opening.into_iter().chain(value) {
                if line(at.line - 1).trim_end().chars().count() >= at.column {
                    cuts.entry(at.line - 1).or_insert(at.column - 1);
                }
            }
        }
    }
    let is_in_document =
        |index: &usize| !matches!(line(*index).split([' ', '\t']).next(), Some("---" | "..."));
    let rest = open_after.into_iter().flat_map(|start| start + 1..lines.len());
    rest.take_while(is_in_document).for_each(|index| hide(&mut cuts, index));
    cuts
}
