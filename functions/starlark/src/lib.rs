mod config;
mod context;
mod convert;
mod dialect;
mod interpreter;
mod limits;
mod modules;
#[cfg(test)]
mod tests;
mod write_back;

use krmwasm_sdk::prelude::*;
use starlark::environment::Module;

use config::StarlarkRun;
use context::Context;
use interpreter::Interpreter;

krmwasm_sdk::describe! {
    description: "Runs a Starlark script that changes or checks resources",
    usage: include_str!("../usage.md"),
    config_kinds: ["StarlarkRun"],
    versions: [
        "v0.1.0", "v0.1.1", "v0.1.2",
        "v0.2.0", "v0.2.1", "v0.2.2", "v0.3.0", "v0.4.0", "v0.4.1", "v0.4.2", "v0.4.3", "v0.4.4",
        "v0.5.0", "v0.5.1", "v0.5.2", "v0.5.3", "v0.5.4", "v0.5.5", "v0.5.6",
    ],
}

impl Mutator for StarlarkRun {
    const KIND: &str = "StarlarkRun";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        // v0.1 hides these from the script. Its image never puts them back, which deletes them.
        let hides_scripts = sandbox::is_before((0, 2, 0));
        let hidden: Vec<_> =
            items.extract_if(.., |item| hides_scripts && item.kind() == Self::KIND).collect();
        let outcome = self.run(items, report);
        items.extend(hidden);
        outcome
    }
}

impl StarlarkRun {
    fn run(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let mut interpreter = Interpreter::new();
        let script = interpreter.prepare(&self.name, &self.source).map_err(Error::new)?;
        Module::with_temp_heap(|module| {
            let context = Context::new(items, &self.config, module.heap());
            let listed: Vec<_> =
                items.iter().zip(&context.given).map(write_back::Listed::of).collect();
            module.set("ctx", context.value(interpreter.mentions("open_api")));
            let outcome = interpreter.run(script, &module).map_err(Error::new);
            // What a script reported before it failed is still worth showing.
            let reported = context.report(report);
            outcome.and(reported)?;
            write_back::write_back(items, &context.given, &listed, context.items()?)
        })
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<StarlarkRun>()
}
