//! Changes every field at a path such as `spec/containers[]/image`, with no need to collect them first.
//!
//! ```
//! use krmwasm_sdk::prelude::*;
//!
//! let mut pod = Resource::parse("spec: {containers: [{image: a}, {image: b}]}")?;
//! visit::existing("spec/containers[]/image").visit(&mut pod, &mut |mut image| {
//!     let mirrored = format!("mirror/{}", image.text()?);
//!     image.set(mirrored).map(drop)
//! })?;
//! assert_eq!(pod.document().to_string(), "spec: {containers: [{image: mirror/a}, {image: mirror/b}]}");
//! # Ok::<(), Error>(())
//! ```

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::yaml::{self, Node, NodeId, Segment, Value};
use crate::{Resource, Result};

/// What to do at each field.
pub type Edit<'a> = &'a mut dyn FnMut(Place<'_>) -> Result<()>;

/// A path of keys, parted by `/`. A list on the way stands for each of its items, as does a last key
/// that ends with `[]`. A list is never created. `\/` is a slash within a key.
#[derive(Clone, Copy, Debug)]
pub struct Target<'p> {
    path: &'p str,
    /// How many of the first keys must be there already.
    required: usize,
}

/// The fields at `path` that hold something.
pub const fn existing(path: &str) -> Target<'_> {
    created_below(usize::MAX, path)
}

/// The fields at `path`, whether or not they exist yet.
pub const fn created(path: &str) -> Target<'_> {
    created_below(0, path)
}

/// The fields at `path`, where its first `required` keys exist.
pub const fn created_below(required: usize, path: &str) -> Target<'_> {
    Target { path, required }
}

impl Target<'_> {
    /// Calls `edit` for each field. Nothing is created until `edit` sets a value.
    pub fn visit(self, resource: &mut Resource, edit: Edit<'_>) -> Result<()> {
        let root = resource.root().id();
        Walk { resource, trail: Vec::new(), edit }.descend(Some(root), self, false)
    }
}

/// The first key, whether it ends with `[]`, and the rest of the path.
fn split_first(path: &str) -> (Cow<'_, str>, bool, &str) {
    let bytes = path.as_bytes();
    let is_separator = |at: &usize| bytes[*at] == b'/' && bytes[..*at].last() != Some(&b'\\');
    let (key, rest) = match (0..bytes.len()).find(is_separator) {
        Some(at) => (&path[..at], &path[at + 1..]),
        None => (path, ""),
    };
    let (key, is_list) = key.strip_suffix("[]").map_or((key, false), |key| (key, true));
    (if key.contains('\\') { key.replace("\\/", "/").into() } else { key.into() }, is_list, rest)
}

struct Walk<'a, 'p> {
    resource: &'a mut Resource,
    trail: Vec<Segment<'p>>,
    edit: Edit<'a>,
}

impl<'p> Walk<'_, 'p> {
    fn descend(&mut self, id: Option<NodeId>, rest: Target<'p>, is_list: bool) -> Result<()> {
        let node = id.map(|id| self.resource.document().node(id));
        if let Some(list) = node.filter(|n| n.is_sequence() && (is_list || !rest.path.is_empty())) {
            let (list, length) = (list.id(), list.items().len());
            for index in 0..length {
                let item = self.resource.document().node(list).get(index);
                if let Some(item) = item.filter(|item| !item.is_null()).map(Node::id) {
                    self.step(index.into(), Some(item), rest, false)?;
                }
            }
            return Ok(());
        }
        if rest.path.is_empty() {
            return (self.edit)(Place { resource: self.resource, path: &self.trail });
        }
        let (key, is_list, path) = split_first(rest.path);
        let child = node.and_then(|node| node.get(&*key)).filter(|child| !child.is_null());
        if child.is_none() && (rest.required > 0 || rest.path.contains("[]")) {
            return Ok(());
        }
        let rest = Target { path, required: rest.required.saturating_sub(1) };
        self.step(Segment::Key(key), child.map(Node::id), rest, is_list)
    }

    fn step(
        &mut self,
        segment: Segment<'p>,
        id: Option<NodeId>,
        rest: Target<'p>,
        is_list: bool,
    ) -> Result<()> {
        self.trail.push(segment);
        let outcome = self.descend(id, rest, is_list);
        self.trail.pop();
        outcome
    }
}

/// One field of a resource, which may not exist yet.
pub struct Place<'a> {
    resource: &'a mut Resource,
    path: &'a [Segment<'a>],
}

impl Place<'_> {
    /// What the field holds, unless that is nothing or null.
    pub fn node(&self) -> Option<Node<'_>> {
        self.resource.root().at(self.path).filter(|node| !node.is_null())
    }

    /// The resource that the field is in.
    pub fn resource(&self) -> &Resource {
        self.resource
    }

    /// The nearest mapping around the field.
    pub fn holder(&self) -> Option<Node<'_>> {
        let last_key = self.path.iter().rposition(|segment| matches!(segment, Segment::Key(_)))?;
        self.resource.root().at(&self.path[..last_key])
    }

    /// Calls `edit` for each of `target`'s fields below this one.
    pub fn visit(&mut self, target: Target<'_>, edit: Edit<'_>) -> Result<()> {
        let start = self.node().map(Node::id);
        Walk { resource: self.resource, trail: self.path.to_vec(), edit }
            .descend(start, target, false)
    }

    /// The field's text, which is empty if it holds nothing. A mapping or list is an error.
    pub fn text(&self) -> Result<&str> {
        let Some(node) = self.node() else { return Ok("") };
        node.text().ok_or_else(|| self.resource.error(&yaml::Error::mistyped(node, "a string")))
    }

    /// Gives the field a value, unless it holds a mapping or list. Returns whether that changed it.
    pub fn set(&mut self, value: impl Into<Value>) -> Result<bool> {
        self.text()?;
        self.resource.set(self.path, value)
    }

    /// Sets one key of the mapping in the field. Returns whether that changed it.
    pub fn set_entry(&mut self, key: &str, value: &str) -> Result<bool> {
        let path = self.path.iter().map(Segment::from).chain([key.into()]);
        self.resource.set(path, value)
    }

    /// Sets each of `entries` in the field's mapping. Returns how many changed it.
    pub fn set_entries(&mut self, entries: &BTreeMap<String, String>) -> Result<usize> {
        entries.iter().map(|(key, value)| self.set_entry(key, value).map(usize::from)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set_x(text: &str, target: Target<'_>) -> Result<String> {
        let mut resource = Resource::parse(text)?;
        target.visit(&mut resource, &mut |mut place| place.set("x").map(drop))?;
        Ok(resource.document().to_string())
    }

    #[test]
    fn paths_reach_the_fields_that_they_name() {
        let cases = [
            ("{a: [{b: 1}, {c: 2}, ~]}", existing("a/b"), "{a: [{b: x}, {c: 2}, ~]}"),
            ("{a: [{b: 1}, {c: 2}]}", created("a/b"), "{a: [{b: x}, {c: 2, b: x}]}"),
            ("{a: [1, 2]}", existing("a[]"), "{a: [x, x]}"),
            ("{a: null}", existing("a"), "{a: null}"),
            ("{a: text}", existing("a/b"), "{a: text}"),
            ("{c: 1}", created("a/b[]/c"), "{c: 1}"),
            ("{c: 1}", created_below(1, "a/b"), "{c: 1}"),
            ("{a: {c: 1}}", created_below(1, "a/b"), "{a: {c: 1, b: x}}"),
            ("{a.io/b: {c: 1}}", existing("a.io\\/b/c"), "{a.io/b: {c: x}}"),
            ("{a: &n {b: x}, c: *n}", existing("c/b"), "{a: &n {b: x}, c: *n}"),
        ];
        for (before, target, after) in cases {
            assert_eq!(set_x(before, target).unwrap(), after, "{target:?}");
        }
    }

    #[test]
    fn a_value_of_another_shape_is_never_overwritten() {
        for (text, path) in [("{a: text}", "a/b"), ("{a: {b: 1}}", "a"), ("{a: [1]}", "a")] {
            let error = set_x(text, created(path)).unwrap_err().to_string();
            assert!(error.starts_with("a: "), "{error}");
        }
    }
}
