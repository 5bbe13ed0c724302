//! Which resources live in a namespace.

use std::collections::HashMap;

use krmwasm_function_core_schemas as core_schemas;
use krmwasm_sdk::{Resource, Resources, Schemas};

/// Whether the resource's kind lives in a namespace. `None` for a kind that Kubernetes does not define.
pub fn is_namespaced(resource: &Resource) -> Option<bool> {
    core_schemas::kind(resource.api_version(), resource.kind()).map(|kind| kind.namespaced)
}

/// The scopes of custom kinds too. It reads the CRDs among the items, so a step needs no OpenAPI.
pub struct Scopes {
    schemas: Schemas,
    /// Whether each group and kind is namespaced.
    defined: HashMap<(String, String), bool>,
}

impl Scopes {
    pub fn of(items: &Resources) -> Self {
        let scope = |crd: &Resource| {
            let spec = crd.root().get("spec")?;
            let kind = (spec.text_at(["group"])?.into(), spec.text_at(["names", "kind"])?.into());
            Some((kind, spec.text_at(["scope"]) != Some("Cluster")))
        };
        let crds = items.of_kind("apiextensions.k8s.io", "CustomResourceDefinition");
        Self { schemas: items.schemas(), defined: crds.filter_map(scope).collect() }
    }

    /// `None` for a kind that nothing defines.
    pub fn is_namespaced(&self, resource: &Resource) -> Option<bool> {
        let defined = || self.defined.get(&(resource.group().into(), resource.kind().into()));
        is_namespaced(resource)
            .or_else(|| self.schemas.is_namespaced(resource))
            .or_else(|| defined().copied())
    }
}
