//! Which resources a source, `select` or `reject` means.

use std::fmt;

use krmwasm_function_common::selector::LabelSelector;
use krmwasm_function_go_regex::{self as go_regex, Regex};
use krmwasm_sdk::prelude::*;

use crate::config;

type Getter = fn(&Resource) -> &str;

const PARTS: [(&str, Getter); 5] = [
    ("name", Resource::name),
    ("kind", Resource::kind),
    ("group", Resource::group),
    ("version", Resource::version),
    ("namespace", |resource| resource.namespace().unwrap_or("default")),
];

/// Whether `text` is meant as a regular expression. A dot alone is too common in names to say so.
pub fn is_expression(text: &str) -> bool {
    text.contains(['*', '+', '?', '|', '(', '[', '{', '^', '$', '\\'])
}

struct Condition {
    key: &'static str,
    actual: Getter,
    wanted: String,
    expression: Option<Regex>,
}

impl Condition {
    fn accepts(&self, actual: &str) -> bool {
        actual == self.wanted || self.expression.as_ref().is_some_and(|re| re.is_match(actual))
    }
}

/// Conditions on a resource's group, version, kind, name and namespace.
pub struct Identity(Vec<Condition>);

impl Identity {
    pub fn read(selector: &Field<'_>, allows_expressions: bool) -> Result<Self> {
        let mut conditions = Vec::new();
        for (key, actual) in PARTS {
            let field = selector.field(key);
            let wanted = config::text(&field)?;
            let expression = (allows_expressions && is_expression(wanted))
                .then(|| go_regex::compile_whole(wanted))
                .transpose()
                .map_err(|error| Error::at(field, error).context("invalid regular expression"))?;
            if !wanted.is_empty() {
                conditions.push(Condition { key, actual, wanted: wanted.into(), expression });
            }
        }
        Ok(Self(conditions))
    }

    pub fn matches(&self, resource: &Resource) -> bool {
        self.0.iter().all(|condition| condition.accepts((condition.actual)(resource)))
            || self.matched_earlier(resource)
    }

    /// kustomize notes each identity that a resource had before it was renamed.
    fn matched_earlier(&self, resource: &Resource) -> bool {
        let history = |key| match key {
            "name" => resource.annotation("internal.config.kubernetes.io/previousNames"),
            "kind" => resource.annotation("internal.config.kubernetes.io/previousKinds"),
            "namespace" => resource.annotation("internal.config.kubernetes.io/previousNamespaces"),
            _ => None,
        };
        (0..history("name").map_or(0, |names| names.split(',').count())).any(|index| {
            self.0.iter().all(|condition| {
                let earlier = history(condition.key).and_then(|all| all.split(',').nth(index));
                condition.accepts(earlier.unwrap_or((condition.actual)(resource)))
            })
        })
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.0.iter().map(|c| format!("{}: {}", c.key, c.wanted)).collect();
        write!(f, "{{{}}}", parts.join(", "))
    }
}

/// A target's `select`, or an entry of its `reject`.
pub struct Selector {
    identity: Identity,
    labels: LabelSelector,
    annotations: LabelSelector,
}

impl Selector {
    pub fn read(selector: &Field<'_>, allows_expressions: bool) -> Result<Self> {
        Ok(Self {
            identity: Identity::read(selector, allows_expressions)?,
            labels: selector.field("labelSelector").get()?.unwrap_or_default(),
            annotations: selector.field("annotationSelector").get()?.unwrap_or_default(),
        })
    }

    fn matches_metadata(&self, resource: &Resource) -> bool {
        self.labels.matches_labels(resource) && self.annotations.matches_annotations(resource)
    }

    pub fn selects(&self, resource: &Resource) -> bool {
        self.identity.matches(resource) && self.matches_metadata(resource)
    }

    /// As in kustomize, the identity and the label and annotation selectors each reject on their own.
    pub fn rejects(&self, resource: &Resource) -> bool {
        let has_selectors = !self.labels.is_empty() || !self.annotations.is_empty();
        (!self.identity.0.is_empty() && self.identity.matches(resource))
            || (has_selectors && self.matches_metadata(resource))
    }
}
