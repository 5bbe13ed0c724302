//! Puts the output into the package, in place of an earlier one.

use std::collections::{BTreeSet, HashSet};

use krmwasm_sdk::prelude::*;

use crate::content::Content;
use crate::name::Name;
use crate::{earlier, referrers};

pub struct Output<'a> {
    pub generator_kind: &'a str,
    /// The config's name and namespace.
    pub base_name: &'a str,
    pub namespace: Option<&'a str>,
    /// If the name is to have one.
    pub hash: Option<String>,
    pub content: Content,
}

impl Output<'_> {
    pub fn place_among(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let mut stems = BTreeSet::from([self.base_name.to_owned()]);
        let index = match self.reuse_earlier(items, &mut stems)? {
            Some(index) => index,
            None => self.add_to(items)?,
        };
        for (key, value) in &self.content.fields {
            match value {
                Some(value) => items[index].set([key], value.clone())?,
                None => items[index].root_mut().remove(key),
            };
        }
        let followed = referrers::follow(items, index, &stems, self, report)?;
        let (kind, name) = (self.content.kind, items[index].name());
        report.summary(format_args!("generated {kind}/{name}; references updated: {followed}"));
        Ok(())
    }

    fn add_to(&self, items: &mut Resources) -> Result<usize> {
        let name = Name { before: self.base_name, hash: None, after: "" };
        let mut new = Resource::new("v1", self.content.kind, &name.with_hash(self.hash.as_deref()));
        if let Some(namespace) = self.namespace {
            new.set(["metadata", "namespace"], namespace)?;
        }
        items.push(new);
        Ok(items.len() - 1)
    }

    /// Gives one earlier output the new hash and removes the rest. Returns its index, and adds the
    /// names that it has had to `stems`.
    fn reuse_earlier(
        &self,
        items: &mut Resources,
        stems: &mut BTreeSet<String>,
    ) -> Result<Option<usize>> {
        let earlier = earlier::find(items, self)?;
        let current = earlier.iter().find(|one| one.name.hash == self.hash.as_deref());
        let Some(kept) = current.or(earlier.first()) else { return Ok(None) };
        stems.extend(earlier.iter().flat_map(|one| [one.stem.clone(), one.first_stem()]));

        let (index, name) = (kept.index, kept.new_name());
        let file = kept.own_file().map(|file| file.with_hash(self.hash.as_deref()));
        let stale: HashSet<_> =
            earlier.iter().map(|one| one.index).filter(|other| *other != index).collect();
        if let (true, Some(file)) = (items[index].set(["metadata", "name"], name)?, file) {
            items[index].move_to(&file)?;
        }
        let mut indexes = 0..;
        items.retain(|_| indexes.next().is_some_and(|at| !stale.contains(&at)));
        Ok(Some(index - stale.iter().filter(|other| **other < index).count()))
    }
}
