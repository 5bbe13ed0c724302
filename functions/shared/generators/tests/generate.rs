#![allow(clippy::unwrap_used)]

use indoc::indoc;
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

fn pod(namespace: &str, volume: &str) -> String {
    let head =
        format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: a, namespace: {namespace}}}\n");
    format!("{head}spec: {{volumes: [{{configMap: {{name: {volume}}}}}]}}\n")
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

const MOVING_PIPELINE: &str = "pipeline: {mutators: [{image: 'set-namespace:v0.4'}]}";

#[test]
fn an_earlier_output_is_updated_where_it_stands() {
    let before = indoc! {"
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: app
          namespace: moved # by a later step
        data:
          A: '1' # stays
          B: old
          GONE: x
        binaryData: {logo: /w==}
    "};
    let test = config_map("{literals: [A=1, B=new]}").file("all.yaml", before);
    assert_eq!(test.clone().run().file("all.yaml"), before, "no step could have moved it");
    let run = test.plain_file("Kptfile", MOVING_PIPELINE).run();
    assert_eq!(run.paths(), ["Kptfile", "all.yaml"]);
    let after = before.replace("old\n  GONE: x\nbinaryData: {logo: /w==}", "new");
    assert_eq!(run.file("all.yaml"), after);
}

fn output(namespace: &str, name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: {namespace}}}\n")
}

#[test]
fn a_new_hash_replaces_the_old_everywhere() {
    let pods = |names: [&str; 4]| names.map(|name| pod("home", name)).join("---\n");
    let run = config_map("{hashSuffix: true}")
        .file("configmap_app-2222222222.yaml", &output("home", "app-2222222222"))
        .file("configmap_app-4444444444.yaml", &output("home", "app-4444444444"))
        .file("other.yaml", &output("home", "app-production"))
        .file("pods.yaml", &pods(["app", "app-2222222222", "app-5555555555", "app-production"]))
        .run();
    let new = "app-6ct58987ht";
    assert_eq!(run.paths(), ["configmap_app-6ct58987ht.yaml", "other.yaml", "pods.yaml"]);
    assert_eq!(run.file("configmap_app-6ct58987ht.yaml"), output("home", new));
    assert_eq!(run.file("pods.yaml"), pods([new, new, new, "app-production"]));
}

#[test]
fn a_namesake_in_another_namespace_is_left_alone() {
    let theirs = output("away", "app") + "---\n" + &pod("away", "app");
    let config = config("ConfigMapGenerator", "name: app, namespace: home", "{hashSuffix: true}");
    let run = test::mutator::<ConfigMapGenerator>()
        .config(&config)
        .file("theirs.yaml", &theirs)
        .file("ours.yaml", &pod("home", "app"))
        .run();
    assert_eq!(run.paths(), ["home/configmap_app-6ct58987ht.yaml", "ours.yaml", "theirs.yaml"]);
    assert_eq!(run.file("theirs.yaml"), theirs);
    assert_eq!(run.file("ours.yaml"), pod("home", "app-6ct58987ht"));

    let both = output("away", "app") + "---\n" + &output("home", "app");
    assert!(
        config_map("{}")
            .plain_file("Kptfile", MOVING_PIPELINE)
            .file("both.yaml", &both)
            .run()
            .failed()
    );
}

#[test]
fn faults_are_located_without_showing_a_value() {
    let cases = [
        ("{literals: [hunter2]}", "spec.literals[0] must have the form"),
        ("{literals: A=hunter2}", "spec.literals: "),
        ("{literals: [{A: hunter2}]}", "spec.literals[0]: "),
        (
            "{envs: [a.env], literals: [A=hunter2]}",
            "a.env:1 and spec.literals[0] both give the key A",
        ),
        ("{envs: [a.env]}", "a.env:2: Kubernetes will refuse"),
        ("{envs: [latin.env]}", "latin.env is not UTF-8"),
        ("{files: [a=b=hunter2]}", "spec.files[0] must have the form"),
        ("{files: [../a.env]}", "outside the package"),
    ];
    for (spec, cause) in cases {
        let run = secret(spec)
            .plain_file("a.env", "A=hunter2\nhunter2 goes on")
            .plain_file("latin.env", *b"A=hunter2\xe9")
            .run();
        let results = format!("{:?}", run.results());
        assert!(results.contains(cause) && !results.contains("hunter2"), "{results}");
    }
}
