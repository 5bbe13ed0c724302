//! Finds OpenAPI definitions by name or by kind.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use krmwasm_yaml::{Document, Node, NodeId, Value};

use crate::{Resource, Resources, Schema};

/// Definitions that a function carries itself, for kinds that the host sends none for.
pub trait FallbackSchemas {
    /// The name of a kind's definition, and whether the kind lives in a namespace.
    fn kind(&self, api_version: &str, kind: &str) -> Option<(&str, bool)>;

    /// The definition of that name.
    fn definition(&self, name: &str) -> Option<Value>;
}

/// The schemas of a step that requires OpenAPI. Any other step has none.
///
/// ```
/// use krmwasm_sdk::prelude::*;
///
/// fn part_keys(items: &Resources, widget: &Resource) -> Option<String> {
///     let schemas = items.schemas();
///     let parts = schemas.of(widget)?.at(["spec", "parts"])?;
///     Some(parts.merge_keys()?.join(" and "))
/// }
/// ```
#[derive(Default)]
pub struct Schemas {
    envelope: Document,
    sent: BTreeMap<String, NodeId>,
    /// The names of the sent definitions, by group, version and kind.
    sent_kinds: HashMap<[String; 3], String>,
    fallback: Option<&'static dyn FallbackSchemas>,
    decoded: RefCell<HashMap<String, Rc<Value>>>,
}

impl Resources {
    /// The schemas in [`openapi`](Self::openapi). They do not borrow the items, so keep them while
    /// you edit.
    pub fn schemas(&self) -> Schemas {
        let mut schemas = Schemas::default();
        let Some(definitions) = self.openapi().and_then(|openapi| openapi.get("definitions"))
        else {
            return schemas;
        };
        schemas.envelope = self.envelope.clone();
        for (name, definition) in definitions.entries() {
            schemas.sent.insert(name.into(), definition.id());
            let kinds = definition.get("x-kubernetes-group-version-kind");
            for kind in kinds.into_iter().flat_map(|kinds| kinds.items().chain([kinds])) {
                let part = |key| kind.text_at([key]).unwrap_or_default().to_owned();
                if kind.is_mapping() {
                    schemas.sent_kinds.insert(["group", "version", "kind"].map(part), name.into());
                }
            }
        }
        schemas
    }
}

impl Schemas {
    /// Looks in `fallback` for whatever the host did not send.
    #[must_use]
    pub fn or(self, fallback: &'static dyn FallbackSchemas) -> Self {
        Self { fallback: Some(fallback), ..self }
    }

    /// The schema of a resource's kind.
    pub fn of(&self, resource: &Resource) -> Option<Schema<'_>> {
        Some(Schema::new(self, self.definition_of(resource)?))
    }

    /// Whether a resource's kind lives in a namespace, if that is known.
    pub fn is_namespaced(&self, resource: &Resource) -> Option<bool> {
        let sent = self.sent_name(resource).and_then(|name| self.sent_node(name));
        match sent.and_then(|definition| definition.text_at(["x-kubernetes-scope"])) {
            Some(scope) => Some(scope != "Cluster"),
            None => Some(self.fallback_kind(resource)?.1),
        }
    }

    /// The definition of a resource's kind, as it is written.
    pub fn definition_of(&self, resource: &Resource) -> Option<Rc<Value>> {
        self.definition(self.sent_name(resource).or_else(|| Some(self.fallback_kind(resource)?.0))?)
    }

    /// The definition of that name, as it is written.
    pub fn definition(&self, name: &str) -> Option<Rc<Value>> {
        let mut decoded = self.decoded.borrow_mut();
        if !decoded.contains_key(name) {
            let sent = self.sent_node(name).map(Node::to_value);
            decoded.insert(name.into(), sent.or_else(|| self.fallback?.definition(name))?.into());
        }
        decoded.get(name).cloned()
    }

    /// The names of the definitions that the host sent, sorted.
    pub fn sent_names(&self) -> impl Iterator<Item = &str> {
        self.sent.keys().map(String::as_str)
    }

    fn sent_node(&self, name: &str) -> Option<Node<'_>> {
        self.sent.get(name).map(|id| self.envelope.node(*id))
    }

    fn sent_name(&self, resource: &Resource) -> Option<&str> {
        if self.sent_kinds.is_empty() {
            return None;
        }
        let kind = [resource.group(), resource.version(), resource.kind()].map(str::to_owned);
        self.sent_kinds.get(&kind).map(String::as_str)
    }

    fn fallback_kind(&self, resource: &Resource) -> Option<(&str, bool)> {
        self.fallback?.kind(resource.api_version(), resource.kind())
    }
}
