//! Labels and annotations.

use std::collections::BTreeMap;

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::prelude::*;

use crate::configuration::{self, Configuration, merge};
use crate::defaults::{self, Table};
use crate::layer::Layer;
use crate::operation::Operation;

type Pairs = BTreeMap<String, String>;

/// An entry of `labels`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    pairs: Pairs,
    include_selectors: Option<bool>,
    include_templates: Option<bool>,
    fields: Vec<FieldSpec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transformer {
    labels: Pairs,
    annotations: Pairs,
    field_specs: Vec<FieldSpec>,
}

pub fn set(operation: &Operation<'_>, layer: &mut Layer, tables: &mut Configuration) -> Result<()> {
    let (pairs, specs): (Pairs, _) = match operation.kind {
        "commonAnnotations" => {
            (operation.decode()?, tables.table(Table::CommonAnnotations).clone())
        }
        "commonLabels" => (operation.decode()?, tables.table(Table::CommonLabels).clone()),
        "labels" => {
            let Entry { pairs, include_selectors, include_templates, mut fields } =
                operation.decode()?;
            merge(&mut fields, tables.table(Table::Labels))?;
            if include_selectors == Some(true) {
                merge(&mut fields, tables.table(Table::CommonLabels))?;
            } else {
                if include_templates == Some(true) {
                    merge(&mut fields, tables.table(Table::TemplateLabels))?;
                }
                merge(&mut fields, &defaults::everywhere("metadata/labels+"))?;
            }
            (pairs, fields)
        }
        kind => {
            let Transformer { labels, annotations, field_specs } = operation.decode()?;
            (if kind == "LabelTransformer" { labels } else { annotations }, field_specs)
        }
    };
    for item in layer.items.iter_mut().filter(|_| !pairs.is_empty()) {
        configuration::visit(&specs, item, true, &mut |mut at| at.set_entries(&pairs).map(drop))?;
    }
    Ok(())
}

/// Adds text to an annotation of every item, for `buildMetadata`.
pub fn note(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    for (key, text) in operation.decode::<Pairs>()? {
        for item in &mut layer.items {
            let whole = [item.annotation(&key).unwrap_or_default(), &text].concat();
            item.set(["metadata", "annotations", &key], whole)?;
        }
    }
    Ok(())
}
