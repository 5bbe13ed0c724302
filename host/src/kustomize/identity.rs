//! What tells resources apart for kustomize.

use std::collections::HashSet;
use std::sync::LazyLock;

use krmwasm_yaml::Node;

/// Each line has an `apiVersion` and kind, a definition's name, and a scope.
const KINDS: &str = include_str!("../../../functions/shared/core-schemas/data/kustomize-kinds.tsv");

static CLUSTER_SCOPED: LazyLock<HashSet<(&str, &str)>> = LazyLock::new(|| {
    let lines = KINDS.lines().filter(|line| line.ends_with("\tCluster"));
    lines.filter_map(|line| line.split('\t').next()?.split_once(' ')).collect()
});

/// The group, version, kind, namespace and name, as they are written.
pub fn written(root: Node<'_>) -> [&str; 5] {
    let text = |path: &[&str]| root.text_at(path).unwrap_or_default();
    let (group, version) =
        text(&["apiVersion"]).split_once('/').unwrap_or(("", text(&["apiVersion"])));
    [group, version, text(&["kind"]), text(&["metadata", "namespace"]), text(&["metadata", "name"])]
}

/// The same with the namespace that a cluster would give it, or none.
pub fn effective(root: Node<'_>) -> [&str; 5] {
    let [group, version, kind, namespace, name] = written(root);
    let namespace = match namespace {
        _ if CLUSTER_SCOPED.contains(&(root.text_at(["apiVersion"]).unwrap_or_default(), kind)) => {
            ""
        }
        "" => "default",
        namespace => namespace,
    };
    [group, version, kind, namespace, name]
}

/// Whether Kubernetes itself defines the group.
pub fn is_built_in(root: Node<'_>) -> bool {
    let group = written(root)[0];
    !group.contains('.') || group.ends_with(".k8s.io")
}
