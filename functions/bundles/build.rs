/// Room for the deepest calls and nesting that Starlark's `limits.rs` allows. Untouched pages cost nothing.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family.contains("wasm")) {
        println!("cargo::rustc-link-arg-bin=large=-zstack-size={STACK_BYTES}");
    }
}
