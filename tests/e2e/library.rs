//! The `Engine`, as another program would use it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use krmwasm::{
    Category, Engine, Input, Invocation, Limits, Observer, Options, Output, Report, Request, Step,
    Stop,
};

use crate::support::{Package, config_map, guests, kptfile};

const LABEL: &str = "mutators: [{image: set-labels, configMap: {tier: web}}]";
const EXEC: &str = "mutators: [{exec: f.wasm}]";

fn spinning() -> Vec<u8> {
    wat::parse_str(
        r#"(module (memory (export "memory") 1) (func (export "_start") (loop (br 0))))"#,
    )
    .unwrap()
}

fn request(pipeline: &str, more: &[(&str, &[u8])]) -> Request<'static> {
    let (kptfile, map) = (kptfile(pipeline), config_map("a"));
    let files = [
        (".krmignore", &b"Kptfile"[..]),
        ("Kptfile", kptfile.as_bytes()),
        ("a.yaml", map.as_bytes()),
    ];
    Request::new(Input::files(files.into_iter().chain(more.iter().copied())))
}

fn message(report: &Report) -> &str {
    let error = report.steps.iter().find_map(|step| step.error.as_ref()).or(report.error.as_ref());
    &error.unwrap().message
}

#[test]
fn a_package_in_memory_gives_what_its_folder_gives() {
    let (engine, package) = (Engine::new(Options::default()), Package::copy_of("examples/files"));
    let changes = |input| {
        let report = engine.run(&Request::new(input));
        assert_eq!(report.failure(), None);
        report.changes.into_iter().map(|change| (change.path, change.after)).collect::<Vec<_>>()
    };
    let before = package.files();
    let from_memory = changes(Input::files(before.clone()));
    assert!(from_memory.len() > 1 && from_memory == changes(Input::Folder(package.path(""))));
    assert!(package.files() == before);
}

#[test]
fn each_failure_has_its_category() {
    let mut options =
        Options { limits: Limits::new(Duration::from_secs(60), 1 << 20), ..Options::default() };
    options.registry.offline = true;
    let engine = Engine::new(options);
    let exits = guests::printing("", 1);
    let nonsense = guests::printing("[", 0);
    let deep = format!("{}x: {}", config_map("b"), "[".repeat(300) + &"]".repeat(300));
    for (request, category) in [
        (Request { output: Output::InPlace, ..request(LABEL, &[]) }, Category::Usage),
        (request("mutators: [{image: set-labels, envs: [HOME]}]", &[]), Category::Usage),
        (request(LABEL, &[("b.yaml", b"apiVersion: v1\nkind: [")]), Category::Input),
        (request("mutators: [{imag: set-labels}]", &[]), Category::Input),
        (request(EXEC, &[("f.wasm", &exits)]), Category::Function),
        (request(EXEC, &[("f.wasm", &nonsense)]), Category::Function),
        (request(EXEC, &[("f.wasm", b"no module")]), Category::Function),
        (request(LABEL, &[]), Category::Limit),
        (request(LABEL, &[("b.yaml", deep.as_bytes())]), Category::Limit),
        (request("mutators: [{image: 'localhost/f:v1'}]", &[]), Category::Network),
    ] {
        let report = engine.run(&request);
        assert_eq!(report.failure(), Some(category), "{}", message(&report));
    }
}

struct Canceller(Stop);

impl Observer for Canceller {
    fn invoking(&self, _: &Step, _: &Invocation) -> krmwasm::Result<()> {
        self.0.cancel();
        Ok(())
    }
}

#[test]
fn a_stopped_run_ends_its_guest_and_the_engine_goes_on() {
    let (engine, endless) =
        (Engine::new(Options::default()), request(EXEC, &[("f.wasm", &spinning())]));
    let observer = &Canceller(endless.stop.clone());
    let cancelled = engine.run(&Request { observer, ..endless.clone() });
    let late = engine.run(&Request { stop: Stop::after(Duration::from_millis(100)), ..endless });
    for (report, words) in [(cancelled, "cancelled"), (late, "whole run's time limit")] {
        assert_eq!(report.failure(), Some(Category::Limit));
        assert!(message(&report).contains(words), "{}", message(&report));
    }
    assert_eq!(engine.run(&request(LABEL, &[])).failure(), None);
}

#[test]
fn a_run_that_is_cancelled_in_its_last_step_writes_nothing() {
    let package = Package::new().with("Kptfile", kptfile(LABEL)).with("a.yaml", config_map("a"));
    let (before, request) = (package.files(), Request::new(Input::Folder(package.path(""))));
    let observer = &Canceller(request.stop.clone());
    let report = Engine::new(Options::default()).run(&Request {
        output: Output::InPlace,
        observer,
        ..request
    });
    assert_eq!(report.failure(), Some(Category::Limit));
    assert!(package.files() == before);
}

#[test]
fn a_module_that_changes_is_run_as_it_now_is() {
    let engine = Engine::new(Options::default());
    let list = "kind: ResourceList\nitems: []\n";
    for code in [1, 0, 2, 0] {
        let report = engine.run(&request(EXEC, &[("f.wasm", &guests::printing(list, code))]));
        assert_eq!(report.steps[0].exit_code, Some(code));
    }
}

#[test]
fn more_requests_than_the_sandbox_has_room_for_take_turns() {
    let (engine, passed) = (Engine::new(Options::default()), AtomicUsize::new(0));
    let (endless, stop) = (request(EXEC, &[("f.wasm", &spinning())]), Stop::default());
    struct Counter<'a>(AtomicUsize, &'a Stop);
    impl Observer for Counter<'_> {
        fn invoking(&self, _: &Step, _: &Invocation) -> krmwasm::Result<()> {
            if self.0.fetch_add(1, Ordering::Relaxed) == 79 {
                self.1.cancel();
            }
            Ok(())
        }
    }
    let observer = &Counter(AtomicUsize::new(0), &stop);
    std::thread::scope(|scope| {
        for _ in 0..80 {
            scope.spawn(|| {
                let report =
                    engine.run(&Request { observer, stop: stop.clone(), ..endless.clone() });
                passed.fetch_add(
                    usize::from(message(&report).contains("cancelled")),
                    Ordering::Relaxed,
                );
            });
        }
    });
    assert_eq!(passed.into_inner(), 80);
}

#[test]
fn the_command_line_limits_the_whole_run() {
    let package = Package::new().with("Kptfile", kptfile(EXEC)).with("f.wasm", spinning());
    package.refuses(
        &["run", "--run-timeout", "0.2"],
        &["whole run's time limit of 200ms", "--run-timeout"],
    );
}
