//! Reads a Kptfile's pipeline.

use krmwasm_model::Selector;
use krmwasm_yaml::Node;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{ConfigSource, Role, Step, inline_config};
use crate::error::{Error, Location, Result, bail};
use crate::resolve::FunctionRef;

const API_VERSION: &str = "kpt.dev/v1";

/// The names that a Kptfile may use, so that a misspelt `pipeline` is no silent success.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[expect(dead_code, reason = "decoding is the check")]
struct Outline {
    api_version: IgnoredAny,
    kind: IgnoredAny,
    metadata: Option<IgnoredAny>,
    upstream: Option<IgnoredAny>,
    upstream_lock: Option<IgnoredAny>,
    info: Option<IgnoredAny>,
    inventory: Option<IgnoredAny>,
    status: Option<IgnoredAny>,
    openapi: Option<SchemaPath>,
    pipeline: Option<Pipeline>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SchemaPath {
    path: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "decoding is the check")]
struct Pipeline {
    mutators: Option<Vec<IgnoredAny>>,
    validators: Option<Vec<IgnoredAny>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Fields {
    image: String,
    tag: Option<String>,
    exec: String,
    name: Option<String>,
    args: Vec<String>,
    envs: Vec<String>,
    config_path: String,
    config_map: Option<IgnoredAny>,
    config_selector: Option<Selector>,
    config_ref: Option<Selector>,
    selectors: Vec<Selector>,
    exclude: Vec<Selector>,
    when: Option<String>,
    files: Vec<String>,
    #[serde(rename = "requireOpenAPI")]
    require_openapi: bool,
}

#[derive(Default)]
pub struct Kptfile {
    pub steps: Vec<Step>,
    /// `openapi.path`, and where it is written.
    pub openapi: Option<(String, Location)>,
    pub parents_first: bool,
    pub saves_on_failure: bool,
}

impl Kptfile {
    pub fn read(root: Node<'_>, package: &str, place: &Location) -> Result<Self> {
        let field = |key: &str| root.get(key).unwrap_or(root);
        if root.text_at(["kind"]) != Some("Kptfile") {
            return Err(place
                .of(field("kind"))
                .error("a Kptfile needs `apiVersion: kpt.dev/v1` and `kind: Kptfile`"));
        } else if root.text_at(["apiVersion"]) != Some(API_VERSION) {
            let message = format!(
                "only {API_VERSION} Kptfiles are supported; update this one to that format"
            );
            return Err(place.of(field("apiVersion")).error(message));
        }
        let outline: Outline = root.decode_loosely().map_err(|error| place.yaml_error(&error))?;
        let mut steps = Vec::new();
        for (key, role) in [("mutators", Role::Mutator), ("validators", Role::Validator)] {
            for node in root.at(["pipeline", key]).into_iter().flat_map(Node::items) {
                let place = place.of(node);
                steps.push(
                    read_step(node, package, role, &place)
                        .map_err(|error| error.or_at(Some(&place)))?,
                );
            }
        }
        let is_set = |key| {
            root.text_at(["metadata", "annotations", key])
                .is_some_and(|v| v.eq_ignore_ascii_case("true"))
        };
        Ok(Self {
            steps,
            openapi: outline.openapi.map(|schema| (schema.path, place.of(field("openapi")))),
            parents_first: is_set("kpt.dev/bfs-rendering"),
            saves_on_failure: is_set("kpt.dev/save-on-render-failure"),
        })
    }
}

fn read_step(node: Node<'_>, package: &str, role: Role, place: &Location) -> Result<Step> {
    let fields: Fields = node.decode_loosely().map_err(|error| place.yaml_error(&error))?;
    let (function, mut args) = match (&*fields.image, &*fields.exec) {
        ("", "") => bail!("a step needs `image` or `exec`"),
        (image, "") => (FunctionRef::image(image, fields.tag.as_deref()), Vec::new()),
        ("", command) => FunctionRef::command(command, FunctionRef::PackageFile)?,
        _ => bail!("a step has either `image` or `exec`; remove one"),
    };
    args.extend(fields.args);

    let data = node.get("configMap").filter(|_| fields.config_map.is_some());
    let data =
        data.map(|data| read_data(data).map_err(|error| place.yaml_error(&error))).transpose()?;
    let path = Some(fields.config_path)
        .filter(|path| !path.is_empty())
        .map(checked_config_path)
        .transpose()?;
    let selectors = [fields.config_selector, fields.config_ref].into_iter().flatten();
    let mut configs = (data
        .filter(|data| !data.is_empty())
        .map(|data| ConfigSource::Inline(inline_config("ConfigMap", data).into()))
        .into_iter())
    .chain(path.map(ConfigSource::Path))
    .chain(selectors.map(ConfigSource::Selector));
    let config = configs.next().unwrap_or_default();
    if configs.next().is_some() {
        bail!(
            "a step has only one of `configMap`, `configPath`, `configSelector` and `configRef`; remove the others"
        );
    }
    Ok(Step {
        role,
        name: fields.name.filter(|name| !name.is_empty()),
        args,
        envs: fields.envs,
        config,
        selectors: fields.selectors,
        exclude: fields.exclude,
        when: fields.when.filter(|when| !when.trim().is_empty()),
        files: fields.files,
        require_openapi: fields.require_openapi,
        declared_at: Some(place.clone()),
        ..Step::new(package, function)
    })
}

fn read_data(data: Node<'_>) -> Result<Vec<(&str, &str)>, krmwasm_yaml::Error> {
    if !data.is_mapping() {
        return Err(krmwasm_yaml::Error::mistyped(data, "a mapping"));
    }
    data.entries().map(|(key, value)| Ok((key, value.decode_loosely()?))).collect()
}

fn checked_config_path(path: String) -> Result<String> {
    krmwasm_disk::check_path(&path).map_err(|error| Error::from(error).context("configPath"))
}
