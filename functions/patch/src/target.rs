//! Which resources a patch applies to: those that `target` selects, or the one that it names.

use std::collections::HashMap;

use krmwasm_function_common::scope::Scopes;
use krmwasm_function_common::selector::LabelSelector;
use krmwasm_function_go_regex::{self as go_regex, Regex};
use krmwasm_sdk::Identity;
use krmwasm_sdk::prelude::*;

use crate::fault::{Fault, Outcome};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Target {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    label_selector: LabelSelector,
    annotation_selector: LabelSelector,
}

/// A regular expression for a whole value. Empty, it takes anything.
#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
struct Pattern {
    text: String,
    /// Most are plain names, and compiling one costs more than a small patch.
    expression: Option<Regex>,
}

impl TryFrom<String> for Pattern {
    type Error = go_regex::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let needs_compiling = go_regex::is_expression(&text) || text.contains(')');
        let expression = needs_compiling.then(|| go_regex::compile_whole(&text)).transpose()?;
        Ok(Self { text, expression })
    }
}

impl Pattern {
    fn takes(&self, text: &str) -> bool {
        if let Some(expression) = &self.expression {
            return expression.is_match(text);
        }
        self.text.is_empty() || go_regex::strip_plain(&self.text, text) == Some("")
    }
}

impl Target {
    pub fn matches(&self, item: &Resource, scopes: &Scopes) -> bool {
        let namespace = || match scopes.is_namespaced(item) {
            Some(false) => "",
            _ => item.namespace().unwrap_or("default"),
        };
        (!self.kind.text.is_empty() || !is_of_the_pipeline(item))
            && self.matches_as(item, &[item.name()], &[namespace()])
    }

    /// Whether it takes `item` under one of `names`, in one of `namespaces`.
    pub fn matches_as(&self, item: &Resource, names: &[&str], namespaces: &[&str]) -> bool {
        self.kind.takes(item.kind())
            && self.group.takes(item.group())
            && self.version.takes(item.version())
            && names.iter().any(|name| self.name.takes(name))
            && namespaces.iter().any(|namespace| self.namespace.takes(namespace))
            && self.label_selector.matches_labels(item)
            && self.annotation_selector.matches_annotations(item)
    }

    /// The name that it asks for, which may be empty or an expression.
    pub fn name(&self) -> &str {
        &self.name.text
    }

    /// The only name that it takes, if there is one.
    pub fn exact_name(&self) -> Option<&str> {
        let Pattern { text, expression } = &self.name;
        (expression.is_none() && !text.is_empty() && !text.contains('.')).then_some(text)
    }
}

/// In kustomize, what drives the build is not among the resources.
fn is_of_the_pipeline(item: &Resource) -> bool {
    const GROUPS: [&str; 4] = ["kpt.dev", "fn.kpt.dev", "krmwasm.dev", "kustomize.config.k8s.io"];
    GROUPS.contains(&item.group()) || item.api_version() == "builtin"
}

/// The positions of the items, by name.
pub struct Names(HashMap<String, Vec<usize>>);

impl Names {
    pub fn of(items: &[Resource], positions: impl Iterator<Item = usize>) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        positions.for_each(|at| {
            names.entry(Identity::name_of(items[at].root()).into()).or_default().push(at)
        });
        Self(names)
    }

    /// The resource that `patch` names. Only one that it `deletes` may be missing.
    pub fn find(
        &self,
        patch: Node<'_>,
        deletes: bool,
        items: &[Resource],
    ) -> Outcome<Option<usize>> {
        if patch.is_sequence() {
            return Err(Fault::at(patch, "a JSON patch needs a `target` in the config"));
        } else if let Some((node, defect)) = Resource::defect(patch) {
            return Err(Fault::at(node, format_args!("{defect}; add that, or give a `target`")));
        }
        let text = |path: &[&str]| patch.text_at(path).unwrap_or_default();
        let (api_version, kind) = (text(&["apiVersion"]), text(&["kind"]));
        let (name, namespace) = (Identity::name_of(patch), text(&["metadata", "namespace"]));
        let namesakes = self.0.get(name).into_iter().flatten().copied();
        let namesakes: Vec<usize> = namesakes
            .filter(|at| items[*at].kind() == kind && items[*at].api_version() == api_version)
            .collect();
        let wanted = if namespace.is_empty() { "default" } else { namespace };
        let is_there = |at: &usize| items[*at].namespace().unwrap_or("default") == wanted;
        let mut found: Vec<usize> = namesakes.iter().copied().filter(is_there).collect();
        // A later step of an earlier run may have set the namespace. A deletion takes no such
        // guess, since its second run would take a namesake.
        if found.is_empty() && namespace.is_empty() && !deletes {
            found = namesakes;
        }
        let label = format!("{api_version} {kind} {name}");
        match found[..] {
            [only] => Ok(Some(only)),
            [] if deletes => Ok(None),
            [] => {
                let place = Some(namespace).filter(|namespace| !namespace.is_empty());
                let place = place.map(|own| format!(" in the namespace {own}")).unwrap_or_default();
                let way_out = "correct the patch, or give a `target`";
                Err(Fault::at(patch, format_args!("there is no {label}{place}; {way_out}")))
            }
            _ => {
                let way_out = "give the patch a namespace, or give a `target`";
                Err(Fault::at(patch, format_args!("several resources are {label}; {way_out}")))
            }
        }
    }
}
