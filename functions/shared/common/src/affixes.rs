//! Which resources get no prefix or suffix.

use krmwasm_sdk::Resource;

/// A CRD's or APIService's name is dictated by its spec, and a Namespace's is a namespace.
pub fn takes_none(item: &Resource) -> bool {
    matches!(item.kind(), "CustomResourceDefinition" | "Namespace")
        || item.is("apiregistration.k8s.io", "APIService")
}
