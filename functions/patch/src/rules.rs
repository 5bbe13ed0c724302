//! What the schema, or else a place's name, says of the value there.

use std::cell::RefCell;

use krmwasm_function_common::scope;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, NodeId, Segment};
use krmwasm_sdk::{Schema, Schemas};

use crate::directive;
use crate::fault::Fault;
use crate::list::Keys;

/// Why a value does not fit its place.
type Misfit = &'static str;

/// The way to labels and annotations, which are strings in every kind, with or without a schema.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Other,
    Metadata,
    Selector,
    Labels,
    Label,
}

impl Role {
    fn below(self, segment: &Segment<'_>) -> Self {
        let Segment::Key(key) = segment else { return Self::Other };
        match (self, &**key) {
            (Self::Labels, _) => Self::Label,
            (Self::Metadata, "labels" | "annotations") | (Self::Selector, "matchLabels") => {
                Self::Labels
            }
            (_, "metadata") => Self::Metadata,
            (_, key) if key == "selector" || key.ends_with("Selector") => Self::Selector,
            _ => Self::Other,
        }
    }
}

/// Whose result a patch has, where they differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Kubernetes,
    Kustomize,
}

/// How the value at one place merges, and how it is written.
#[derive(Clone)]
pub struct Rules<'a> {
    schema: Option<Schema<'a>>,
    is_custom_kind: bool,
    role: Role,
    dialect: Dialect,
    /// What is amiss, but loses nothing.
    pub warnings: &'a RefCell<Vec<Fault>>,
}

impl<'a> Rules<'a> {
    pub fn of(
        resource: &Resource,
        schemas: &'a Schemas,
        dialect: Dialect,
        warnings: &'a RefCell<Vec<Fault>>,
    ) -> Self {
        let is_custom_kind =
            dialect == Dialect::Kubernetes && scope::is_namespaced(resource).is_none();
        Self { schema: schemas.of(resource), is_custom_kind, role: Role::Other, dialect, warnings }
    }

    pub fn is_kustomize(&self) -> bool {
        self.dialect == Dialect::Kustomize
    }

    /// Whether a key gives an order. To kustomize, all but `$patch` are data.
    pub fn obeys(&self, key: &str) -> bool {
        if self.is_kustomize() { key == directive::PATCH } else { directive::is_directive(key) }
    }

    /// Whether `patch` is a list that kustomize does not look into.
    pub fn takes_as_written(&self, patch: Node<'_>) -> bool {
        self.is_kustomize() && patch.is_sequence() && self.keys().is_none()
    }

    pub fn below<'s>(&self, segment: impl Into<Segment<'s>>) -> Self {
        let segment = segment.into();
        let schema = self.schema.as_ref().and_then(|schema| schema.field(&segment));
        Self { schema, role: self.role.below(&segment), ..*self }
    }

    fn keyword(&self, name: &str) -> Option<&Value> {
        self.schema.as_ref()?.keyword(name)
    }

    fn is_int_or_string(&self) -> bool {
        self.keyword("format").is_some_and(|format| format == "int-or-string")
            || self.keyword("x-kubernetes-int-or-string").is_some_and(|flag| flag == true)
    }

    /// Whether the API server refuses a number or boolean here.
    fn wants_a_string(&self) -> bool {
        let definition = self.keyword("$ref").and_then(Value::as_str);
        self.role == Role::Label
            || self.keyword("type").is_some_and(|name| name == "string")
                && !self.is_int_or_string()
                && !definition.is_some_and(|name| name.ends_with(".Quantity"))
    }

    /// As in kustomize, a number or boolean that replaces a quoted value is quoted too, but not
    /// where the schema wants it bare.
    pub fn keeps_quotes(&self, own: Node<'_>) -> bool {
        let may_be_string = self.keyword("type").is_none_or(|name| name == "string");
        (self.is_kustomize() || may_be_string && !self.is_int_or_string())
            && Document::from_node(own).to_string().starts_with(['"', '\''])
    }

    /// `None` for a list that is replaced whole. A CRD cannot state a patch strategy, so there a
    /// list with keys merges.
    pub fn keys(&self) -> Option<Keys> {
        let schema = self.schema.as_ref()?;
        let merges = match schema.keyword("x-kubernetes-patch-strategy").and_then(Value::as_str) {
            Some(strategies) => strategies.split([',', '|']).any(|one| one.trim() == "merge"),
            None => self.is_custom_kind && schema.merge_keys().is_some(),
        };
        merges.then(|| Keys::of(schema))
    }

    pub fn check_shape(&self, value: Node<'_>) -> Result<(), Misfit> {
        match self.role == Role::Label && value.text().is_none() && !self.is_kustomize() {
            true => Err("a label or annotation is a string; put this value in quotes"),
            false => Ok(()),
        }
    }

    /// Makes `own` a copy of `value`, with quotes wherever only a string will do.
    pub fn write(&self, mut own: NodeMut<'_>, value: Node<'_>) -> Result<(), Misfit> {
        if value.as_str().is_some() || self.is_kustomize() {
            own.copy_from(value);
            return Ok(());
        }
        let (mut fitted, mut strings) = (Document::from_node(value), Vec::new());
        self.add_strings(fitted.root(), &mut strings)?;
        for (id, text) in strings {
            fitted.node_mut(id).set_str(&text);
        }
        own.copy_from(fitted.root());
        Ok(())
    }

    /// Lists the scalars in `value` that must become strings, with their text.
    fn add_strings(
        &self,
        value: Node<'_>,
        strings: &mut Vec<(NodeId, String)>,
    ) -> Result<(), Misfit> {
        self.check_shape(value)?;
        match value.text() {
            Some(_) if value.is_null() => {
                strings.extend((self.role == Role::Label).then(|| (value.id(), String::new())));
            }
            Some(text) if value.as_str().is_none() && self.wants_a_string() => {
                strings.push((value.id(), text.into()));
            }
            _ => {}
        }
        value.items().try_for_each(|item| self.below(0).add_strings(item, strings))?;
        value.entries().try_for_each(|(key, child)| self.below(key).add_strings(child, strings))
    }
}
