//! Which values are secret, and how to show text without them.

mod forms;
mod known;
mod lines;
mod mask;

use std::collections::HashSet;
use std::sync::LazyLock;

pub use known::{Known, values_in};
use krmwasm_yaml::{Document, Node, NodeId};
pub use lines::masked_lines;
pub use mask::Mask;
use memchr::memmem::Finder;

/// It is not valid YAML, so a masked Secret cannot be applied to a cluster by mistake.
pub const MASK: &str = "***";

/// kubectl copies a whole object into this annotation.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Most documents lack the word that every kind and field of secrets has.
fn may_hold_secrets(document: &Document) -> bool {
    static WORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("ecret"));
    document.may_contain(&WORD)
}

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
                Some("SecretGenerator" | "secretGenerator") => {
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
