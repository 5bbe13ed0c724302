#[cfg(test)]
mod tests;

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::prelude::*;

krmwasm_sdk::describe! {
    description: "Changes the name, tag or digest of a container image",
    usage: include_str!("../usage.md"),
    config_kinds: ["SetImage"],
    versions: ["v0.1.0", "v0.1.1", "v0.1.2", "v0.2.0", "v0.2.1", "v0.2.2", "v0.2.3"],
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Image {
    name: String,
    new_name: String,
    new_tag: String,
    digest: String,
}

impl Image {
    /// What `old` becomes, if it is this image.
    fn replace(&self, old: &str) -> Option<String> {
        let rest = old.strip_prefix(&self.name)?;
        // With a slash after it, the colon starts a registry's port.
        if !rest.is_empty() && (!rest.starts_with([':', '@']) || rest.contains('/')) {
            return None;
        }
        let (old_name, version) = split_version(old);
        let name = if self.new_name.is_empty() { old_name } else { &self.new_name };
        Some(match (self.new_tag.as_str(), self.digest.as_str()) {
            ("", "") if split_version(name).1.is_empty() => format!("{name}{version}"),
            ("", "") => name.to_owned(),
            ("", digest) => format!("{name}@{digest}"),
            (tag, _) => format!("{}:{tag}", split_version(name).0),
        })
    }
}

/// An image's name, and its tag and digest with their punctuation.
fn split_version(image: &str) -> (&str, &str) {
    let last_part = image.rfind('/').unwrap_or(0);
    image.split_at(image[last_part..].find([':', '@']).map_or(image.len(), |at| last_part + at))
}

struct SetImage {
    image: Image,
    additional: Vec<FieldSpec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    image: Image,
    additional_image_fields: Option<Vec<FieldSpec>>,
}

impl FromConfig for SetImage {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let Settings { image, additional_image_fields } = match config.kind() {
            Some("ConfigMap") => Settings { image: config.decode(kind)?, ..Settings::default() },
            _ => config.decode(kind)?,
        };
        match [&image.name, &image.new_name, &image.new_tag, &image.digest].map(String::is_empty) {
            [true, ..] => {
                bail!("the config has no `name`; give the image to change, such as nginx")
            }
            [_, true, true, true] => bail!("the config needs `newName`, `newTag` or `digest`"),
            [_, _, false, false] => bail!("the config has both `newTag` and `digest`; remove one"),
            _ => {}
        }
        let additional = FieldSpec::either("additionalImageFields", additional_image_fields, None)?;
        Ok(Self { image, additional })
    }
}

/// v0.1 finds containers at any depth.
fn containers_anywhere(item: &Resource) -> Vec<Node<'_>> {
    if item.kind() == "CustomResourceDefinition" {
        return Vec::new();
    }
    let entries = item.root().descendants().flat_map(Node::entries);
    let lists = entries.filter(|(key, _)| matches!(*key, "containers" | "initContainers"));
    lists.flat_map(|(_, list)| list.items()).collect()
}

impl Mutator for SetImage {
    const KIND: &str = "SetImage";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let is_v0_1 = sandbox::version().is_some_and(|version| version < (0, 2, 0));
        let mut changed = 0;
        for item in items.iter_mut() {
            let containers = if is_v0_1 {
                containers_anywhere(item)
            } else {
                item.containers().filter_map(|container| container.node()).collect()
            };
            let images = containers.into_iter().filter_map(|container| container.get("image"));
            let edits: Vec<_> = images
                .filter_map(|image| Some((image.id(), self.image.replace(image.text()?)?)))
                .collect();
            for (id, image) in edits {
                changed += usize::from(item.document_mut().node_mut(id).set(image));
            }
            for spec in &self.additional {
                spec.visit(item, &mut |mut field| {
                    if let Some(image) = self.image.replace(field.text()?) {
                        changed += usize::from(field.set(image)?);
                    }
                    Ok(())
                })?;
            }
        }
        report.summary(format_args!("images set: {changed}"));
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<SetImage>()
}
