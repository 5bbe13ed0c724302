//! One template's Rego, compiled once and asked about many resources.

use std::num::NonZeroU32;

use anyhow::{Result, anyhow, ensure};
use regorus::{Engine, PolicyLengthConfig, Value};
use serde::Deserialize;

use crate::{builtins, layout, negation, ordering};

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum RegoVersion {
    #[default]
    #[serde(alias = "")]
    V0,
    V1,
}

pub struct Module {
    /// What errors call the module, before its line and column.
    pub name: String,
    pub text: String,
}

pub struct Policy {
    engine: Engine,
    violation_rule: String,
    awaits_inventory: bool,
}

impl Policy {
    pub fn compile(main: &Module, libs: &[Module], version: RegoVersion) -> Result<Self> {
        let mut engine = Engine::new();
        engine.set_rego_v0(version == RegoVersion::V0);
        engine.set_strict_builtin_errors(false);
        engine.set_policy_length_config(PolicyLengthConfig {
            max_col: NonZeroU32::MAX,
            ..PolicyLengthConfig::default()
        });
        builtins::register(&mut engine)?;

        let awaits_inventory =
            libs.iter().chain([main]).any(|module| module.text.contains("inventory"));
        let package = add_module(&mut engine, main)?;
        ensure!(
            engine.has_declared_rule_rooted_at(&main.name, "violation")?,
            "the policy has no `violation` rule"
        );
        for lib in libs {
            add_module(&mut engine, lib)?;
        }
        Ok(Self { engine, violation_rule: format!("{package}.violation"), awaits_inventory })
    }

    /// Values are reference-counted, so every policy and review shares the one inventory. It is
    /// made only for a policy that mentions it.
    pub fn share_inventory(&mut self, inventory: impl FnOnce() -> Value) -> Result<()> {
        if std::mem::take(&mut self.awaits_inventory) {
            self.engine.add_data(object([("inventory", inventory())]))?;
        }
        Ok(())
    }

    /// The message of each violation.
    pub fn violations(&mut self, review: &Value, parameters: &Value) -> Result<Vec<String>> {
        let input = [("review", review.clone()), ("parameters", parameters.clone())];
        self.engine.set_input(object(input));
        match &self.engine.eval_rule(self.violation_rule.clone())? {
            Value::Undefined => Ok(Vec::new()),
            Value::Set(violations) => violations.iter().map(message).collect(),
            // Rego v0 reads `violation[x] if {...}` as an object with `x` among its keys.
            Value::Object(violations) => violations.keys_sorted().map(message).collect(),
            _ => Err(anyhow!("`violation` must be a set of objects with a `msg`")),
        }
    }
}

/// Returns the path of the module's package.
fn add_module(engine: &mut Engine, Module { name, text }: &Module) -> Result<String> {
    let ordered = ordering::with_late_negations(name, &layout::spelled_out(name, text)?)?;
    engine.add_policy(name.clone(), negation::with_guards(name, &ordered)?)
}

fn message(violation: &Value) -> Result<String> {
    match &violation["msg"] {
        Value::String(message) => Ok(message.to_string()),
        _ => Err(anyhow!("a violation must be an object with a string `msg`")),
    }
}

/// Leaves out the entries that are undefined.
pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let defined = entries.into_iter().filter(|(_, value)| !matches!(value, Value::Undefined));
    defined.map(|(key, value)| (key.into(), value)).collect::<regorus::value::Object>().into()
}
