//! The OpenAPI v2 definitions of the kinds built into Kubernetes.
//!
//! Every call decodes afresh: keep a definition that you need twice.
//!
//! ```
//! use krmwasm_function_core_schemas as core_schemas;
//!
//! let deployment = core_schemas::kind("apps/v1", "Deployment").unwrap();
//! assert!(deployment.namespaced);
//! let schema = core_schemas::definition(deployment.definition_name).unwrap();
//! let spec = core_schemas::referenced_name(&schema["properties"]["spec"]);
//! assert_eq!(spec, Some("io.k8s.api.apps.v1.DeploymentSpec"));
//! ```

pub mod kustomize;
mod table;

use std::cell::RefCell;

use serde_json::Value;
use table::Table;

static DEFINITIONS: Table = Table(include_str!("../data/definitions.tsv"));
static KINDS: Table = Table(include_str!("../data/kinds.tsv"));

/// A kind that the Kubernetes API serves, or once served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    /// What to pass to [`definition`].
    pub definition_name: &'static str,
    pub namespaced: bool,
}

/// Finds a kind, such as `kind("apps/v1", "Deployment")`.
pub fn kind(api_version: &str, kind: &str) -> Option<Kind> {
    thread_local! {
        /// This is asked for each resource, and a package has few kinds.
        static RECENT: RefCell<Vec<(String, String, Option<Kind>)>> = const { RefCell::new(Vec::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        if let Some((.., known)) =
            recent.iter().find(|(version, own, _)| own == kind && version == api_version)
        {
            return *known;
        }
        let found = kind_in(&KINDS, api_version, kind);
        recent.truncate(31);
        recent.push((api_version.into(), kind.into(), found));
        found
    })
}

fn kind_in(table: &Table, api_version: &str, kind: &str) -> Option<Kind> {
    let (definition_name, scope) = table.get(&[api_version, kind].join(" "))?.split_once('\t')?;
    Some(Kind { definition_name, namespaced: scope == "Namespaced" })
}

/// Decodes a definition, such as `io.k8s.api.apps.v1.Deployment`.
pub fn definition(name: &str) -> Option<Value> {
    serde_json::from_str(definition_text(name)?).ok()
}

/// A definition as JSON.
pub fn definition_text(name: &str) -> Option<&'static str> {
    DEFINITIONS.get(name)
}

/// The name of every definition, in order.
pub fn definition_names() -> impl Iterator<Item = &'static str> {
    DEFINITIONS.keys()
}

/// The name of the definition that a schema's `$ref` points to.
pub fn referenced_name(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix("#/definitions/")
}
