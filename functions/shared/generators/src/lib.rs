//! Makes a ConfigMap or Secret from env files, files and literals, as kustomize does.

mod content;
mod earlier;
mod evidence;
mod name;
mod output;
mod referrers;
mod sources;

pub use content::Content;
use krmwasm_sdk::prelude::*;
use output::Output;
pub use sources::Sources;

/// The function `generate-configmap`.
pub type ConfigMapGenerator = Generator<false>;
/// The function `generate-secret`.
pub type SecretGenerator = Generator<true>;

/// Either generator.
pub struct Generator<const IS_SECRET: bool> {
    name: String,
    namespace: Option<String>,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Spec {
    envs: Vec<String>,
    files: Vec<String>,
    literals: Vec<String>,
    r#type: Option<String>,
    hash_suffix: bool,
}

impl<const IS_SECRET: bool> FromConfig for Generator<IS_SECRET> {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let Some(resource) = config.resource().filter(|config| config.kind() == kind) else {
            bail!("this function needs a {kind} as its config; name its file in `configPath`");
        };
        if resource.name().is_empty() {
            bail!("the {kind} has no `metadata.name`; give it the name of its output");
        }
        // An error's field would carry its current value, which may be a literal.
        let spec: Spec = config.decode(kind).map_err(|error| Error::at(resource, error))?;
        if spec.r#type.is_some() && !IS_SECRET {
            let message = "only a Secret has a `type`; remove it";
            return Err(Error::at(resource.at(["spec", "type"]), message));
        }
        let namespace = resource.namespace().map(str::to_owned);
        Ok(Self { name: resource.name().into(), namespace, spec })
    }
}

impl<const IS_SECRET: bool> Mutator for Generator<IS_SECRET> {
    const KIND: &str = if IS_SECRET { "SecretGenerator" } else { "ConfigMapGenerator" };

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let Spec { envs, files, literals, .. } = &self.spec;
        let sources = Sources { section: "spec.", envs, files, literals, read: &sandbox::read };
        let entries = sources.entries(IS_SECRET, &mut |text| report.warning((), text))?;
        let content = if IS_SECRET {
            Content::secret(entries, self.spec.r#type.as_deref())
        } else {
            Content::config_map(entries)
        };
        let output = Output {
            generator_kind: Self::KIND,
            base_name: &self.name,
            namespace: self.namespace.as_deref(),
            hash: self.spec.hash_suffix.then(|| content.hash()),
            content,
        };
        output.place_among(items, report)
    }
}
