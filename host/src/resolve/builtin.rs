//! The functions in this binary, and the catalog images that they stand in for.

use std::io::Read;
use std::sync::OnceLock;

use krmwasm_model::Metadata;
use krmwasm_registry::{highest_match, is_constraint};
use krmwasm_sandbox::Embedded;

use super::tag;
use crate::error::{Result, bail};

/// Where kpt looks for an image that has no registry.
pub const CATALOG: &str = "ghcr.io/kptdev/krm-functions-catalog";

/// Every place where the catalog's images have been published.
const CATALOG_PREFIXES: [&str; 4] = [
    CATALOG,
    "ghcr.io/kptdev/krm-functions-catalog/krm-fn-contrib",
    "gcr.io/kpt-fn",
    "gcr.io/kpt-fn-contrib",
];

/// These two evaluate `when` and apply a kustomization's fields. They are no functions for pipelines.
pub const WHEN: &str = "when";
pub const KUSTOMIZE: &str = "kustomize";

include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

/// A module that holds several built-ins.
pub struct Bundle {
    /// The size, digest and imports of the wasm that `code` was compiled from.
    pub size: usize,
    pub digest: &'static str,
    pub imports: &'static [(&'static str, &'static str)],
    pub(super) code: Embedded,
    /// The wasm, deflated, for a machine that cannot run `code`.
    packed: &'static [u8],
}

impl Bundle {
    pub(super) fn wasm(&self) -> Result<Vec<u8>> {
        let mut wasm = Vec::with_capacity(self.size);
        flate2::bufread::DeflateDecoder::new(self.packed).read_to_end(&mut wasm)?;
        Ok(wasm)
    }
}

pub struct Builtin {
    pub name: &'static str,
    pub bundle: &'static Bundle,
    section: &'static str,
    metadata: OnceLock<Metadata>,
}

impl Builtin {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        BUILTINS.iter().filter(|builtin| ![WHEN, KUSTOMIZE].contains(&builtin.name))
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|builtin| builtin.name == name)
    }

    pub(super) fn internal(name: &str) -> Option<&'static Self> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    /// The built-in for an image's repository: a bare name, or the catalog's image of that name.
    pub(super) fn for_repository(repository: &str) -> Option<&'static Self> {
        match repository.rsplit_once('/') {
            None => Self::named(repository),
            Some(("builtins", name @ "gen-pkg-context")) => Self::named(name),
            Some((prefix, name)) => Self::named(name)
                .filter(|b| CATALOG_PREFIXES.contains(&prefix) && b.is_in_catalog()),
        }
    }

    pub fn metadata(&self) -> &Metadata {
        self.metadata.get_or_init(|| Metadata::parse(self.section.as_bytes()))
    }

    pub fn is_in_catalog(&self) -> bool {
        !self.metadata().versions.is_empty()
    }

    /// The listed version that `tag` means; `None` for the latest.
    pub(super) fn version_for(&self, tag: Option<&str>) -> Result<Option<String>> {
        let Some(tag) = tag.filter(|tag| !matches!(*tag, "latest" | "unstable")) else {
            return Ok(None);
        };
        let versions = &self.metadata().versions;
        let found = if is_constraint(tag) {
            highest_match(tag, versions.iter().map(String::as_str))
        } else {
            tag::nearest(tag, versions)
        };
        match found {
            Some(version) => Ok(Some(version.to_owned())),
            None if versions.is_empty() => {
                bail!("the built-in {} has no tags; remove {tag:?}", self.name)
            }
            None => bail!(
                "the built-in {name} does not have the behaviour of the tag {tag:?}, only of {}; \
                 use one of those, or run the latest with `--replace {name}={name}`",
                tag::minor_versions(versions),
                name = self.name,
            ),
        }
    }
}
