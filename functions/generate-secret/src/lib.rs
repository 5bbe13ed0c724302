use std::process::ExitCode;

krmwasm_sdk::describe! {
    description: "Makes a Secret from env files, files and literals",
    usage: include_str!("../usage.md"),
    config_kinds: ["SecretGenerator"],
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<krmwasm_function_generators::SecretGenerator>()
}
