//! The secret values that a run has seen.

use std::collections::HashSet;

use krmwasm_yaml::{Document, Node};
use rayon::prelude::*;

use super::{Secrets, may_hold_secrets};
use crate::package::{Item, Sources, Text};

/// Each as it was written, which may be in base64.
#[derive(Clone, Default)]
pub struct Known(pub(super) HashSet<String>);

/// The secret values in a document.
pub fn values_in(document: &Document) -> Vec<&str> {
    if !may_hold_secrets(document) {
        return Vec::new();
    }
    let secrets = Secrets::of(document.root());
    let nodes = secrets.0.iter().map(|id| document.node(*id)).filter(|node| node.text().is_some());
    // A password that starts with `!` reads as a tag.
    let tag = |node: Node<'_>| node.tag().is_some_and(|tag| !tag.starts_with("!!"));
    nodes.flat_map(|node| node.text().into_iter().chain(node.tag().filter(|_| tag(node)))).collect()
}

impl Known {
    pub fn of(items: &[Item], sources: &Sources) -> Self {
        let add = |mut known: Self, item: &Item| {
            known.add(&item.document, item.package(), sources);
            known
        };
        let parts = items.par_iter().with_min_len(256).fold(Self::default, add);
        parts.reduce(Self::default, |mut known, part| {
            known.extend(part.0);
            known
        })
    }

    /// Adds a resource's values, and what is in the files that it makes a Secret from.
    pub fn add(&mut self, document: &Document, package: &str, sources: &Sources) {
        self.extend(values_in(document));
        let root = document.root();
        if !may_hold_secrets(document) || root.text_at(["kind"]) != Some("SecretGenerator") {
            return;
        }
        let spec = root.get("spec").unwrap_or(root);
        for field in ["envs", "files"] {
            for entry in spec.get(field).into_iter().flat_map(Node::items).filter_map(Node::text) {
                let bytes = sources.read(package, entry.split_once('=').map_or(entry, |own| own.1));
                let Ok(text) = Text::decode(bytes.as_deref().unwrap_or_default()) else { continue };
                match field {
                    "envs" => {
                        self.extend(text.content.lines().filter(|line| !line.starts_with('#')))
                    }
                    _ => self.extend([text.content]),
                }
            }
        }
    }

    pub fn has(&self, value: &str) -> bool {
        self.0.contains(value)
    }

    pub fn extend(&mut self, values: impl IntoIterator<Item = impl Into<String>>) {
        self.0.extend(values.into_iter().map(Into::into));
    }

    pub fn append(&mut self, other: Self) {
        self.extend(other.0);
    }

    /// The texts to hide.
    pub fn spellings(&self) -> Vec<String> {
        self.0.iter().flat_map(|value| super::forms::spellings(value)).collect()
    }
}
