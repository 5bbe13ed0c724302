//! The resources of the layer at work, with their histories.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use krmwasm_function_core_schemas::kustomize as known;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::{FallbackSchemas, Finding, Schemas, Subject, annotation};

use crate::history::{History, Id, NO_NAMESPACE};

struct Known;

impl FallbackSchemas for Known {
    fn kind(&self, api_version: &str, kind: &str) -> Option<(&str, bool)> {
        known::kind(api_version, kind).map(|kind| (kind.definition_name, kind.namespaced))
    }

    fn definition(&self, name: &str) -> Option<Value> {
        known::definition(name)
    }
}

struct Twins<'a>([&'a Resource; 2]);

impl Subject for Twins<'_> {
    fn locate(&self, finding: &mut Finding) {
        let ids = self.0.map(|item| item.annotation(annotation::ID).unwrap_or_default());
        finding.tags.insert("twins".into(), ids.join(","));
    }
}

/// What is held beside an item.
#[derive(Default)]
pub struct Facts {
    pub history: History,
    is_cluster_scoped: bool,
    /// A deleted item keeps its place until the layer settles, so that the index stays true.
    is_deleted: bool,
}

pub struct Layer {
    pub items: Vec<Resource>,
    pub facts: Vec<Facts>,
    pub schemas: Schemas,
    /// The items of outer layers, which come before and after these.
    before: Vec<Resource>,
    after: Vec<Resource>,
    has_started: bool,
    /// The positions of the items that it had before it last widened.
    inner: Range<usize>,
    /// The positions of the items that have each name and namespace, or had them once.
    by_name: Option<HashMap<String, HashMap<String, BTreeSet<usize>>>>,
}

impl Layer {
    /// Holds nothing until it is [widened](Self::widen).
    pub fn new(all: &mut Resources, replaces_schemas: bool) -> Self {
        let schemas = if replaces_schemas { all.schemas() } else { all.schemas().or(&Known) };
        let (items, facts, after, by_name) = Default::default();
        let before = std::mem::take(&mut **all);
        Self { items, facts, schemas, before, after, has_started: false, inner: 0..0, by_name }
    }

    /// Takes in all but this many of the items on each side. Returns whether there were any.
    pub fn widen(&mut self, before: usize, after: usize) -> bool {
        if !std::mem::replace(&mut self.has_started, true) {
            self.after = self.before.split_off(before.min(self.before.len()));
        }
        let first = self.before.split_off(before.min(self.before.len()));
        let last: Vec<_> = self.after.drain(..self.after.len().saturating_sub(after)).collect();
        let has_grown = first.len() + last.len() > 0;
        if has_grown {
            self.settle();
        }
        self.inner = first.len()..first.len() + self.items.len();
        let facts: Vec<_> = first.iter().map(|item| self.facts_of(item)).collect();
        self.facts.splice(..0, facts);
        self.items.splice(..0, first);
        last.into_iter().for_each(|item| self.push(item));
        has_grown
    }

    /// Fails if an item that the layer has just taken in is like one that it had. The finding's
    /// message names them, and its tag `twins` has their ids.
    pub fn refuse_twins(&self) -> Result<()> {
        let key = |at: usize| (self.items[at].api_version(), self.id(at));
        let new = (0..self.inner.start).chain(self.inner.end..self.items.len());
        let new: HashMap<_, _> =
            new.filter(|_| !self.inner.is_empty()).map(|at| (key(at), at)).collect();
        match self.inner.clone().find_map(|at| Some((at, *new.get(&key(at))?))) {
            Some((one, other)) => {
                let twins = Twins([one.min(other), one.max(other)].map(|at| &self.items[at]));
                Err(Error::at(twins, self.items[one].identity()))
            }
            None => Ok(()),
        }
    }

    pub fn into_items(mut self) -> Result<Vec<Resource>> {
        self.settle();
        self.write_histories()?;
        Ok(self.before.into_iter().chain(self.items).chain(self.after).collect())
    }

    fn facts_of(&self, item: &Resource) -> Facts {
        let is_cluster_scoped = self.is_cluster_kind(item);
        Facts { history: History::read(item), is_cluster_scoped, is_deleted: false }
    }

    fn is_cluster_kind(&self, item: &Resource) -> bool {
        let built_in = || Some(known::kind(item.api_version(), item.kind())?.namespaced);
        self.schemas.is_namespaced(item).or_else(built_in) == Some(false)
    }

    pub fn push(&mut self, item: Resource) {
        self.facts.push(self.facts_of(&item));
        self.items.push(item);
        self.index(self.items.len() - 1);
    }

    pub fn delete(&mut self, at: usize) {
        self.facts[at].is_deleted = true;
    }

    /// Drops the deleted items, and the index, for work that may rename any item.
    pub fn settle(&mut self) {
        self.by_name = None;
        if self.facts.iter().any(|facts| facts.is_deleted) {
            let mut facts = self.facts.iter();
            self.items.retain(|_| facts.next().is_some_and(|facts| !facts.is_deleted));
            self.facts.retain(|facts| !facts.is_deleted);
        }
    }

    /// To be called when an item may have another kind or name.
    pub fn renamed(&mut self, at: usize) {
        self.facts[at].is_cluster_scoped = self.is_cluster_kind(&self.items[at]);
        self.index(at);
    }

    fn index(&mut self, at: usize) {
        let Some(by_name) = &mut self.by_name else { return };
        let Facts { history, is_cluster_scoped, .. } = &self.facts[at];
        for id in history.earlier().chain([id_of(&self.items[at], *is_cluster_scoped)]) {
            let namesakes = by_name.entry(id.name.into()).or_default();
            namesakes.entry(id.namespace.into()).or_default().insert(at);
        }
    }

    /// The positions of all items, or of some that include each one that ever had this `name`.
    pub fn candidates(&mut self, name: Option<&str>) -> Vec<usize> {
        match name {
            Some(name) => self.named(name, None),
            None => (0..self.items.len()).filter(|at| !self.facts[*at].is_deleted).collect(),
        }
    }

    fn named(&mut self, name: &str, namespace: Option<&str>) -> Vec<usize> {
        if self.by_name.is_none() {
            self.by_name = Some(HashMap::new());
            (0..self.items.len()).for_each(|at| self.index(at));
        }
        let Some(namesakes) = self.by_name.as_ref().and_then(|all| all.get(name)) else {
            return Vec::new();
        };
        let found: BTreeSet<_> = match namespace {
            Some(own) => {
                [own, NO_NAMESPACE].iter().filter_map(|own| namesakes.get(*own)).flatten().collect()
            }
            None => namesakes.values().flatten().collect(),
        };
        found.into_iter().copied().filter(|at| !self.facts[*at].is_deleted).collect()
    }

    /// The items that have, or once had, this identity. Without a `namespace`, any will do.
    pub fn find(
        &mut self,
        [api_version, kind, name]: [&str; 3],
        namespace: Option<&str>,
    ) -> Vec<usize> {
        let namespace = namespace.map(|own| if own.is_empty() { "default" } else { own });
        let fits = |id: Id<'_>| {
            (id.kind, id.name) == (kind, name)
                && namespace.is_none_or(|wanted| [wanted, NO_NAMESPACE].contains(&id.namespace))
        };
        let mut found = self.named(name, namespace);
        found.retain(|at| {
            self.items[*at].api_version().trim_matches('/') == api_version.trim_matches('/')
                && self.ids(*at).any(fits)
        });
        found
    }

    pub fn is_cluster_scoped(&self, at: usize) -> bool {
        self.facts[at].is_cluster_scoped
    }

    pub fn id(&self, at: usize) -> Id<'_> {
        id_of(&self.items[at], self.is_cluster_scoped(at))
    }

    /// Every identity that it has had, oldest first.
    pub fn ids(&self, at: usize) -> impl Iterator<Item = Id<'_>> {
        self.facts[at].history.earlier().chain(std::iter::once_with(move || self.id(at)))
    }

    pub fn first_id(&self, at: usize) -> Id<'_> {
        self.facts[at].history.earlier().next().unwrap_or_else(|| self.id(at))
    }

    /// Notes the item's identity, which may be about to change.
    pub fn remember(&mut self, at: usize) {
        let Facts { history, is_cluster_scoped, .. } = &mut self.facts[at];
        history.remember(id_of(&self.items[at], *is_cluster_scoped));
    }

    pub fn write_histories(&mut self) -> Result<()> {
        let mut pairs = self.facts.iter().zip(&mut self.items);
        pairs.try_for_each(|(facts, item)| facts.history.write(item))
    }

    pub fn forget_histories(&mut self) {
        self.facts.iter_mut().for_each(|facts| facts.history = History::default());
    }
}

fn id_of(item: &Resource, is_cluster_scoped: bool) -> Id<'_> {
    let own = if is_cluster_scoped { Some(NO_NAMESPACE) } else { item.namespace() };
    Id { kind: item.kind(), namespace: own.unwrap_or("default"), name: item.name() }
}
