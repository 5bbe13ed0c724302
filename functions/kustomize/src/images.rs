//! `images`.

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::NodeId;
use memchr::memmem::Finder;
use set_image::{Image, split_version};

use crate::configuration::{self, Configuration};
use crate::defaults::Table;
use crate::layer::Layer;
use crate::operation::Operation;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    name: String,
    new_name: String,
    new_tag: String,
    digest: String,
    tag_suffix: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transformer {
    image_tag: Entry,
    field_specs: Vec<FieldSpec>,
}

pub fn set(operation: &Operation<'_>, layer: &mut Layer, tables: &mut Configuration) -> Result<()> {
    let Transformer { image_tag, field_specs } = match operation.is_builtin_config() {
        true => operation.decode()?,
        false => {
            Transformer { image_tag: operation.decode()?, field_specs: tables.table(Table::Images) }
        }
    };
    let Entry { name, new_name, new_tag, digest, tag_suffix } = image_tag;
    let suffix =
        Some(tag_suffix).filter(|own| !own.is_empty() && new_tag.is_empty() && digest.is_empty());
    let image = Image::as_in_kustomize([name, new_name, new_tag, digest]);
    let changed = |old: &str| {
        image.after_name(old).filter(|version| is_plain(version))?;
        let new = image.replace(old);
        let Some(suffix) = &suffix else { return Some(new) };
        let (name, version) = split_version(&new);
        let tag = version.split('@').next().unwrap_or_default().trim_start_matches(':');
        Some(format!("{name}:{tag}{suffix}"))
    };
    let word = Finder::new("ontainers");
    for item in layer.items.iter_mut().filter(|item| item.kind() != "CustomResourceDefinition") {
        let mut fields = Vec::new();
        if item.document().may_contain(&word) {
            add_container_images(item.root(), &mut fields);
        }
        // A field that is among both is changed twice, as in kustomize.
        configuration::visit(&field_specs, item, false, &mut |field| {
            fields.extend(field.node().map(Node::id));
            Ok(())
        })?;
        for id in fields {
            if let Some(new) = item.document().node(id).text().and_then(changed) {
                item.document_mut().node_mut(id).set_str(&new);
            }
        }
    }
    Ok(())
}

/// kustomize passes over an image whose tag holds a variable, such as `$(TAG)`.
fn is_plain(version: &str) -> bool {
    version.chars().all(|one| one.is_ascii_alphanumeric() || ":@_.{}-".contains(one))
}

/// In any kind, and at any depth.
fn add_container_images(node: Node<'_>, fields: &mut Vec<NodeId>) {
    for (key, value) in node.entries() {
        if matches!(key, "containers" | "initContainers") {
            fields.extend(value.items().filter_map(|item| item.get("image")).map(Node::id));
        }
        add_container_images(value, fields);
    }
    node.items().for_each(|item| add_container_images(item, fields));
}
