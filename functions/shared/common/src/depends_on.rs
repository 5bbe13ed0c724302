//! Keeps `config.kubernetes.io/depends-on` pointing at resources that move or are renamed.
//!
//! Its value is a comma-separated list of `GROUP/KIND/NAME` and `GROUP/namespaces/NS/KIND/NAME`.

use std::collections::HashMap;

use krmwasm_sdk::prelude::*;

const DEPENDS_ON: &str = "config.kubernetes.io/depends-on";

/// The new namespace and name of each resource that changed, by its old identity.
#[derive(Debug)]
pub struct Moves {
    has_dependents: bool,
    moved: HashMap<[String; 4], (Option<String>, String)>,
}

impl Moves {
    /// Starts a record for `items`. It costs nothing more unless one of them has the annotation.
    pub fn among(items: &[Resource]) -> Self {
        let has_dependents = items.iter().any(|item| dependencies(item).is_some());
        Self { has_dependents, moved: HashMap::new() }
    }

    /// Notes that `resource` is about to get this name and, if one is given, this namespace.
    pub fn record(&mut self, resource: &Resource, namespace: Option<&str>, name: &str) {
        if self.has_dependents {
            let old_namespace = resource.namespace().unwrap_or_default();
            let old = [resource.group(), old_namespace, resource.kind(), resource.name()];
            self.moved.insert(old.map(str::to_owned), (namespace.map(str::to_owned), name.into()));
        }
    }

    /// Updates the annotations of `items`. Returns how many changed.
    pub fn follow<'a>(&self, items: impl IntoIterator<Item = &'a mut Resource>) -> Result<usize> {
        if self.moved.is_empty() {
            return Ok(0);
        }
        let mut changed = 0;
        for item in items {
            let Some(list) = dependencies(item) else { continue };
            let follow = |entry: &str| match self.destination(entry.trim()) {
                Some(destination) => entry.replacen(entry.trim(), &destination, 1),
                None => entry.to_owned(),
            };
            let list = list.split(',').map(follow).collect::<Vec<_>>().join(",");
            changed += usize::from(item.set(["metadata", "annotations", DEPENDS_ON], list)?);
        }
        Ok(changed)
    }

    fn destination(&self, dependency: &str) -> Option<String> {
        let find = |identity: [&str; 4]| self.moved.get(&identity.map(str::to_owned));
        match dependency.split('/').collect::<Vec<_>>()[..] {
            [group, kind, name] => {
                Some(format!("{group}/{kind}/{}", find([group, "", kind, name])?.1))
            }
            [group, "namespaces", old, kind, name] => {
                // A resource that names no namespace may be applied to any.
                let (namespace, name) =
                    find([group, old, kind, name]).or_else(|| find([group, "", kind, name]))?;
                let namespace = namespace.as_deref().unwrap_or(old);
                Some(format!("{group}/namespaces/{namespace}/{kind}/{name}"))
            }
            _ => None,
        }
    }
}

fn dependencies(item: &Resource) -> Option<&str> {
    item.annotation(DEPENDS_ON)
}
