//! Which fields each transformer changes: the defaults, and what `configurations` and `crds` add.

use std::collections::BTreeMap;

use krmwasm_function_common::field_spec::{FieldSpec, KindFilter, kind_of};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Edit, existing};

use crate::defaults::{self, Table};
use crate::operation::Operation;

#[derive(Default)]
pub struct Configuration {
    /// Each is filled on first use.
    tables: BTreeMap<Table, Vec<FieldSpec>>,
    /// What has been added to them, by the index of the operation that did.
    added: Vec<(usize, Table, FieldSpec)>,
    /// The operations whose fields displace wider ones, for the operation at work.
    pub displacing: Vec<usize>,
    /// The kinds that a field may name, and the field.
    pub references: Vec<(KindFilter, FieldSpec)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct File {
    common_annotations: Vec<FieldSpec>,
    common_labels: Vec<FieldSpec>,
    images: Vec<FieldSpec>,
    labels: Vec<FieldSpec>,
    name_prefix: Vec<FieldSpec>,
    name_suffix: Vec<FieldSpec>,
    namespace: Vec<FieldSpec>,
    replicas: Vec<FieldSpec>,
    template_labels: Vec<FieldSpec>,
    var_reference: Vec<FieldSpec>,
    name_reference: Vec<NameReference>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct NameReference {
    group: String,
    version: String,
    kind: String,
    field_specs: Vec<FieldSpec>,
}

impl Configuration {
    /// Once kustomize has handed a table on to another layer, a field of one kind takes the place
    /// of the same field of all kinds.
    pub fn table(&mut self, table: Table) -> Vec<FieldSpec> {
        let displaces = |narrow: &FieldSpec, wide: &FieldSpec| {
            let comes_last = narrow.kinds.kind.ends_with("WebhookConfiguration");
            narrow.path == wide.path
                && narrow.kinds != wide.kinds
                && wide.kinds.takes(narrow.kinds.parts())
                && !(wide.kinds.kind.is_empty() && comes_last)
        };
        let mut specs = self.tables.entry(table).or_insert_with(|| defaults::of(table)).clone();
        for (.., narrow) in
            self.added.iter().filter(|own| own.1 == table && self.displacing.contains(&own.0))
        {
            specs.retain(|wide| !displaces(narrow, wide));
        }
        specs
    }

    fn extend(&mut self, index: usize, table: Table, specs: &[FieldSpec]) -> Result<()> {
        let known = self.tables.entry(table).or_insert_with(|| defaults::of(table));
        merge(known, specs)?;
        let is_taken = |new: &&FieldSpec| {
            known.iter().any(|own| own.path == new.path && own.kinds == new.kinds)
        };
        self.added.extend(specs.iter().filter(is_taken).map(|new| (index, table, new.clone())));
        Ok(())
    }

    pub fn add(&mut self, operation: &Operation<'_>) -> Result<()> {
        let file: File = operation.decode()?;
        for (table, specs) in [
            (Table::CommonAnnotations, file.common_annotations),
            (Table::CommonLabels, file.common_labels),
            (Table::Images, file.images),
            (Table::Labels, file.labels),
            (Table::NamePrefix, file.name_prefix),
            (Table::NameSuffix, file.name_suffix),
            (Table::Namespace, file.namespace),
            (Table::Replicas, file.replicas),
            (Table::TemplateLabels, file.template_labels),
            (Table::VarReference, file.var_reference),
        ] {
            if !specs.is_empty() {
                self.extend(operation.index, table, &specs)?;
            }
        }
        for NameReference { group, version, kind, field_specs } in file.name_reference {
            let named = KindFilter { group, version, kind };
            self.references.extend(field_specs.into_iter().map(|spec| (named.clone(), spec)));
        }
        Ok(())
    }

    /// Reads OpenAPI definitions, by name, in which extensions mark the fields.
    pub fn add_definitions(&mut self, operation: &Operation<'_>) -> Result<()> {
        let Some(definitions) = operation.spec.node() else { return Ok(()) };
        for (name, definition) in definitions.entries() {
            let has = |key| properties(definition).is_some_and(|own| own.get(key).is_some());
            if ["apiVersion", "kind", "metadata"].into_iter().all(has) {
                let kind = name.rsplit('.').next().unwrap_or(name).into();
                let kinds = KindFilter { kind, ..KindFilter::default() };
                self.add_marked(operation.index, definitions, &kinds, &mut vec![name], "")?;
            }
        }
        Ok(())
    }

    fn add_marked<'a>(
        &mut self,
        index: usize,
        definitions: Node<'a>,
        kinds: &KindFilter,
        names: &mut Vec<&'a str>,
        above: &str,
    ) -> Result<()> {
        let definition = names.last().and_then(|name| properties(definitions.get(*name)?));
        for (key, property) in definition.into_iter().flat_map(Node::entries) {
            let spec = |path: String| FieldSpec { kinds: kinds.clone(), path, create: false };
            for (mark, table) in [
                ("x-kubernetes-annotation", Table::CommonAnnotations),
                ("x-kubernetes-label-selector", Table::CommonLabels),
                ("x-kubernetes-identity", Table::NamePrefix),
            ] {
                if property.get(mark).is_some() {
                    self.extend(index, table, &[spec(format!("{above}{key}"))])?;
                }
            }
            let about = |part| property.text_at([&format!("x-kubernetes-object-ref-{part}")]);
            if let (Some(version), Some(kind)) = (about("api-version"), about("kind")) {
                let path = format!("{above}{key}/{}", about("name-key").unwrap_or("name"));
                let named =
                    KindFilter { group: String::new(), version: version.into(), kind: kind.into() };
                self.references.push((named, spec(path)));
            }
            if let Some(name) = property.text_at(["$ref"]).filter(|name| !names.contains(name)) {
                names.push(name);
                self.add_marked(index, definitions, kinds, names, &format!("{above}{key}/"))?;
                names.pop();
            }
        }
        Ok(())
    }
}

fn properties(definition: Node<'_>) -> Option<Node<'_>> {
    definition.get_in_any_case("schema")?.get("properties")
}

/// Adds each of `more`, unless its kinds take in those of a spec that has the same path.
pub fn merge(specs: &mut Vec<FieldSpec>, more: &[FieldSpec]) -> Result<()> {
    for new in more {
        match specs.iter().find(|old| old.path == new.path && new.kinds.takes(old.kinds.parts())) {
            Some(old) if old.create != new.create => {
                bail!("{} is listed both with and without `create`; make them agree", new.path)
            }
            Some(_) => {}
            None => specs.push(new.clone()),
        }
    }
    Ok(())
}

/// Calls `edit` for each of the item's fields among `specs`. Only if it `may_create` do they.
pub fn visit(
    specs: &[FieldSpec],
    item: &mut Resource,
    may_create: bool,
    edit: Edit<'_>,
) -> Result<()> {
    let kind = kind_of(item);
    let own: Vec<_> = specs.iter().filter(|spec| spec.kinds.takes(kind)).collect();
    for spec in own {
        let path = spec.path.trim_matches('/');
        if let Some((list, _)) = path.split_once("[]") {
            fill_null_list(item, list)?;
        }
        if may_create { spec.visit(item, edit)? } else { existing(path).visit(item, edit)? }
    }
    Ok(())
}

/// On its way through `key[]`, kustomize turns a null into an empty list.
fn fill_null_list(item: &mut Resource, path: &str) -> Result<()> {
    let null = item.root().at(path.split('/')).filter(|node| node.is_null());
    if null.is_some() {
        item.set(path.split('/'), json!([]))?;
    }
    Ok(())
}
