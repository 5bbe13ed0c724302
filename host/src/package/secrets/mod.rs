//! Which values are secret, and how to show a file without them.

use std::collections::{BTreeMap, HashSet};

use krmwasm_yaml::{Node, NodeId, Stream};

/// It is not valid YAML, so a masked Secret cannot be applied to a cluster by mistake.
pub const MASK: &str = "***";

/// kubectl copies a whole object into this annotation.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The secret nodes of one document, with the collections that hold them.
#[derive(Default)]
pub struct Secrets(HashSet<NodeId>);

impl Secrets {
    /// A Secret counts at any depth, such as in a List.
    pub fn of(root: Node<'_>) -> Self {
        let mut pending = Vec::new();
        for node in root.descendants().filter(|node| node.is_mapping()) {
            match node.text_at(["kind"]) {
                Some("Secret") => {
                    let copy = node.at(["metadata", "annotations", LAST_APPLIED]);
                    pending.extend([node.get("data"), node.get("stringData"), copy]);
                }
                Some("SecretGenerator") => {
                    pending.extend([node.at(["spec", "literals"]), node.get("literals")]);
                }
                _ => {}
            }
            let generators = node.get("secretGenerator").into_iter().flat_map(Node::items);
            pending.extend(generators.map(|generator| generator.get("literals")));
        }
        let (mut ids, mut aliased) = (HashSet::new(), HashSet::new());
        while let Some(next) = pending.pop() {
            if let Some(node) = next.filter(|node| ids.insert(node.id())) {
                aliased.extend(node.text().filter(|_| node.is_alias()));
                pending.extend(node.entries().map(|entry| entry.1).chain(node.items()).map(Some));
            }
        }
        if !aliased.is_empty() {
            let is_anchor =
                |node: &Node<'_>| node.text().is_some_and(|text| aliased.contains(text));
            ids.extend(root.descendants().filter(is_anchor).map(Node::id));
        }
        Self(ids)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, node: Node<'_>) -> bool {
        self.0.contains(&node.id())
    }
}

/// What to show in place of each line of a file that holds a secret, by index from zero.
pub fn masked_lines(text: &str) -> BTreeMap<usize, String> {
    let mut masked = BTreeMap::new();
    let mentions_secrets = text.contains("Secret") || text.contains("secretGenerator");
    let Some(stream) = mentions_secrets.then(|| Stream::parse(text).ok()).flatten() else {
        return masked;
    };
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    for document in &stream.documents {
        for (index, kept) in cuts(document.root(), &lines) {
            let start: String = lines.get(index).unwrap_or(&"").chars().take(kept).collect();
            masked.insert(index, start + MASK);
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
            if node.text().is_some_and(|text| !text.is_empty()) {
                cuts.entry(index).or_insert(at.column - 1);
            }
        }
    }
    let is_in_document =
        |index: &usize| !matches!(line(*index).split([' ', '\t']).next(), Some("---" | "..."));
    let rest = open_after.into_iter().flat_map(|start| start + 1..lines.len());
    rest.take_while(is_in_document).for_each(|index| hide(&mut cuts, index));
    cuts
}
