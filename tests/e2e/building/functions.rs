//! Functions under `generators`, `transformers` and `validators`.

use super::{function, overlay, script};
use crate::support::{Package, guests};

#[test]
fn a_function_works_in_its_own_layer_with_its_arguments_variables_and_schemas() {
    let runtime = "exec: {path: ../tools/probe.wasm, args: [world, read=note.txt, input, s/app:1/app:2], envs: [OWN=a]}";
    let package = overlay("namePrefix: p-\n")
        .with("tools/probe.wasm", guests::rust("probe"))
        .with("base/note.txt", "of the base")
        .with("base/f.yaml", function(runtime, ""))
        .with("base/kustomization.yaml", "resources: [app.yaml]\ntransformers: [f.yaml]\n");
    let run = package.run(&[
        "build",
        "prod",
        "-v",
        "-e",
        "GIVEN=b",
        "--enable-alpha-plugins",
        "--enable-exec",
    ]);
    let seen = [r#"read note.txt: Ok("of the base")"#, r#"[("GIVEN", "b"), ("OWN", "a")]"#];
    let run = run.succeeds().mentions(&seen);
    assert!(run.stdout.contains("image: app:2\n") && run.stdout.contains("name: p-web\n"));

    let schemas = r#"{"definitions": {"D": {"x-kubernetes-group-version-kind": [{"group": "apps", "version": "v1", "kind": "Deployment"}], "title": "Ours"}}}"#;
    package.write("base/schemas.json", schemas);
    package
        .write("base/f.yaml", function(&runtime.replace("envs", "requireOpenAPI: true, envs"), ""));
    package.write(
        "base/kustomization.yaml",
        "resources: [app.yaml]\ntransformers: [f.yaml]\nopenapi: {path: schemas.json}\n",
    );
    package.run(&["build", "prod", "-v"]).succeeds().mentions(&["title: Ours"]);
}

#[test]
fn names_follow_across_a_function() {
    let package = Package::copy_of("examples/kustomize");
    let built = package.run(&["build", "prod"]).succeeds();
    assert_eq!(built.stdout.matches("name: prod-settings-hf678c7m2b\n").count(), 2);
    assert!(
        built.stdout.contains("kind: PodDisruptionBudget") && built.stdout.contains("replicas: 3")
    );
    assert!(!built.stdout.contains("annotations") && built.stderr.is_empty(), "{built:?}");
    assert!(package.run(&["build", "staging"]).succeeds().stdout.contains("LOG_LEVEL: debug"));
}

#[test]
fn a_generator_can_ask_for_a_hash_or_a_merge() {
    let made = |annotation: &str| {
        let metadata =
            format!("{{'name': 'm', 'annotations': {{'kustomize.config.k8s.io/{annotation}}}}}");
        script(&format!(
            "items.append({{'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {metadata}, 'data': {{'b': '2'}}}})"
        ))
    };
    let build = |lines: &str, config: String| {
        overlay(lines).with("prod/g.yaml", config).run(&["build", "prod"]).succeeds().stdout
    };
    let builtin = |literals| {
        build(&format!("configMapGenerator: [{{name: m, literals: {literals}}}]"), String::new())
    };
    assert_eq!(build("generators: [g.yaml]", made("needs-hash': 'true'")), builtin("[b=2]"));
    let both = "generators: [g.yaml]\nconfigMapGenerator: [{name: m, literals: [a=1]}]";
    let merged =
        build(both, made("behavior': 'merge', 'kustomize.config.k8s.io/needs-hash': 'true'"));
    assert_eq!(merged, builtin("[a=1, b=2]"));
}

#[test]
fn a_validator_changes_nothing_and_can_fail_the_build() {
    let package = overlay("validators: [v.yaml]\n").with("prod/v.yaml", script("items.clear()"));
    assert!(package.run(&["build", "prod"]).succeeds().stdout.contains("name: web"));
    package.write("prod/v.yaml", script("fail('not so')"));
    let run = package.refuses(&["build", "prod"], &["not so", "from prod/kustomization.yaml:2:14"]);
    assert_eq!(run.stdout, "");
    let builtin = "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: a}, prefix: p, fieldSpecs: [{path: metadata/name}]}";
    package.write("prod/v.yaml", builtin);
    package.refuses(&["build", "prod"], &["this validator changes resources"]);
}

#[test]
fn a_config_that_serves_kustomize_through_krmwasm_serves_here_too() {
    let runtime = "exec: {path: krmwasm, args: [run, '-', --quiet, --image, set-annotations]}";
    let package = overlay("transformers: [f.yaml]\n");
    package.write("prod/f.yaml", function(runtime, "data: {team: blue}"));
    assert!(package.run(&["build", "prod"]).succeeds().stdout.contains("team: blue"));
}

#[test]
fn a_catalog_gives_a_config_its_function() {
    let config = "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetLabels\nmetadata: {name: l}\nlabels: {team: blue}\n";
    let catalog = crate::features::catalogs::catalog(
        "fn.kpt.dev",
        "SetLabels",
        "container: {image: set-labels}",
    );
    let package = overlay("transformers: [f.yaml]\n")
        .with("prod/f.yaml", config)
        .with("catalog.yaml", catalog);
    package.refuses(&["build", "prod"], &["names no function"]);
    let run = package.run(&["build", "prod", "--catalog", "catalog.yaml"]).succeeds();
    assert!(run.stdout.contains("team: blue"));
}
