//! Generators, and how their output meets what inner layers have.

use std::collections::BTreeMap;

use krmwasm_function_generators::{Content, Sources};
use krmwasm_sdk::annotation::{self, ORIGIN};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Document;

use crate::layer::Layer;
use crate::names::Metadata;
use crate::operation::{self, Operation};

const GENERATED: &str = "internal.config.kubernetes.io/generated";
/// By these, a function asks for what `behavior` and a hash give a builtin generator.
const BEHAVIOR: &str = "kustomize.config.k8s.io/behavior";
const NEEDS_HASH: &str = "kustomize.config.k8s.io/needs-hash";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Generator {
    name: String,
    namespace: String,
    metadata: Metadata,
    behavior: String,
    r#type: Option<String>,
    env: Option<String>,
    envs: Vec<String>,
    files: Vec<String>,
    literals: Vec<String>,
    options: Options,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Options {
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
    disable_name_suffix_hash: Option<bool>,
    immutable: Option<bool>,
}

/// Makes a ConfigMap or Secret. The context holds `generatorOptions`.
pub fn data(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let keys =
        ["name", "namespace", "behavior", "type", "env", "envs", "files", "literals", "options"];
    let mut own: Generator = operation.decode_entry(&keys)?;
    let shared = operation.context.field("options");
    let shared: Options =
        if shared.node().is_some() { operation::decode(&shared)? } else { Options::default() };
    let is_secret = operation.kind.eq_ignore_ascii_case("secretGenerator");
    own.envs.extend(own.env.take().filter(|path| !path.is_empty()));
    let (envs, files, literals) = (&own.envs, &own.files, &own.literals);
    let sources =
        Sources { section: "", envs, files, literals, read: &|path| operation.file(path) };
    let entries = sources.entries(is_secret, &mut |text| operation.warn(Error::new(text)))?;
    let content = match is_secret {
        true => Content::secret(entries, own.r#type.as_deref()),
        false => Content::config_map(entries),
    };

    let either = |first: String, second| if first.is_empty() { second } else { first };
    let (name, namespace) =
        (either(own.name, own.metadata.name), either(own.namespace, own.metadata.namespace));
    if name.is_empty() {
        bail!("this generator has no `name`; give it that of its {}", content.kind);
    }
    let mut new = Resource::new("v1", content.kind, &name);
    if !namespace.is_empty() {
        new.set(["metadata", "namespace"], namespace)?;
    }
    let all = [shared, own.options];
    for Options { labels, annotations, immutable, .. } in &all {
        for (section, pairs) in [("labels", labels), ("annotations", annotations)] {
            for (key, value) in pairs {
                new.set(["metadata", section, key], &**value)?;
            }
        }
        if *immutable == Some(true) {
            new.set(["immutable"], true)?;
        }
    }
    for (key, value) in content.fields {
        value.map(|value| new.set([key], value)).transpose()?;
    }
    let needs_hash = all.iter().all(|options| options.disable_name_suffix_hash != Some(true));
    place(operation, new, &own.behavior, needs_hash, layer)
}

/// Places the last items, which a function has made. The spec is their number.
pub fn absorb(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let first = layer.items.len().saturating_sub(operation.decode()?);
    layer.facts.truncate(first);
    for mut new in layer.items.split_off(first) {
        let behavior = new.annotation(BEHAVIOR).unwrap_or_default().to_owned();
        let needs_hash =
            matches!(new.annotation(NEEDS_HASH), Some("true" | "True" | "TRUE" | "t" | "T" | "1"));
        for key in [BEHAVIOR, NEEDS_HASH] {
            new.remove(["metadata", "annotations"], key);
        }
        place(operation, new, &behavior, needs_hash, layer)?;
    }
    Ok(())
}

pub fn place(
    operation: &Operation<'_>,
    mut new: Resource,
    behavior: &str,
    needs_hash: bool,
    layer: &mut Layer,
) -> Result<()> {
    if let Some(origin) = operation.context.field("origin").get::<&str>()? {
        new.set(["metadata", "annotations", ORIGIN], origin)?;
    }
    let id = [new.api_version(), new.kind(), new.name()];
    let (found, label) =
        (layer.find(id, Some(new.namespace().unwrap_or_default())), new.identity());
    match (&found[..], behavior) {
        ([], "merge" | "replace") => {
            let namesake = layer.find(id, None).first().map(|at| layer.id(*at).namespace);
            let way_out = namesake.map_or("correct the name, or remove `behavior`".into(), |own| {
                format!("write `namespace: {own}`")
            });
            bail!("there is no {label} to {behavior}; {way_out}")
        }
        ([], _) => {
            // A JSON patch can count on annotations to add to, as it can for any other item.
            new.set(["metadata", "annotations", GENERATED], "true")?;
            layer.push(new);
            layer
                .facts
                .last_mut()
                .into_iter()
                .for_each(|facts| facts.history.needs_hash = needs_hash);
            Ok(())
        }
        (&[at], "merge" | "replace") => {
            layer.facts[at].history.needs_hash &= needs_hash;
            overwrite(&mut layer.items[at], &new, behavior == "merge")
        }
        ([_], _) => bail!(
            "{label} exists already; add `behavior: merge` or `behavior: replace`, or rename it"
        ),
        _ => bail!(
            "several resources are or were {label}; give the generator the name that one has now"
        ),
    }
}

/// `old` keeps its name and namespace, and the labels and annotations that `new` lacks.
fn overwrite(old: &mut Resource, new: &Resource, keeps_data: bool) -> Result<()> {
    let mut result = Resource::from(Document::from_node(new.untracked().root()));
    result.set(["metadata", "name"], old.name())?;
    match old.namespace() {
        Some(namespace) => result.set(["metadata", "namespace"], namespace)?,
        None => result.remove(["metadata"], "namespace"),
    };
    let maps: [&[&str]; 4] =
        [&["metadata", "labels"], &["metadata", "annotations"], &["data"], &["binaryData"]];
    for path in maps.into_iter().take(if keeps_data { 4 } else { 2 }) {
        for (key, value) in old.root().at(path).into_iter().flat_map(Node::entries) {
            let path = [path, &[key]].concat();
            if result.root().at(&path).is_none()
                || key == ORIGIN && keeps_data
                || annotation::is_internal(key)
            {
                result.set(&path, value.text().unwrap_or_default())?;
            }
        }
        if let [key] = path
            && result.root().get(key).is_some_and(|map| map.entries().len() == 0)
        {
            result.root_mut().remove(key);
        }
    }
    old.root_mut().copy_from(result.root());
    Ok(())
}
