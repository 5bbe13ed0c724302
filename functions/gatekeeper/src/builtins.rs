//! Rego built-ins that regorus lacks, or has with a meaning that is not OPA's.
//!
//! As in OPA, an argument of the wrong type makes the call undefined.

use std::collections::BTreeSet;

use anyhow::Result;
use regorus::{Engine, Extension, Value};

pub fn register(engine: &mut Engine) -> Result<()> {
    let is_true = |value: &Value| *value == Value::Bool(true);
    let any = move |args: Vec<Value>| Ok(over_members(&args, |all| all.into_iter().any(is_true)));
    let all = move |args: Vec<Value>| Ok(over_members(&args, |all| all.into_iter().all(is_true)));
    engine.add_extension("any".into(), 1, Box::new(any))?;
    engine.add_extension("all".into(), 1, Box::new(all))?;
    engine.add_extension("set_diff".into(), 2, Box::new(set_diff))?;
    crate::regexes::register(engine)?;
    engine.add_extension("sprintf".into(), 2, sprintf()?)
}

fn over_members(args: &[Value], test: impl Fn(Vec<&Value>) -> bool) -> Value {
    match args {
        [Value::Array(array)] => test(array.iter().collect()).into(),
        [Value::Set(set)] => test(set.iter().collect()).into(),
        _ => Value::Undefined,
    }
}

fn set_diff(args: Vec<Value>) -> Result<Value> {
    let [Value::Set(left), Value::Set(right)] = args.as_slice() else {
        return Ok(Value::Undefined);
    };
    let kept = left.iter().filter(|member| !right.contains(member));
    Ok(kept.cloned().collect::<BTreeSet<_>>().into())
}

/// OPA formats something whatever the verbs and values. Where they disagree, regorus's result is
/// undefined, and the violation that the message was for would vanish with it.
fn sprintf() -> Result<Box<dyn Extension>> {
    let mut formatter = Engine::new();
    let module = "package format\ntext := sprintf(input[0], input[1])";
    formatter.add_policy("sprintf".into(), module.into())?;
    Ok(Box::new(move |args: Vec<Value>| {
        let [Value::String(format), values @ Value::Array(_)] = args.as_slice() else {
            return Ok(Value::Undefined);
        };
        formatter.set_input(args.clone().into());
        formatter
            .eval_rule("data.format.text".into())
            .or_else(|_| Ok(format!("{format} {}", values.to_json_str_compact()?).into()))
    }))
}
