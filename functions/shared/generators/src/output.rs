//! Puts the output into the package, in place of an earlier one.
//!
//! The output bears no mark, and later steps may have moved it to another namespace. So an earlier
//! one is known by its name, and then by its namespace or its file.

use std::collections::HashSet;

use krmwasm_function_common::references::{self, Reference};
use krmwasm_sdk::annotation::PACKAGE_PATH;
use krmwasm_sdk::prelude::*;

use crate::content::{Content, is_hash};

pub struct Output<'a> {
    pub generator_kind: &'a str,
    /// The config's name and namespace.
    pub base_name: &'a str,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    pub content: &'a Content,
}

fn namespace_of(item: &Resource) -> &str {
    item.namespace().unwrap_or("default")
}

fn is_in_this_package(item: &Resource) -> bool {
    item.annotation(PACKAGE_PATH).is_none()
}

/// Without such a step, a namesake in some namespace is another's work and must not be overwritten.
fn pipeline_sets_namespace() -> bool {
    let kptfile = sandbox::read_to_string("Kptfile").and_then(|text| Resource::parse(&text));
    kptfile.is_ok_and(|kptfile| {
        let steps = kptfile.root().at(["pipeline", "mutators"]).into_iter().flat_map(Node::items);
        let mut names = steps.filter_map(|step| step.text_at(["image"]).or(step.text_at(["exec"])));
        names.any(|name| name.contains("set-namespace"))
    })
}

impl Output<'_> {
    /// Returns how many references changed.
    pub fn place_among(&self, items: &mut Resources) -> Result<usize> {
        let namesakes: Vec<usize> =
            (0..items.len()).filter(|index| self.is_namesake(&items[*index])).collect();
        let earlier = self.earlier_outputs(items, &namesakes)?;
        let strangers: HashSet<(String, String)> = (namesakes.iter())
            .filter(|index| !earlier.contains(index))
            .map(|index| (namespace_of(&items[*index]).into(), items[*index].name().into()))
            .collect();

        let current = earlier.iter().find(|index| items[**index].name() == self.name);
        let kept = current.or(earlier.first()).copied().unwrap_or_else(|| {
            items.push(Resource::new("v1", self.content.kind, self.name));
            items.len() - 1
        });
        if let Some(namespace) = self.namespace.filter(|_| earlier.is_empty()) {
            items[kept].set(["metadata", "namespace"], namespace)?;
        }
        self.update(&mut items[kept])?;
        let home = namespace_of(&items[kept]).to_owned();
        for stale in earlier.into_iter().rev().filter(|index| *index != kept) {
            items.remove(stale);
        }

        // As in kustomize, only references in the output's namespace follow, or those that will be.
        let all_will_meet = self.namespace.is_none() && pipeline_sets_namespace();
        // A reference may bear the hash of an output that was never committed.
        let new_name = |Reference { kind, namespace, name }: Reference<'_>| {
            let reaches_output = |from: &str| {
                (all_will_meet || from == home || from == self.namespace.unwrap_or("default"))
                    && !strangers.contains(&(from.into(), name.into()))
            };
            (kind == self.content.kind
                && self.is_own_name(name)
                && namespace.is_none_or(reaches_output))
            .then(|| self.name.to_owned())
        };
        items.iter_mut().map(|item| references::follow(item, &new_name)).sum()
    }

    /// Whether `name` is the config's, with or without a hash.
    fn is_own_name(&self, name: &str) -> bool {
        name.strip_prefix(self.base_name)
            .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_hash))
    }

    fn is_namesake(&self, item: &Resource) -> bool {
        item.is("", self.content.kind) && self.is_own_name(item.name()) && !item.is_local_config()
    }

    fn earlier_outputs(&self, items: &Resources, namesakes: &[usize]) -> Result<Vec<usize>> {
        let those = |test: &dyn Fn(&Resource) -> bool| -> Vec<usize> {
            let passes = |index: &usize| is_in_this_package(&items[*index]) && test(&items[*index]);
            namesakes.iter().copied().filter(passes).collect()
        };
        let in_place = those(&|item| {
            item.namespace() == self.namespace || item.file() == Some(&self.file_for(item.name()))
        });
        if !in_place.is_empty() || self.namespace.is_some() || !pipeline_sets_namespace() {
            return Ok(in_place);
        }
        let claimed: Vec<_> = (items.of_kind("krmwasm.dev", self.generator_kind))
            .filter(|config| config.name() == self.base_name)
            .filter_map(Resource::namespace)
            .collect();
        let elsewhere = those(&|item| !claimed.contains(&namespace_of(item)));
        let namespaces: HashSet<_> = elsewhere.iter().map(|i| namespace_of(&items[*i])).collect();
        if namespaces.len() > 1 {
            let (kind, name) = (self.content.kind, self.base_name);
            bail!(
                "several namespaces have a {kind} {name}; give the config a `metadata.namespace`"
            );
        }
        Ok(elsewhere)
    }

    /// The file in which the host puts a new output.
    fn file_for(&self, name: &str) -> String {
        let folder = self.namespace.map(|namespace| format!("{namespace}/")).unwrap_or_default();
        format!("{folder}{}_{name}.yaml", self.content.kind.to_lowercase())
    }

    fn update(&self, output: &mut Resource) -> Result<()> {
        if output.file() == Some(&self.file_for(output.name())) {
            output.move_to(&self.file_for(self.name))?;
        }
        output.set(["metadata", "name"], self.name)?;
        for (key, value) in &self.content.fields {
            match value {
                Some(value) => output.set([key], value.clone())?,
                None => output.root_mut().remove(key),
            };
        }
        Ok(())
    }
}
