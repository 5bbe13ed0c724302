//! Lays data out afresh as Go's tools do: sorted keys, lists that are not indented, no comments.

mod keys;
mod nodes;
mod string;
pub(crate) mod time;

use std::borrow::Cow;

pub(crate) use string::fits_a_block;
use string::new_line;

/// A longer key is written after `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

/// A value that can be laid out.
pub trait Data<'a>: Copy {
    /// Why it cannot be.
    type Error;

    /// What it holds. `depth` counts the collections around it.
    fn shape(self, depth: usize) -> Result<Shape<'a, Self>, Self::Error>;
}

/// One level of a value.
pub enum Shape<'a, T> {
    /// A scalar.
    Scalar(Word<'a>),
    /// Keys with their values, in any order.
    Mapping(Vec<(Word<'a>, T)>),
    /// A list's items.
    List(Vec<T>),
}

/// A scalar.
pub enum Word<'a> {
    /// It gets quotes if it needs them.
    String(Cow<'a, str>),
    /// It is written as it is.
    Bare(Cow<'a, str>),
}

/// Appends `root` as one document, to an `out` that is empty or ends with a line break.
pub fn write<'a, T: Data<'a>>(root: T, out: &mut String) -> Result<(), T::Error> {
    let shape = root.shape(0)?;
    let indent = if matches!(shape, Shape::Scalar(_)) { 2 } else { 0 };
    value(shape, indent, 0, out)?;
    new_line(0, out);
    Ok(())
}

/// A finite number in the shortest digits that read back as it. A whole one has no `.0`.
pub fn float(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent @ (..-4 | 6..)))) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

/// Writes from the current place. Further lines start at `indent`.
fn value<'a, T: Data<'a>>(
    shape: Shape<'a, T>,
    indent: usize,
    depth: usize,
    out: &mut String,
) -> Result<(), T::Error> {
    match shape {
        Shape::Scalar(Word::String(text)) => string::write(&text, indent, out),
        Shape::Scalar(Word::Bare(text)) => out.push_str(&text),
        Shape::Mapping(entries) => mapping(entries, indent, depth, out)?,
        Shape::List(items) => {
            out.push_str(if items.is_empty() { "[]" } else { "" });
            for (index, item) in items.into_iter().enumerate() {
                if index > 0 {
                    new_line(indent, out);
                }
                out.push_str("- ");
                value(item.shape(depth + 1)?, indent + 2, depth + 1, out)?;
            }
        }
    }
    Ok(())
}

fn mapping<'a, T: Data<'a>>(
    mut entries: Vec<(Word<'a>, T)>,
    indent: usize,
    depth: usize,
    out: &mut String,
) -> Result<(), T::Error> {
    entries.sort_by(|a, b| keys::compare(&a.0, &b.0));
    out.push_str(if entries.is_empty() { "{}" } else { "" });
    for (index, (key, child)) in entries.into_iter().enumerate() {
        let shape = child.shape(depth + 1)?;
        if index > 0 {
            new_line(indent, out);
        }
        match key {
            Word::String(key)
                if key.len() > LONGEST_SIMPLE_KEY
                    || key.bytes().any(|byte| matches!(byte, b'\n' | b'\r')) =>
            {
                out.push_str("? ");
                string::write(&key, indent + 2, out);
                new_line(indent, out);
                out.push_str(": ");
                value(shape, indent + 2, depth + 1, out)?;
                continue;
            }
            Word::String(key) => out.push_str(&string::inline(&key)),
            Word::Bare(key) => out.push_str(&key),
        }
        out.push(':');
        let (inner, length) = match &shape {
            Shape::Scalar(_) => (indent + 2, 0),
            Shape::Mapping(entries) => (indent + 2, entries.len()),
            Shape::List(items) => (indent, items.len()),
        };
        if length > 0 {
            new_line(inner, out)
        } else {
            out.push(' ')
        }
        value(shape, inner, depth + 1, out)?;
    }
    Ok(())
}
