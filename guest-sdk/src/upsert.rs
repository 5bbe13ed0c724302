//! Creates resources, or updates the ones that an earlier run made.

use std::collections::{HashMap, HashSet};

use crate::annotation::PACKAGE_PATH;
use crate::{Identity, Resource, Resources, Result};

impl Resources {
    /// Adds `resource`, or gives its content to the item with the same group, kind, namespace and
    /// name. That item keeps its place and comments, and loses the fields that `resource` lacks.
    ///
    /// A `resource` that has been given a file only replaces an item of that file's package.
    /// Each call looks at every item, so in place of a loop use [`upsert_all`](Self::upsert_all).
    pub fn upsert(&mut self, resource: Resource) -> Result<()> {
        self.upsert_all([resource])
    }

    /// Does an [`upsert`](Self::upsert) of each, in linear time.
    ///
    /// ```
    /// # use krmwasm_sdk::prelude::*;
    /// #[derive(Deserialize)]
    /// struct Budgets {
    ///     least: IntOrString,
    /// }
    ///
    /// impl Mutator for Budgets {
    ///     const KIND: &str = "Budgets";
    ///
    ///     fn mutate(&self, items: &mut Resources, _: &mut Report) -> Result<()> {
    ///         let mut budgets = Vec::new();
    ///         for app in items.of_kind("apps", "Deployment") {
    ///             let mut budget = Resource::new("policy/v1", "PodDisruptionBudget", app.name());
    ///             budget.set(["spec", "minAvailable"], &self.least)?;
    ///             budget.place_beside(app)?;
    ///             budgets.push(budget);
    ///         }
    ///         items.upsert_all(budgets)
    ///     }
    /// }
    ///
    /// let app = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n";
    /// let run = krmwasm_sdk::test::mutator::<Budgets>().data([("least", "1")]);
    /// assert!(run.file("app.yaml", app).run().file("app.yaml").ends_with("minAvailable: 1\n"));
    /// ```
    pub fn upsert_all(&mut self, resources: impl IntoIterator<Item = Resource>) -> Result<()> {
        let resources: Vec<Resource> = resources.into_iter().collect();
        let kinds: HashSet<&str> = resources.iter().map(Resource::kind).collect();
        let mut places = Places::default();
        for (index, item) in self.iter().enumerate().filter(|entry| kinds.contains(entry.1.kind()))
        {
            places.add(item, index);
        }
        for resource in resources {
            if let Some(index) = places.find(&resource) {
                let content = resource.untracked();
                self[index].edit_in_place(|item| Ok(item.root_mut().copy_from(content.root())))?;
            } else {
                places.add(&resource, self.len());
                self.push(resource);
            }
        }
        Ok(())
    }
}

/// The first index of each identity in each package, and under `None` in any package.
#[derive(Default)]
struct Places(HashMap<(Identity, Option<String>), usize>);

impl Places {
    fn add(&mut self, item: &Resource, index: usize) {
        for package in [Some(package(item)), None] {
            self.0.entry((item.identity(), package)).or_insert(index);
        }
    }

    fn find(&self, resource: &Resource) -> Option<usize> {
        let within = |package| self.0.get(&(resource.identity(), package)).copied();
        within(Some(package(resource)))
            .or_else(|| within(None).filter(|_| resource.file().is_none()))
    }
}

fn package(item: &Resource) -> String {
    item.annotation(PACKAGE_PATH).unwrap_or_default().trim_matches('/').into()
}
