//! kustomize's field paths, such as `spec.containers.[name=app].env.*.value`.

use std::fmt;

use krmwasm_function_field_types::FieldTypes;
use krmwasm_function_go_regex::{self as go_regex, Regex};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, NodeId, Segment};

use crate::config;
use crate::select::is_expression;

/// What to do at each field. The document is the embedded one if the path leads into a string.
pub type Visit<'a> = &'a mut dyn FnMut(&mut Document, NodeId) -> Result<()>;

pub struct FieldPath {
    text: String,
    steps: Vec<Step>,
}

enum Step {
    /// A mapping's key, a list's index, or `-` for its last item.
    Key(String),
    EveryItem,
    /// `[key=value]`, or `[=value]` in a list of scalars.
    Items {
        key: String,
        value: String,
        expression: Option<Regex>,
    },
}

impl Default for FieldPath {
    fn default() -> Self {
        Self::parse("metadata.name")
    }
}

impl FieldPath {
    pub fn read(field: &Field<'_>) -> Result<Self> {
        Ok(match config::text(field)? {
            "" => Self::default(),
            text => Self::parse(text),
        })
    }

    fn parse(text: &str) -> Self {
        let mut parts: Vec<String> = Vec::new();
        for piece in text.strip_prefix('.').unwrap_or(text).split('.') {
            match parts.last_mut() {
                Some(last) if last.ends_with('\\') => {
                    last.pop();
                    last.extend([".", piece]);
                }
                Some(last) if last.starts_with('[') && !last.ends_with(']') => {
                    last.extend([".", piece]);
                }
                _ => parts.push(piece.into()),
            }
        }
        Self { text: text.into(), steps: parts.iter().map(|part| Step::parse(part)).collect() }
    }

    /// Calls `visit` for each field, and returns how many there are. With `create`, what is missing
    /// is added, and a new field holds a null.
    pub fn visit(&self, document: &mut Document, create: bool, visit: Visit<'_>) -> Result<usize> {
        Walk { create, visit }.below(document, document.root().id(), &self.steps)
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Step {
    fn parse(part: &str) -> Self {
        let bracketed = part.strip_prefix('[').and_then(|part| part.strip_suffix(']'));
        match bracketed.map(|inside| inside.split_once('=').ok_or(inside)) {
            Some(Ok((key, value))) => {
                // What does not compile, such as `*.example.com`, can still be matched as it is.
                let expression =
                    is_expression(value).then(|| go_regex::compile(value).ok()).flatten();
                Self::Items { key: key.into(), value: value.into(), expression }
            }
            Some(Err(key)) => Self::Key(key.into()),
            None if part == "*" => Self::EveryItem,
            None => Self::Key(part.into()),
        }
    }

    /// The children of `node` that the step leads to.
    fn find(&self, node: Node<'_>) -> Vec<Segment<'_>> {
        let count = node.items().len();
        let indexes: Vec<usize> = match self {
            Self::Key(key) if node.get(key).is_some() => return vec![key.into()],
            Self::Key(key) if key == "-" => count.checked_sub(1).into_iter().collect(),
            Self::Key(key) => key.parse().into_iter().filter(|index| *index < count).collect(),
            Self::EveryItem => (0..count).collect(),
            Self::Items { key, value, expression } => {
                let texts = node.items().enumerate().filter_map(|(index, item)| {
                    Some((index, if key.is_empty() { item } else { item.get(key)? }.text()?))
                });
                let matches = |text: &str| {
                    text == value || expression.as_ref().is_some_and(|regex| regex.is_match(text))
                };
                texts.filter(|item| matches(item.1)).map(|item| item.0).collect()
            }
        };
        indexes.into_iter().map(Segment::Index).collect()
    }

    /// Adds the child that the step leads to, if `node` can have it.
    fn create(&self, document: &mut Document, node: NodeId) -> Option<NodeId> {
        let mut node = document.node_mut(node);
        let (is_mapping, count) = (node.as_node().is_mapping(), node.as_node().items().len());
        match self {
            Self::Key(key) if !is_mapping && let Ok(index) = key.parse::<usize>() => {
                Some(node.insert((index == count).then_some(index)?).ok()?.as_node().id())
            }
            Self::Key(key) => Some(node.make([key]).ok()?.as_node().id()),
            Self::EveryItem => None,
            Self::Items { key, value, .. } => {
                let mut item = node.insert(count).ok()?;
                let id = item.as_node().id();
                let field = item.make((!key.is_empty()).then_some(key)).ok()?.as_node().id();
                FieldTypes::default().put(document, field, value, |_| false);
                Some(id)
            }
        }
    }
}

struct Walk<'a> {
    create: bool,
    visit: Visit<'a>,
}

impl Walk<'_> {
    fn below(&mut self, document: &mut Document, node: NodeId, steps: &[Step]) -> Result<usize> {
        let Some((step, rest)) = steps.split_first() else {
            return (self.visit)(document, node).map(|()| 1);
        };
        if let Some(text) = document.node(node).as_str() {
            let holds_data = |embedded: &Document| embedded.root().text().is_none();
            let Some(mut embedded) = Document::parse(text).ok().filter(holds_data) else {
                return Ok(0);
            };
            let top = embedded.root().id();
            let count = self.below(&mut embedded, top, steps)?;
            if embedded.is_edited() {
                document.node_mut(node).set(embedded.to_string());
            }
            return Ok(count);
        }
        let mut children: Vec<NodeId> = (step.find(document.node(node)).iter())
            .filter_map(|child| Some(document.node_mut(node).at([child])?.as_node().id()))
            .collect();
        if children.is_empty() && self.create {
            children.extend(step.create(document, node));
        }
        children.into_iter().map(|child| self.below(document, child, rest)).sum()
    }
}
