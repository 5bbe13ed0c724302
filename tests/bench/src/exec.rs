//! One function as a built-in, and built as an author's own module is.

use std::fs;
use std::process::Command;

use crate::check;
use crate::measure::side_by_side;
use crate::packages::{file, standard};
use crate::{Bench, Result, repository, succeed};

const NAME: &str = "set-labels";

pub fn table(bench: &Bench) -> Result<()> {
    let module = build(bench)?;
    println!("| Resources | Built-in, CPU | `exec`, CPU | Ratio |\n|---|---|---|---|");
    for count in [10, 1000, 10_000] {
        let case = |function: &str| {
            let mut files =
                standard(count, &format!("- {function}\n  configMap: {{tier: bench}}\n"));
            files.push(file("function.wasm", &*module));
            let labelled: check::Expectation = |one| one["metadata"]["labels"]["tier"] == "bench";
            bench.case(files, &["krmwasm", "run", "-o", "stdout"], check::stdout(count, labelled))
        };
        let [built_in, own] =
            side_by_side([&case(&format!("image: {NAME}"))?, &case("exec: function.wasm")?])?
                .map(|sample| sample.cpu_seconds * 1000.0);
        println!("| {count} | {built_in:.1} ms | {own:.1} ms | {:.2} |", own / built_in);
    }
    Ok(())
}

/// A project of `krmwasm new`, whose `main` is the built-in's.
fn build(bench: &Bench) -> Result<Vec<u8>> {
    let project = bench.scratch.path().join("own");
    succeed(Command::new(&bench.binary).arg("new").arg(&project))?;
    let source = repository().join("functions").join(NAME);
    let dependency =
        format!("function = {{ package = \"krmwasm-function-{NAME}\", path = {source:?} }}");
    let manifest = fs::read_to_string(project.join("Cargo.toml"))?;
    fs::write(
        project.join("Cargo.toml"),
        manifest.replace("krmwasm-sdk = { path = \"sdk\" }", &dependency),
    )?;
    fs::write(
        project.join("src/main.rs"),
        "fn main() -> std::process::ExitCode { function::main() }",
    )?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--target=wasm32-wasip1", "--target-dir=target"]);
    succeed(cargo.current_dir(&project))?;
    Ok(fs::read(project.join("target/wasm32-wasip1/release/own.wasm"))?)
}
