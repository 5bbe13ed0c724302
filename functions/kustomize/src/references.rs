//! Points each reference at the present name of the resource that once had the name in it.

use std::collections::{HashMap, HashSet};

use krmwasm_function_common::field_spec::{KindFilter, kind_of};
use krmwasm_function_common::references::kustomize::fields_of;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::existing;
use krmwasm_sdk::yaml::NodeId;

use crate::configuration::Configuration;
use crate::history::NO_NAMESPACE;
use crate::layer::Layer;

/// A path, and the kinds that the field there may name, in the order in which they are tried.
type Fields = Vec<(String, Vec<KindFilter>)>;

pub fn follow(layer: &mut Layer, tables: &Configuration) -> Result<()> {
    let (directory, mut by_kind) = (Directory::of(layer), HashMap::<_, Fields>::new());
    for at in (0..layer.items.len()).filter(|_| !directory.by_earlier_name.is_empty()) {
        let item = &layer.items[at];
        let key = (item.api_version().to_owned(), item.kind().to_owned());
        let fields = by_kind.entry(key).or_insert_with(|| fields(item, tables));
        let account_namespaces = account_namespaces(item);
        for (path, kinds) in &*fields {
            let mut ids = Vec::new();
            existing(path).visit(&mut layer.items[at], &mut |field| {
                let Some(node) = field.node() else { return Ok(()) };
                ids.extend(node.items().chain([node]).map(Node::id));
                Ok(())
            })?;
            for (kind, id) in kinds.iter().flat_map(|kind| ids.iter().map(move |id| (kind, *id))) {
                let search = Search {
                    layer,
                    directory: &directory,
                    at,
                    account_namespaces: &account_namespaces,
                };
                if let Some(found) = search.referent(id, kind, path.ends_with("roleRef/name"))? {
                    point(layer, at, id, found)?;
                }
            }
        }
    }
    Ok(())
}

fn fields(item: &Resource, tables: &Configuration) -> Fields {
    let added = tables.references.iter().filter(|(_, spec)| spec.kinds.takes(kind_of(item)));
    let added = added.map(|(kind, spec)| (kind.clone(), spec.path.trim_matches('/').to_owned()));
    let mut fields = Fields::new();
    for (kind, path) in fields_of(item.api_version(), item.kind()).into_iter().chain(added) {
        match fields.iter_mut().find(|field| field.0 == path) {
            Some((_, kinds)) if kinds.contains(&kind) => {}
            Some((_, kinds)) => kinds.push(kind),
            None => fields.push((path, vec![kind])),
        }
    }
    fields
}

/// A RoleBinding may name accounts in these namespaces beside its own.
fn account_namespaces(item: &Resource) -> HashSet<String> {
    let subjects = item.root().get("subjects").filter(|_| item.kind() == "RoleBinding");
    let accounts = subjects.into_iter().flat_map(Node::items);
    let accounts = accounts.filter(|subject| subject.text_at(["kind"]) == Some("ServiceAccount"));
    accounts.filter_map(|account| account.text_at(["namespace"])).map(Into::into).collect()
}

fn point(layer: &mut Layer, at: usize, id: NodeId, referent: usize) -> Result<()> {
    let referent = &layer.items[referent];
    let (name, namespace) = (referent.name().to_owned(), referent.namespace().map(String::from));
    let mut field = layer.items[at].document_mut().node_mut(id);
    if field.as_node().is_mapping() {
        field.set_at(["name"], name)?;
        namespace.map(|namespace| field.set_at(["namespace"], namespace)).transpose()?;
    } else if field.as_node().text() != Some(&name) {
        field.set_str(&name);
    }
    Ok(())
}

#[derive(Default)]
struct Directory {
    /// By a name that they had, and the namespace that they have.
    by_earlier_name: HashMap<String, HashMap<String, Vec<usize>>>,
    /// For each namespace that resources started in, where they are now.
    moves: HashMap<String, HashSet<String>>,
}

impl Directory {
    fn of(layer: &Layer) -> Self {
        let mut directory = Self::default();
        for (at, facts) in layer.facts.iter().enumerate() {
            let (first, now) = (layer.first_id(at), layer.id(at));
            for id in facts.history.earlier() {
                let namesakes = directory.by_earlier_name.entry(id.name.into()).or_default();
                let holders = namesakes.entry(now.namespace.into()).or_default();
                holders.extend((holders.last() != Some(&at)).then_some(at));
            }
            let moves = directory.moves.entry(first.namespace.into()).or_default();
            moves.insert(now.namespace.into());
        }
        directory
    }
}

/// For the references of the item `at`.
struct Search<'a> {
    layer: &'a Layer,
    directory: &'a Directory,
    at: usize,
    account_namespaces: &'a HashSet<String>,
}

impl Search<'_> {
    /// The namespaces within the referrer's reach, unless that is all of them.
    fn reach(&self) -> Option<impl Iterator<Item = &str>> {
        let own = [self.layer.id(self.at).namespace, NO_NAMESPACE];
        let others = self
            .account_namespaces
            .iter()
            .map(String::as_str)
            .filter(move |other| *other != own[0]);
        (!self.layer.is_cluster_scoped(self.at)).then(|| own.into_iter().chain(others))
    }

    fn referent(&self, id: NodeId, kind: &KindFilter, is_role: bool) -> Result<Option<usize>> {
        let (layer, referrer) = (self.layer, &self.layer.items[self.at]);
        let field = referrer.document().node(id);
        let name = field.get("name").unwrap_or(field).text();
        let Some(holders) = name.and_then(|name| self.directory.by_earlier_name.get(name)) else {
            return Ok(None);
        };
        let role = referrer.root().get("roleRef").filter(|_| is_role).map(|role| {
            let [group, kind] =
                ["apiGroup", "kind"].map(|key| role.text_at([key]).unwrap_or_default().into());
            KindFilter { group, version: String::new(), kind }
        });
        // A stated namespace is one that resources started in, if there are any such.
        let stated = field.get("namespace").and_then(Node::text).map(|namespace| {
            let moves = self.directory.moves.get(namespace);
            let is_reached = |now: &HashSet<String>| {
                self.reach().is_none_or(|mut all| all.any(|own| now.contains(own)))
            };
            (namespace, moves.is_some_and(is_reached))
        });
        let fits = |other: &usize| {
            let ([group, version, _], now) = (kind_of(&layer.items[*other]), layer.id(*other));
            let was = |filter: &KindFilter| {
                layer.facts[*other]
                    .history
                    .earlier()
                    .any(|id| filter.takes([group, version, id.kind]))
            };
            was(kind)
                && role.as_ref().is_none_or(was)
                && (layer.is_cluster_scoped(self.at)
                    || [NO_NAMESPACE, layer.id(self.at).namespace].contains(&now.namespace)
                    || now.kind == "ServiceAccount")
                && stated.is_none_or(|(namespace, is_first)| {
                    namespace == if is_first { layer.first_id(*other) } else { now }.namespace
                })
        };
        let mut found: Vec<usize> = match self.reach() {
            Some(all) => {
                all.filter_map(|own| holders.get(own)).flatten().copied().filter(fits).collect()
            }
            None => holders.values().flatten().copied().filter(fits).collect(),
        };
        found.sort_unstable();
        for needs_both in [false, true] {
            if found.len() > 1 {
                found.retain(|other| self.shares_affixes(*other, needs_both));
            }
        }
        let names: HashSet<_> = found.iter().map(|other| layer.items[*other].name()).collect();
        if names.len() > 1 {
            let names =
                Vec::from_iter(found.iter().map(|other| layer.items[*other].name())).join(" or ");
            let message = format!("this could mean {names}; write the one that it should be");
            return Err(Error::at(Field::of(referrer, field), message));
        }
        Ok(found.first().copied())
    }

    /// Whether the outer layers gave the referrer and `other` the same prefixes and suffixes.
    fn shares_affixes(&self, other: usize, needs_both: bool) -> bool {
        let [ours, theirs] = [self.at, other].map(|at| &self.layer.facts[at].history);
        [(&ours.prefixes, &theirs.prefixes), (&ours.suffixes, &theirs.suffixes)].into_iter().all(
            |(a, b)| match a.is_empty() || b.is_empty() {
                true => !needs_both || a == b,
                false => a.ends_with(b) || b.ends_with(a),
            },
        )
    }
}
