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
    /// Its `metadata.name`, or else its `generateName`.
    pub name: String,
}

impl Identity {
    /// That of the resource whose top mapping is `root`.
    pub fn of(root: Node<'_>) -> Self {
        let [group, kind, namespace, name] = Self::parts(root).map(String::from);
        Self { group, kind, namespace, name }
    }

    /// The `name` of [`Identity::of`].
    pub fn name_of(root: Node<'_>) -> &str {
        let text = |key| root.text_at(["metadata", key]).filter(|text| !text.is_empty());
        text("name").or_else(|| text("generateName")).unwrap_or_default()
    }

    pub(crate) fn parts(root: Node<'_>) -> [&str; 4] {
        let text = |path: &[&str]| root.text_at(path).unwrap_or_default();
        let (group, kind) = (group_of(text(&["apiVersion"])), text(&["kind"]));
        [group, kind, text(&["metadata", "namespace"]), Self::name_of(root)]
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
