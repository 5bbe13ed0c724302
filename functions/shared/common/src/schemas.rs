//! A step's schemas, with those of Kubernetes' own kinds behind them.

use krmwasm_function_core_schemas as core_schemas;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::{FallbackSchemas, Schemas};

struct Core;

impl FallbackSchemas for Core {
    fn kind(&self, api_version: &str, kind: &str) -> Option<(&str, bool)> {
        core_schemas::kind(api_version, kind).map(|kind| (kind.definition_name, kind.namespaced))
    }

    fn definition(&self, name: &str) -> Option<Value> {
        core_schemas::definition(name)
    }
}

/// What the host sent wins over what is built in.
pub fn with_core(items: &Resources) -> Schemas {
    items.schemas().or(&Core)
}
