mod locations;
#[cfg(test)]
mod tests;
mod translate;
mod violation;

use std::collections::BTreeMap;

use jsonschema::{Draft, PatternOptions, PatternSyntax};
use krmwasm_function_common::schemas;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::{File, Schemas};

use locations::Locations;
use translate::Translator;

krmwasm_sdk::describe! {
    description: "Checks resources against their schemas",
    usage: include_str!("../usage.md"),
    config_kinds: ["Kubeconform"],
    require_openapi: true,
    versions: ["v0.1.0", "v0.1.1", "v0.1.2", "v0.1.3"],
}

struct Kubeconform {
    options: Options,
    /// The catalog's image ignores them, so packages that have some must still render.
    unknown_keys: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Options {
    schema_location: String,
    additional_schema_locations: String,
    /// Unset, a missing schema is a warning: the catalog's image lets it pass.
    ignore_missing_schemas: Option<Flag>,
    skip_kinds: String,
    strict: Flag,
}

/// Any text will do for the catalog's image, to which only `true` and `1` are true.
#[derive(Default, Deserialize)]
#[serde(transparent)]
struct Flag(String);

impl Flag {
    fn is_set(&self) -> bool {
        self.0.eq_ignore_ascii_case("true") || self.0 == "1"
    }

    fn is_plain(&self) -> bool {
        self.is_set() || self.0.eq_ignore_ascii_case("false") || matches!(&*self.0, "0" | "")
    }
}

const KEYS: [&str; 5] = [
    "schema_location",
    "additional_schema_locations",
    "ignore_missing_schemas",
    "skip_kinds",
    "strict",
];

impl FromConfig for Kubeconform {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let keys = config.data()?.into_iter().map(|(key, _)| key);
        let unknown_keys = keys.filter(|key| !KEYS.contains(key)).map(str::to_owned).collect();
        Ok(Self { options: config.decode(kind)?, unknown_keys })
    }
}

impl Validator for Kubeconform {
    const KIND: &str = "Kubeconform";

    fn validate(&self, items: &Resources, report: &mut Report) -> Result<()> {
        for key in &self.unknown_keys {
            report.warning((), format!("`{key}` means nothing; the keys are {}", KEYS.join(", ")));
        }
        let Options { strict, ignore_missing_schemas, .. } = &self.options;
        for flag in ignore_missing_schemas.iter().chain([strict]).filter(|flag| !flag.is_plain()) {
            report.warning((), format!("`{}` counts as false; write true or false", flag.0));
        }
        self.options.check(items, report);
        Ok(())
    }
}

impl Options {
    fn check(&self, items: &Resources, report: &mut Report) {
        let schemas = schemas::with_core(items);
        let named = [self.schema_location.trim()].into_iter().filter(|name| !name.is_empty());
        let named = named.chain(comma_separated(&self.additional_schema_locations));
        let mut locations = Locations::new(named, self.strict.is_set());

        for resources in self.by_kind(items) {
            let Some(&first) = resources.first() else { continue };
            let values: Vec<_> = resources.iter().map(|item| item.root().to_value()).collect();
            let validator = locations.validator(first).or_else(|| {
                Some(self.compile(schemas.definition_of(first)?.as_ref(), &schemas, &values))
            });
            match validator {
                Some(Ok(validator)) => {
                    for (resource, value) in resources.iter().zip(&values) {
                        violation::report_all(&validator, resource, value, report);
                    }
                }
                Some(Err(error)) => {
                    let kind = first.kind();
                    report.error(first, format!("the schema for {kind} is not usable: {error}"));
                }
                None => self.report_missing_schema(&resources, report),
            }
        }
        locations.report_unreachable(report);
    }

    /// The resources to check, with those of one `apiVersion` and kind together.
    fn by_kind<'a>(&self, items: &'a Resources) -> impl Iterator<Item = Vec<&'a Resource>> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for item in items.iter().filter(|item| !File::is_wrapper(item.root())) {
            kinds.entry((item.api_version(), item.kind())).or_default().push(item);
        }
        kinds.retain(|(api_version, kind), _| {
            let qualified = format!("{api_version}/{kind}");
            !comma_separated(&self.skip_kinds).any(|skip| skip == *kind || skip == qualified)
        });
        kinds.into_values()
    }

    fn compile(
        &self,
        definition: &Value,
        schemas: &Schemas,
        resources: &[Value],
    ) -> Result<jsonschema::Validator> {
        let resources: Vec<_> = resources.iter().collect();
        let schema = Translator::new(schemas, self.strict.is_set()).kind(definition, &resources)?;
        let patterns = PatternOptions::regex().syntax(PatternSyntax::Engine);
        let options = jsonschema::options()
            .with_draft(Draft::Draft7)
            .with_pattern_options(
                patterns.size_limit(krmwasm_function_go_regex::MAX_COMPILED_BYTES),
            )
            .should_validate_formats(false);
        Ok(options.build(&schema)?)
    }

    fn report_missing_schema(&self, resources: &[&Resource], report: &mut Report) {
        let Some(resource) = resources.iter().find(|item| is_for_a_cluster(item)) else { return };
        let message = format!(
            "no schema for {} {}, so it is not checked; add its CRD or schema to the package, or \
             list it in skip_kinds",
            resource.api_version(),
            resource.kind()
        );
        match self.ignore_missing_schemas.as_ref().map(Flag::is_set) {
            Some(true) => {}
            Some(false) => report.error(resource.field("kind"), message),
            None => report.warning(resource.field("kind"), message),
        }
    }
}

fn is_for_a_cluster(resource: &Resource) -> bool {
    const TOOLS: [&str; 4] = ["kpt.dev", "fn.kpt.dev", "krmwasm.dev", "kustomize.config.k8s.io"];
    !resource.is_local_config() && !TOOLS.contains(&resource.group())
}

fn comma_separated(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|entry| !entry.is_empty())
}

pub fn main() -> ExitCode {
    krmwasm_sdk::validator::<Kubeconform>()
}
