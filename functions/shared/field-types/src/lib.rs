//! Writes text into a field as the type that the field needs.
//!
//! Configs hold only text, so `3` may be meant as a number of replicas or as a label.

use std::collections::BTreeMap;

use krmwasm_function_core_schemas as core_schemas;
use krmwasm_sdk::yaml::{Document, Node, NodeId, Path, Scalar, Segment};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    String,
    NumberOrBoolean,
}

/// Knows the types of Kubernetes' fields. It keeps the schemas that it has decoded.
#[derive(Default)]
pub struct FieldTypes {
    definitions: BTreeMap<String, Document>,
    /// By a kind's definition and a field's path. The same fields are set in many resources.
    known: BTreeMap<(&'static str, Path), Option<Type>>,
}

impl FieldTypes {
    /// Puts `text` in a field. `is_string` decides if the field's type is unknown and `text` could
    /// be a number, boolean or null. Returns whether anything changed.
    pub fn put(
        &mut self,
        document: &mut Document,
        field: NodeId,
        text: &str,
        is_string: impl FnOnce(Node<'_>) -> bool,
    ) -> bool {
        let node = document.node(field);
        (node.text() != Some(text) || node.is_null())
            && self.overwrite(document, field, text, is_string)
    }

    /// Like [`put`](Self::put), but a field that already has the text may still change its type.
    pub fn overwrite(
        &mut self,
        document: &mut Document,
        field: NodeId,
        text: &str,
        is_string: impl FnOnce(Node<'_>) -> bool,
    ) -> bool {
        let node = document.node(field);
        let as_string = text.is_empty()
            || matches!(Scalar::of_plain(text), Scalar::Str(_))
            || self
                .type_of(document, field)
                .map_or_else(|| is_string(node), |needed| needed == Type::String);
        let mut node = document.node_mut(field);
        if as_string { node.set(text) } else { node.set_plain(text) }
    }

    /// Quotes the numbers and booleans below `top` that stand where Kubernetes needs a string.
    pub fn quote_strings(&mut self, document: &mut Document, top: NodeId) {
        let is_typed =
            |node: &Node<'_>| !matches!(node.scalar(), None | Some(Scalar::Null | Scalar::Str(_)));
        let typed: Vec<_> =
            document.node(top).descendants().filter(is_typed).map(Node::id).collect();
        for field in typed {
            if self.type_of(document, field) == Some(Type::String) {
                let text = document.node(field).text().unwrap_or_default().to_owned();
                document.node_mut(field).set(text);
            }
        }
    }

    /// Whether a mapping or list in this field is sure to be invalid.
    pub fn takes_only_scalars(&mut self, document: &Document, field: NodeId) -> bool {
        let path = document.node(field).path();
        is_label_or_annotation(path.segments()) || self.declared_type(document, path).is_some()
    }

    fn type_of(&mut self, document: &Document, field: NodeId) -> Option<Type> {
        let path = document.node(field).path();
        let by_convention = is_string_by_convention(path.segments()).then_some(Type::String);
        self.declared_type(document, path).or(by_convention)
    }

    fn declared_type(&mut self, document: &Document, path: Path) -> Option<Type> {
        let [api_version, kind] = ["apiVersion", "kind"].map(|key| document.root().text_at([key]));
        let key = (core_schemas::kind(api_version?, kind?)?.definition_name, path);
        if let Some(known) = self.known.get(&key) {
            return *known;
        }
        let found = self.type_in(key.0, key.1.segments());
        self.known.insert(key, found);
        found
    }

    fn type_in(&mut self, definition: &str, mut path: &[Segment<'_>]) -> Option<Type> {
        // A quantity is declared as a string, but takes a number as well.
        if definition.ends_with(".Quantity") {
            return None;
        }
        if !self.definitions.contains_key(definition) {
            let parsed = Document::parse(core_schemas::definition_text(definition)?).ok()?;
            self.definitions.insert(definition.into(), parsed);
        }
        let mut schema = self.definitions.get(definition)?.root();
        loop {
            if let Some(reference) = schema.text_at(["$ref"]) {
                let next = reference.rsplit('/').next()?.to_owned();
                return self.type_in(&next, path);
            }
            schema = match path.split_off_first() {
                Some(Segment::Index(_)) => schema.get("items")?,
                Some(Segment::Key(key)) => {
                    schema.at(["properties", key]).or(schema.get("additionalProperties"))?
                }
                None => break,
            };
        }
        match schema.text_at(["type"])? {
            "string" if schema.text_at(["format"]) != Some("int-or-string") => Some(Type::String),
            "string" | "integer" | "number" | "boolean" => Some(Type::NumberOrBoolean),
            _ => None,
        }
    }
}

fn is_label_or_annotation(path: &[Segment<'_>]) -> bool {
    let [.., Segment::Key(owner), Segment::Key(map), Segment::Key(_)] = path else { return false };
    map == "matchLabels" || (owner == "metadata" && (map == "labels" || map == "annotations"))
}

/// The fields that custom resources borrow from the built-in kinds, and a Kptfile's `configMap`.
fn is_string_by_convention(path: &[Segment<'_>]) -> bool {
    use Segment::{Index, Key};
    const STRING_MAPS: [&str; 4] = ["labels", "annotations", "matchLabels", "nodeSelector"];
    match path {
        [.., Key(key)] if key == "name" || key == "namespace" => true,
        [.., Key(map), Key(_)] if STRING_MAPS.contains(&&**map) => true,
        [.., Key(list), Index(_)] => list == "args" || list == "command",
        [.., Key(list), Index(_), Key(key)] => list == "env" && key == "value",
        [.., Key(pipeline), Key(_), Index(_), Key(map), Key(_)] => {
            pipeline == "pipeline" && map == "configMap"
        }
        _ => false,
    }
}

/// Whether a field of unknown type stays a string when it is given `text`. It does if it is in
/// quotes, or if reading `text` as a number or boolean would lose its spelling, as with `1.10`.
pub fn stays_string(field: Node<'_>, text: &str) -> bool {
    (field.as_str().is_some() || field.is_null()) && (loses_spelling(text) || field.is_quoted())
}

/// Whether `text` without quotes reads as a value that is spelled another way, as `007` does.
pub fn loses_spelling(text: &str) -> bool {
    match Scalar::of_plain(text) {
        Scalar::Null => text != "null",
        Scalar::Bool(value) => text != value.to_string(),
        Scalar::Int(value) => text != value.to_string(),
        Scalar::Float(value) => text != format!("{value:?}"),
        Scalar::Str(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Puts `text` in the field that is marked `# here`, and returns that field as JSON.
    fn put(kind: &str, body: &str, text: &str) -> String {
        let (api_version, kind) = kind.split_once(' ').unwrap();
        let source = format!("apiVersion: {api_version}\nkind: {kind}\n{body}");
        let mut document = Document::parse(&source).unwrap();
        let field = document.root().descendants().find(|n| n.comment().is_some()).unwrap().id();
        FieldTypes::default().put(&mut document, field, text, |node| stays_string(node, text));
        document.node(field).to_value().to_string()
    }

    #[test]
    fn a_built_in_kind_follows_its_schema() {
        for (kind, body, text, expected) in [
            ("apps/v1 Deployment", "spec:\n  replicas: REPLICAS # here", "3", "3"),
            ("apps/v1 Deployment", "spec:\n  replicas: '' # here", "3", "3"),
            ("apps/v1 Deployment", "spec:\n  paused: false # here", "true", "true"),
            ("v1 ConfigMap", "data:\n  debug: off-ish # here", "true", "\"true\""),
            ("v1 ConfigMap", "data:\n  size: 1 # here", "2", "\"2\""),
            ("v1 Service", "spec:\n  selector:\n    rev: a # here", "7", "\"7\""),
            ("v1 Service", "spec:\n  ports:\n  - targetPort: 'http' # here", "80", "80"),
            ("v1 Pod", "spec:\n  hostname: a # here", "null", "\"null\""),
            ("v1 Pod", "spec:\n  overhead:\n    cpu: 500m # here", "2", "2"),
            ("v1 Pod", "spec:\n  overhead:\n    cpu: '1' # here", "2", "\"2\""),
        ] {
            assert_eq!(put(kind, body, text), expected, "{body}");
        }
    }

    #[test]
    fn a_custom_kind_follows_convention_and_then_its_spelling() {
        for (body, text, expected) in [
            ("metadata:\n  name: a # here", "1", "\"1\""),
            ("pod:\n  labels:\n    rev: a # here", "1", "\"1\""),
            ("env:\n- value: a # here", "1", "\"1\""),
            ("args:\n- a # here", "1", "\"1\""),
            ("size: unset # here", "1", "1"),
            ("size: 'unset' # here", "1", "\"1\""),
            ("size: 1 # here", "", "\"\""),
            ("version: latest # here", "1.10", "\"1.10\""),
            ("country: se # here", "no", "\"no\""),
            ("ratio: 0.5 # here", "1.10", "1.1"),
        ] {
            assert_eq!(put("example.test/v1 Widget", body, text), expected, "{body}");
        }
    }
}
