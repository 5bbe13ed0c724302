#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use krmwasm_function_common::affixes;
use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_function_common::references::Moves;
use krmwasm_sdk::prelude::*;

krmwasm_sdk::describe! {
    description: "Adds a prefix or suffix to names that lack it, and updates references",
    usage: include_str!("../usage.md"),
    config_kinds: ["EnsureNameSubstring"],
    versions: ["v0.1.0", "v0.1.1", "v0.2.0", "v0.2.1", "v0.3.0"],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EditMode {
    #[default]
    Prepend,
    Append,
}

struct EnsureNameSubstring {
    substring: String,
    mode: EditMode,
    additional: Vec<FieldSpec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    substring: String,
    edit_mode: Option<EditMode>,
    additional_name_fields: Option<Vec<FieldSpec>>,
    field_specs: Option<Vec<FieldSpec>>,
}

impl FromConfig for EnsureNameSubstring {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let settings = if matches!(config.kind(), Some("ConfigMap") | None) {
            let mut data = config.decode::<BTreeMap<EditMode, String>>(kind)?.into_iter();
            let (Some((mode, substring)), None) = (data.next(), data.next()) else {
                bail!(
                    "the config needs exactly one of `prepend` and `append`, such as prepend=dev-"
                );
            };
            Settings { substring, edit_mode: Some(mode), ..Settings::default() }
        } else {
            config.decode(kind)?
        };
        let Settings { substring, edit_mode, additional_name_fields, field_specs } = settings;
        if substring.is_empty() {
            bail!("the config's substring is empty; give one, such as dev-");
        }
        let additional =
            FieldSpec::either("additionalNameFields", additional_name_fields, field_specs)?;
        Ok(Self { substring, mode: edit_mode.unwrap_or_default(), additional })
    }
}

/// The kinds whose names have a fixed form, or name the package or its place.
fn keeps_its_name(item: &Resource) -> bool {
    affixes::takes_none(item) || item.is("kpt.dev", "Kptfile") && !sandbox::is_before((0, 2, 0))
}

impl EnsureNameSubstring {
    /// What `name` becomes, unless it has the substring already.
    fn new_name(&self, name: &str) -> Option<String> {
        (!name.contains(&self.substring)).then(|| match self.mode {
            EditMode::Prepend => format!("{}{name}", self.substring),
            EditMode::Append => format!("{name}{}", self.substring),
        })
    }
}

impl Mutator for EnsureNameSubstring {
    const KIND: &str = "EnsureNameSubstring";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let (mut moves, mut names) = (Moves::default(), 0);
        for (index, item) in items.iter_mut().enumerate().filter(|(_, item)| !keeps_its_name(item))
        {
            if let Some(name) = self.new_name(item.name()).filter(|_| !item.name().is_empty()) {
                moves.note(index, item);
                names += usize::from(item.set(["metadata", "name"], name)?);
            }
            for spec in &self.additional {
                spec.visit(item, &mut |mut field| {
                    if let Some(name) = self.new_name(field.text()?) {
                        names += usize::from(field.set(name)?);
                    }
                    Ok(())
                })?;
            }
        }
        let followed = moves.follow(items, &|_| true)?;
        report.summary(format_args!("names changed: {names}; references updated: {followed}"));
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<EnsureNameSubstring>()
}
