#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Place, Target, created};

krmwasm_sdk::describe! {
    description: "Adds annotations to resources and their pod templates",
    usage: include_str!("../usage.md"),
    config_kinds: ["SetAnnotations", "SetAnnotationConfig"],
    versions: ["v0.1.3", "v0.1.4", "v0.1.5", "v0.1.6", "v0.1.7", "v0.1.8"],
}

struct SetAnnotations {
    annotations: BTreeMap<String, String>,
    additional: Vec<FieldSpec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    annotations: BTreeMap<String, String>,
    additional_annotation_fields: Option<Vec<FieldSpec>>,
    field_specs: Option<Vec<FieldSpec>>,
}

impl FromConfig for SetAnnotations {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let settings = match config.kind() {
            Some("ConfigMap") => {
                Settings { annotations: config.decode(kind)?, ..Settings::default() }
            }
            Some(old @ "SetAnnotationConfig") => config.decode(old)?,
            _ => config.decode(kind)?,
        };
        let Settings { annotations, additional_annotation_fields, field_specs } = settings;
        if annotations.is_empty() {
            bail!("the config has no annotations; add at least one, such as team=blue");
        }
        let key = "additionalAnnotationFields";
        let additional = FieldSpec::either(key, additional_annotation_fields, field_specs)?;
        Ok(Self { annotations, additional })
    }
}

fn templates(item: &Resource) -> &'static [Target<'static>] {
    const POD: &[Target] = &[created("spec/template/metadata/annotations")];
    const JOB: &[Target] = &[
        created("spec/jobTemplate/metadata/annotations"),
        created("spec/jobTemplate/spec/template/metadata/annotations"),
    ];
    match (item.kind(), item.group()) {
        ("Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet", "" | "apps" | "extensions")
        | ("ReplicationController", "")
        | ("Job", "batch") => POD,
        ("CronJob", "batch") => JOB,
        _ => &[],
    }
}

impl Mutator for SetAnnotations {
    const KIND: &str = "SetAnnotations";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let mut changed = 0;
        let mut annotate = |mut place: Place<'_>| {
            changed += place.set_entries(&self.annotations)?;
            Ok(())
        };
        for item in items.iter_mut() {
            for target in [created("metadata/annotations")].iter().chain(templates(item)) {
                target.visit(item, &mut annotate)?;
            }
            for spec in &self.additional {
                spec.visit(item, &mut annotate)?;
            }
        }
        report.summary(format_args!("annotations set: {changed}"));
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<SetAnnotations>()
}
