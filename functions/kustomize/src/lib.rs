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
mod patches;
mod references;
mod replicas;
mod ties;
mod value_add;
mod vars;

use apply_replacements::{Replacement, Replacer};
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
        let (mut configuration, mut replacer) = (Configuration::default(), None);
        for (index, field) in self.0.field("operations").items().enumerate() {
            let operation = Operation::read(index, &field)?;
            configuration.displacing = field.field("displacing").get()?.unwrap_or_default();
            let has_grown = layer.widen(operation.before, operation.after);
            replacer.take_if(|_| has_grown || operation.kind != "replacements");
            let checks = has_grown && operation.kind != "generated";
            let outcome = if checks { layer.refuse_twins() } else { Ok(()) }
                .and_then(|()| apply(&operation, &mut layer, &mut configuration, &mut replacer));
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

fn apply(
    operation: &Operation<'_>,
    layer: &mut Layer,
    configuration: &mut Configuration,
    replacer: &mut Option<Replacer>,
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
        "images" | "ImageTagTransformer" => images::set(operation, layer, configuration),
        "ValueAddTransformer" => value_add::add(operation, layer),
        "replacements" => {
            if replacer.is_none() {
                layer.write_histories()?;
            }
            let replacer = replacer.get_or_insert_with(|| Replacer::new(&layer.items));
            let replacement = Replacement::as_in_kustomize(&operation.spec)?;
            for at in replacer.apply(&replacement, &mut layer.items)? {
                layer.facts[at].history.ties.spread(&mut layer.items[at]);
            }
            Ok(())
        }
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
