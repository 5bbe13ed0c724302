//! kustomize's field paths, such as `spec.containers.[name=app].env.*.value`.

use std::fmt;

use krmwasm_function_go_regex::{self as go_regex, Regex, is_expression};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Segment;

use crate::{Generation, config};

pub struct FieldPath {
    text: String,
    pub steps: Vec<Step>,
}

pub enum Step {
    /// A mapping's key, a list's index, or `-` for its last item.
    Key(String),
    /// Taken as a key, but it looks like another notation's `labels["a.b"]` or `ports[0]`.
    Subscript(String),
    EveryItem,
    /// `[key=value]`, or `[=value]` in a list of scalars.
    Items {
        key: String,
        value: String,
        matching: Matching,
    },
}

/// Which items `[key=value]` leads to.
pub enum Matching {
    FirstEqual,
    /// The equal ones, and those in which the value is found as a regular expression.
    All(Option<Regex>),
    /// Those in which the value is found, since to kustomize every value is a regular expression.
    Containing,
}

impl FieldPath {
    /// An absent or empty `field` means the resource's name.
    pub fn read(field: &Field<'_>, generation: Generation) -> Result<Self> {
        Ok(Self::parse(config::text(field)?, generation))
    }

    pub fn parse(text: &str, generation: Generation) -> Self {
        let text = if text.is_empty() { "metadata.name" } else { text };
        let mut parts: Vec<String> = Vec::new();
        for piece in text.split('.') {
            match parts.last_mut() {
                Some(last) if last.ends_with('\\') => {
                    last.pop();
                    last.extend([".", piece]);
                }
                Some(last) if last.starts_with('[') && !last.trim_end().ends_with(']') => {
                    last.extend([".", piece]);
                }
                _ => parts.push(piece.into()),
            }
        }
        let parts = parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty());
        Self { text: text.into(), steps: parts.map(|part| Step::parse(part, generation)).collect() }
    }

    /// Whether the value at the path holds the annotations that the host adds.
    pub fn encloses_annotations(&self) -> bool {
        self.steps.len() <= 2
            && (self.steps.iter().zip(["metadata", "annotations"]))
                .all(|(step, wanted)| matches!(step, Step::Key(key) if key == wanted))
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Step {
    fn parse(part: &str, generation: Generation) -> Self {
        let bracketed = part.strip_prefix('[').and_then(|part| part.strip_suffix(']'));
        match bracketed.map(|inside| inside.split_once('=').ok_or(inside)) {
            Some(Ok((key, value))) => {
                // What does not compile, such as `*.example.com`, can still be matched as it is.
                let compile = || go_regex::compile(value).ok();
                let matching = match generation {
                    Generation::First => Matching::FirstEqual,
                    _ if is_expression(value) => Matching::All(compile()),
                    Generation::Kustomize if value.contains('.') => Matching::All(compile()),
                    Generation::Kustomize => Matching::Containing,
                    _ => Matching::All(None),
                };
                Self::Items { key: key.into(), value: value.into(), matching }
            }
            Some(Err(key)) if key.starts_with(['"', '\'']) => Self::Subscript(key.into()),
            Some(Err(key)) => Self::Key(key.into()),
            None if part == "*" => Self::EveryItem,
            None if part.contains(['[', ']']) || part.starts_with(['"', '\'']) => {
                Self::Subscript(part.into())
            }
            None => Self::Key(part.into()),
        }
    }

    /// The children of `node` that the step leads to.
    pub fn find(&self, node: Node<'_>) -> Vec<Segment<'_>> {
        let count = node.items().len();
        let indexes: Vec<usize> = match self {
            Self::Key(key) | Self::Subscript(key) if node.get(key).is_some() => {
                return vec![key.into()];
            }
            Self::Subscript(_) => Vec::new(),
            Self::Key(key) if key == "-" => count.checked_sub(1).into_iter().collect(),
            Self::Key(key) => key.parse().into_iter().filter(|index| *index < count).collect(),
            Self::EveryItem => (0..count).collect(),
            Self::Items { key, value, matching } => {
                let texts = node.items().enumerate().filter_map(|(index, item)| {
                    Some((index, if key.is_empty() { item } else { item.get(key)? }.text()?))
                });
                let matches = |text: &str| match matching {
                    Matching::All(Some(expression)) => text == value || expression.is_match(text),
                    Matching::Containing => text.contains(value),
                    Matching::FirstEqual | Matching::All(None) => text == value,
                };
                let most = if matches!(matching, Matching::FirstEqual) { 1 } else { count };
                texts.filter(|(_, text)| matches(text)).map(|(index, _)| index).take(most).collect()
            }
        };
        indexes.into_iter().map(Segment::Index).collect()
    }
}
