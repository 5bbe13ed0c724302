//! The renames and moves of one step.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Path;

use super::directory::Directory;
use super::kinds::Kinds;
use super::search::{Reach, Search};
use super::{Destination, Lookup};
use crate::scope::Scopes;

struct Former {
    namespace: Option<String>,
    name: String,
}

impl Former {
    fn new(namespace: Option<&str>, name: &str) -> Self {
        Self { namespace: namespace.map(str::to_owned), name: name.to_owned() }
    }
}

/// What the items were called. They must keep their indexes until [`follow`](Self::follow).
#[derive(Default)]
pub struct Moves {
    by_index: Vec<Option<Former>>,
    aliases: Vec<(usize, Former)>,
}

impl Moves {
    /// Notes that the item at `index` is about to be renamed or moved. The first note counts.
    pub fn note(&mut self, index: usize, item: &Resource) {
        if self.by_index.len() <= index {
            self.by_index.resize_with(index + 1, || None);
        }
        self.by_index[index].get_or_insert_with(|| Former::new(item.namespace(), item.name()));
    }

    /// Notes that references to this namespace and name also mean the item at `index`.
    pub fn alias(&mut self, index: usize, namespace: Option<&str>, name: &str) {
        self.aliases.push((index, Former::new(namespace, name)));
    }

    /// Updates the references among the items that `takes_part`. Returns how many fields changed.
    pub fn follow(
        self,
        items: &mut Resources,
        takes_part: &dyn Fn(&Resource) -> bool,
    ) -> Result<usize> {
        if self.by_index.is_empty() && self.aliases.is_empty() {
            return Ok(0);
        }
        let edits = self.edits(items, takes_part);
        let apply = |(index, path, value): (usize, Path, String)| items[index].set(&path, value);
        edits.into_iter().map(apply).map(|changed| changed.map(usize::from)).sum()
    }

    fn edits(
        &self,
        items: &Resources,
        takes_part: &dyn Fn(&Resource) -> bool,
    ) -> Vec<(usize, Path, String)> {
        let scopes = LazyCell::new(|| Scopes::of(items));
        let directory = LazyCell::new(|| self.directory(items, &scopes, takes_part));
        let known_as = |index| self.former(items, index).1;
        let (kinds, reach) = (Kinds::among(items, &known_as), self.reach(items));
        let shared = LazyCell::new(|| self.used_from_several_namespaces(items, &kinds, &directory));
        let mut edits = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let found = Search::run(item, &kinds, reach, &mut |reference| {
                let answer = directory.find(reference, item, self.former(items, index).0)?;
                let has_changed =
                    answer.destination != Destination { name: reference.name, namespace: None };
                (has_changed && !(answer.is_tentative && shared.contains(&answer.index)))
                    .then_some(answer.destination)
            });
            if !found.is_empty() && takes_part(item) {
                edits.extend(found.into_iter().map(|(path, value)| (index, path, value)));
            }
        }
        edits
    }

    /// A resource that names no namespace is applied to that of its users, if they agree on one.
    fn used_from_several_namespaces<'a>(
        &'a self,
        items: &'a [Resource],
        kinds: &Kinds<'a, '_>,
        directory: &Directory<'a>,
    ) -> HashSet<usize> {
        let (mut first_users, mut shared) = (HashMap::new(), HashSet::new());
        for (index, item) in items.iter().enumerate() {
            let home = self.former(items, index).0;
            Search::run(item, kinds, Reach::Everything, &mut |reference| {
                let used = directory.find(reference, item, home)?.index;
                if reference.lookup == Lookup::Beside
                    && *first_users.entry(used).or_insert(home) != home
                {
                    shared.insert(used);
                }
                None
            });
        }
        shared
    }

    /// The namespace and name that an item had.
    fn former<'a>(&'a self, items: &'a [Resource], index: usize) -> (Option<&'a str>, &'a str) {
        match self.by_index.get(index) {
            Some(Some(former)) => (former.namespace.as_deref(), &former.name),
            _ => (items[index].namespace(), items[index].name()),
        }
    }

    fn reach(&self, items: &[Resource]) -> Reach {
        let is_renamed = |(former, item): (&Option<Former>, &Resource)| {
            former.as_ref().is_some_and(|former| former.name != item.name())
                && !item.is("", "Namespace")
        };
        if self.aliases.is_empty() && !self.by_index.iter().zip(items).any(is_renamed) {
            Reach::Namespaces
        } else {
            Reach::Everything
        }
    }

    fn directory<'a>(
        &'a self,
        items: &'a [Resource],
        scopes: &'a Scopes,
        takes_part: &dyn Fn(&Resource) -> bool,
    ) -> Directory<'a> {
        let mut directory = Directory::new(items, scopes);
        for (index, item) in items.iter().enumerate().filter(|(_, item)| takes_part(item)) {
            let (namespace, name) = self.former(items, index);
            if !name.is_empty() && !item.name().is_empty() {
                directory.add(index, item, namespace, name);
            }
        }
        for (index, alias) in &self.aliases {
            if let Some(item) = items.get(*index) {
                directory.add(*index, item, alias.namespace.as_deref(), &alias.name);
            }
        }
        directory
    }
}
