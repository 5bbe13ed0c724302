//! `patches`, `patchesStrategicMerge` and `patchesJson6902`.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Document;
use patch::{Fault, Options, Target};

use crate::layer::Layer;
use crate::operation::Operation;
use crate::patch_text::Text;

const KEYS: [&str; 5] = ["path", "patch", "target", "options", "jsonOp"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    path: String,
    #[serde(alias = "jsonOp")]
    patch: String,
    target: Option<Target>,
    options: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Permissions {
    allow_name_change: bool,
    allow_kind_change: bool,
}

/// A target also takes a resource by the name and namespace that it started with.
pub fn select(target: &Target, layer: &mut Layer) -> Vec<usize> {
    let mut found = layer.candidates(target.exact_name());
    found.retain(|at| {
        let ids = [layer.first_id(*at), layer.id(*at)];
        target.matches_as(&layer.items[*at], &ids.map(|id| id.name), &ids.map(|id| id.namespace))
    });
    found
}

fn targets(operation: &Operation<'_>, target: &Target, layer: &mut Layer) -> Vec<usize> {
    let found = select(target, layer);
    if found.is_empty() {
        let message = "this `target` matches no resource; correct it, or remove the patch";
        operation.warn(Error::at(operation.spec.field("target"), message));
    }
    found
}

/// Where kustomize picks the resources itself, it reads the patch's labels and annotations as text.
fn with_text_metadata(patch: Node<'_>) -> Document {
    let mut copy = Document::from_node(patch);
    for key in ["labels", "annotations"] {
        let entries = patch.at(["metadata", key]).into_iter().flat_map(Node::entries);
        let texts: Value =
            entries.map(|(key, value)| (key, value.text().unwrap_or_default())).collect();
        if let Some(mut metadata) = copy.root_mut().at(["metadata"]) {
            match texts.as_object().is_some_and(|texts| texts.is_empty()) {
                true => metadata.remove(key),
                false => metadata.set_at([key], texts).unwrap_or(false),
            };
        }
    }
    copy
}

fn apply_selected(
    text: &Text<'_>,
    patch: Node<'_>,
    options: &Options,
    layer: &mut Layer,
    found: &[usize],
) -> Result<()> {
    let is_text = |key: &str| {
        let map = patch.at(["metadata", key]);
        map.is_none_or(|map| {
            map.entries().len() > 0 && map.entries().all(|own| own.1.as_str().is_some())
        })
    };
    // The copy has no lines for a fault to name.
    let copy = (!is_text("labels") || !is_text("annotations")).then(|| with_text_metadata(patch));
    let patch = copy.as_ref().map_or(patch, Document::root);
    found.iter().try_for_each(|at| text.apply(patch, options, layer, *at))
}

pub fn any(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    if operation.spec.node().is_some_and(|entry| !entry.is_mapping()) {
        bail!("an entry of `patches` is a mapping; write `- path: FILE`");
    }
    let entry: Entry = operation.decode_entry(&KEYS)?;
    let text = Text::of_entry(operation, &entry.path, &entry.patch)?;
    let Permissions { allow_name_change, allow_kind_change } = entry.options;
    let options = Options { allow_name_change, allow_kind_change };
    for (index, patch) in text.patches().enumerate() {
        let Some(target) = &entry.target else {
            let at = text.find(patch, layer)?;
            text.apply(patch, &options, layer, at)?;
            continue;
        };
        if index > 0 {
            let message =
                "an entry with a `target` takes one patch; give this one an entry of its own";
            return Err(text.fault(Fault::at(patch, message)));
        }
        let found = targets(operation, target, layer);
        found.iter().filter(|_| patch.is_sequence()).for_each(|at| layer.remember(*at));
        apply_selected(&text, patch, &options, layer, &found)?;
    }
    Ok(())
}

pub fn json(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let entry: Entry = operation.decode_entry(&KEYS)?;
    let Some(target) = entry.target.as_ref().filter(|target| !target.name().is_empty()) else {
        bail!("this entry needs a `target` with a `name`; add one, or move it to `patches`");
    };
    let (text, found) =
        (Text::of_entry(operation, &entry.path, &entry.patch)?, targets(operation, target, layer));
    for patch in text.patches() {
        if !patch.is_sequence() {
            let message = "a JSON patch is a list of operations; move this entry to `patches`";
            return Err(text.fault(Fault::at(patch, message)));
        }
        apply_selected(&text, patch, &Options::default(), layer, &found)?;
    }
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Strategic {
    paths: Vec<String>,
    patches: String,
}

/// Each path may be a patch instead. The host has read those that are files.
pub fn strategic(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let Strategic { paths, patches } = match operation.is_builtin_config() {
        true => operation.decode()?,
        false => Strategic { paths: vec![operation.decode()?], ..Strategic::default() },
    };
    let read = |path: &String| match operation.file(path) {
        Ok(bytes) => Text::of_file(operation, path, bytes),
        Err(_) => Text::parse(operation, "", path),
    };
    for text in paths.iter().map(read).chain([Text::parse(operation, "patches", &patches)]) {
        let text = text?;
        for patch in text.patches() {
            let found = [text.find(patch, layer)?];
            apply_selected(&text, patch, &Options::default(), layer, &found)?;
        }
    }
    Ok(())
}
