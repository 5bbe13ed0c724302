//! `images`.

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_function_go_regex as go_regex;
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

/// The fields that hold images, by their items' positions. One may be here twice, and then
/// changes twice, as in kustomize.
pub type ImageFields = Vec<(usize, NodeId)>;

/// `known` keeps the fields from one entry of a kustomization to the next.
pub fn set(
    operation: &Operation<'_>,
    layer: &mut Layer,
    tables: &mut Configuration,
    known: &mut Option<ImageFields>,
) -> Result<()> {
    let (entry, own_specs) = match operation.is_builtin_config() {
        true => {
            operation.decode().map(|own: Transformer| (own.image_tag, Some(own.field_specs)))?
        }
        false => (operation.decode()?, None),
    };
    let fields = match known {
        Some(fields) => fields,
        None => {
            known.insert(fields(layer, &own_specs.unwrap_or_else(|| tables.table(Table::Images)))?)
        }
    };
    let Entry { name, new_name, new_tag, digest, tag_suffix } = entry;
    let suffix =
        Some(tag_suffix).filter(|own| !own.is_empty() && new_tag.is_empty() && digest.is_empty());
    let image = Image::as_in_kustomize([new_name, new_tag, digest]);
    let pattern = || go_regex::compile(&format!("^{name}(:{PART})?(@sha256:{PART})?$")).ok();
    let expression = go_regex::is_expression(&name).then(pattern);
    let is_it = |old: &&str| match &expression {
        Some(expression) => expression.as_ref().is_some_and(|own| own.is_match(old)),
        None => go_regex::strip_plain(&name, old).is_some_and(is_version),
    };
    for (at, id) in fields {
        let document = layer.items[*at].document_mut();
        let Some(mut new) = document.node(*id).text().filter(is_it).map(|old| image.replace(old))
        else {
            continue;
        };
        if let Some(suffix) = &suffix {
            let (name, version) = split_version(&new);
            let tag = version.split('@').next().unwrap_or_default().trim_start_matches(':');
            new = format!("{name}:{tag}{suffix}");
        }
        document.node_mut(*id).set_str(&new);
    }
    Ok(())
}

/// A tag or digest. kustomize passes over an image with any other, such as `$(TAG)`.
const PART: &str = "[a-zA-Z0-9_.{}-]*";

fn is_version(text: &str) -> bool {
    let is_part =
        |part: &str| part.chars().all(|one| one.is_ascii_alphanumeric() || "_.{}-".contains(one));
    let (tag, digest) = text.split_once("@sha256:").unwrap_or((text, ""));
    (tag.is_empty() || tag.strip_prefix(':').is_some_and(is_part)) && is_part(digest)
}

fn fields(layer: &mut Layer, specs: &[FieldSpec]) -> Result<ImageFields> {
    let (word, mut fields) = (Finder::new("ontainers"), Vec::new());
    let items = layer.items.iter_mut().enumerate();
    for (at, item) in items.filter(|own| own.1.kind() != "CustomResourceDefinition") {
        let mut ids = Vec::new();
        if item.document().may_contain(&word) {
            add_container_images(item.root(), &mut ids);
        }
        configuration::visit(specs, item, false, &mut |field| {
            ids.extend(field.node().map(Node::id));
            Ok(())
        })?;
        fields.extend(ids.into_iter().map(|id| (at, id)));
    }
    Ok(fields)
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
