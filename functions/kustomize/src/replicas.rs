//! `replicas`.

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::prelude::*;

use crate::configuration::{self, Configuration};
use crate::defaults::Table;
use crate::layer::Layer;
use crate::operation::Operation;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Replica {
    name: String,
    count: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transformer {
    replica: Replica,
    field_specs: Vec<FieldSpec>,
}

pub fn set(operation: &Operation<'_>, layer: &mut Layer, tables: &mut Configuration) -> Result<()> {
    let Transformer { replica: Replica { name, count }, field_specs } = match operation
        .is_builtin_config()
    {
        true => operation.decode()?,
        false => {
            Transformer { replica: operation.decode()?, field_specs: tables.table(Table::Replicas) }
        }
    };
    let mut found = layer.candidates(Some(&name));
    found.retain(|at| {
        let item = &layer.items[*at];
        let takes = |kind| {
            field_specs.iter().any(|spec| spec.kinds.takes([item.group(), item.version(), kind]))
        };
        layer.ids(*at).any(|id| id.name == name && takes(id.kind))
    });
    if found.is_empty() {
        let kinds = Vec::from_iter(field_specs.iter().map(|spec| &*spec.kinds.kind)).join(" or ");
        bail!(
            "there is no {kinds} named {name:?}; correct the name, or list its kind under `configurations`"
        );
    }
    let set = &mut |mut field: visit::Place<'_>| field.set(count.unwrap_or(0)).map(drop);
    found
        .into_iter()
        .try_for_each(|at| configuration::visit(&field_specs, &mut layer.items[at], true, set))
}
