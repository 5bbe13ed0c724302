use krmwasm_function_field_types::FieldTypes;
use krmwasm_sdk::prelude::*;

use crate::index::Index;
use crate::source::Source;
use crate::target::Target;

mod config;
mod index;
mod path;
mod select;
mod source;
mod target;
#[cfg(test)]
mod tests;
mod walk;

krmwasm_sdk::describe! {
    description: "Copies the value of one field to other fields",
    usage: include_str!("../usage.md"),
    config_kinds: ["ApplyReplacements"],
    versions: ["v0.1.0", "v0.1.1", "v0.1.2", "v0.1.3", "v0.1.4", "v0.1.5"],
}

const API_VERSION: &str = "fn.kpt.dev/v1alpha1";

/// The catalog image took its behaviour from three generations of kustomize.
#[derive(Clone, Copy, PartialEq)]
enum Generation {
    First,
    Second,
    /// What the catalog builds as `latest`, which is ahead of the listed tags.
    Latest,
    /// kustomize itself, which starts from the sources on every run and knows no types.
    Kustomize,
}

impl Generation {
    fn running() -> Self {
        match sandbox::version() {
            Some((0, 1, 0 | 1)) => Self::First,
            Some(_) => Self::Second,
            None => Self::Latest,
        }
    }
}

/// One source, and where its value goes.
pub struct Replacement(Source, Vec<Target>);

impl Replacement {
    /// An entry of a kustomization's `replacements`.
    pub fn as_in_kustomize(replacement: &Field<'_>) -> Result<Self> {
        Self::read(replacement, Generation::Kustomize)
    }

    fn read(replacement: &Field<'_>, generation: Generation) -> Result<Self> {
        let targets = config::field(replacement, "targets");
        if targets.node().is_none_or(Node::is_null) {
            return Err(Error::at(replacement, "a replacement needs `targets`"));
        }
        let targets = config::list(&targets, |target| Target::read(target, generation))?;
        Ok(Self(Source::read(replacement)?, targets))
    }
}

/// Applies replacements to items that nothing else changes meanwhile.
pub struct Replacer {
    types: FieldTypes,
    index: Index,
}

impl Replacer {
    pub fn new(items: &[Resource]) -> Self {
        Self { types: FieldTypes::default(), index: Index::new(items) }
    }

    /// Returns the positions of the items that it wrote to.
    pub fn apply(
        &mut self,
        replacement: &Replacement,
        items: &mut [Resource],
    ) -> Result<Vec<usize>> {
        let (Self { types, index }, Replacement(source, targets)) = (self, replacement);
        let (value, mut written) = (source.value(items, index)?, Vec::new());
        for target in targets {
            for position in index.candidates(items, &target.select.required()) {
                if target.selects(&items[position]) {
                    target.write(&mut items[position], value.root(), types)?;
                    index.note_write(position);
                    written.push(position);
                }
            }
        }
        Ok(written)
    }
}

struct ApplyReplacements(Vec<Replacement>);

impl FromConfig for ApplyReplacements {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let is_ours =
            |config: &&Resource| (config.api_version(), config.kind()) == (API_VERSION, kind);
        let Some(config) = config.resource().filter(is_ours) else {
            bail!("this function needs a config of kind {kind} and apiVersion {API_VERSION}");
        };
        let generation = Generation::running();
        let read = |replacement: &Field<'_>| Replacement::read(replacement, generation);
        config::list(&config.field("replacements"), read).map(Self)
    }
}

impl Mutator for ApplyReplacements {
    const KIND: &str = "ApplyReplacements";

    fn mutate(&self, items: &mut Resources, _: &mut Report) -> Result<()> {
        let mut replacer = Replacer::new(items);
        self.0.iter().try_for_each(|replacement| replacer.apply(replacement, items).map(drop))
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<ApplyReplacements>()
}
