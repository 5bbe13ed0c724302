#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(unix)]
mod cache;
mod descriptors;
#[cfg(target_os = "linux")]
mod embedded;
mod hostile;
mod loading;
mod paths;
mod process;
mod script;
mod tree;

use std::sync::LazyLock;

use krmwasm_sandbox::{Invocation, Limits, Outcome, Sandbox};

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(Sandbox::default);

/// A program with these fields, `$write`, `$exit` and one page of memory.
fn program(fields: &str) -> Vec<u8> {
    wat::parse_str(format!(
        r#"(module
            (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
            {fields}
            (memory (export "memory") 1))"#
    ))
    .unwrap()
}

fn exiting_with(code: i32) -> Vec<u8> {
    program(&format!(r#"(func (export "_start") (call $exit (i32.const {code})))"#))
}

fn run(fields: &str, invocation: Invocation) -> Outcome {
    let module = SANDBOX.compile(&program(fields), &Limits::default(), None);
    SANDBOX.run(&module.unwrap(), invocation)
}
