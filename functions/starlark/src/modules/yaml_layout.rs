//! Lays YAML out as kpt's `yaml.dumps` does. The text ends up inside a string, where any other
//! layout would be a change of data.

use anyhow::{Context, Result};
use krmwasm_sdk::yaml::Scalar;
use krmwasm_sdk::yaml::layout::{self, Data, Shape, Word};
use starlark::values::dict::DictRef;
use starlark::values::float::StarlarkFloat;
use starlark::values::{Value, ValueLike};

use super::time;
use crate::convert::{check_nesting, scalar, sequence};

pub fn dump(root: Value<'_>) -> Result<String> {
    let mut out = String::new();
    layout::write(Dumped(root), &mut out)?;
    Ok(out)
}

#[derive(Clone, Copy)]
struct Dumped<'v>(Value<'v>);

impl<'v> Data<'v> for Dumped<'v> {
    type Error = anyhow::Error;

    fn shape(self, depth: usize) -> Result<Shape<'v, Self>> {
        check_nesting(depth)?;
        Ok(if let Some(dict) = DictRef::from_value(self.0) {
            let entries = dict.iter().map(|(key, value)| Ok((word(key)?, Self(value))));
            Shape::Mapping(entries.collect::<Result<_>>()?)
        } else if let Some(items) = sequence(self.0) {
            Shape::List(items.iter().copied().map(Self).collect())
        } else {
            Shape::Scalar(word(self.0)?)
        })
    }
}

fn word(value: Value<'_>) -> Result<Word<'_>> {
    if let Some(text) = value.unpack_str() {
        return Ok(Word::String(text.into()));
    }
    let spelling = match (value.downcast_ref(), scalar(value)) {
        (Some(&StarlarkFloat(number)), _) => Some(match number {
            f64::INFINITY => ".inf".into(),
            f64::NEG_INFINITY => "-.inf".into(),
            _ if number.is_nan() => ".nan".into(),
            _ => layout::float(number),
        }),
        (_, Some(Scalar::Null)) => Some("null".into()),
        (_, Some(Scalar::Bool(flag))) => Some(flag.to_string()),
        (_, Some(Scalar::Int(number))) => Some(number.to_string()),
        _ => time::rfc3339(value),
    };
    spelling.map(|text| Word::Bare(text.into())).with_context(|| {
        format!(
            "yaml.dumps: YAML cannot hold this {}: use a dict, list, string, 64-bit number, bool or None",
            value.get_type()
        )
    })
}
