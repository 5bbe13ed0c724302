//! `replicas`.

use krmwasm_function_common::field_spec::{FieldSpec, kind_of};
use krmwasm_sdk::prelude::*;

use crate::configuration::Configuration;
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
    let mut found = Vec::new();
    for at in layer.candidates(Some(&name)) {
        let [group, version, _] = kind_of(&layer.items[at]);
        let was = |spec: &&FieldSpec| {
            layer.ids(at).any(|id| id.name == name && spec.kinds.takes([group, version, id.kind]))
        };
        found.extend(field_specs.iter().filter(was).map(|spec| (at, spec)));
    }
    if found.is_empty() {
        let kinds = Vec::from_iter(field_specs.iter().map(|spec| &*spec.kinds.kind)).join(" or ");
        bail!(
            "there is no {kinds} named {name:?}; correct the name, or list its kind under `configurations`"
        );
    }
    let set = &mut |mut field: visit::Place<'_>| field.set(count.unwrap_or(0)).map(drop);
    found.into_iter().try_for_each(|(at, spec)| spec.visit(&mut layer.items[at], set))
}
