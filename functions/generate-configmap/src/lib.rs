use std::process::ExitCode;

krmwasm_sdk::describe! {
    description: "Makes a ConfigMap from env files, files and literals",
    usage: include_str!("../usage.md"),
    config_kinds: ["ConfigMapGenerator"],
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<krmwasm_function_generators::ConfigMapGenerator>()
}
