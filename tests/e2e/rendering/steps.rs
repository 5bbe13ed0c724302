//! A Kptfile step's fields.

use super::{logged, probed};
use crate::support::{Package, config_map, kptfile, starlark};

fn package(pipeline: &str) -> Package {
    Package::new().with("Kptfile", kptfile(pipeline)).with("a.yaml", config_map("a"))
}

#[test]
fn a_validator_cannot_change_anything() {
    let steps = starlark("items[-1]['data'] = {'a': 'b'}\nitems.pop(0)")
        + &starlark("print('has data:', 'data' in items[-1])");
    package(&format!("validators:\n{steps}"))
        .run(&["run", "--check"])
        .succeeds()
        .mentions(&["has data: False"]);
}

#[test]
fn selectors_are_alternatives_and_exclusions_win() {
    let step = "mutators:\n- image: set-annotations\n  configMap: {hit: x}\n  selectors: [{name: a}, {labels: {app: web}}, {kind: ConfigMap, name: a}]\n  exclude: [{namespace: test}, {}]";
    let package = package(step)
        .with("b.yaml", config_map("b") + "  labels: {app: web}\n")
        .with("c.yaml", config_map("c") + "  labels: {app: web}\n  namespace: test\n");
    package.run(&["run"]).succeeds();
    let hits: Vec<_> = package
        .names()
        .into_iter()
        .filter(|name| package.read(name).contains("    hit: x"))
        .collect();
    assert_eq!(hits, ["a.yaml", "b.yaml"]);
}

#[test]
fn a_selector_sees_what_earlier_steps_did() {
    let steps = "mutators:\n- image: set-labels\n  configMap: {app: web}\n- image: set-annotations\n  configMap: {hit: x}\n  selectors: [{labels: {app: web}, name: a}]";
    let package = package(steps);
    package.run(&["run"]).succeeds();
    assert!(package.read("a.yaml").contains("hit: x"));
}

#[test]
fn a_config_file_is_read_as_earlier_steps_left_it_or_else_from_disk() {
    let steps = "mutators:\n- exec: ./probe.wasm s/old/new\n- exec: ./probe.wasm input\n  configPath: ./config.yaml";
    let package = probed(steps).with("config.yaml", config_map("c") + "data:\n  value: old\n");
    let config = |package: &Package| {
        logged(package, &["run", "-o", "unwrap"])
            .split_once("functionConfig:")
            .unwrap()
            .1
            .to_owned()
    };
    assert!(config(&package).contains("value: new"));
    assert!(config(&package.with(".krmignore", "config.yaml")).contains("value: old"));
}

#[test]
fn a_mistake_in_a_step_is_named_with_its_line() {
    for (step, line, words) in [
        ("- image: set-lables", 7, "did you mean \"set-labels\""),
        ("- image: set-labels\n  configMapp: {}", 8, "did you mean \"configMap\""),
        ("- image: set-labels\n  configMap: {a: [1]}", 8, "expected a string"),
        ("- image: set-labels\n  configPath: b.yaml", 7, "did you mean \"a.yaml\""),
        ("- image: set-labels\n  configPath: ../a.yaml", 7, "leaves the package"),
        ("- image: set-labels\n  configPath: db/c.yaml", 7, "subpackage"),
        ("- image: set-labels\n  exec: ./a.wasm", 7, "either"),
        ("- name: nothing", 7, "needs `image` or `exec`"),
        ("- exec: sed -e s/a/b/", 7, "wasip1"),
        ("- exec: \"./a.wasm 'open\"", 7, "quote"),
    ] {
        let package = package(&format!("mutators:\n{step}"))
            .with("db/Kptfile", kptfile(""))
            .with("db/c.yaml", config_map("c"));
        package.refuses(&["run"], &[&format!("Kptfile:{line}:"), words]);
    }
}

#[test]
fn a_built_in_stands_in_only_for_tags_whose_behaviour_it_has() {
    // v0.1 gives a custom resource a namespace, and later tags do not.
    let run = |image: &str| {
        let package = package(&format!("mutators:\n- {image}\n  configMap: {{namespace: shop}}"));
        let package = package
            .with("a.yaml", "apiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: w\n");
        (package.run(&["run", "--offline"]), package.read("a.yaml").contains("namespace: shop"))
    };
    for (image, is_old) in [
        ("image: gcr.io/kpt-fn/set-namespace:v0.1", true),
        ("image: set-namespace:v0.1.3", true),
        ("image: set-namespace:v0.1.99", true),
        ("image: set-namespace:v0.4.0", false),
        ("image: set-namespace:v0.4.1\n  tag: '~0.1'", true),
        ("image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:unstable", false),
        ("image: set-namespace:v0.1\n  tag: '>=0.4'", false),
        ("exec: set-namespace", false),
    ] {
        let (run, has_namespace) = run(image);
        run.succeeds();
        assert_eq!(has_namespace, is_old, "{image}");
    }
    run("image: set-namespace:v0.1.99").0.mentions(&["built-in v0.1.4"]);
    let digest = "0".repeat(64);
    for (image, words) in [
        ("image: set-namespace:v9.0.0", "does not have the behaviour"),
        ("image: set-namespace\n  tag: '>=9'", "does not have the behaviour"),
        ("image: example.test/set-namespace:v0.1", "--offline"),
        (&format!("image: gcr.io/kpt-fn/set-namespace@sha256:{digest}"), "--offline"),
    ] {
        run(image).0.exits(1).mentions(&[words]);
    }
}

#[test]
fn selectors_see_the_path_annotations() {
    let step = "mutators:\n- image: set-labels\n  configMap: {a: b}\n  exclude: [{annotations: {config.kubernetes.io/path: a.yaml}}]";
    let package = package(step).with("b.yaml", config_map("b"));
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("a.yaml"), config_map("a"));
    assert!(package.read("b.yaml").contains("a: b"));
}

#[test]
fn a_config_is_followed_to_the_file_that_it_was_moved_to() {
    let script = "items[-1]['data']['a'] = 'new'\nitems[-1]['metadata']['annotations']['config.kubernetes.io/path'] = 'z.yaml'";
    let package = package(&format!(
        "mutators:\n{}- image: set-labels\n  configPath: c.yaml",
        starlark(script)
    ))
    .with("c.yaml", config_map("c") + "data: {a: old}\n");
    package.run(&["run"]).succeeds();
    assert!(package.read("a.yaml").contains("a: new"));
}

#[test]
fn an_annotated_function_takes_only_its_own_folder() {
    let package = Package::new().with("a.yaml", config_map("a"));
    for (folder, config) in [("dev", "dev/fn.yaml"), ("prod", "prod/functions/fn.yaml")] {
        let annotation =
            "  annotations:\n    config.kubernetes.io/function: 'container: {image: set-labels}'\n";
        package.write(config, format!("{}{annotation}data: {{env: {folder}}}\n", config_map("fn")));
        package.write(&format!("{folder}/a.yaml"), config_map("a"));
    }
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("a.yaml"), config_map("a"));
    assert!(
        package.read("dev/a.yaml").ends_with("env: dev\n")
            && package.read("prod/a.yaml").ends_with("env: prod\n")
    );
}

#[test]
fn replace_goes_by_the_steps_tag() {
    let package = package("mutators:\n- image: example.test/f\n  tag: v1\n  configMap: {a: b}");
    package.refuses(
        &["run", "--offline", "--replace", "example.test/f:latest=set-labels"],
        &["--offline"],
    );
    package.run(&["run", "--offline", "--replace", "example.test/f:v1=set-labels"]).succeeds();
}
