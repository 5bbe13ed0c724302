mod endpoints;
mod pods;
mod targets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use endpoints::Endpoints;
use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Place, created};
use pods::Pods;
use targets::Mode;

krmwasm_sdk::describe! {
    description: "Adds labels to resources, their templates and their selectors",
    usage: include_str!("../usage.md"),
    config_kinds: ["SetLabels", "SetLabelConfig"],
    versions: ["v0.1.3", "v0.1.4", "v0.1.5", "v0.2.0", "v0.2.1", "v0.2.2", "v0.2.3", "v0.2.4", "v0.2.5"],
}

struct SetLabels {
    labels: BTreeMap<String, String>,
    additional: Vec<FieldSpec>,
    sets_selectors: bool,
    is_v0_1: bool,
    has_config: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    labels: BTreeMap<String, String>,
    options: Options,
    additional_label_fields: Option<Vec<FieldSpec>>,
    field_specs: Option<Vec<FieldSpec>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    set_selector_labels: Option<bool>,
}

impl FromConfig for SetLabels {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let is_v0_1 = sandbox::is_before((0, 2, 0));
        let Settings { labels, options, additional_label_fields, field_specs } = match config.kind()
        {
            Some("ConfigMap") => Settings { labels: config.decode(kind)?, ..Settings::default() },
            Some(old @ "SetLabelConfig") if is_v0_1 => config.decode(old)?,
            _ => config.decode(kind)?,
        };
        let key = "additionalLabelFields";
        Ok(Self {
            additional: FieldSpec::either(key, additional_label_fields, field_specs)?,
            sets_selectors: is_v0_1 || options.set_selector_labels != Some(false),
            is_v0_1,
            has_config: config.resource().is_some_and(|config| !is_placeholder(config)),
            labels,
        })
    }
}

/// For a step without arguments, kpt sends an empty ConfigMap under a name of its own. The image
/// takes that for no config, which is an error, and only warns of any other config without labels.
fn is_placeholder(config: &Resource) -> bool {
    (config.kind(), config.name()) == ("ConfigMap", "function-input")
        && config.field("data").entries().next().is_none()
}

impl SetLabels {
    fn takes(&self, item: &Resource) -> bool {
        self.is_v0_1 || !item.is_local_config()
    }

    /// Returns how many labels changed.
    fn label(&self, mut place: Place<'_>, mode: Mode, pods: &Pods) -> Result<usize> {
        let is_left_alone = match mode {
            Mode::Add => false,
            Mode::Extend => {
                place.node().is_some_and(|one| one.is_mapping() && one.entries().len() == 0)
            }
            Mode::Narrow | Mode::Follow => !place.node().is_some_and(|one| pods.has_one_for(one)),
        };
        if is_left_alone {
            return Ok(0);
        } else if mode != Mode::Follow {
            return place.set_entries(&self.labels);
        }
        let mut changed = 0;
        for (key, value) in &self.labels {
            if place.node().is_some_and(|selector| selector.get(key).is_some()) {
                changed += usize::from(place.set_entry(key, value)?);
            }
        }
        Ok(changed)
    }
}

impl Mutator for SetLabels {
    const KIND: &str = "SetLabels";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        if self.labels.is_empty() {
            let message = "the config has no labels; add at least one, such as tier=web";
            if self.is_v0_1 || (!self.has_config && items.iter().any(|item| self.takes(item))) {
                bail!("{message}");
            }
            report.warning((), message);
            return Ok(());
        }
        let additional = if self.is_v0_1 { &self.additional[..] } else { &[] };
        if additional.len() < self.additional.len() {
            report.warning((), "`additionalLabelFields` is ignored; only set-labels:v0.1 reads it");
        }

        let pods = Pods::among(items.iter().filter(|item| self.takes(item)));
        let endpoints = Endpoints::among(items.iter());
        let mut changed = 0;
        let mut label =
            |place: Place<'_>, mode| self.label(place, mode, &pods).map(|count| changed += count);
        for item in items.iter_mut().filter(|item| self.takes(item)) {
            let own = (created("metadata/labels"), Mode::Add);
            let first =
                endpoints.is_for_pods(item).then_some((created("spec/selector"), Mode::Add));
            let selector = first.or_else(|| targets::selector(item, self.is_v0_1));
            let selector = selector.filter(|_| self.sets_selectors);
            let templates = targets::templates(item, self.is_v0_1);
            for (target, mode) in [own].into_iter().chain(selector).chain(templates) {
                target.visit(item, &mut |place| label(place, mode))?;
            }
            targets::visit_references(item, self.is_v0_1, &mut label)?;
            for spec in additional {
                spec.visit(item, &mut |place| label(place, Mode::Add))?;
            }
        }
        report.summary(format_args!("labels set: {changed}"));
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<SetLabels>()
}
