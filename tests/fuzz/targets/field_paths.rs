//! Follows a path in each of the three notations. An input is the path, a line break, and YAML.
#![no_main]

mod echo;

use krmwasm::yaml::{Document, Stream, Value, json};
use krmwasm::{ConfigSource, FunctionRef, Input, Request, Step, Work};

const HEAD: &str = "apiVersion: v1\nkind: Thing\nmetadata: {name: thing}\n";

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((path, text)) = input.split_once('\n') else { return };
    let files = [("thing.yaml", &*format!("{HEAD}{text}"))];
    let target =
        json!({"select": {"kind": "Thing"}, "fieldPaths": [path], "options": {"create": true}});
    let replacement = json!({"source": {"kind": "Thing"}, "targets": [target]});
    let own = ("fn.kpt.dev/v1alpha1", "ApplyReplacements");
    change(&files, "apply-replacements", own, ("replacements", json!([replacement])));
    let data = json!({"by-path": path, "put-value": "a: new # value"});
    change(&files, "search-replace", ("v1", "ConfigMap"), ("data", data));

    let result = json!({"message": "m", "resourceRef": {"name": "thing"}, "field": {"path": path}});
    let mut list = json!({"kind": "ResourceList", "results": [result]});
    list["items"] = Document::parse(files[0].1).iter().map(|one| one.root().to_value()).collect();
    let report = echo::run(&files, &list.to_string());
    let places = report.steps.iter().flat_map(|step| &step.findings).flat_map(|one| &one.location);
    let lines = files[0].1.split(['\n', '\r']).count();
    assert!(places.flat_map(|place| place.position).all(|at| at.line <= lines));
});

/// The function ends by itself, and what it writes parses.
fn change(
    files: &[(&str, &str)],
    name: &str,
    (api_version, kind): (&str, &str),
    (key, value): (&str, Value),
) {
    let config =
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "c"}, key: value});
    let config = ConfigSource::Inline(Document::from_value(&config).into());
    let work =
        Work::Function(Step { config, ..Step::new("", FunctionRef::image(name, None)) }.into());
    let report =
        echo::ENGINE.run(&Request { work, ..Request::new(Input::files(files.iter().copied())) });
    for step in &report.steps {
        assert!(step.exit_code.is_some(), "{:?}: {}", step.error, step.stderr);
        assert!(
            !step
                .error
                .as_ref()
                .is_some_and(|error| error.message.contains("no valid ResourceList"))
        );
    }
    for written in report.changes.iter().flat_map(|change| &change.after) {
        Stream::parse(std::str::from_utf8(written).unwrap()).unwrap();
    }
}
