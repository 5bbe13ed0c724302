//! The Services that lead to something other than pods, which a selector would take over.

use std::collections::HashSet;

use krmwasm_sdk::prelude::*;

/// The names of the Services whose endpoints the package gives.
pub struct Endpoints(HashSet<String>);

impl Endpoints {
    pub fn among<'a>(items: impl Iterator<Item = &'a Resource>) -> Self {
        let service = |item: &'a Resource| match item.kind() {
            "Endpoints" => Some(item.name()),
            "EndpointSlice" => item.label("kubernetes.io/service-name"),
            _ => None,
        };
        Self(items.filter_map(service).map(String::from).collect())
    }

    /// Whether it is a Service that shows no sign of lacking a selector on purpose.
    pub fn is_for_pods(&self, item: &Resource) -> bool {
        let spec = |key| item.root().at(["spec", key]);
        item.is("", "Service")
            && spec("selector").is_none()
            && spec("type").and_then(Node::text) != Some("ExternalName")
            && spec("clusterIP").and_then(Node::text) != Some("None")
            && !self.0.contains(item.name())
    }
}
