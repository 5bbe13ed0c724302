//! `re.star`. It borrows Python's names, but not its results: see the usage text.
#![expect(unsafe_code, reason = "deriving ProvidesStaticType implements an unsafe trait")]

use std::fmt;

use allocative::Allocative;
use krmwasm_function_go_regex::{self as go_regex, Regex, cached};
use starlark::environment::{GlobalsBuilder, Methods, MethodsBuilder};
use starlark::values::list::AllocList;
use starlark::values::tuple::AllocTuple;
use starlark::values::{
    Heap, NoSerialize, ProvidesStaticType, StarlarkValue, Value, starlark_value,
};
use starlark::{methods_static, starlark_module, starlark_simple_value};

/// Declares each operation both as `re.name(pattern, ...)` and as a method of a compiled pattern.
/// `flags` and `count` are accepted and have no effect, as in kpt.
macro_rules! operations {
    ($($name:ident($($text:ident),+ $(; $number:ident)?) = $operation:ident;)+) => {
        #[starlark_module]
        pub fn members(builder: &mut GlobalsBuilder) {
            fn compile(pattern: &str, flags: Option<i32>) -> anyhow::Result<Pattern> {
                let _ = flags;
                cached(pattern)?;
                Ok(Pattern(pattern.to_owned()))
            }

            $(fn $name<'v>(pattern: &str, $($text: &str,)+ $($number: Option<i32>,)? flags: Option<i32>, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
                let _ = flags;
                Ok($operation(&*cached(pattern)?, $($text,)+ $($number,)? heap))
            })+
        }

        #[starlark_module]
        fn pattern_methods(builder: &mut MethodsBuilder) {
            $(fn $name<'v>(#[starlark(this)] receiver: &Pattern, $($text: &str,)+ $($number: Option<i32>,)? flags: Option<i32>, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
                let _ = flags;
                Ok($operation(&*cached(&receiver.0)?, $($text,)+ $($number,)? heap))
            })+
        }
    };
}

operations! {
    findall(string) = matched_texts;
    r#match(string) = matched_groups;
    search(string) = first_span;
    split(string; maxsplit) = pieces;
    sub(repl, string; count) = replaced;
}

fn matched_texts<'v>(regex: &Regex, text: &str, heap: Heap<'v>) -> Value<'v> {
    heap.alloc(AllocTuple(regex.find_iter(text).map(|found| found.as_str())))
}

fn matched_groups<'v>(regex: &Regex, text: &str, heap: Heap<'v>) -> Value<'v> {
    heap.alloc(AllocList(regex.captures_iter(text).map(|groups| {
        heap.alloc(AllocTuple(groups.iter().map(|group| group.map_or("", |group| group.as_str()))))
    })))
}

/// Offsets count characters, so that they can slice the string.
fn first_span<'v>(regex: &Regex, text: &str, heap: Heap<'v>) -> Value<'v> {
    regex.find(text).map_or(Value::new_none(), |found| {
        heap.alloc(AllocList([found.start(), found.end()].map(|at| text[..at].chars().count())))
    })
}

fn pieces<'v>(regex: &Regex, text: &str, limit: Option<i32>, heap: Heap<'v>) -> Value<'v> {
    let limit = limit.and_then(|limit| usize::try_from(limit).ok()).filter(|&limit| limit > 0);
    heap.alloc(AllocTuple(go_regex::split(regex, text, limit.unwrap_or(usize::MAX))))
}

fn replaced<'v>(
    regex: &Regex,
    replacement: &str,
    text: &str,
    _count: Option<i32>,
    heap: Heap<'v>,
) -> Value<'v> {
    heap.alloc(&*regex.replace_all(text, replacement))
}

#[derive(Debug, ProvidesStaticType, NoSerialize, Allocative)]
struct Pattern(String);
starlark_simple_value!(Pattern);
methods_static!(PATTERN_METHODS = pattern_methods);

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[starlark_value(type = "regexp")]
impl<'v> StarlarkValue<'v> for Pattern {
    fn get_methods() -> Option<&'static Methods> {
        Some(PATTERN_METHODS.methods())
    }
}
