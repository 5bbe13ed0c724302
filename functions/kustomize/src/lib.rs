//! Applies kustomizations' fields and builtin configs for the host, which has read their files.
//!
//! The config lists operations from the innermost layer outward. Each finding has the tag
//! `operation`, with the index of the one that it is about.

mod configuration;
mod defaults;
mod generate;
mod history;
mod iam_policy;
mod images;
mod labels;
mod layer;
mod names;
mod operation;
mod patch_text;
mod patches;
mod references;
mod replacements;
mod replicas;
mod ties;
mod value_add;
mod vars;

use apply_replacements::Replacer;
use configuration::Configuration;
use krmwasm_sdk::Severity;
use krmwasm_sdk::prelude::*;
use layer::Layer;
use operation::Operation;

krmwasm_sdk::describe! {
    description: "Applies the fields of kustomizations",
}

struct Operations(Resource);

impl FromConfig for Operations {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        config.resource().cloned().map(Self).ok_or_else(|| Error::new(format!("give {kind}")))
    }
}

impl Mutator for Operations {
    const KIND: &str = "Operations";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let mut layer = Layer::new(items, self.0.field("replacesSchemas").require()?);
        let (mut configuration, mut kept, mut last_kind) =
            (Configuration::default(), Kept::default(), "");
        for (index, field) in self.0.field("operations").items().enumerate() {
            let operation = Operation::read(index, &field)?;
            configuration.displacing = field.field("displacing").get()?.unwrap_or_default();
            let has_grown = layer.widen(operation.before, operation.after);
            let is_like_last = std::mem::replace(&mut last_kind, operation.kind) == operation.kind;
            if has_grown || !is_like_last || operation.is_builtin_config() {
                kept = Kept::default();
            }
            let checks = has_grown && operation.kind != "generated";
            let outcome = if checks { layer.refuse_twins() } else { Ok(()) }
                .and_then(|()| apply(&operation, &mut layer, &mut configuration, &mut kept));
            let warnings = operation.warnings.take().into_iter().map(|e| (e, Severity::Warning));
            for (error, severity) in warnings.chain(outcome.err().map(|e| (e, Severity::Error))) {
                let mut finding = error.into_finding();
                finding.tags.insert("operation".into(), index.to_string());
                finding.severity = severity;
                report.push(finding);
            }
            if report.has_errors() {
                return Ok(());
            }
        }
        **items = layer.into_items()?;
        Ok(())
    }
}

/// What one entry of a field has found out about the layer, and the next can use.
#[derive(Default)]
struct Kept {
    replacer: Option<Replacer>,
    image_fields: Option<images::ImageFields>,
}

fn apply(
    operation: &Operation<'_>,
    layer: &mut Layer,
    configuration: &mut Configuration,
    kept: &mut Kept,
) -> Result<()> {
    // These find resources by name, and keep the layer's index of names true.
    match operation.kind {
        "patches" | "PatchTransformer" => return patches::any(operation, layer),
        "patchesJson6902" | "PatchJson6902Transformer" => return patches::json(operation, layer),
        "patchesStrategicMerge" | "PatchStrategicMergeTransformer" => {
            return patches::strategic(operation, layer);
        }
        "configMapGenerator" | "secretGenerator" | "ConfigMapGenerator" | "SecretGenerator" => {
            return generate::data(operation, layer);
        }
        "IAMPolicyGenerator" => return iam_policy::generate(operation, layer),
        "replicas" | "ReplicaCountTransformer" => {
            return replicas::set(operation, layer, configuration);
        }
        "vars" => return vars::bind(operation, layer),
        _ => layer.settle(),
    }
    match operation.kind {
        "configurations" => configuration.add(operation),
        "crds" => configuration.add_definitions(operation),
        "generated" => generate::absorb(operation, layer),
        "namespace" | "NamespaceTransformer" => names::namespace(operation, layer, configuration),
        "namePrefix"
        | "nameSuffix"
        | "PrefixTransformer"
        | "SuffixTransformer"
        | "PrefixSuffixTransformer" => names::affix(operation, layer, configuration),
        "HashTransformer" => names::hash(layer),
        "labels"
        | "commonLabels"
        | "commonAnnotations"
        | "LabelTransformer"
        | "AnnotationsTransformer" => labels::set(operation, layer, configuration),
        "note" => labels::note(operation, layer),
        "images" | "ImageTagTransformer" => {
            images::set(operation, layer, configuration, &mut kept.image_fields)
        }
        "ValueAddTransformer" => value_add::add(operation, layer),
        "replacements" => replacements::apply(operation, layer, &mut kept.replacer),
        "finish" => {
            names::hash(layer)?;
            references::follow(layer, configuration)?;
            vars::expand(operation, layer, configuration)?;
            layer.forget_histories();
            Ok(())
        }
        other => bail!("kustomize has no builtin of the kind {other}; correct the kind"),
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<Operations>()
}
