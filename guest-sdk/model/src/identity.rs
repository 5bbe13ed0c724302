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
        name_in(root.get("metadata"))
    }

    pub(crate) fn parts(root: Node<'_>) -> [&str; 4] {
        let (top, metadata) = (Some(root), root.get("metadata"));
        let group = group_of(text(top, "apiVersion"));
        [group, text(top, "kind"), text(metadata, "namespace"), name_in(metadata)]
    }
}

fn text<'a>(mapping: Option<Node<'a>>, key: &str) -> &'a str {
    mapping.and_then(|mapping| mapping.text_at([key])).unwrap_or_default()
}

pub(crate) fn name_in(metadata: Option<Node<'_>>) -> &str {
    match text(metadata, "name") {
        "" => text(metadata, "generateName"),
        name => name,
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
