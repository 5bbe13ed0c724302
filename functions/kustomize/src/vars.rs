//! `vars`: each is bound to a resource in its own layer, and expanded when the build ends.

use std::collections::BTreeMap;

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{NodeId, Segment};

use crate::configuration::{self, Configuration};
use crate::defaults::Table;
use crate::layer::Layer;
use crate::operation::{self, Operation};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Var {
    name: String,
    objref: ObjectRef,
    fieldref: FieldRef,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct ObjectRef {
    api_version: String,
    group: String,
    version: String,
    kind: String,
    name: String,
    namespace: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct FieldRef {
    field_path: String,
}

pub fn bind(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let Var { name, objref: object, .. } = operation.decode()?;
    let api_version = match object.api_version {
        own if own.is_empty() => format!("{}/{}", object.group, object.version),
        own => own,
    };
    let namespace = Some(&*object.namespace).filter(|own| !own.is_empty());
    let label = format!("{} {} {}", api_version.trim_matches('/'), object.kind, object.name);
    match layer.find([&api_version, &object.kind, &object.name], namespace)[..] {
        [only] => layer.facts[only].history.vars.push(name),
        [] => bail!("there is no {}; correct `objref`", label.trim()),
        _ => bail!("several resources are or were {label}; give `objref` a `namespace`"),
    }
    Ok(())
}

/// The context has the variables of all layers.
pub fn expand(
    operation: &Operation<'_>,
    layer: &mut Layer,
    tables: &mut Configuration,
) -> Result<()> {
    let values = values(&operation.context, layer)?;
    let specs = if values.is_empty() { Vec::new() } else { tables.table(Table::VarReference) };
    let pairs = layer.items.iter_mut().zip(&mut layer.facts);
    for (item, facts) in pairs {
        let mut fields: Vec<NodeId> = Vec::new();
        configuration::visit(&specs, item, false, &mut |field| {
            let Some(node) = field.node() else { return Ok(()) };
            let inner = node.items().chain(node.entries().map(|entry| entry.1));
            fields.extend(inner.chain([node]).map(Node::id));
            Ok(())
        })?;
        for id in fields {
            let text = item.document().node(id).as_str().filter(|text| text.contains('$'));
            if let Some(new) = text.map(|text| expanded(text, &values)) {
                item.document_mut().node_mut(id).set(new);
                facts.history.ties.spread(item);
            }
        }
    }
    Ok(())
}

fn values(vars: &Field<'_>, layer: &Layer) -> Result<BTreeMap<String, Value>> {
    let owners = layer.facts.iter().zip(&layer.items);
    let owners: BTreeMap<_, _> = owners
        .flat_map(|(facts, item)| facts.history.vars.iter().map(move |name| (name, item)))
        .collect();
    let mut values = BTreeMap::new();
    for (_, var) in vars.entries() {
        let Var { name, fieldref: FieldRef { field_path }, .. } = &operation::decode(&var)?;
        let path = if field_path.is_empty() { "metadata.name" } else { field_path };
        let Some(owner) = owners.get(name) else {
            return Err(Error::at(
                var,
                "this variable's resource has been deleted; remove the variable",
            ));
        };
        let Some(node) = follow(owner.root(), path) else {
            return Err(Error::at(
                var,
                format!("{} has no {path}; correct `fieldref`", owner.identity()),
            ));
        };
        values.insert(name.clone(), node.to_value());
    }
    Ok(values)
}

/// A path such as `spec.ports[0].port` or `metadata.annotations.[example.com/key]`.
fn follow<'a>(node: Node<'a>, path: &str) -> Option<Node<'a>> {
    let path = path.trim_start_matches('.');
    if path.is_empty() {
        return Some(node);
    }
    let (step, rest) = match path.strip_prefix('[') {
        Some(inside) => inside.split_once(']')?,
        None => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
    };
    let child = match (step.parse::<usize>(), step.split_once('=')) {
        _ if node.is_mapping() => node.get(step),
        (Ok(index), _) => node.get(Segment::Index(index)),
        (_, Some((key, value))) => node.items().find(|item| item.text_at([key]) == Some(value)),
        _ => None,
    };
    follow(child?, rest)
}

/// A text that is one variable takes that one's type. `$$` is a `$`, and what is unknown stays.
fn expanded(text: &str, values: &BTreeMap<String, Value>) -> Value {
    let value_of = |name: &str| {
        values.get(name).filter(|value| !value.is_object() && !value.is_array() && !value.is_null())
    };
    if let Some(value) = text.strip_prefix("$(").and_then(|rest| value_of(rest.strip_suffix(')')?))
    {
        return value.clone();
    }
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        out.push_str(before);
        rest = match after.strip_prefix('(').and_then(|inside| inside.split_once(')')) {
            Some((name, rest)) => {
                match value_of(name) {
                    Some(Value::String(value)) => out.push_str(value),
                    Some(value) => out.push_str(&value.to_string()),
                    None => out.extend(["$(", name, ")"]),
                }
                rest
            }
            None => {
                out.push('$');
                after.strip_prefix('$').unwrap_or(after)
            }
        };
    }
    (out + rest).into()
}
