//! YAML data to Starlark values, and back.

use anyhow::{Result, anyhow, bail, ensure};
use krmwasm_sdk::yaml::{self, Document, Node, Path, Scalar, Segment};
use starlark::values::bytes::StarlarkBytes;
use starlark::values::dict::{AllocDict, DictRef};
use starlark::values::float::StarlarkFloat;
use starlark::values::list::{AllocList, ListRef};
use starlark::values::tuple::TupleRef;
use starlark::values::{Heap, UnpackValue, Value, ValueLike};

use crate::limits::MAX_NESTING;
use crate::modules::time;

/// Floats up to this size hold every whole number.
const EXACT_FLOATS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

pub fn to_starlark<'v>(node: Node<'_>, heap: Heap<'v>) -> Value<'v> {
    to_starlark_with(node, heap, |key, heap| heap.alloc(key.text().unwrap_or_default()))
}

/// `key` converts a mapping's keys. Of two that are equal, the later one's value counts.
pub fn to_starlark_with<'v>(
    node: Node<'_>,
    heap: Heap<'v>,
    key: fn(Node<'_>, Heap<'v>) -> Value<'v>,
) -> Value<'v> {
    let child = |child| to_starlark_with(child, heap, key);
    match node.scalar() {
        Some(Scalar::Null) => Value::new_none(),
        Some(Scalar::Bool(value)) => Value::new_bool(value),
        Some(Scalar::Int(value)) if value < 0 => heap.alloc(value as i64),
        Some(Scalar::Int(value)) => heap.alloc(value as u64),
        Some(Scalar::Float(value)) => heap.alloc(value),
        Some(Scalar::Str(text)) => heap.alloc(text),
        None if node.is_mapping() => {
            heap.alloc(AllocDict(node.pairs().map(|(name, value)| (key(name, heap), child(value)))))
        }
        None => heap.alloc(AllocList(node.items().map(child))),
    }
}

/// The YAML scalar for a value, if it is one. A whole float is written as an int, so that
/// `replicas / 2` is a valid count.
pub fn scalar(value: Value<'_>) -> Option<Scalar<'_>> {
    if let Some(text) = value.unpack_str() {
        Some(Scalar::Str(text))
    } else if let Some(flag) = value.unpack_bool() {
        Some(Scalar::Bool(flag))
    } else if let Some(&StarlarkFloat(number)) = value.downcast_ref() {
        let whole = number.fract() == 0.0 && number.abs() <= EXACT_FLOATS;
        Some(if whole { Scalar::Int(number as i128) } else { Scalar::Float(number) })
    } else if let Ok(Some(number)) = i64::unpack_value(value) {
        Some(Scalar::Int(number.into()))
    } else if let Ok(Some(number)) = u64::unpack_value(value) {
        Some(Scalar::Int(number.into()))
    } else {
        value.is_none().then_some(Scalar::Null)
    }
}

/// The items of a list or tuple.
pub fn sequence<'v>(value: Value<'v>) -> Option<&'v [Value<'v>]> {
    ListRef::from_value(value)
        .map(ListRef::content)
        .or_else(|| TupleRef::from_value(value).map(TupleRef::content))
}

/// The content of a string or of bytes.
pub fn bytes_of(value: Value<'_>) -> Result<&[u8]> {
    let bytes = value.downcast_ref().map(StarlarkBytes::as_bytes);
    bytes
        .or(value.unpack_str().map(str::as_bytes))
        .ok_or_else(|| anyhow!("got {}, want a string", value.get_type()))
}

pub fn check_nesting(depth: usize) -> Result<()> {
    ensure!(
        depth < MAX_NESTING,
        "the value holds itself, or is nested more than {MAX_NESTING} deep"
    );
    Ok(())
}

/// `place` says in errors where the value was going.
pub fn to_document(value: Value<'_>, place: &Path) -> Result<Document> {
    let mut converter = Converter { place, path: Vec::new(), beyond_json: Vec::new() };
    let mut document = Document::from_value(&converter.data(value)?);
    for (path, spelling) in converter.beyond_json {
        document.root_mut().make(path)?.set_plain(spelling);
    }
    Ok(document)
}

struct Converter<'a, 'v> {
    place: &'a Path,
    path: Vec<Segment<'v>>,
    /// The infinities and NaNs, and where they belong.
    beyond_json: Vec<(Vec<Segment<'v>>, &'static str)>,
}

impl<'v> Converter<'_, 'v> {
    fn data(&mut self, value: Value<'v>) -> Result<yaml::Value> {
        check_nesting(self.path.len())?;
        Ok(match scalar(value) {
            Some(Scalar::Null) => yaml::Value::Null,
            Some(Scalar::Bool(flag)) => flag.into(),
            Some(Scalar::Int(number)) if number < 0 => (number as i64).into(),
            Some(Scalar::Int(number)) => (number as u64).into(),
            Some(Scalar::Float(number)) if number.is_finite() => number.into(),
            Some(Scalar::Float(number)) => {
                let spelling = if number.is_nan() {
                    ".nan"
                } else if number < 0.0 {
                    "-.inf"
                } else {
                    ".inf"
                };
                self.beyond_json.push((self.path.clone(), spelling));
                yaml::Value::Null
            }
            Some(Scalar::Str(text)) => text.into(),
            None if let Some(dict) = DictRef::from_value(value) => self.mapping(&dict)?,
            None if let Some(items) = sequence(value) => {
                let items =
                    items.iter().enumerate().map(|(index, item)| self.child(index.into(), *item));
                items.collect::<Result<_>>()?
            }
            None => time::rfc3339(value).ok_or_else(|| self.unwritable("value", value))?.into(),
        })
    }

    fn child(&mut self, segment: Segment<'v>, value: Value<'v>) -> Result<yaml::Value> {
        self.path.push(segment);
        let data = self.data(value)?;
        self.path.pop();
        Ok(data)
    }

    fn mapping(&mut self, dict: &DictRef<'v>) -> Result<yaml::Value> {
        let mut entries = yaml::Map::with_capacity(dict.len());
        for (key, value) in dict.iter() {
            let key = match scalar(key) {
                Some(Scalar::Str(text)) => text.to_owned(),
                Some(_) => key.to_json()?,
                None => bail!(self.unwritable("key", key)),
            };
            entries.insert(key.clone(), self.child(key.into(), value)?);
        }
        Ok(entries.into())
    }

    fn unwritable(&self, role: &str, value: Value<'_>) -> anyhow::Error {
        let path: Path = self.place.segments().iter().chain(&self.path).cloned().collect();
        let place = if path.segments().is_empty() { String::new() } else { format!(" at {path}") };
        anyhow!(
            "the {role}{place} is of type {}, which YAML cannot hold: use a dict, list, string, 64-bit number, bool or None",
            value.get_type()
        )
    }
}
