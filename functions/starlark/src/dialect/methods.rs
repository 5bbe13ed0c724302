//! Methods that the crate lacks, or that behave differently there.
#![expect(unsafe_code, reason = "deriving ProvidesStaticType implements an unsafe trait")]

use std::fmt;

use allocative::Allocative;
use starlark::collections::SmallMap;
use starlark::eval::Evaluator;
use starlark::starlark_simple_value;
use starlark::values::list::{AllocList, ListRef};
use starlark::values::{
    Heap, NoSerialize, ProvidesStaticType, StarlarkValue, Value, starlark_value,
};

use super::text;

/// The methods whose calls go through [`call`].
pub const ADAPTED: [&str; 11] = [
    "codepoint_ords",
    "codepoints",
    "elem_ords",
    "elems",
    "format",
    "lstrip",
    "pop",
    "replace",
    "rstrip",
    "splitlines",
    "strip",
];

pub fn call<'v>(
    receiver: Value<'v>,
    name: &str,
    mut positional: Vec<Value<'v>>,
    named: SmallMap<&str, Value<'v>>,
    eval: &mut Evaluator<'v, '_, '_>,
) -> starlark::Result<Value<'v>> {
    let heap = eval.heap();
    let mut named: Vec<_> = named.into_iter().collect();
    match (name, receiver.unpack_str(), positional.as_mut_slice()) {
        ("codepoints" | "elems", Some(text), []) => return Ok(heap.alloc(AllocList(text.chars()))),
        ("codepoint_ords", Some(text), []) => {
            return Ok(heap.alloc(AllocList(text.chars().map(u32::from))));
        }
        ("elem_ords", Some(text), []) => {
            return Ok(heap.alloc(AllocList(text.bytes().map(u32::from))));
        }
        ("format", Some(_), arguments) => {
            for argument in arguments.iter_mut().chain(named.iter_mut().map(|(_, value)| value)) {
                *argument = Shown::wrap(*argument, heap)?;
            }
        }
        ("lstrip" | "rstrip" | "strip", Some(_), [characters])
            if characters.unpack_str() == Some("") =>
        {
            positional.clear()
        }
        ("replace", Some(_), [_, _, count]) if matches!(count.unpack_i32(), Some(..0)) => {
            positional.truncate(2)
        }
        // Only a line feed ends a line.
        ("splitlines", Some(text), [] | [_]) => {
            let keeps_ends = positional.first().is_some_and(|keep| keep.to_bool());
            return Ok(match keeps_ends {
                true => heap.alloc(AllocList(text.split_inclusive('\n'))),
                false => heap.alloc(AllocList(text.split_terminator('\n'))),
            });
        }
        ("pop", None, [index]) => {
            if let Some(list) = ListRef::from_value(receiver)
                && let Some(from_end @ ..0) = index.unpack_i32()
                && let Some(from_start) = list.len().checked_add_signed(from_end as isize)
            {
                *index = heap.alloc(from_start);
            }
        }
        _ => {}
    }
    eval.eval_function(receiver.get_attr_error(name, heap)?, &positional, &named)
}

/// An argument of `format`, already turned into text.
#[derive(Debug, ProvidesStaticType, NoSerialize, Allocative)]
struct Shown {
    plain: String,
    repr: String,
}
starlark_simple_value!(Shown);

impl Shown {
    fn wrap<'v>(value: Value<'v>, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        Ok(heap.alloc(Self { plain: text::plain(value, heap)?, repr: text::repr(value, heap)? }))
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.repr)
    }
}

#[starlark_value(type = "string")]
impl<'v> StarlarkValue<'v> for Shown {
    fn collect_str(&self, collector: &mut String) {
        collector.push_str(&self.plain);
    }
}
