//! An engine, and a function that prints whatever it is told to.

use std::sync::LazyLock;

use krmwasm::{Engine, FunctionRef, Input, Options, Report, Request, Step, Work};

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(Options::default()));

/// Prints its first argument.
static MODULE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    wat::parse_str(
        r#"(module
        (import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
        (memory (export "memory") 16)
        (func (export "_start")
            (drop (call $sizes (i32.const 0) (i32.const 4)))
            (drop (call $args (i32.const 16) (i32.const 64)))
            (i32.store (i32.const 24)
                (i32.sub (i32.add (i32.const 63) (i32.load (i32.const 4))) (i32.load (i32.const 20))))
            (drop (call $write (i32.const 1) (i32.const 20) (i32.const 1) (i32.const 8)))))"#,
    )
    .unwrap()
});

/// A dry run of one step on `files`, whose function prints `output`.
pub fn run(files: &[(&str, &str)], output: &str) -> Report {
    let files = files.iter().map(|(path, text)| (*path, text.as_bytes()));
    let input = Input::files(files.chain([("echo.wasm", &MODULE[..])]));
    let step = Step::new("", FunctionRef::PackageFile("echo.wasm".into()));
    let work = Work::Function(Step { args: vec![output.into()], ..step }.into());
    ENGINE.run(&Request { work, ..Request::new(input) })
}
