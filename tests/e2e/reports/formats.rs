//! Each format on success, on findings, on a crash and on an error before any step.

use std::process::Command;

use serde_json::json;

use super::{
    about, has_tool, json_of, read_junit, read_sarif, reporting, unrendered, validated_by,
};
use crate::support::{Package, Run, kptfile, repository, starlark};

const FORMATS: [&str; 4] = ["json", "sarif", "github", "junit"];

fn with_findings() -> Package {
    validated_by(reporting(json!([
        about("error", "Deployment/web", "spec.template.spec.containers[0].image", "pin it by digest"),
        about("warning", "Deployment/web", "spec.replicas", "one replica is not enough"),
        {"severity": "info", "message": "2 rules checked"},
    ])))
}

fn crashing() -> Package {
    let module = r#"(module (memory (export "memory") 1)
        (func $parse unreachable) (func $main (export "_start") (call $parse)))"#;
    validated_by(wat::parse_str(module).unwrap())
}

/// Times and the program's version differ between runs and releases.
fn steady(text: &str) -> String {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let mut text = text.replace(&format!("\"{}\"", env!("CARGO_PKG_VERSION")), "\"VERSION\"");
    for label in ["\"milliseconds\": ", "time=\""] {
        let parts: Vec<_> =
            text.split(label).map(|part| part.trim_start_matches(is_digit)).collect();
        text = parts.join(&format!("{label}0"));
    }
    for unit in [" ms ", " s ", " ms)", " s)"] {
        let mut parts: Vec<_> = text.split(unit).map(str::to_owned).collect();
        for part in parts.iter_mut().rev().skip(1) {
            *part = part.trim_end_matches(is_digit).trim_end().to_owned();
            part.push_str(if part.ends_with('(') { "" } else { "  " });
        }
        text = parts.join(&format!("TIME{}", &unit[unit.len() - 1..]));
    }
    text
}

fn snapshot_each(name: &str, package: fn() -> Package, args: &[&str], code: i32) {
    let text = package().run(args).exits(code);
    assert_eq!(text.stdout, "");
    insta::assert_snapshot!(format!("{name}.text"), steady(&text.stderr));
    for format in FORMATS {
        let run = package().run(&[args, &["--format", format]].concat()).exits(code);
        assert_eq!(steady(&run.stderr), steady(&text.stderr));
        insta::assert_snapshot!(format!("{name}.{format}"), steady(&run.stdout));
    }
}

#[test]
fn success() {
    snapshot_each("success", unrendered, &["run"], 0);
}

#[test]
fn findings() {
    snapshot_each("findings", with_findings, &["run"], 1);
}

#[test]
fn crash() {
    snapshot_each("crash", crashing, &["run"], 1);
}

#[test]
fn out_of_date() {
    snapshot_each("out_of_date", unrendered, &["run", "--check"], 3);
}

#[test]
fn an_error_before_any_step_gives_a_whole_report() {
    let broken = unrendered().with("app.yaml", "apiVersion: v1\nkind: [\n");
    let cases: [(&[&str], &str); 6] = [
        (&["run"], "app.yaml"),
        (&["run", "nowhere"], "nowhere"),
        (&["run", "-r", "nowhere"], "nowhere"),
        (&["run", "--catalog", "absent.yaml"], "absent.yaml"),
        (&["run", "-o", "app.yaml"], "already exists"),
        (&["fn", "eval", "-i", "set-labels", "--fn-config", "absent.yaml"], "absent.yaml"),
    ];
    for (args, word) in cases {
        let [json, sarif, github, junit] = FORMATS.map(|format| {
            let run = broken.run(&[args, &["--format", format]].concat()).exits(1);
            assert!(run.stdout.contains(word), "{args:?} {format}: {}", run.stdout);
            run
        });
        assert_eq!(json_of(&json)["status"], "failed");
        assert_eq!(json_of(&sarif)["runs"][0]["invocations"][0]["executionSuccessful"], false);
        assert!(github.stdout.starts_with("::error ") && github.stdout.lines().count() == 1);
        assert!(junit.stdout.contains("errors=\"1\"") && junit.stdout.ends_with("</testsuites>\n"));
    }
}

#[test]
fn a_results_file_that_cannot_be_written_is_in_the_report() {
    let args = ["run", "--check", "--format=json", "--results-dir", "app.yaml/results"];
    assert_eq!(json_of(&unrendered().run(&args).exits(1))["status"], "failed");
}

#[test]
fn standard_output_carries_one_thing() {
    let package = unrendered();
    for rival in [&["--diff"][..], &["-o", "stdout"], &["-o", "unwrap"], &["-"]] {
        let run = package.run(&[&["run", "--format", "json"], rival].concat()).exits(2);
        assert_eq!(run.mentions(&["standard output"]).stdout, "");
    }
    let run = package.run(&["run", "--format", "json", "-o", "../out"]).succeeds();
    assert_eq!(json_of(&run)["status"], "passed");
}

#[test]
fn an_independent_library_reads_the_sarif() {
    let sarif = |package: Package| read_sarif(&package.run(&["run", "--format=sarif"]).stdout);
    let Some(read) = sarif(with_findings()) else { return };
    let image = "Deployment/web spec.template.spec.containers[0].image: pin it by digest";
    let replicas = "Deployment/web spec.replicas: one replica is not enough";
    let results = json!([
        ["check.wasm", "error", image, [["app.yaml", 11]]],
        ["check.wasm", "warning", replicas, [["app.yaml", 6]]],
        ["check.wasm", "note", "2 rules checked", [["Kptfile", 10]]],
    ]);
    assert_eq!(read, json!({"completed": true, "results": results}));
    assert_eq!(sarif(unrendered()).unwrap(), json!({"completed": true, "results": []}));
    assert_eq!(sarif(crashing()).unwrap()["completed"], false);
}

#[test]
fn an_xml_parser_reads_the_junit() {
    let junit = |package: Package| read_junit(&package.run(&["run", "--format=junit"]).stdout);
    let Some(read) = junit(with_findings()) else { return };
    assert_eq!(read[0], json!(["set-namespace:v0.4.1", {}]));
    assert!(read[1][1]["failure"].as_str().unwrap().starts_with("error: app.yaml:11:16: "));
    assert!(junit(crashing()).unwrap()[1][1]["error"].as_str().unwrap().contains("crashed"));
}

#[test]
fn annotations_name_files_from_the_top_of_the_repository() {
    let package = with_findings().with("../.git/HEAD", "");
    let run = package.run(&["run", "--format=github"]).exits(1);
    assert!(run.stdout.starts_with("::error file=package/app.yaml,line=11,"), "{}", run.stdout);
}

#[test]
fn every_sarif_result_has_a_line_in_the_repository() {
    let package = unrendered().with(".git/HEAD", "").with("../config.yaml", "a: [");
    let outside = package.path("../config.yaml").canonicalize().unwrap();
    for args in [
        &["-i", "no-such-function", "--offline"][..],
        &["-i", "set-labels", "--fn-config", outside.to_str().unwrap()],
    ] {
        let sarif = json_of(&package.run(&[&["run", "--format=sarif"], args].concat()).exits(1));
        let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "Kptfile", "{sarif}");
        assert_eq!(place["region"]["startLine"], 1);
        assert!(!sarif.to_string().contains(outside.parent().unwrap().to_str().unwrap()));
    }
}

#[test]
fn the_commit_hooks_fail_until_a_generated_file_is_tracked() {
    if !has_tool(&["git", "--version"]) {
        return;
    }
    let make = "if len(items) == 1:\n  \
        items.append({'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'name': 'made'}})";
    let package = Package::new()
        .with("app/Kptfile", kptfile(&format!("mutators:\n{}", starlark(make))))
        .with("app/notes.txt", "");
    let git = |args: &[&str]| {
        Run::of(Command::new("git").args(args).current_dir(package.path("")), "").succeeds()
    };
    git(&["init"]);
    git(&["add", "app/Kptfile"]);
    let hooks = std::fs::read_to_string(repository().join(".pre-commit-hooks.yaml")).unwrap();
    let entries = || hooks.lines().filter_map(|line| line.strip_prefix("  entry: krmwasm "));
    let hook = |entry: &str| {
        let mut command = package.command(&entry.split(' ').collect::<Vec<_>>());
        Run::of(command.env("PATH", std::env::var_os("PATH").unwrap()), "")
    };
    assert_eq!(entries().count(), 2);
    for entry in entries() {
        hook(entry).exits(1).mentions(&["app/configmap_made.yaml", "git add"]);
    }
    git(&["add", "app/configmap_made.yaml"]);
    entries().for_each(|entry| drop(hook(entry).succeeds()));
}
