//! Lays YAML out as kpt's `yaml.dumps` does: sorted keys, and lists that are not indented.
//! The text ends up inside a string, where any other layout would be a change of data.

use anyhow::{Context, Result};
use krmwasm_sdk::yaml::Scalar;
use starlark::values::dict::DictRef;
use starlark::values::float::StarlarkFloat;
use starlark::values::{Value, ValueLike};

use super::time;
use super::yaml_string::{self, new_line};
use crate::convert::{check_nesting, scalar, sequence};
use crate::dialect::text;

/// A longer key is written after `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

pub fn dump(root: Value<'_>) -> Result<String> {
    let mut out = String::new();
    write(root, if scalar(root).is_some() { 2 } else { 0 }, 0, &mut out)?;
    new_line(0, &mut out);
    Ok(out)
}

/// Writes from the current place. Further lines start at `indent`.
fn write(value: Value<'_>, indent: usize, depth: usize, out: &mut String) -> Result<()> {
    check_nesting(depth)?;
    if let Some(text) = value.unpack_str() {
        yaml_string::write(text, indent, out);
    } else if let Some(dict) = DictRef::from_value(value) {
        mapping(&dict, indent, depth, out)?;
    } else if let Some(items) = sequence(value) {
        out.push_str(if items.is_empty() { "[]" } else { "" });
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                new_line(indent, out);
            }
            out.push_str("- ");
            write(*item, indent + 2, depth + 1, out)?;
        }
    } else {
        out.push_str(&spelling(value)?);
    }
    Ok(())
}

/// For a scalar that is not a string.
fn spelling(value: Value<'_>) -> Result<String> {
    let spelling = match (value.downcast_ref(), scalar(value)) {
        (Some(&StarlarkFloat(number)), _) => Some(match text::bare_float(number).as_str() {
            "nan" => ".nan".into(),
            "+inf" => ".inf".into(),
            "-inf" => "-.inf".into(),
            finite => finite.into(),
        }),
        (_, Some(Scalar::Null)) => Some("null".into()),
        (_, Some(Scalar::Bool(flag))) => Some(flag.to_string()),
        (_, Some(Scalar::Int(number))) => Some(number.to_string()),
        _ => time::rfc3339(value),
    };
    spelling.with_context(|| {
        format!(
            "yaml.dumps: YAML cannot hold this {}: use a dict, list, string, 64-bit number, bool or None",
            value.get_type()
        )
    })
}

fn mapping(dict: &DictRef<'_>, indent: usize, depth: usize, out: &mut String) -> Result<()> {
    let mut entries: Vec<_> = dict.iter().collect();
    entries.sort_by_cached_key(|(key, _)| sort_key(*key));
    out.push_str(if entries.is_empty() { "{}" } else { "" });
    for (index, (key, value)) in entries.into_iter().enumerate() {
        if index > 0 {
            new_line(indent, out);
        }
        match key.unpack_str() {
            Some(key) if key.len() > LONGEST_SIMPLE_KEY || key.contains(['\n', '\r']) => {
                out.push_str("? ");
                yaml_string::write(key, indent + 2, out);
                new_line(indent, out);
                out.push_str(": ");
                write(value, indent + 2, depth + 1, out)?;
                continue;
            }
            Some(key) => out.push_str(&yaml_string::inline(key)),
            None => out.push_str(&spelling(key)?),
        }
        out.push(':');
        let items = sequence(value).map(<[_]>::len);
        let inner = if items.is_some() { indent } else { indent + 2 };
        match items.or_else(|| Some(DictRef::from_value(value)?.len())) {
            Some(1..) => new_line(inner, out),
            _ => out.push(' '),
        }
        write(value, inner, depth + 1, out)?;
    }
    Ok(())
}

/// One part of a key, in the order in which they sort.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A key that is a number or boolean.
    Value(i128),
    Punctuation(char),
    /// Its value, and how many digits spell it.
    Digits(u64, usize),
    Letter(char),
}

fn sort_key(key: Value<'_>) -> Vec<Rank> {
    let mut ranks = Vec::new();
    match scalar(key) {
        Some(Scalar::Bool(flag)) => ranks.push(Rank::Value(flag.into())),
        Some(Scalar::Int(number)) => ranks.push(Rank::Value(number)),
        _ => {}
    }
    for character in key.unpack_str().unwrap_or_default().chars() {
        match (character.to_digit(10), ranks.last_mut()) {
            (Some(digit), Some(Rank::Digits(number, length))) => {
                *number = number.saturating_mul(10).saturating_add(digit.into());
                *length += 1;
            }
            (Some(digit), _) => ranks.push(Rank::Digits(digit.into(), 1)),
            (None, _) if character.is_alphabetic() => ranks.push(Rank::Letter(character)),
            (None, _) => ranks.push(Rank::Punctuation(character)),
        }
    }
    ranks
}
