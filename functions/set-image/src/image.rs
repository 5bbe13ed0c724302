//! Which image references to change, and to what.

use std::collections::BTreeMap;

use krmwasm_function_go_regex::{self as go_regex, Regex};
use krmwasm_sdk::prelude::*;
use serde::de::IgnoredAny;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Image {
    name: String,
    new_name: String,
    new_tag: String,
    digest: String,
    #[serde(flatten)]
    pub unknown: BTreeMap<String, IgnoredAny>,
    #[serde(skip)]
    expression: Option<Regex>,
    /// Whether a tag within `new_name` counts as part of the name, as in kustomize.
    #[serde(skip)]
    takes_name_whole: bool,
}

impl Image {
    /// The change that an entry of a kustomization's `images` makes, which may be none at all.
    pub fn as_in_kustomize([new_name, new_tag, digest]: [String; 3]) -> Self {
        Self { new_name, new_tag, digest, takes_name_whole: true, ..Self::default() }
    }

    /// Checks the config, and compiles `name` if it is a regular expression.
    pub fn prepared(mut self, is_v0_1: bool) -> Result<Self> {
        match [&self.name, &self.new_name, &self.new_tag, &self.digest].map(String::is_empty) {
            [true, ..] => {
                bail!("the config has no `name`; give the image to change, such as nginx")
            }
            [_, true, true, true] => bail!("the config needs `newName`, `newTag` or `digest`"),
            [_, _, false, false] if is_v0_1 => {
                bail!("the config has both `newTag` and `digest`; remove one, or use v0.2")
            }
            [.., false] if !self.digest.contains(':') => {
                bail!("`digest` names no algorithm; write it as sha256:HEX")
            }
            _ => {}
        }
        // What does not compile, such as `*/web`, can still be matched as it is.
        if go_regex::is_expression(&self.name) {
            self.expression = go_regex::compile_whole(&self.name).ok();
        }
        Ok(self)
    }

    /// The tag and digest that follow `name` in `reference`, if it is this image.
    pub fn after_name<'a>(&self, reference: &'a str) -> Option<&'a str> {
        let (name, version) = split_version(reference);
        // With a slash after it, a colon starts a registry's port.
        let is_version =
            |rest: &&str| rest.is_empty() || (rest.starts_with([':', '@']) && !rest.contains('/'));
        let expression = self.expression.as_ref();
        (reference.strip_prefix(&self.name).filter(is_version))
            .or_else(|| expression?.is_match(name).then_some(version))
            .or_else(|| expression?.is_match(reference).then_some(""))
    }

    /// What `old`, which is this image, becomes.
    pub fn replace(&self, old: &str) -> String {
        let (old_name, version) = split_version(old);
        let name = if self.new_name.is_empty() { old_name } else { &self.new_name };
        let bare = if self.takes_name_whole { name } else { split_version(name).0 };
        match (self.new_tag.as_str(), self.digest.as_str()) {
            ("", "") if bare == name => format!("{name}{version}"),
            ("", "") => name.to_owned(),
            ("", digest) => format!("{name}@{digest}"),
            (tag, "") => format!("{bare}:{tag}"),
            (tag, digest) => format!("{bare}:{tag}@{digest}"),
        }
    }
}

/// An image's name, and its tag and digest with their punctuation.
pub fn split_version(image: &str) -> (&str, &str) {
    let last_part = image.rfind('/').unwrap_or(0);
    image.split_at(image[last_part..].find([':', '@']).map_or(image.len(), |at| last_part + at))
}
