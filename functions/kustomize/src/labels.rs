//! Labels and annotations.

use std::collections::BTreeMap;

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::annotation::{ORIGIN, TRANSFORMATIONS};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::Place;
use krmwasm_sdk::yaml::Segment;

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
        "commonAnnotations" => (operation.decode()?, tables.table(Table::CommonAnnotations)),
        "commonLabels" => (operation.decode()?, tables.table(Table::CommonLabels)),
        "labels" => {
            let Entry { pairs, include_selectors, include_templates, mut fields } =
                operation.decode()?;
            merge(&mut fields, &tables.table(Table::Labels))?;
            if include_selectors == Some(true) {
                merge(&mut fields, &tables.table(Table::CommonLabels))?;
            } else {
                if include_templates == Some(true) {
                    merge(&mut fields, &tables.table(Table::TemplateLabels))?;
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
    for (item, facts) in layer.items.iter_mut().zip(&mut layer.facts) {
        let (mut added, mut has_overwritten) = (vec![Vec::new(); pairs.len()], false);
        configuration::visit(&specs, item, true, &mut |mut place| {
            for ((key, value), added) in pairs.iter().zip(&mut added) {
                let id = |place: &Place<'_>| Some(place.node()?.get(key)?.id());
                let is_new = id(&place).is_none();
                has_overwritten |= place.set_entry(key, value)? && !is_new;
                added.extend(id(&place).filter(|_| is_new));
            }
            Ok(())
        })?;
        if has_overwritten {
            facts.history.ties.spread(item);
        }
        added.into_iter().for_each(|places| facts.history.ties.add(places, item));
    }
    Ok(())
}

#[derive(Deserialize)]
struct Note {
    origin: String,
    transformation: String,
}

/// Says on every item that a transformer has run. One that has no origin came from it.
pub fn note(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let Note { origin, transformation } = operation.decode()?;
    let own = ["metadata", "annotations"].map(Segment::from);
    for (item, facts) in layer.items.iter_mut().zip(&mut layer.facts) {
        let (key, text) = match item.annotation(ORIGIN) {
            Some(_) => (
                TRANSFORMATIONS,
                item.annotation(TRANSFORMATIONS).unwrap_or_default().to_owned() + &transformation,
            ),
            None => (ORIGIN, origin.clone()),
        };
        item.set(["metadata", "annotations", key], text)?;
        facts.history.ties.release(item, |path| path.segments().starts_with(&own));
    }
    Ok(())
}
