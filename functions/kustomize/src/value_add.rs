//! The builtin `ValueAddTransformer`, which puts one value into fields or into the paths in them.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::created;

use crate::layer::Layer;
use crate::names::Mover;
use crate::operation::{self, Operation};
use crate::patches;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Transformer {
    value: String,
    targets: Vec<Target>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Target {
    selector: patch::Target,
    field_path: String,
    /// Which part of a path the value becomes, from one. Zero is for the whole field.
    file_path_position: usize,
}

/// The context holds the name of the folder, and the content of `targetFilePath`.
pub fn add(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let Transformer { mut value, mut targets } = operation.decode()?;
    if value.is_empty() {
        value = operation.context.field("folder").require()?;
    }
    let file = operation.context.field("file");
    if file.node().is_some() {
        targets = operation::decode::<Transformer>(&file)?.targets;
    }
    let mut mover = Mover::default();
    mover.metadata.namespace.clone_from(&value);
    for target in targets {
        for at in patches::select(&target.selector, layer) {
            if target.field_path == "metadata/namespace" {
                mover.apply(layer, at)?;
                continue;
            }
            created(&target.field_path).visit(&mut layer.items[at], &mut |mut field| {
                let new = match target.file_path_position.checked_sub(1) {
                    Some(position) => with_part(field.text()?, position, &value),
                    None => value.clone(),
                };
                field.set(new).map(drop)
            })?;
        }
        layer.settle();
    }
    Ok(())
}

fn with_part(path: &str, position: usize, part: &str) -> String {
    let mut parts: Vec<_> = path.split('/').filter(|own| !own.is_empty()).collect();
    parts.insert(position.min(parts.len()), part);
    [if path.starts_with('/') { "/" } else { "" }, &parts.join("/")].concat()
}
