//! What a resource was called in inner layers. Between steps that stands in kustomize's own
//! annotations, which other functions know too.

use krmwasm_sdk::prelude::*;

use crate::ties::Ties;

const PREFIX: &str = "internal.config.kubernetes.io/";
const KEYS: [&str; 8] = [
    "previousKinds",
    "previousNamespaces",
    "previousNames",
    "prefixes",
    "suffixes",
    "needsHashSuffix",
    "vars",
    "ties",
];
/// The namespace of a resource whose kind has none.
pub const NO_NAMESPACE: &str = "_non_namespaceable_";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id<'a> {
    pub kind: &'a str,
    /// Never empty.
    pub namespace: &'a str,
    pub name: &'a str,
}

#[derive(Default)]
pub struct History {
    /// Each kind, namespace and name, oldest first.
    earlier: Vec<[String; 3]>,
    pub prefixes: Vec<String>,
    pub suffixes: Vec<String>,
    pub needs_hash: bool,
    /// The names of the variables that take their values from it.
    pub vars: Vec<String>,
    pub ties: Ties,
}

impl History {
    pub fn read(item: &Resource) -> Self {
        let mut texts = [""; KEYS.len()];
        let annotations = item.root().at(["metadata", "annotations"]);
        for (key, value) in annotations.into_iter().flat_map(Node::entries) {
            if let Some(at) = KEYS.iter().position(|own| key.strip_prefix(PREFIX) == Some(own)) {
                texts[at] = value.text().unwrap_or_default();
            }
        }
        let [lists @ .., ties] = texts;
        let ties = if ties.is_empty() { Ties::default() } else { Ties::read(ties, item) };
        let lists = lists.map(|text| Vec::from_iter(text.split_terminator(',').map(String::from)));
        let [kinds, namespaces, names, prefixes, suffixes, needs_hash, vars] = lists;
        let ids = kinds.into_iter().zip(namespaces).zip(names);
        let earlier = ids.map(|((kind, namespace), name)| [kind, namespace, name]).collect();
        Self { earlier, prefixes, suffixes, needs_hash: !needs_hash.is_empty(), vars, ties }
    }

    pub fn write(&self, item: &mut Resource) -> Result<()> {
        let part = |at: usize| Vec::from_iter(self.earlier.iter().map(|id| &*id[at])).join(",");
        let needs_hash = if self.needs_hash { "enabled" } else { "" }.to_owned();
        let [prefixes, suffixes, vars] =
            [&self.prefixes, &self.suffixes, &self.vars].map(|list| list.join(","));
        let texts =
            [part(0), part(1), part(2), prefixes, suffixes, needs_hash, vars, self.ties.text(item)];
        for (key, text) in KEYS.into_iter().zip(texts) {
            let key = [PREFIX, key].concat();
            match &*text {
                "" => item.remove(["metadata", "annotations"], &key),
                _ => item.set(["metadata", "annotations", &key], text)?,
            };
        }
        Ok(())
    }

    pub fn earlier(&self) -> impl Iterator<Item = Id<'_>> {
        self.earlier.iter().map(|[kind, namespace, name]| Id { kind, namespace, name })
    }

    /// Notes an identity that may be about to change.
    pub fn remember(&mut self, id: Id<'_>) {
        let parts = [id.kind, id.namespace, id.name];
        if self.earlier.last().is_none_or(|last| *last != parts) {
            self.earlier.push(parts.map(Into::into));
        }
    }
}
