//! One kustomization file.

use std::sync::Arc;

use krmwasm_yaml::{Document, Node, Stream};
use serde::de::DeserializeOwned;

use super::operation::Setting;
use super::{FILE_NAMES, Tree};
use crate::error::{Location, Result, bail};
use crate::package::{Text, paths};
use crate::suggest::near_miss;

const OTHER_FIELDS: [&str; 12] = [
    "apiVersion",
    "commonAnnotations",
    "commonLabels",
    "generatorOptions",
    "helmGlobals",
    "kind",
    "metadata",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "openapi",
    "sortOptions",
];
const LISTS: [&str; 22] = [
    "bases",
    "buildMetadata",
    "components",
    "configMapGenerator",
    "configurations",
    "crds",
    "generators",
    "helmChartInflationGenerator",
    "helmCharts",
    "images",
    "imageTags",
    "labels",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "replicas",
    "resources",
    "secretGenerator",
    "transformers",
    "validators",
    "vars",
];

pub struct Kustomization {
    pub folder: String,
    pub is_component: bool,
    pub file: Location,
    document: Arc<Document>,
}

impl Kustomization {
    /// `None` if the folder has none.
    pub fn read(tree: &Tree, folder: &str) -> Result<Option<Self>> {
        let name = match Vec::from_iter(
            FILE_NAMES.into_iter().filter(|name| tree.has(folder, name)),
        )[..]
        {
            [] => return Ok(None),
            [only] => only,
            [first, second, ..] => bail!("the folder has both {first} and {second}; remove one"),
        };
        let file = tree.place(&paths::join(folder, name));
        let bytes = tree.snapshot.read(&tree.file(folder, name)?)?;
        let stream =
            Stream::parse_with_harmless_repeats(&Text::within_limits(&bytes, &file)?.content);
        let document =
            Text::only_document(stream.map_err(|error| file.yaml_error(&error))?, &file)?;
        let is_component = check(document.root(), &file)?;
        Ok(Some(Self { folder: folder.into(), is_component, file, document: document.into() }))
    }

    /// A field, unless it is absent, null or the empty string.
    pub fn get(&self, key: &str) -> Option<Setting> {
        let node = self.document.root().get_in_any_case(key).filter(|node| is_given(*node))?;
        Some(Setting::new(self.document.clone(), node.id(), self.file.clone()))
    }

    pub fn list(&self, key: &str) -> Vec<Setting> {
        self.get(key).map(|list| list.items()).unwrap_or_default()
    }

    pub fn decode<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        self.get(key).map_or_else(|| Ok(T::default()), |setting| setting.decode())
    }
}

fn is_given(node: Node<'_>) -> bool {
    !node.is_null() && node.text() != Some("")
}

/// Returns whether it is a component.
fn check(root: Node<'_>, file: &Location) -> Result<bool> {
    if !root.is_mapping() {
        return Err(file
            .of(root)
            .error("a kustomization must be a mapping; start with `resources:`"));
    }
    let (mut seen, fields) = (Vec::new(), || OTHER_FIELDS.into_iter().chain(LISTS));
    for (key, value) in root.pairs() {
        let written = key.text().unwrap_or_default();
        let fail = |message: String| Err(file.of(key).error(message));
        let Some(field) = fields().find(|field| field.eq_ignore_ascii_case(written)) else {
            let hint = near_miss(written, fields());
            let hint = if hint.is_empty() { "; remove it" } else { &hint };
            return fail(format!("a kustomization has no field {written:?}{hint}"));
        };
        if seen.contains(&field) {
            return fail(format!("`{field}` is here twice, in different case; join the two"));
        } else if LISTS.contains(&field) && !value.is_sequence() && !value.is_null() {
            return fail(format!("`{field}` must be a list; start each entry with `- `"));
        } else if field.starts_with("helmChart") && value.items().len() > 0 {
            return fail("krmwasm does not render charts; list the output of `helm template` under `resources`".into());
        }
        seen.extend((!value.is_null()).then_some(field));
    }
    if seen.iter().all(|field| matches!(*field, "apiVersion" | "kind")) {
        return Err(
            file.error("this kustomization is empty; list `resources`, or write `resources: []`")
        );
    }
    match root.get_in_any_case("kind").filter(|kind| is_given(*kind)) {
        Some(kind) if kind.text() == Some("Component") => Ok(true),
        Some(kind) if kind.text() != Some("Kustomization") => {
            Err(file.of(kind).error("`kind` must be Kustomization or Component"))
        }
        _ => Ok(false),
    }
}
