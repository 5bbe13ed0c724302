//! Evaluates a step's `when` for the host. The answer is one finding: `true`, `false` or an error.

mod message;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use cel::{Context, Env, RuntimeOptions, extensions};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Scalar;

krmwasm_sdk::describe! {
    description: "Evaluates a step's condition",
}

/// Passes through all of an expression's loops together. The sandbox's limits bound the rest.
const COST_LIMIT: u64 = 1_000_000;

#[derive(Deserialize)]
struct When {
    expression: String,
}

impl Mutator for When {
    const KIND: &str = "When";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        // The host reads only the finding.
        let items = std::mem::take(&mut **items);
        let environment = environment()?;
        let program = environment.compile(&self.expression).map_err(message::of_syntax)?;
        let mut context = Context::with_env(Arc::new(environment));
        context.add_variable_from_value("resources", Vec::from_iter(items.iter().map(resource)));
        match program.execute(&context).map_err(message::of_evaluation)? {
            cel::Value::Bool(answer) => report.info((), answer),
            other => bail!(
                "it must give true or false, but gives a value of type {}; compare that with something",
                other.type_of()
            ),
        }
        // Freeing every node would only delay the exit.
        std::mem::forget((context, items));
        Ok(())
    }
}

fn environment() -> Result<Env> {
    let mut environment = Env::stdlib();
    environment.set_options(RuntimeOptions::default().with_max_iterations(COST_LIMIT));
    environment.add_extension(extensions::strings)?;
    environment.add_extension(extensions::sets)?;
    environment.add_extension(extensions::lists)?;
    environment.add_extension(extensions::two_var_comprehensions)?;
    Ok(environment)
}

/// A name or namespace that is missing reads as empty.
fn resource(item: &Resource) -> cel::Value {
    let mut metadata = item.root().get("metadata").map(fields).unwrap_or_default();
    metadata.insert("name", item.name().into());
    metadata.insert("namespace", item.namespace().unwrap_or_default().into());
    let others = item.root().entries().filter(|(key, _)| *key != "metadata");
    let others = others.map(|(key, node)| (key, value(node)));
    others.chain([("metadata", metadata.into())]).collect::<HashMap<_, _>>().into()
}

fn fields(mapping: Node<'_>) -> HashMap<&str, cel::Value> {
    mapping.entries().map(|(key, node)| (key, value(node))).collect()
}

fn value(node: Node<'_>) -> cel::Value {
    match node.scalar() {
        Some(Scalar::Null) => cel::Value::Null,
        Some(Scalar::Bool(flag)) => flag.into(),
        Some(Scalar::Int(number)) => {
            i64::try_from(number).map_or(cel::Value::Float(number as f64), cel::Value::Int)
        }
        Some(Scalar::Float(number)) => number.into(),
        Some(Scalar::Str(text)) => text.into(),
        None if node.is_mapping() => fields(node).into(),
        None => Vec::from_iter(node.items().map(value)).into(),
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<When>()
}
