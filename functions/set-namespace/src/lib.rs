mod mover;
mod replace;
#[cfg(test)]
mod tests;
mod upsert;

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::prelude::*;
use mover::Mover;
use replace::Choice;

krmwasm_sdk::describe! {
    description: "Moves resources, and what refers to them, into a namespace",
    usage: include_str!("../usage.md"),
    config_kinds: ["SetNamespace", "SetNamespaceConfig"],
    versions: [
        "v0.1.0", "v0.1.1", "v0.1.2", "v0.1.3", "v0.1.4", "v0.2.0", "v0.3.0", "v0.3.1", "v0.3.2",
        "v0.3.3", "v0.3.4", "v0.4.1", "v0.4.2", "v0.4.3", "v0.4.4", "v0.4.5", "v0.4.6", "v0.5.0", "v0.5.1",
    ],
}

/// The ConfigMap in which kpt keeps a package's name.
const PACKAGE_CONTEXT: &str = "kptfile.kpt.dev";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Behaviour {
    V0_1,
    V0_2,
    V0_3,
    V0_4_1,
    Latest,
}

struct SetNamespace {
    behaviour: Behaviour,
    namespace: String,
    matcher: Option<String>,
    additional: Vec<FieldSpec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    namespace: String,
    name: String,
    namespace_matcher: String,
    additional_namespace_fields: Option<Vec<FieldSpec>>,
    field_specs: Option<Vec<FieldSpec>>,
}

impl FromConfig for SetNamespace {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let behaviour = match sandbox::version() {
            Some((0, 1, _)) => Behaviour::V0_1,
            Some((0, 2, _)) => Behaviour::V0_2,
            Some((0, 3, _)) => Behaviour::V0_3,
            Some((0, 4, 0..=1)) => Behaviour::V0_4_1,
            _ => Behaviour::Latest,
        };
        let is_early = behaviour < Behaviour::V0_3;
        let old_kind = config.kind().filter(|kind| is_early && *kind == "SetNamespaceConfig");
        let settings: Settings = config.decode(old_kind.unwrap_or(kind))?;
        let is_context =
            !is_early && config.resource().is_some_and(|c| c.name() == PACKAGE_CONTEXT);
        let (key, namespace) = match settings.namespace {
            namespace if namespace.is_empty() && is_context => ("name", settings.name),
            namespace => ("namespace", namespace),
        };
        if namespace.is_empty() {
            bail!("the config has no `{key}`; give one, such as {key}=staging");
        }
        let additional = FieldSpec::either(
            "additionalNamespaceFields",
            settings.additional_namespace_fields,
            settings.field_specs,
        )?;
        let matcher = Some(settings.namespace_matcher).filter(|matcher| !matcher.is_empty());
        Ok(Self { behaviour, namespace, matcher, additional })
    }
}

impl Mutator for SetNamespace {
    const KIND: &str = "SetNamespace";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let mut mover = Mover::new(&self.namespace);
        let matcher = self.matcher.as_deref();
        match self.behaviour {
            Behaviour::V0_1 | Behaviour::V0_2 => {
                let knows_accounts_by_name = self.behaviour == Behaviour::V0_2;
                upsert::run(&mut mover, items, &self.additional, knows_accounts_by_name)?;
            }
            Behaviour::V0_3 => {
                let old = replace::only_namespace(items, matcher)?;
                replace::run(&mut mover, items, Choice::Written(&old))?;
            }
            Behaviour::V0_4_1 => replace::run(&mut mover, items, Choice::All)?,
            Behaviour::Latest => {
                let choice = matcher.map_or(Choice::Inherited, Choice::Matching);
                replace::run(&mut mover, items, choice)?;
            }
        }
        if matcher.is_some() && !matches!(self.behaviour, Behaviour::V0_3 | Behaviour::Latest) {
            let message = "this tag ignores `namespaceMatcher`; remove it, or use v0.4.2 or later";
            report.warning((), message);
        }
        if self.behaviour >= Behaviour::V0_3 && !self.additional.is_empty() {
            let message = "`additionalNamespaceFields` is ignored; only v0.1 and v0.2 read it";
            report.warning((), message);
        }
        report.summary(format_args!("fields set to {:?}: {}", self.namespace, mover.changed));
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<SetNamespace>()
}
