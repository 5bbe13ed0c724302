//! `encoding/yaml.star`

use anyhow::Context;
use krmwasm_sdk::yaml::{Node, Scalar, Stream};
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::{Heap, Value};

use crate::convert::to_starlark_with;

#[starlark_module]
pub fn members(builder: &mut GlobalsBuilder) {
    fn loads<'v>(source: &str, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        let stream = Stream::parse_with_repeated_keys(source).context("yaml.loads")?;
        let first = stream.documents.iter().find(|document| !document.is_empty());
        Ok(first.map_or(Value::new_none(), |first| to_starlark_with(first.root(), heap, key)))
    }

    fn dumps(source: Value) -> anyhow::Result<String> {
        super::yaml_layout::dump(source)
    }
}

/// A key that is a whole number is an int, as in kpt. `on` stays a word: kpt would make it `true`.
fn key<'v>(key: Node<'_>, heap: Heap<'v>) -> Value<'v> {
    match key.scalar() {
        Some(Scalar::Int(number)) if let Ok(number) = i64::try_from(number) => heap.alloc(number),
        _ if let Some(flag @ ("true" | "false")) = key.text().filter(|_| !key.is_quoted()) => {
            Value::new_bool(flag == "true")
        }
        _ => heap.alloc(key.text().unwrap_or_default()),
    }
}
