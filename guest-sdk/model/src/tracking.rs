//! The annotations that tell a function where a resource came from. They exist only on the wire.

use std::borrow::Cow;

use krmwasm_yaml::{self as yaml, Document, Node};

use crate::Identity;
use crate::annotation::{
    self, ID, INDEX, LEGACY_ID, LEGACY_INDEX, LEGACY_PATH, PACKAGE_PATH, PATH,
};

const ANNOTATIONS: [&str; 2] = ["metadata", "annotations"];

/// The tracking annotations of one item. Each may be absent, and a function may have changed any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stamp<'a> {
    /// See [`PACKAGE_PATH`].
    pub package: Option<Cow<'a, str>>,
    /// [`PATH`] and [`LEGACY_PATH`].
    pub paths: [Option<Cow<'a, str>>; 2],
    /// [`INDEX`] and [`LEGACY_INDEX`].
    pub indexes: [Option<Cow<'a, str>>; 2],
    /// See [`ID`].
    pub id: Option<Cow<'a, str>>,
    /// See [`LEGACY_ID`].
    pub legacy_id: Option<Cow<'a, str>>,
}

/// In the order in which they are written.
const KEYS: [&str; 7] = [PATH, INDEX, LEGACY_PATH, LEGACY_INDEX, PACKAGE_PATH, ID, LEGACY_ID];

impl<'a> Stamp<'a> {
    /// The stamp of the resource at `index` in `path`.
    pub fn at(path: &'a str, index: Option<usize>) -> Self {
        let (path, index) = (Some(path.into()), index.map(|index| index.to_string().into()));
        Self { paths: [path.clone(), path], indexes: [index.clone(), index], ..Self::default() }
    }

    /// The values of [`KEYS`].
    fn values(&self) -> [Option<&str>; 7] {
        let Self { package, paths, indexes, id, legacy_id } = self;
        [&paths[0], &indexes[0], &paths[1], &indexes[1], package, id, legacy_id]
            .map(Option::as_deref)
    }

    fn of_values(values: [Option<Cow<'a, str>>; 7]) -> Self {
        let [path, index, legacy_path, legacy_index, package, id, legacy_id] = values;
        Self { package, paths: [path, legacy_path], indexes: [index, legacy_index], id, legacy_id }
    }

    /// The stamp on the item whose top mapping is `root`.
    pub fn read(root: Node<'a>) -> Self {
        let mut values = [const { None }; 7];
        for (key, value) in root.at(ANNOTATIONS).into_iter().flat_map(Node::entries) {
            if let Some(at) = KEYS.iter().position(|own| *own == key) {
                values[at] = value
                    .text()
                    .filter(|_| !value.is_null() && value.text() != Some(""))
                    .map(Cow::from);
            }
        }
        Self::of_values(values)
    }

    /// A copy that borrows nothing.
    pub fn detached(&self) -> Stamp<'static> {
        Stamp::of_values(self.values().map(|value| Some(value?.to_owned().into())))
    }

    /// Makes `document` bear this stamp.
    pub fn apply(&self, mut document: Document) -> Result<Document, yaml::Error> {
        if *self == Self::default() {
            return Ok(document);
        }
        let mut root = document.root_mut();
        let mut annotations = root.make(ANNOTATIONS)?;
        for (key, value) in KEYS.into_iter().zip(self.values()) {
            match value {
                Some(value) => annotations.make([key])?.set_str(value),
                None => annotations.remove(key),
            };
        }
        Ok(document)
    }

    /// Whether [`Stamp::read`] covers the annotation `key`.
    pub fn has_key(key: &str) -> bool {
        KEYS.contains(&key)
    }
}

/// Gives a returned item the bookkeeping of its `original` in place of that on the wire, and removes
/// whatever was there only to hold it.
pub fn undo(document: &mut Document, original: Option<Node<'_>>) {
    let own = original.and_then(|root| root.at(ANNOTATIONS));
    let saved = own.into_iter().flat_map(Node::entries).filter(|entry| Stamp::has_key(entry.0));
    for (key, value) in saved {
        if let Ok(mut node) = document.root_mut().make(["metadata", "annotations", key]) {
            node.copy_from(value);
        }
    }
    let is_added =
        |key: &str| annotation::is_internal(key) && own.is_none_or(|own| own.get(key).is_none());
    remove_where(document, original, is_added);
}

/// Removes the annotations that `unwanted` picks. Emptied mappings go too, or become what they were
/// in `original`.
pub fn remove_where(
    document: &mut Document,
    original: Option<Node<'_>>,
    unwanted: impl Fn(&str) -> bool,
) {
    let annotations = document.root().at(ANNOTATIONS);
    let keys = annotations.into_iter().flat_map(Node::entries).map(|entry| entry.0);
    let has_unwanted = keys.into_iter().any(&unwanted);
    // A function may have stripped the stamp itself, and left the mapping that held it.
    let was_stamped = has_unwanted || original.is_some();
    let mut root = document.root_mut();
    if let Some(mut annotations) = root.at(ANNOTATIONS).filter(|_| has_unwanted) {
        annotations.retain_keys(|key| !unwanted(key));
    }
    let is_blank =
        |node: &Node<'_>| node.is_null() || (node.is_mapping() && node.entries().len() == 0);
    for depth in [2, 1] {
        let path = &ANNOTATIONS[..depth];
        if !root.as_node().at(path).is_none_or(|node| is_blank(&node)) {
            break;
        }
        if let Some(blank) = original.and_then(|root| root.at(path)).filter(is_blank) {
            if let Ok(mut node) = root.make(path) {
                node.copy_from(blank);
            }
        } else if let Some(mut parent) = root.at(&path[..depth - 1]).filter(|_| was_stamped) {
            parent.remove(path[depth - 1]);
        }
    }
}

/// The file for a resource that names none: `namespace/kind_name.yaml`.
pub fn default_path(root: Node<'_>) -> String {
    // A name is one part of a path on every system, whatever it holds.
    let part = |text: &str| {
        let safe = text.replace(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c), "_");
        safe.strip_prefix('.').map(|rest| format!("_{rest}")).unwrap_or(safe)
    };
    let [_, kind, namespace, name] = Identity::parts(root).map(part);
    // A file name has at most 255 bytes. Resources that get the same one share the file.
    let mut stem = format!("{}_{name}", kind.to_lowercase());
    stem.truncate(stem.floor_char_boundary(255 - ".yaml".len()));
    match namespace.as_str() {
        "" => format!("{stem}.yaml"),
        namespace => format!("{namespace}/{stem}.yaml"),
    }
}
