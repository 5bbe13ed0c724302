#![allow(clippy::unwrap_used)]

use krmwasm_function_generators::{ConfigMapGenerator, SecretGenerator};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::test::{self, Run, Test};

fn config(kind: &str, metadata: &str, spec: &str) -> String {
    format!(
        "apiVersion: krmwasm.dev/v1alpha1\nkind: {kind}\nmetadata: {{{metadata}}}\nspec: {spec}\n"
    )
}

fn config_map(spec: &str) -> Test {
    test::mutator::<ConfigMapGenerator>().config(&config("ConfigMapGenerator", "name: app", spec))
}

fn secret(spec: &str) -> Test {
    test::mutator::<SecretGenerator>().config(&config("SecretGenerator", "name: app", spec))
}

fn field(run: &Run, path: &str, key: &str) -> Value {
    Resource::parse(run.file(path)).unwrap().root().get(key).unwrap().to_value()
}

const SOURCES: &str =
    r#"envs: [a.env], literals: ['Q="x=1"', "ODD='x"], files: [d/page.html, logo=b.bin]"#;

fn with_sources(test: Test) -> Test {
    test.plain_file("a.env", "\u{feff}# note\r\n\r\n  ON=on\r\nKEPT=\"a b\" \r\nBARE\r\n=x")
        .plain_file("d/page.html", "<p>a & b</p>\u{2028}\n")
        .plain_file("b.bin", [0xff; 60])
}

#[test]
fn sources_are_read_as_kustomize_reads_them() {
    let run = with_sources(config_map(&format!("{{{SOURCES}}}"))).run();
    let data = json!({
        "BARE": "", "KEPT": "\"a b\" ", "ODD": "'x", "ON": "on", "Q": "x=1",
        "page.html": "<p>a & b</p>\u{2028}\n",
    });
    assert_eq!(field(&run, "configmap_app.yaml", "data"), data);
    let logo = format!("{}\n{}\n", "/".repeat(70), "/".repeat(10));
    assert_eq!(field(&run, "configmap_app.yaml", "binaryData"), json!({"logo": logo}));
}

/// The names are those that kustomize 5.5.0 gives.
#[test]
fn hashes_are_kustomizes() {
    let hashed = format!("{{hashSuffix: true, {SOURCES}}}");
    let cases = [
        (config_map("{hashSuffix: true}"), "configmap_app-6ct58987ht.yaml"),
        (secret("{hashSuffix: true}"), "secret_app-46f8b28mk5.yaml"),
        (with_sources(config_map(&hashed)), "configmap_app-c975g2fhkg.yaml"),
        (with_sources(secret(&hashed)), "secret_app-25hm8m6b4h.yaml"),
    ];
    for (test, path) in cases {
        let run = test.run();
        assert!(run.paths().contains(&path), "{:?}", run.paths());
    }
}

#[test]
fn faults_are_located_without_showing_a_value() {
    let cases = [
        ("{literals: [hunter2]}", "spec.literals[0] must have the form"),
        ("{literals: A=hunter2}", "spec.literals: "),
        ("{literals: [{A: hunter2}]}", "spec.literals[0]: "),
        (
            "{envs: [a.env], literals: [A=hunter2]}",
            "a.env:1 and spec.literals[0] give the same key",
        ),
        ("{envs: [a.env]}", "a.env:2: Kubernetes will refuse"),
        ("{envs: [twice.env]}", "twice.env:2 and twice.env:3 give the same key"),
        ("{envs: [quoted.env]}", "quoted.env:1: a value must end on its line"),
        ("{envs: [pem.env]}", "pem.env:1: a value must end on its line"),
        ("{envs: [latin.env]}", "latin.env is not UTF-8"),
        ("{files: [a=b=hunter2]}", "spec.files[0] must have the form"),
        ("{files: [../a.env]}", "outside the package"),
    ];
    for (spec, cause) in cases {
        let run = secret(spec)
            .plain_file("a.env", "A=hunter2\nhunter2 goes on")
            .plain_file("twice.env", "A='x\nhunter2\nhunter2")
            .plain_file("quoted.env", "A=\"x\nhunter2\"")
            .plain_file("pem.env", "A=-----BEGIN KEY-----\nhunter2\n-----END KEY-----")
            .plain_file("latin.env", *b"A=hunter2\xe9")
            .run();
        let results = format!("{:?}", run.results());
        assert!(results.contains(cause) && !results.contains("hunter2"), "{results}");
    }
}
