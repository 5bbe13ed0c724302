use std::fmt;

use krmwasm_yaml::Node;

/// What tells one object in a cluster from another. The version is no part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// Empty for the core group.
    pub group: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// Empty if it names none.
    pub namespace: String,
    /// Its `metadata.name`.
    pub name: String,
}

impl Identity {
    /// That of the resource whose top mapping is `root`.
    pub fn of(root: Node<'_>) -> Self {
        let text = |path: &[&str]| root.text_at(path).unwrap_or_default();
        Self {
            group: group_of(text(&["apiVersion"])).into(),
            kind: text(&["kind"]).into(),
            namespace: text(&["metadata", "namespace"]).into(),
            name: text(&["metadata", "name"]).into(),
        }
    }
}

/// As messages name a resource, such as `Deployment/web`.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

pub(crate) fn group_of(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or("", |(group, _)| group)
}
