//! Load errors and descriptions.

use std::time::Duration;

use krmwasm_sandbox::{Limit, Limits, LoadError, Sandbox, custom_section, describe};

use crate::{SANDBOX, exiting_with, program};

const START: &str = r#"(func (export "_start"))"#;

fn error_of(wasm: &[u8], limits: Limits) -> LoadError {
    SANDBOX.compile(wasm, &limits, None).err().expect("it loaded")
}

fn importing(module: &str, name: &str) -> Vec<u8> {
    program(&format!(r#"(import "{module}" "{name}" (func)) {START}"#))
}

#[test]
fn what_cannot_run_is_named_with_what_to_build_instead() {
    let module = |fields| wat::parse_str(format!("(module {fields})")).unwrap();
    let missing = |module: &str, name: &str| {
        let error = LoadError::MissingImport { module: module.into(), name: name.into() };
        (importing(module, name), error)
    };
    for (bytes, expected) in [
        (b"\x7fELF\x02\x01\x01\0".into(), LoadError::NativeProgram),
        (b"\xcf\xfa\xed\xfe".into(), LoadError::NativeProgram),
        (b"MZ\x90".into(), LoadError::NativeProgram),
        (b"#!/bin/sh\ncat".into(), LoadError::Script),
        (Vec::new(), LoadError::NotWasm),
        (b"(module)".into(), LoadError::NotWasm),
        (b"\0asm\x0d\0\x01\0".into(), LoadError::Component),
        (importing("gojs", "runtime.wasmExit"), LoadError::GoJs),
        (importing("__wbindgen_placeholder__", "__wbindgen_describe"), LoadError::WasmBindgen),
        (module(r#"(func (export "main"))"#), LoadError::NoStart),
        (module(START), LoadError::NoMemory),
        missing("env", "getpid"),
        missing("wasi_snapshot_preview1", "sock_open"),
    ] {
        assert_eq!(error_of(&bytes, Limits::default()), expected);
        assert!(expected.to_string().contains("wasip1"), "{expected}");
    }
    let pointer = b"version https://git-lfs.github.com/spec/v1\n";
    assert_eq!(error_of(pointer, Limits::default()), LoadError::LfsPointer);
}

#[test]
fn unsupported_and_mistyped_modules_are_invalid() {
    let with_memory = |ty| {
        wat::parse_str(format!(r#"(module (memory (export "memory") {ty}) {START})"#)).unwrap()
    };
    for wasm in [
        program(r#"(func (export "_start") (i32.const 1))"#),
        program(&format!("(memory 1) {START}")),
        program(&format!("(tag) {START}")),
        program(&format!("(type (struct)) {START}")),
        with_memory("i64 1"),
        with_memory("1 1 shared"),
        program(r#"(func (export "_start") (param i32))"#),
        importing("wasi_snapshot_preview1", "fd_read"),
    ] {
        let error = error_of(&wasm, Limits::default());
        assert!(matches!(error, LoadError::Invalid(_)), "{error}");
    }
}

#[test]
fn a_module_cut_anywhere_in_its_code_or_before_is_refused() {
    let wasm = exiting_with(0);
    let names = custom_section(&wasm, "name").unwrap().len() + "..\x04name".len();
    for len in 0..wasm.len() - names {
        assert!(SANDBOX.compile(&wasm[..len], &Limits::default(), None).is_err());
        assert_eq!(custom_section(&wasm[..len], "name"), None);
    }
}

#[test]
fn size_and_compile_time_are_capped() {
    let wasm = program(&format!("{START} {}", "(func (call $exit (i32.const 0)))".repeat(200)));
    let small = Limits { module_size: 99, ..Limits::default() };
    assert_eq!(error_of(&wasm, small), LoadError::OverLimit(Limit::ModuleSize(99)));
    let hurried = Limits { time: Duration::ZERO, ..Limits::default() };
    // An overdue compilation holds up its whole sandbox.
    let error = Sandbox::default().compile(&wasm, &hurried, None).err();
    assert_eq!(error, Some(LoadError::OverLimit(Limit::CompileTime(Duration::ZERO))));
}

#[test]
fn a_function_that_would_exhaust_the_compiler_is_refused() {
    let (locals, blocks) = (" i32".repeat(40_000), "(block)".repeat(5_000));
    let wasm = program(&format!(r#"(func (export "_start") (local {locals}) {blocks})"#));
    let expected = LoadError::OverLimit(Limit::CompilerMemory(512 << 20));
    assert_eq!(error_of(&wasm, Limits::default()), expected);
}

#[test]
fn a_module_is_described_without_compiling_it() {
    let wasm =
        program(r#"(import "env" "f" (func)) (func (i32.const 1)) (@custom "about" "text")"#);
    let imports = describe(&wasm).unwrap().imports;
    let names: Vec<_> = imports.iter().map(|i| format!("{}.{}", i.module, i.name)).collect();
    assert_eq!(names[1..], ["wasi_snapshot_preview1.proc_exit", "env.f"]);
    assert_eq!(custom_section(&wasm, "about"), Some(&b"text"[..]));
    assert_eq!(custom_section(&wasm, "other"), None);

    let empty = describe(b"\0asm\x01\0\0\0").unwrap();
    let digest = "sha256:93a44bbb96c751218e4c00d479e4c14358122a389acca16205b1e4d0dc5f9476";
    assert_eq!((empty.size, empty.digest.as_str()), (8, digest));
}
