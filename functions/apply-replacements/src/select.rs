//! Which resources a source, `select` or `reject` means.

use std::fmt;

use krmwasm_function_common::selector::LabelSelector;
use krmwasm_function_go_regex::{self as go_regex, Regex, is_expression};
use krmwasm_sdk::prelude::*;

use crate::{Generation, config};

/// Something that a resource is selected by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Attribute {
    Name,
    Kind,
    Group,
    Version,
    Namespace,
    Label(String),
    Annotation(String),
}

const IDENTITY: [(&str, Attribute); 5] = [
    ("name", Attribute::Name),
    ("kind", Attribute::Kind),
    ("group", Attribute::Group),
    ("version", Attribute::Version),
    ("namespace", Attribute::Namespace),
];

impl Attribute {
    fn present<'a>(&self, resource: &'a Resource) -> Option<&'a str> {
        match self {
            Self::Name => Some(resource.name()),
            Self::Kind => Some(resource.kind()),
            Self::Group => Some(resource.group()),
            Self::Version => Some(resource.version()),
            Self::Namespace => resource.namespace().or(Some("default")),
            Self::Label(key) => resource.label(key),
            Self::Annotation(key) => resource.annotation(key),
        }
    }

    /// kustomize notes each identity that a resource had before it was renamed.
    fn earlier<'a>(&self, resource: &'a Resource) -> impl Iterator<Item = &'a str> + use<'a> {
        let history = match self {
            Self::Name => Some("internal.config.kubernetes.io/previousNames"),
            Self::Kind => Some("internal.config.kubernetes.io/previousKinds"),
            Self::Namespace => Some("internal.config.kubernetes.io/previousNamespaces"),
            _ => None,
        };
        history.and_then(|key| resource.annotation(key)).into_iter().flat_map(|all| all.split(','))
    }

    /// Every value that the resource answers to.
    pub fn values<'a>(&self, resource: &'a Resource) -> impl Iterator<Item = &'a str> + use<'a> {
        self.present(resource).into_iter().chain(self.earlier(resource))
    }
}

struct Condition {
    key: &'static str,
    attribute: Attribute,
    wanted: String,
    expression: Option<Regex>,
}

impl Condition {
    fn accepts(&self, actual: Option<&str>) -> bool {
        actual.is_some_and(|actual| {
            actual == self.wanted || self.expression.as_ref().is_some_and(|re| re.is_match(actual))
        })
    }
}

/// Conditions on a resource's group, version, kind, name and namespace.
pub struct Identity(Vec<Condition>);

impl Identity {
    pub fn read(selector: &Field<'_>, generation: Generation) -> Result<Self> {
        let mut conditions = Vec::new();
        for (key, attribute) in IDENTITY {
            let field = config::field(selector, key);
            let wanted = config::text(&field)?;
            let is_pattern = match generation {
                Generation::First | Generation::Second => false,
                Generation::Latest => is_expression(wanted),
                Generation::Kustomize => is_expression(wanted) || wanted.contains('.'),
            };
            let expression = is_pattern
                .then(|| go_regex::compile_whole(wanted))
                .transpose()
                .map_err(|error| Error::at(field, error))?;
            if !wanted.is_empty() {
                conditions.push(Condition { key, attribute, wanted: wanted.into(), expression });
            }
        }
        Ok(Self(conditions))
    }

    /// The values that every match has.
    pub fn required(&self) -> Vec<(Attribute, String)> {
        let exact = self.0.iter().filter(|condition| condition.expression.is_none());
        exact.map(|condition| (condition.attribute.clone(), condition.wanted.clone())).collect()
    }

    pub fn matches(&self, resource: &Resource) -> bool {
        self.0.iter().all(|condition| condition.accepts(condition.attribute.present(resource)))
            || self.matched_earlier(resource)
    }

    fn matched_earlier(&self, resource: &Resource) -> bool {
        (0..Attribute::Name.earlier(resource).count()).any(|index| {
            self.0.iter().all(|condition| {
                let earlier = condition.attribute.earlier(resource).nth(index);
                condition.accepts(earlier.or(condition.attribute.present(resource)))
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
    pub fn read(selector: &Field<'_>, generation: Generation) -> Result<Self> {
        Ok(Self {
            identity: Identity::read(selector, generation)?,
            labels: config::field(selector, "labelSelector").get()?.unwrap_or_default(),
            annotations: config::field(selector, "annotationSelector").get()?.unwrap_or_default(),
        })
    }

    /// The values that everything it selects has.
    pub fn required(&self) -> Vec<(Attribute, String)> {
        let mut required = self.identity.required();
        for (key, value) in self.labels.required() {
            required.push((Attribute::Label(key.into()), value.into()));
        }
        for (key, value) in self.annotations.required() {
            required.push((Attribute::Annotation(key.into()), value.into()));
        }
        required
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
