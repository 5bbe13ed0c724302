//! Which kinds a reference can mean.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use krmwasm_sdk::prelude::*;

use super::field::Referent;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kind<'a> {
    /// Empty for all of Kubernetes' own groups, since kinds have moved between those.
    group: &'a str,
    name: &'a str,
}

impl<'a> Kind<'a> {
    pub fn new(group: &'a str, name: &'a str) -> Self {
        Self { group: custom_group(group), name }
    }

    pub fn built_in(name: &'a str) -> Self {
        Self { group: "", name }
    }

    pub fn of(resource: &'a Resource) -> Self {
        Self::new(resource.group(), resource.kind())
    }

    fn stated_in(mapping: Node<'a>) -> Option<Self> {
        let of_version = || Some(mapping.text_at(["apiVersion"])?.rsplit_once('/')?.0);
        let group = mapping.text_at(["apiGroup"]).or_else(of_version);
        Some(Self::new(group.unwrap_or_default(), mapping.text_at(["kind"])?))
    }

    /// As rules spell it.
    fn plural(self) -> String {
        let name = self.name.to_lowercase();
        match name.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
            _ if name == "endpoints" => name,
            _ if name.ends_with(['s', 'x']) => name + "es",
            _ => name + "s",
        }
    }
}

fn custom_group(group: &str) -> &str {
    if group.contains('.') && !group.ends_with(".k8s.io") { group } else { "" }
}

/// What a step's items tell of kinds. Nothing is read until a reference needs it.
pub struct Kinds<'a, 'f> {
    items: &'a [Resource],
    /// The name by which references know the item at an index.
    known_as: &'f dyn Fn(usize) -> &'a str,
    by_plural: OnceCell<HashMap<String, BTreeSet<Kind<'a>>>>,
    /// By a policy's kind and name.
    parameters: OnceCell<HashMap<(&'a str, &'a str), Option<Kind<'a>>>>,
}

impl<'a, 'f> Kinds<'a, 'f> {
    pub fn among(items: &'a [Resource], known_as: &'f dyn Fn(usize) -> &'a str) -> Self {
        Self { items, known_as, by_plural: OnceCell::new(), parameters: OnceCell::new() }
    }

    /// What a name in the mapping `holder` of `referrer` can belong to.
    pub fn meant(
        &self,
        referent: Referent,
        holder: Node<'a>,
        referrer: &'a Resource,
    ) -> Vec<Kind<'a>> {
        match referent {
            Referent::Fixed(name) => vec![Kind::built_in(name)],
            Referent::Namespace => vec![Kind::built_in("Namespace")],
            Referent::Typed => Vec::from_iter(Kind::stated_in(holder)),
            Referent::Ruled => self.covered_by(holder),
            Referent::Parameter => self.parameters_of(referrer),
        }
    }

    fn by_plural(&self) -> &HashMap<String, BTreeSet<Kind<'a>>> {
        self.by_plural.get_or_init(|| {
            let mut by_plural = HashMap::<_, BTreeSet<_>>::new();
            for kind in self.items.iter().map(Kind::of).collect::<HashSet<_>>() {
                by_plural.entry(kind.plural()).or_default().insert(kind);
            }
            by_plural
        })
    }

    fn present(&self) -> BTreeSet<Kind<'a>> {
        self.by_plural().values().flatten().copied().collect()
    }

    fn covered_by(&self, rule: Node<'a>) -> Vec<Kind<'a>> {
        let listed = |key| rule.get(key).into_iter().flat_map(Node::items).filter_map(Node::text);
        let plurals: HashSet<_> =
            listed("resources").filter_map(|resource| resource.split('/').next()).collect();
        let mut kinds = if plurals.contains("*") {
            self.present()
        } else {
            plurals.iter().filter_map(|one| self.by_plural().get(*one)).flatten().copied().collect()
        };
        if listed("apiGroups").next().is_some() && listed("apiGroups").all(|group| group != "*") {
            let groups: HashSet<_> = listed("apiGroups").map(custom_group).collect();
            kinds.retain(|kind| groups.contains(kind.group));
        }
        Vec::from_iter(kinds)
    }

    fn parameters_of(&self, binding: &'a Resource) -> Vec<Kind<'a>> {
        let parameters = self.parameters.get_or_init(|| {
            let mut parameters = HashMap::new();
            for (at, item) in self.items.iter().enumerate() {
                if item.kind().ends_with("AdmissionPolicy") {
                    let kind = item.root().at(["spec", "paramKind"]).and_then(Kind::stated_in);
                    parameters.insert((item.kind(), (self.known_as)(at)), kind);
                }
            }
            parameters
        });
        let policy_name = binding.root().text_at(["spec", "policyName"]).unwrap_or_default();
        match parameters.get(&(binding.kind().trim_end_matches("Binding"), policy_name)) {
            Some(kind) => Vec::from_iter(*kind),
            // The policy is installed apart. Its parameters are a ConfigMap or of a custom kind.
            None => (self.present().into_iter())
                .filter(|kind| kind.name == "ConfigMap" || !kind.group.is_empty())
                .collect(),
        }
    }
}
