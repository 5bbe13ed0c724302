//! Follows a path through a resource, and on into the YAML or JSON in a string.

use krmwasm_function_common::json::go_json;
use krmwasm_function_field_types::FieldTypes;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, NodeId};

use crate::Generation;
use crate::path::Step;

/// What to do at each field. The document is the embedded one if the path leads into a string.
pub type Visit<'a> = &'a dyn Fn(&mut Document, NodeId, &mut FieldTypes) -> Result<()>;

const DOTTED_KEYS: &str = "write a key that has dots as in `labels.[example.com/key]`";

fn embedded_in(node: Node<'_>) -> Option<Document> {
    Document::parse(node.as_str()?).ok().filter(|embedded| embedded.root().text().is_none())
}

/// kustomize writes all of an embedded document anew.
fn rewritten(embedded: &Document, has_lines: bool) -> String {
    match embedded.is_json() {
        true => go_json(embedded.root().to_value(), has_lines),
        false => Document::from_node(embedded.root()).to_string().trim().into(),
    }
}

/// Copies of the values that `steps` lead to.
pub fn read(node: Node<'_>, steps: &[Step]) -> Vec<Document> {
    let Some((step, rest)) = steps.split_first() else { return vec![Document::from_node(node)] };
    if let Some(embedded) = embedded_in(node) {
        return read(embedded.root(), steps);
    }
    let children = step.find(node).into_iter().filter_map(|child| node.get(child));
    children.flat_map(|child| read(child, rest)).collect()
}

pub struct Writer<'a> {
    /// Whether to add what is missing. A new field holds a null.
    pub create: bool,
    pub generation: Generation,
    pub types: &'a mut FieldTypes,
    pub visit: Visit<'a>,
}

impl Writer<'_> {
    /// Visits each field, and returns how many there are.
    pub fn below(
        &mut self,
        document: &mut Document,
        node: NodeId,
        steps: &[Step],
    ) -> Result<usize> {
        let Some((step, rest)) = steps.split_first() else {
            return (self.visit)(document, node, self.types).map(|()| 1);
        };
        if let Some(mut embedded) = embedded_in(document.node(node)) {
            let top = embedded.root().id();
            let count = self.below(&mut embedded, top, steps)?;
            if self.generation == Generation::Kustomize {
                let text = document.node(node).text().unwrap_or_default();
                let text = rewritten(&embedded, text.contains('\n'));
                document.node_mut(node).set(text);
            } else if embedded.is_edited() {
                document.node_mut(node).set(embedded.to_string());
            }
            return Ok(count);
        }
        let mut children: Vec<NodeId> = (step.find(document.node(node)).iter())
            .filter_map(|child| Some(document.node_mut(node).at([child])?.as_node().id()))
            .collect();
        if children.is_empty() && self.create {
            children.extend(self.add_child(document, node, step)?);
        }
        children.into_iter().map(|child| self.below(document, child, rest)).sum()
    }

    /// `None` if the step is one that makes nothing in a list.
    fn add_child(
        &mut self,
        document: &mut Document,
        parent: NodeId,
        step: &Step,
    ) -> Result<Option<NodeId>> {
        let node = document.node(parent);
        if node.is_null() && self.types.takes_only_scalars(document, node.path()) {
            bail!("`{}` cannot hold a mapping or list; {DOTTED_KEYS}", node.path());
        }
        let (is_list, is_mapping) = (node.is_sequence(), node.is_mapping());
        let count = node.items().len();
        let mut node = document.node_mut(parent);
        let child = match step {
            Step::Subscript(key) => bail!(
                "it would add a key called `{key}`; {DOTTED_KEYS}, and an item as in `ports.0` or \
                 `ports.[name=web]`"
            ),
            Step::Key(key) if !is_mapping && let Ok(index) = key.parse::<usize>() => {
                if is_list && self.generation == Generation::First {
                    return Ok(None);
                } else if index > count {
                    bail!("the list has {count} item(s), so item {index} cannot be added");
                }
                node.insert(index)
            }
            Step::Key(key) => node.make([key]),
            Step::EveryItem if is_list => return Ok(None),
            Step::EveryItem => bail!("`*` needs a list; check the path against the resource"),
            Step::Items { .. } => node.insert(count),
        };
        let child = child.map_err(|error| Error::new(error).context("cannot create the field"))?;
        let child = child.as_node().id();
        if let Step::Items { key, value, .. } = step {
            let mut item = document.node_mut(child);
            let field = item.make((!key.is_empty()).then_some(key))?.as_node().id();
            self.types.put(document, field, value, |_| false);
        }
        Ok(Some(child))
    }
}
