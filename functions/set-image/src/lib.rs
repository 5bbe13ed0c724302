mod image;
#[cfg(test)]
mod tests;

pub use image::{Image, split_version};
use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Place, existing};

krmwasm_sdk::describe! {
    description: "Changes the name, tag or digest of a container image",
    usage: include_str!("../usage.md"),
    config_kinds: ["SetImage"],
    versions: ["v0.1.0", "v0.1.1", "v0.1.2", "v0.2.0", "v0.2.1", "v0.2.2", "v0.2.3"],
}

/// Where a pod spec may be, and whether v0.1 looks there.
const POD_SPECS: [(&str, bool); 4] = [
    ("spec", true),
    ("spec/template/spec", true),
    ("spec/jobTemplate/spec/template/spec", false),
    ("template/spec", false),
];
/// The same for an image in a pod spec.
const IMAGES: [(&str, bool); 4] = [
    ("containers[]/image", true),
    ("initContainers[]/image", true),
    ("ephemeralContainers[]/image", false),
    ("volumes[]/image/reference", false),
];

struct SetImage {
    image: Image,
    additional: Vec<FieldSpec>,
    is_v0_1: bool,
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
        let is_v0_1 = sandbox::is_before((0, 2, 0));
        if let Some(key) = image.unknown.keys().next()
            && config.kind() == Some("ConfigMap")
            && !is_v0_1
        {
            bail!("{}", unknown_key(key));
        }
        let additional = FieldSpec::either("additionalImageFields", additional_image_fields, None)?;
        Ok(Self { image: image.prepared(is_v0_1)?, additional, is_v0_1 })
    }
}

fn unknown_key(key: &str) -> String {
    format!("`{key}` means nothing; the keys are name, newName, newTag and digest")
}

/// v0.1 knows a plain tag or a digest, but not both, nor a variable such as `$(TAG)`.
fn is_known_to_v0_1(version: &str) -> bool {
    let tag = version.strip_prefix("@sha256").unwrap_or(version);
    tag.chars().skip(1).all(|one| one.is_ascii_alphanumeric() || "_.{}-".contains(one))
}

impl SetImage {
    /// Returns whether the field changed.
    fn set(&self, mut field: Place<'_>, v0_1_looks: bool, report: &mut Report) -> Result<bool> {
        let Some((node, old)) = field.node().and_then(|node| Some((node, node.text()?))) else {
            return Ok(false);
        };
        let Some(version) = self.image.after_name(old) else { return Ok(false) };
        let new = self.image.replace(old);
        if !self.is_v0_1 || (v0_1_looks && is_known_to_v0_1(version)) {
            return field.set(new);
        } else if new != old {
            let message = "set-image:v0.1 leaves this use of the image as it is; v0.2 changes it";
            report.warning(Field::of(field.resource(), node), message);
        }
        Ok(false)
    }
}

impl Mutator for SetImage {
    const KIND: &str = "SetImage";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        self.image.unknown.keys().for_each(|key| report.warning((), unknown_key(key)));
        let mut changed = 0;
        let mut set = |field: Place<'_>, v0_1_looks| {
            self.set(field, v0_1_looks, report)
                .map(|has_changed| changed += usize::from(has_changed))
        };
        for item in items.iter_mut().filter(|item| item.kind() != "CustomResourceDefinition") {
            for spec in &self.additional {
                spec.visit(item, &mut |field| {
                    field.text()?;
                    set(field, true)
                })?;
            }
            for (pod_spec, is_old_spec) in POD_SPECS {
                existing(pod_spec).visit(item, &mut |mut pod_spec| {
                    IMAGES.into_iter().try_for_each(|(path, is_old_field)| {
                        let v0_1_looks = is_old_spec && is_old_field;
                        pod_spec.visit(existing(path), &mut |field| set(field, v0_1_looks))
                    })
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
