//! The built-ins that carry an interpreter or regular expressions.

fn main() -> std::process::ExitCode {
    krmwasm_bundles::dispatch(&[
        ("apply-replacements", apply_replacements::main),
        ("gatekeeper", gatekeeper::main),
        ("kubeconform", kubeconform::main),
        ("kustomize", kustomize::main),
        ("patch", patch::main),
        ("search-replace", search_replace::main),
        ("set-image", set_image::main),
        ("starlark", starlark::main),
        ("when", when::main),
    ])
}
