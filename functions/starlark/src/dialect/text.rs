//! Values as text. The crate rounds floats to six digits and escapes all that is not ASCII.

use anyhow::{Result, ensure};
use starlark::values::dict::DictRef;
use starlark::values::float::StarlarkFloat;
use starlark::values::list::ListRef;
use starlark::values::tuple::TupleRef;
use starlark::values::{Heap, Value, ValueLike};

use crate::limits::MAX_NESTING;

/// What `str(value)` gives.
pub fn plain<'v>(value: Value<'v>, heap: Heap<'v>) -> Result<String> {
    if let Some(text) = value.unpack_str() {
        Ok(text.to_owned())
    } else if value.get_type() == "bytes" {
        Ok(value.to_str())
    } else {
        repr(value, heap)
    }
}

/// What `repr(value)` gives.
pub fn repr<'v>(value: Value<'v>, heap: Heap<'v>) -> Result<String> {
    let mut writer = Writer { text: String::new(), open: Vec::new(), heap };
    writer.value(value)?;
    Ok(writer.text)
}

/// The shortest digits that read back as `number`, and never as an int.
pub fn float(number: f64) -> String {
    let text = bare_float(number);
    if text.contains(['.', 'e', 'n']) { text } else { text + ".0" }
}

/// Like [`float`], but a whole number has no `.0`.
pub fn bare_float(number: f64) -> String {
    match number {
        _ if number.is_nan() => "nan".into(),
        _ if number.is_infinite() => format!("{number:+}"),
        _ => krmwasm_sdk::yaml::layout::float(number),
    }
}

struct Writer<'v> {
    text: String,
    /// The containers being written, to notice one that holds itself.
    open: Vec<Value<'v>>,
    heap: Heap<'v>,
}

impl<'v> Writer<'v> {
    fn value(&mut self, value: Value<'v>) -> Result<()> {
        let alone = |item| (None, item);
        if let Some(text) = value.unpack_str() {
            self.quoted(text);
        } else if let Some(number) = value.downcast_ref::<StarlarkFloat>() {
            self.text.push_str(&float(number.0));
        } else if let Some(list) = ListRef::from_value(value) {
            self.container(value, ["[", "]"], list.iter().map(alone))?;
        } else if let Some(tuple) = TupleRef::from_value(value) {
            let close = if tuple.len() == 1 { ",)" } else { ")" };
            self.container(value, ["(", close], tuple.iter().map(alone))?;
        } else if let Some(dict) = DictRef::from_value(value) {
            self.container(value, ["{", "}"], dict.iter().map(|(key, item)| (Some(key), item)))?;
        } else if value.get_type() == "set" {
            let items = value.iterate(self.heap).map_err(starlark::Error::into_anyhow)?;
            self.container(value, ["set([", "])"], items.map(alone))?;
        } else {
            value.collect_repr(&mut self.text);
        }
        Ok(())
    }

    fn container(
        &mut self,
        container: Value<'v>,
        [open, close]: [&str; 2],
        entries: impl Iterator<Item = (Option<Value<'v>>, Value<'v>)>,
    ) -> Result<()> {
        ensure!(self.open.len() < MAX_NESTING, "the value is nested more than {MAX_NESTING} deep");
        self.text.push_str(open);
        if self.open.iter().any(|outer| outer.ptr_eq(container)) {
            self.text.push_str("...");
        } else {
            self.open.push(container);
            for (index, (key, item)) in entries.enumerate() {
                if index > 0 {
                    self.text.push_str(", ");
                }
                if let Some(key) = key {
                    self.value(key)?;
                    self.text.push_str(": ");
                }
                self.value(item)?;
            }
            self.open.pop();
        }
        self.text.push_str(close);
        Ok(())
    }

    fn quoted(&mut self, text: &str) {
        self.text.push('"');
        for character in text.chars() {
            let code = u32::from(character);
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => self.text.extend(character.escape_default()),
                '\x07' => self.text.push_str("\\a"),
                '\x08' => self.text.push_str("\\b"),
                '\x0b' => self.text.push_str("\\v"),
                '\x0c' => self.text.push_str("\\f"),
                ' '..='~' => self.text.push(character),
                ..='\x7f' => self.text.push_str(&format!("\\x{code:02x}")),
                _ if character.is_control() || character.is_whitespace() => {
                    self.text.push_str(&format!("\\u{code:04x}"));
                }
                _ => self.text.push(character),
            }
        }
        self.text.push('"');
    }
}
