//! A constraint's `match`. As to Gatekeeper, a resource that names no namespace is cluster-scoped.

use krmwasm_function_common::selector::ObjectSelector;
use krmwasm_sdk::prelude::*;

use crate::review::Cluster;

/// Kubernetes puts this label on every Namespace.
const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Matcher {
    kinds: Vec<Kinds>,
    scope: Option<Scope>,
    namespaces: Vec<Wildcard>,
    excluded_namespaces: Vec<Wildcard>,
    label_selector: ObjectSelector,
    namespace_selector: Option<ObjectSelector>,
    name: Option<Wildcard>,
    source: Option<Source>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Kinds {
    api_groups: Vec<String>,
    kinds: Vec<String>,
}

#[derive(Deserialize, PartialEq)]
enum Scope {
    #[serde(rename = "*")]
    Any,
    Cluster,
    Namespaced,
}

#[derive(Deserialize, PartialEq)]
enum Source {
    All,
    Generated,
    Original,
}

/// A name that may start or end with `*`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Wildcard(String);

impl Matcher {
    /// An error means that the package does not hold enough to tell.
    pub fn matches(&self, resource: &Resource, cluster: &Cluster) -> Result<bool> {
        if !self.kinds.is_empty() && !self.kinds.iter().any(|kinds| kinds.matches(resource)) {
            return Ok(false);
        }
        let is_namespace = resource.is("", "Namespace");
        let namespace = if is_namespace { Some(resource.name()) } else { resource.namespace() };
        let other_scope =
            if is_namespace || namespace.is_none() { Scope::Namespaced } else { Scope::Cluster };
        let matches = self.scope != Some(other_scope)
            && self.source != Some(Source::Generated)
            && namespace.is_none_or(|namespace| self.allows_namespace(namespace))
            && self.label_selector.0.matches_labels(resource)
            && self
                .name
                .as_ref()
                .is_none_or(|name| name.0.is_empty() || name.matches(resource.name()));
        let (true, Some(ObjectSelector(selector)), Some(name)) =
            (matches, &self.namespace_selector, namespace)
        else {
            return Ok(matches);
        };
        let object = if is_namespace { Some(resource) } else { cluster.namespace(name) };
        if object.is_none() && name != "default" && !selector.reads_only(NAMESPACE_NAME_LABEL) {
            bail!("namespaceSelector needs the labels of Namespace {name}; add it to the package");
        }
        Ok(selector.matches(|key| match key {
            NAMESPACE_NAME_LABEL => Some(name),
            _ => object?.label(key),
        }))
    }

    fn allows_namespace(&self, namespace: &str) -> bool {
        let is_in = |names: &[Wildcard]| names.iter().any(|name| name.matches(namespace));
        (self.namespaces.is_empty() || is_in(&self.namespaces)) && !is_in(&self.excluded_namespaces)
    }
}

impl Kinds {
    fn matches(&self, resource: &Resource) -> bool {
        let is_any = |names: &[String]| names.is_empty() || names.iter().any(|name| name == "*");
        let is_kind = |kind: &String| kind == resource.kind();
        (is_any(&self.kinds) || self.kinds.iter().any(is_kind))
            && (is_any(&self.api_groups) || self.api_groups.iter().any(|g| g == resource.group()))
    }
}

impl Wildcard {
    fn matches(&self, name: &str) -> bool {
        match (self.0.strip_prefix('*'), self.0.strip_suffix('*')) {
            (Some(rest), Some(_)) => name.contains(rest.trim_end_matches('*')),
            (Some(suffix), None) => name.ends_with(suffix),
            (None, Some(prefix)) => name.starts_with(prefix),
            (None, None) => name == self.0,
        }
    }
}
