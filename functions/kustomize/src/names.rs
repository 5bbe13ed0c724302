//! Namespaces, prefixes, suffixes and hashes. References follow when the build ends.

use krmwasm_function_common::affixes;
use krmwasm_function_common::field_spec::{FieldSpec, kind_of};
use krmwasm_function_generators::Content;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Place, created, existing};

use crate::configuration::{self, Configuration};
use crate::defaults::Table;
use crate::layer::Layer;
use crate::operation::Operation;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Mover {
    pub metadata: Metadata,
    field_specs: Vec<FieldSpec>,
    unset_only: Option<bool>,
    set_role_binding_subjects: Option<Subjects>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Subjects {
    DefaultOnly,
    AllServiceAccounts,
    None,
}

pub fn namespace(
    operation: &Operation<'_>,
    layer: &mut Layer,
    tables: &mut Configuration,
) -> Result<()> {
    let mut mover = Mover::default();
    if operation.is_builtin_config() {
        mover = operation.decode()?;
    } else {
        mover.metadata.namespace = operation.decode()?;
        mover.field_specs = tables.table(Table::Namespace);
    }
    for at in (0..layer.items.len()).filter(|_| !mover.metadata.namespace.is_empty()) {
        layer.remember(at);
        mover.apply(layer, at)?;
    }
    Ok(())
}

impl Mover {
    pub fn apply(&self, layer: &mut Layer, at: usize) -> Result<()> {
        let is_namespaced = !layer.is_cluster_scoped(at);
        let item = &mut layer.items[at];
        let set = &mut |mut field: Place<'_>| match self.unset_only {
            Some(true) if !field.text()?.is_empty() => Ok(()),
            _ => field.set(&*self.metadata.namespace).map(drop),
        };
        if is_namespaced {
            created("metadata/namespace").visit(item, set)?;
        }
        let is_binding = matches!(item.kind(), "RoleBinding" | "ClusterRoleBinding");
        if is_binding {
            existing("subjects[]").visit(item, &mut |mut subject| {
                let has =
                    |key, text| subject.node().and_then(|own| own.text_at([key])) == Some(text);
                let moves = match self.set_role_binding_subjects {
                    None | Some(Subjects::DefaultOnly) => has("name", "default"),
                    Some(Subjects::AllServiceAccounts) => has("kind", "ServiceAccount"),
                    Some(Subjects::None) => false,
                };
                if moves { subject.visit(created("namespace"), set) } else { Ok(()) }
            })?;
        }
        let (is_core, kind) = (item.api_version() == "v1", kind_of(item));
        let is_left = |spec: &&FieldSpec| match &*spec.path {
            "metadata/namespace" => false,
            "metadata/name" => is_core,
            "subjects" | "subjects/namespace" => !is_binding,
            _ => true,
        };
        let own = self.field_specs.iter().filter(|spec| spec.kinds.takes(kind));
        let own: Vec<_> = own.filter(is_left).cloned().collect();
        configuration::visit(&own, item, true, set)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Affixes {
    prefix: String,
    suffix: String,
    field_specs: Vec<FieldSpec>,
}

pub fn affix(
    operation: &Operation<'_>,
    layer: &mut Layer,
    tables: &mut Configuration,
) -> Result<()> {
    match operation.kind {
        "namePrefix" => {
            add_affix(layer, [operation.decode()?, ""], &tables.table(Table::NamePrefix))
        }
        "nameSuffix" => {
            add_affix(layer, ["", operation.decode()?], &tables.table(Table::NameSuffix))
        }
        kind => {
            let Affixes { prefix, suffix, field_specs } = operation.decode()?;
            if kind.contains("Prefix") {
                add_affix(layer, [&prefix, ""], &field_specs)?;
            }
            if kind.contains("Suffix") {
                add_affix(layer, ["", &suffix], &field_specs)?;
            }
            Ok(())
        }
    }
}

fn add_affix(layer: &mut Layer, [prefix, suffix]: [&str; 2], specs: &[FieldSpec]) -> Result<()> {
    for at in (0..layer.items.len()).filter(|_| prefix.len() + suffix.len() > 0) {
        let item = &layer.items[at];
        if affixes::takes_none(item) {
            continue;
        }
        if specs.iter().any(|spec| spec.path == "metadata/name" && spec.kinds.takes(kind_of(item)))
        {
            layer.remember(at);
            let history = &mut layer.facts[at].history;
            let list =
                if suffix.is_empty() { &mut history.prefixes } else { &mut history.suffixes };
            list.push([prefix, suffix].concat());
        }
        configuration::visit(specs, &mut layer.items[at], true, &mut |mut field| {
            let name = [prefix, field.text()?, suffix].concat();
            field.set(name).map(drop)
        })?;
    }
    Ok(())
}

pub fn hash(layer: &mut Layer) -> Result<()> {
    for at in 0..layer.items.len() {
        if layer.facts[at].history.needs_hash {
            layer.remember(at);
            let item = &mut layer.items[at];
            item.set(["metadata", "name"], format!("{}-{}", item.name(), Content::hash_of(item)))?;
        }
    }
    Ok(())
}
