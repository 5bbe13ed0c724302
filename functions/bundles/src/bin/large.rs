//! The built-ins that carry an interpreter.

fn main() -> std::process::ExitCode {
    krmwasm_bundles::dispatch(&[
        ("gatekeeper", gatekeeper::main),
        ("kubeconform", kubeconform::main),
        ("starlark", starlark::main),
        ("when", when::main),
    ])
}
