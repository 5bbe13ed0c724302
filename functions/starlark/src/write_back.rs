//! Carries what a script changed over to the resources, and nothing else.

use std::cell::LazyCell;
use std::collections::HashMap;

use krmwasm_sdk::annotation;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, NodeId, Path, Provenance, Segment};
use starlark::values::Value;
use starlark::values::dict::DictRef;

use crate::convert::{scalar, sequence, to_document};

/// The dicts in one resource's lists as the script got them, innermost first, each with its node.
#[derive(Default)]
pub struct Listed<'v>(Vec<(NodeId, Value<'v>)>);

impl<'v> Listed<'v> {
    pub fn of((resource, value): (&Resource, &Value<'v>)) -> Self {
        let mut listed = Self::default();
        listed.add(resource.root(), *value);
        listed
    }

    fn add(&mut self, node: Node<'_>, value: Value<'v>) {
        if let Some(dict) = DictRef::from_value(value) {
            let entries = node.entries().map(|entry| entry.1).zip(dict.values());
            entries
                .filter(|(node, _)| node.text().is_none())
                .for_each(|(node, value)| self.add(node, value));
        }
        for (item, &value) in node.items().zip(sequence(value).unwrap_or_default()) {
            self.add(item, value);
            self.0.extend(item.is_mapping().then(|| (item.id(), value)));
        }
    }
}

/// `given` holds the values that were made from `items`, and `left` the script's final list.
pub fn write_back<'v>(
    items: &mut Vec<Resource>,
    given: &[Value<'v>],
    listed: &[Listed<'v>],
    left: &[Value<'v>],
) -> Result<()> {
    let origins = origins(items, given, left);
    let mut uses = vec![0_usize; items.len()];
    origins.iter().flatten().for_each(|&origin| uses[origin] += 1);
    let mut originals: Vec<_> = items.drain(..).map(Some).collect();

    for (index, (&value, origin)) in left.iter().zip(origins).enumerate() {
        if DictRef::from_value(value).is_none() {
            bail!(
                r#"ctx.resource_list["items"][{index}] must be a dict, not of type {}"#,
                value.get_type()
            );
        }
        let original = origin.and_then(|origin| {
            uses[origin] -= 1;
            let original = &mut originals[origin];
            Some((
                if uses[origin] == 0 { original.take() } else { original.clone() }?,
                &listed[origin],
            ))
        });
        items.push(match original {
            Some((mut resource, listed)) => {
                update(&mut resource, value, listed)
                    .map_err(|error| Error::at(&resource, error))?;
                resource
            }
            None => to_document(value, &Path::from_iter(["items".into(), Segment::Index(index)]))
                .map_err(Error::new)?
                .into(),
        });
    }
    Ok(())
}

/// For each value left, the item that it is, or else the one whose id it bears.
fn origins<'v>(items: &[Resource], given: &[Value<'v>], left: &[Value<'v>]) -> Vec<Option<usize>> {
    let by_identity: HashMap<_, _> = given.iter().map(|value| value.identity()).zip(0..).collect();
    let by_id = LazyCell::new(|| {
        let ids = items.iter().map(|item| ID_KEYS.iter().find_map(|key| item.annotation(key)));
        ids.zip(0..).filter_map(|(id, index)| Some((id?, index))).collect::<HashMap<_, _>>()
    });
    let origin = |value: &Value<'v>| {
        by_identity.get(&value.identity()).or_else(|| by_id.get(id_of(*value)?)).copied()
    };
    left.iter().map(origin).collect()
}

const ID_KEYS: [&str; 2] = [annotation::ID, annotation::LEGACY_ID];

fn get<'v>(dict: Value<'v>, key: &str) -> Option<Value<'v>> {
    DictRef::from_value(dict)?.get_str(key)
}

fn id_of(resource: Value<'_>) -> Option<&str> {
    let annotations = get(get(resource, "metadata")?, "annotations")?;
    ID_KEYS.iter().find_map(|key| get(annotations, key)?.unpack_str())
}

fn update<'v>(
    resource: &mut Resource,
    value: Value<'v>,
    listed: &Listed<'v>,
) -> anyhow::Result<()> {
    let document = resource.document_mut();
    let root = document.root().id();
    let mut changed = changes(document, root, value);
    // A dict that the script edited is surely the item that it was, wherever it is now. Once it has
    // its edits, it is known by its data. One that cannot be written may have been dropped.
    if !listed.0.is_empty() && changed.iter().any(|(id, _)| document.node(*id).text().is_none()) {
        for &(id, value) in &listed.0 {
            let own = changes(document, id, value);
            let _ = apply(document, &own);
        }
        changed = changes(document, root, value);
    }
    apply(document, &changed)
}

fn changes<'v>(document: &Document, id: NodeId, value: Value<'v>) -> Vec<(NodeId, Value<'v>)> {
    let mut changed = Vec::new();
    differences(document.node(id), value, &mut changed);
    // A value may have moved from one part to another, and its comments follow only within one update.
    let loses = |(id, value): &(NodeId, Value<'_>)| {
        let node = document.node(*id);
        node.is_sequence() || node.entries().any(|(key, _)| get(*value, key).is_none())
    };
    if changed.len() > 1 && changed.iter().any(loses) { vec![(id, value)] } else { changed }
}

fn apply(document: &mut Document, changed: &[(NodeId, Value<'_>)]) -> anyhow::Result<()> {
    for &(id, value) in changed {
        let new = to_document(value, &document.node(id).path())?;
        document.node_mut(id).update(new.root(), Provenance::Unrelated);
    }
    Ok(())
}

/// Lists the smallest parts of `node` that must be updated for it to equal `value`.
/// A list counts as one part, so that its comments can follow items that have moved.
fn differences<'v>(node: Node<'_>, value: Value<'v>, changed: &mut Vec<(NodeId, Value<'v>)>) {
    let before = changed.len();
    let same_shape = if let Some(old) = node.scalar() {
        scalar(value) == Some(old)
    } else if node.is_mapping() {
        let mut entries = node.entries();
        DictRef::from_value(value).is_some_and(|dict| {
            dict.len() == entries.len()
                && entries.all(|(key, old)| {
                    dict.get_str(key).map(|new| differences(old, new, changed)).is_some()
                })
        })
    } else {
        sequence(value).is_some_and(|new| {
            new.len() == node.items().len()
                && node.items().zip(new).all(|(old, new)| {
                    differences(old, *new, changed);
                    changed.len() == before
                })
        })
    };
    if !same_shape {
        changed.truncate(before);
        changed.push((node.id(), value));
    }
}
