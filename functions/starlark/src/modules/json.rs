//! `encoding/json.star`

use anyhow::{Context, Result, bail, ensure};
use krmwasm_sdk::sandbox::is_before;
use num_bigint::BigInt;
use serde::de::IgnoredAny;
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::dict::{AllocDict, DictRef};
use starlark::values::float::StarlarkFloat;
use starlark::values::list::AllocList;
use starlark::values::{Heap, Value, ValueLike};

use super::time;
use crate::convert::check_nesting;
use crate::dialect::text;

#[starlark_module]
pub fn members(builder: &mut GlobalsBuilder) {
    fn encode<'v>(
        #[starlark(require = pos)] x: Value<'v>,
        heap: Heap<'v>,
    ) -> anyhow::Result<String> {
        encoded(x, 0, heap)
    }

    fn encode_indent<'v>(
        #[starlark(require = pos)] x: Value<'v>,
        #[starlark(require = named, default = "")] prefix: &str,
        #[starlark(require = named, default = "\t")] indent: &str,
        heap: Heap<'v>,
    ) -> anyhow::Result<String> {
        Ok(indented(&encoded(x, 0, heap)?, prefix, indent))
    }

    fn decode<'v>(
        #[starlark(require = pos)] x: &str,
        default: Option<Value<'v>>,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        match serde_json::from_str::<serde_json::Value>(x) {
            Ok(data) => Ok(decoded(&data, heap)),
            Err(error) => default.with_context(|| format!("json.decode: {error}")),
        }
    }

    fn indent(
        #[starlark(require = pos)] json: &str,
        #[starlark(require = named, default = "")] prefix: &str,
        #[starlark(require = named, default = "\t")] indent: &str,
    ) -> anyhow::Result<String> {
        serde_json::from_str::<IgnoredAny>(json).context("json.indent")?;
        Ok(indented(json, prefix, indent))
    }
}

/// The crate's own conversion rounds an int wider than 64 bits.
fn decoded<'v>(data: &serde_json::Value, heap: Heap<'v>) -> Value<'v> {
    use serde_json::Value::{Array, Number, Object};
    match data {
        Number(number) if let Ok(integer) = number.to_string().parse::<BigInt>() => {
            heap.alloc(integer)
        }
        Array(items) => heap.alloc(AllocList(items.iter().map(|item| decoded(item, heap)))),
        Object(members) => {
            heap.alloc(AllocDict(members.iter().map(|(key, item)| (key, decoded(item, heap)))))
        }
        _ => heap.alloc(data),
    }
}

/// Compact JSON with sorted keys.
fn encoded<'v>(value: Value<'v>, depth: usize, heap: Heap<'v>) -> Result<String> {
    check_nesting(depth)?;
    if let Some(text) = value.unpack_str() {
        quoted(text)
    } else if let Some(number) = value.downcast_ref::<StarlarkFloat>() {
        ensure!(
            number.0.is_finite(),
            "json.encode: cannot encode the float {}",
            text::float(number.0)
        );
        Ok(if is_before((0, 5, 1)) { text::bare_float(number.0) } else { text::float(number.0) })
    } else if let Some(dict) = DictRef::from_value(value) {
        let mut members = Vec::with_capacity(dict.len());
        for (key, item) in dict.iter() {
            let key = key
                .unpack_str()
                .with_context(|| format!("json.encode: the key {key} is not a string"))?;
            members.push((key, format!("{}:{}", quoted(key)?, encoded(item, depth + 1, heap)?)));
        }
        members.sort();
        Ok(format!(
            "{{{}}}",
            members.into_iter().map(|(_, member)| member).collect::<Vec<_>>().join(",")
        ))
    } else if let Some(timestamp) = time::rfc3339(value) {
        quoted(&timestamp)
    } else if matches!(value.get_type(), "NoneType" | "bool" | "int") {
        value.to_json()
    } else if let Ok(items) = value.iterate(heap) {
        let items: Result<Vec<_>> = items.map(|item| encoded(item, depth + 1, heap)).collect();
        Ok(format!("[{}]", items?.join(",")))
    } else {
        bail!("json.encode: cannot encode {} as JSON", value.get_type())
    }
}

/// kpt escapes HTML's characters in exactly the strings that are not all printable ASCII.
/// Doing the same keeps the JSON in already rendered packages as it is.
fn quoted(text: &str) -> Result<String> {
    let mut json = serde_json::to_string(text)?;
    if text.bytes().any(|byte| !(0x20..0x80).contains(&byte)) {
        for special in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
            json = json.replace(special, &format!("\\u{:04x}", u32::from(special)));
        }
    }
    Ok(json)
}

/// Lays out valid JSON again, keeping the spelling and order of its tokens.
fn indented(json: &str, prefix: &str, indent: &str) -> String {
    let new_line = |depth: usize| format!("\n{prefix}{}", indent.repeat(depth));
    let mut result = String::new();
    let (mut depth, mut in_string, mut escaped, mut just_opened) = (0, false, false, false);
    for character in json.chars() {
        if in_string {
            in_string = escaped || character != '"';
            escaped = !escaped && character == '\\';
            result.push(character);
            continue;
        }
        if character.is_ascii_whitespace() {
            continue;
        }
        let closes = matches!(character, '}' | ']');
        depth -= usize::from(closes);
        if closes != just_opened {
            result.push_str(&new_line(depth));
        }
        result.push(character);
        just_opened = matches!(character, '{' | '[');
        depth += usize::from(just_opened);
        match character {
            '"' => in_string = true,
            ':' => result.push(' '),
            ',' => result.push_str(&new_line(depth)),
            _ => {}
        }
    }
    result + &json[json.trim_end().len()..]
}
