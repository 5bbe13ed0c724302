//! Guests that try to take more than they are given.

use std::thread;
use std::time::Duration;

use krmwasm_sandbox::{Ending, Invocation, Limit, Limits};

use crate::run;
use crate::script::Arg::I64;
use crate::script::*;
use crate::tree::package;

const MIB: u64 = 1 << 20;
const BRIEFLY: Duration = Duration::from_millis(50);

fn limited(change: impl FnOnce(&mut Limits)) -> Invocation {
    let mut invocation = package();
    change(&mut invocation.limits);
    invocation
}

fn forever(fields: &str, step: &str) -> String {
    format!(r#"{fields} (func (export "_start") (loop {step} (br 0)))"#)
}

#[test]
fn endless_loops_run_out_of_time() {
    let in_start_section = r#"(func $spin (loop (br 0))) (start $spin) (func (export "_start"))"#;
    let tail_calls = r#"(func $again (export "_start") (return_call $again))"#;
    for fields in [&forever("", ""), in_start_section, tail_calls] {
        let outcome = run(fields, limited(|limits| limits.time = BRIEFLY));
        assert_eq!(outcome.ending, Ending::OverLimit(Limit::Time(BRIEFLY)));
    }
}

#[test]
fn one_long_host_call_runs_out_of_time() {
    let fields = r#"
        (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
        (func (export "_start")
            (drop (memory.grow (i32.const 32000)))
            (drop (call $random (i32.const 0) (i32.const 2000000000))))"#;
    let outcome = run(fields, limited(|limits| limits.time = BRIEFLY));
    assert_eq!(outcome.ending, Ending::OverLimit(Limit::Time(BRIEFLY)));
}

#[test]
fn sleeping_for_ever_runs_out_of_time() {
    let poll = r#"(import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))"#;
    let step = "(drop (call $poll (i32.const 0) (i32.const 64) (i32.const 1) (i32.const 128)))";
    let outcome = run(&forever(poll, step), limited(|limits| limits.time = BRIEFLY));
    assert_eq!(outcome.ending, Ending::OverLimit(Limit::Time(BRIEFLY)));
}

#[test]
fn concurrent_runs_keep_their_own_deadlines() {
    let spin = |time| {
        let started = std::time::Instant::now();
        let outcome = run(&forever("", ""), limited(|limits| limits.time = time));
        assert_eq!(outcome.ending, Ending::OverLimit(Limit::Time(time)));
        assert!(started.elapsed() >= time);
    };
    thread::scope(|scope| {
        scope.spawn(|| spin(BRIEFLY * 8));
        (0..3).for_each(|_| spin(BRIEFLY));
    });
}

#[test]
fn endless_recursion_traps_even_on_a_small_thread() {
    let wasm = crate::program(r#"(func $deeper (export "_start") (call $deeper))"#);
    let module = crate::SANDBOX.compile(&wasm, &Limits::default(), None).unwrap();
    let small = thread::Builder::new().stack_size(256 << 10);
    let running = small.spawn(move || crate::SANDBOX.run(&module, package()));
    let Ending::Trapped { message, backtrace } = running.unwrap().join().unwrap().ending else {
        panic!("no trap");
    };
    assert!(message.contains("call stack exhausted"), "{message}");
    assert_eq!(backtrace, ["deeper"; 48]);
}

#[test]
fn a_trap_names_its_functions() {
    let fields = r#"(func $_ZN4demo4fail17h0123456789abcdefE unreachable)
        (func $main.main (call $_ZN4demo4fail17h0123456789abcdefE))
        (func (export "_start") (call $main.main))"#;
    let Ending::Trapped { message, backtrace } = run(fields, package()).ending else {
        panic!("no trap");
    };
    assert!(message.contains("unreachable"), "{message}");
    assert_eq!(backtrace, ["demo::fail", "main.main", "<function 4>"]);
}

#[test]
fn memory_is_capped_at_the_start_and_as_it_grows() {
    let fields = forever("", "(drop (memory.grow (i32.const 1)))");
    for bytes in [1000, 4 * MIB] {
        let outcome = run(&fields, limited(|limits| limits.memory = bytes));
        assert_eq!(outcome.ending, Ending::OverLimit(Limit::Memory(bytes)));
    }
}

#[test]
fn tables_are_capped_together() {
    let growing =
        forever("(table 1 funcref)", "(drop (table.grow (ref.null func) (i32.const 99)))");
    let many = r#"(table 600 funcref) (table 600 funcref) (func (export "_start"))"#;
    for fields in [&growing, many] {
        let outcome = run(fields, limited(|limits| limits.table_elements = 1000));
        assert_eq!(outcome.ending, Ending::OverLimit(Limit::TableElements(1000)));
    }
}

#[test]
fn floods_are_cut_off_at_the_limit() {
    let flood = |fd: u32| {
        let step = format!(
            "(drop (call $write (i32.const {fd}) (i32.const 0) (i32.const 1) (i32.const 8)))"
        );
        let fields = forever(r#"(data (i32.const 4) "\ff\ff")"#, &step);
        let outcome = run(&fields, limited(|limits| (limits.stdout, limits.stderr) = (MIB, 99)));
        (outcome.ending, outcome.stdout.len() as u64, outcome.stderr.len())
    };
    assert_eq!(flood(1), (Ending::OverLimit(Limit::Stdout(MIB)), MIB, 0));
    assert_eq!(flood(2), (Ending::OverLimit(Limit::Stderr(99)), 0, 99));
}

#[test]
fn open_files_are_capped() {
    let two = || limited(|limits| limits.open_files = 2);
    let calls = [open("file"), open("dir"), call!(fd_close(4)), open("file"), open("file")];
    assert_eq!(outcome(two(), &calls[..4]).ending, Ending::Exited(0));
    assert_eq!(outcome(two(), &calls).ending, Ending::OverLimit(Limit::OpenFiles(2)));
}

#[test]
fn file_contents_are_capped_together() {
    let twelve = || limited(|limits| limits.file_data = 12);
    let calls = [open("file"), read(4, 1), open("link"), read(5, 1), open("dir/inner"), read(6, 1)];
    assert_eq!(outcome(twelve(), &calls[..5]).ending, Ending::Exited(0));
    assert_eq!(outcome(twelve(), &calls).ending, Ending::OverLimit(Limit::FileData(12)));
}

#[test]
fn bad_pointers_trap() {
    const OUTSIDE: u32 = 1 << 16;
    for call in [
        call!(fd_write(2, OUTSIDE, 1, RESULT)),
        call!(fd_write(2, buffers(&[(OUTSIDE - 1, 2)]), 1, RESULT)),
        call!(fd_write(2, buffers(&[(u32::MAX, u32::MAX)]), 1, RESULT)),
        call!(fd_read(0, buffers(&[(OUTSIDE, 2)]), 1, RESULT)),
        call!(fd_read(0, DATA + 1, 1, RESULT)),
        call!(fd_readdir(3, OUTSIDE - 8, 99, I64(0), RESULT)),
        call!(fd_filestat_get(3, OUTSIDE)),
        call!(fd_prestat_dir_name(3, OUTSIDE, 1)),
        call!(path_filestat_get(3, 0, OUTSIDE, 4, RESULT)),
        call!(path_readlink(3, "link", u32::MAX, 9, RESULT)),
        call!(random_get(8, u32::MAX)),
        call!(poll_oneoff(DATA, OUTSIDE, 1, RESULT)),
        call!(poll_oneoff(OUTSIDE, DATA, 1, RESULT)),
        call!(args_sizes_get(OUTSIDE, RESULT)),
        call!(clock_time_get(0, I64(0), RESULT + 1)),
    ] {
        let name = call.0;
        let ending = outcome(package(), &[call]).ending;
        let trapped =
            matches!(&ending, Ending::Trapped { message, .. } if message.contains("Pointer"));
        assert!(trapped, "{name}: {ending:?}");
    }
}

#[test]
fn each_limit_says_how_to_raise_it() {
    let messages =
        [Limit::Time(Duration::from_secs(60)), Limit::Stdout(MIB / 2), Limit::OpenFiles(1024)];
    assert_eq!(
        messages.map(|limit| limit.to_string()),
        [
            "exceeded the time limit of 60s; raise it with --timeout SECONDS",
            "exceeded the stdout limit of 0.5 MiB; raise it with --max-memory MIB",
            "exceeded the open files limit of 1024; raise it with a --max-memory above 2048",
        ]
    );
    assert_eq!(Limits::new(BRIEFLY, 4096 * MIB).open_files, 2048);
    assert_eq!(Limits::new(BRIEFLY, 16 * MIB).open_files, 1024);
}
