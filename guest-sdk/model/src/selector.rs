use std::collections::BTreeMap;

use krmwasm_yaml::Node;
use serde::{Deserialize, Serialize};

/// Picks resources as a Kptfile's `selectors` do: all that is given must match exactly.
///
/// ```
/// # use krmwasm_model::{Resource, Selector};
/// let services = Selector { kind: "Service".into(), ..Selector::default() };
/// assert!(services.matches(Resource::new("v1", "Service", "web").root()));
/// assert!(!services.matches(Resource::new("v1", "Pod", "web").root()));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Selector {
    /// Such as `apps/v1`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub api_version: String,
    /// Such as `Deployment`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// The `metadata.name`, or the `generateName` of a resource that has none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The `metadata.namespace`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// Labels that the resource must have.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// Annotations that the resource must have.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

impl Selector {
    /// Whether it asks for nothing, and so matches everything.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the resource whose top mapping is `root` matches.
    pub fn matches(&self, root: Node<'_>) -> bool {
        let is = |path: &[&str], wanted: &str| root.at(path).and_then(Node::text) == Some(wanted);
        let allows = |path: &[&str], wanted: &str| wanted.is_empty() || is(path, wanted);
        allows(&["apiVersion"], &self.api_version)
            && allows(&["kind"], &self.kind)
            && (self.name.is_empty() || self.name == crate::Identity::name_of(root))
            && allows(&["metadata", "namespace"], &self.namespace)
            && self.labels.iter().all(|(key, value)| is(&["metadata", "labels", key], value))
            && self
                .annotations
                .iter()
                .all(|(key, value)| is(&["metadata", "annotations", key], value))
    }
}
