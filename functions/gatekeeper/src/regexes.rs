//! Rego's `regex` built-ins. Their patterns are Go's, which regorus would misread.
//!
//! As in OPA, an argument of the wrong type makes the call undefined.

use anyhow::{Result, bail};
use krmwasm_function_go_regex::{self as go_regex, cached};
use regorus::{Engine, Value};

type Builtin = fn(&[Value]) -> Result<Value>;

pub fn register(engine: &mut Engine) -> Result<()> {
    let builtins: [(&str, u8, Builtin); 8] = [
        ("re_match", 2, is_match),
        ("regex.match", 2, is_match),
        ("regex.is_valid", 1, is_valid),
        ("regex.split", 2, split),
        ("regex.replace", 3, replace),
        ("regex.find_n", 3, find),
        ("regex.find_all_string_submatch_n", 3, find_groups),
        ("regex.template_match", 4, matches_template),
    ];
    builtins.into_iter().try_for_each(|(name, arity, builtin)| {
        engine.add_extension(name.into(), arity, Box::new(move |args: Vec<Value>| builtin(&args)))
    })
}

fn array(members: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    members.into_iter().map(Into::into).collect::<Vec<Value>>().into()
}

/// A negative count means all.
fn limit(count: &Value) -> Option<usize> {
    Some(usize::try_from(count.as_i64().ok()?).unwrap_or(usize::MAX))
}

fn is_match(args: &[Value]) -> Result<Value> {
    let [Value::String(pattern), Value::String(text)] = args else { return Ok(Value::Undefined) };
    Ok(cached(pattern)?.is_match(text).into())
}

fn is_valid(args: &[Value]) -> Result<Value> {
    Ok(matches!(args, [Value::String(pattern)] if cached(pattern).is_ok()).into())
}

fn split(args: &[Value]) -> Result<Value> {
    let [Value::String(pattern), Value::String(text)] = args else { return Ok(Value::Undefined) };
    Ok(array(go_regex::split(&*cached(pattern)?, text, usize::MAX)))
}

fn replace(args: &[Value]) -> Result<Value> {
    let [Value::String(text), Value::String(pattern), Value::String(replacement)] = args else {
        return Ok(Value::Undefined);
    };
    Ok(cached(pattern)?.replace_all(text, &**replacement).as_ref().into())
}

fn find(args: &[Value]) -> Result<Value> {
    let [Value::String(pattern), Value::String(text), count] = args else {
        return Ok(Value::Undefined);
    };
    let Some(limit) = limit(count) else { return Ok(Value::Undefined) };
    Ok(array(cached(pattern)?.find_iter(text).take(limit).map(|found| found.as_str())))
}

fn find_groups(args: &[Value]) -> Result<Value> {
    let [Value::String(pattern), Value::String(text), count] = args else {
        return Ok(Value::Undefined);
    };
    let Some(limit) = limit(count) else { return Ok(Value::Undefined) };
    Ok(array(
        cached(pattern)?.captures_iter(text).take(limit).map(|groups| {
            array(groups.iter().map(|group| group.map_or("", |group| group.as_str())))
        }),
    ))
}

/// A template is plain text with patterns between delimiters, as in `urn:{[a-z]{2}}`.
fn matches_template(args: &[Value]) -> Result<Value> {
    let [Value::String(template), Value::String(text), Value::String(open), Value::String(close)] =
        args
    else {
        return Ok(Value::Undefined);
    };
    let (Ok(open), Ok(close)) = (open.parse::<char>(), close.parse::<char>()) else {
        bail!("each delimiter must be one character");
    };
    let (mut pattern, mut depth) = (String::from("^"), 0_usize);
    for character in template.chars() {
        depth += usize::from(character == open);
        match depth {
            0 if character == close => bail!("{template:?} has a `{close}` that closes nothing"),
            0 => pattern.push_str(&format!("\\x{{{:x}}}", u32::from(character))),
            1 if character == open => pattern.push('('),
            1 if character == close => pattern.push(')'),
            _ => pattern.push(character),
        }
        depth -= usize::from(character == close);
    }
    if depth > 0 {
        bail!("{template:?} has a `{open}` that is not closed");
    }
    Ok(cached(&(pattern + "$"))?.is_match(text).into())
}
