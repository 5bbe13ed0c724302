//! An error has its file and line, the chain of layers and the way out, and nothing else.

use super::{APP, overlay};
use crate::support::Package;

#[track_caller]
fn fails_with(package: &Package, lines: &[&str]) {
    let run = package.run(&["build", "prod"]).exits(1);
    assert_eq!((run.stderr.lines().collect::<Vec<_>>(), &*run.stdout), (lines.to_vec(), ""));
}

const FROM_PROD: &str = "  from prod/kustomization.yaml:1:13";

#[test]
fn a_misspelt_field() {
    let package = overlay("").with("base/kustomization.yaml", "resources: []\nnamePrefx: a\n");
    let error = r#"error: base/kustomization.yaml:2:1: a kustomization has no field "namePrefx"; did you mean "namePrefix"?"#;
    fails_with(&package, &[error, FROM_PROD]);
    package.write("base/kustomization.yaml", "images:\n- name: app\n  newTga: v2\n");
    package.refuses(
        &["build", "prod"],
        &["base/kustomization.yaml:3:", r#"mean "newTag"?"#, FROM_PROD],
    );
}

#[test]
fn a_missing_file() {
    let package = overlay("").with("base/kustomization.yaml", "resources:\n- app.yml\n");
    let error =
        r#"error: base/kustomization.yaml:2:3: "app.yml" does not exist; did you mean "app.yaml"?"#;
    fails_with(&package, &[error, FROM_PROD]);
}

#[test]
fn a_file_that_does_not_parse() {
    let package = overlay("").with("base/app.yaml", "a: 1\na: 2\n");
    let error =
        r#"error: base/app.yaml:2:1: duplicate key "a", first on line 1; remove one of them"#;
    fails_with(&package, &[error, "  from base/kustomization.yaml:1:13", FROM_PROD]);
}

#[test]
fn a_patch_with_no_target() {
    let package = overlay("patches:\n- path: p.yaml\n");
    package.write("prod/p.yaml", format!("# more\n{}", APP.replace("web", "wbe")));
    let error = r#"error: prod/p.yaml:2:1: this patch has no target: there is no apps/v1 Deployment wbe; correct the patch, or add the resource; did you mean "web"?"#;
    fails_with(&package, &[error, "  from prod/kustomization.yaml:3:3"]);
    package.write("prod/p.yaml", APP.replace("apps/v1", "apps/v1beta2"));
    package.refuses(&["build", "prod"], &["write `apiVersion: apps/v1`"]);
}

#[test]
fn an_inline_patch_has_its_lines() {
    let patch = "patches:\n- target: {name: web}\n  patch: |\n    - {op: test, path: /kind, value: Deployment}\n    - {op: remove, path: /absent}\n";
    let error = "error: prod/kustomization.yaml:6:26: cannot patch Deployment/web: the resource has no /absent";
    fails_with(&overlay(patch), &[error]);
    let quoted =
        "patches:\n- target: {name: web}\n  patch: \"\\n\\n- {op: remove, path: /absent}\\n\"\n";
    fails_with(&overlay(quoted), &[&error.replace("6:26", "4:10")]);
    let config = "transformers:\n- |\n  apiVersion: builtin\n  kind: PatchTransformer\n  metadata: {name: a}\n  target: {name: web}\n  patch: |\n    - {op: remove, path: /absent}\n";
    fails_with(&overlay(config), &[&error.replace("6:26", "9:26")]);
}

#[test]
fn a_target_that_matches_nothing_is_a_warning() {
    let package = overlay("patches:\n- target: {kind: Job}\n  patch: '[]'\n");
    let warning = "warning: prod/kustomization.yaml:3:11: this `target` matches no resource";
    package.run(&["build", "prod"]).succeeds().mentions(&[warning]);
}

#[test]
fn two_resources_with_one_identity_whenever_they_meet() {
    let lines = [
        "error: prod/kustomization.yaml:3:3: there are two of Deployment/web; remove or rename one, or list one under `patches` if it is meant to change the other",
        "  one is from base/app.yaml:1:1, through prod/kustomization.yaml:2:3",
        "  the other is from prod/app.yaml:1:1, through prod/kustomization.yaml:3:3",
    ];
    for (inner, outer) in
        [("", ""), ("commonLabels: {a: b}", ""), ("commonLabels: {a: b}", "namePrefix: p-")]
    {
        let package = overlay("")
            .with("base/kustomization.yaml", format!("resources: [app.yaml]\n{inner}"))
            .with("prod/kustomization.yaml", format!("resources:\n- ../base\n- app.yaml\n{outer}"))
            .with("prod/app.yaml", APP);
        package.refuses(&["build", "prod"], &[&lines.join("\n")]);
    }
}

#[test]
fn a_cycle() {
    let package = overlay("").with("base/kustomization.yaml", "resources: [../prod]\n");
    let error = r#"error: base/kustomization.yaml:1:13: this closes a cycle, since "../prod" leads here itself; remove one of these entries"#;
    fails_with(&package, &[error, FROM_PROD]);
}

#[test]
fn each_other_fault_has_its_way_out() {
    for (lines, way_out) in [
        ("components: [../base]", "give it `kind: Component`"),
        ("bases: [.hidden]", "correct the path"),
        ("helmCharts: [{name: a}]", "`helm template`"),
        ("replicas: [{name: db, count: 1}]", "correct the name"),
        ("configMapGenerator: [{name: m, behavior: merge}]", "remove `behavior`"),
        ("configMapGenerator: [{name: m}, {name: m}]", "add `behavior: merge`"),
        ("vars: [{name: V, objref: {kind: Job, name: a}}]", "correct `objref`"),
        ("patches: [p.yaml]", "write `- path: FILE`"),
        (
            "patches: [{target: {}, patch: '[{op: remove, path: /metadata/name}]'}]",
            "has no `metadata.name`",
        ),
        ("replacements: [{source: {fieldPth: a}, targets: []}]", r#"did you mean "fieldPath"?"#),
        (
            "replacements: [{sourceValue: a, targets: [{select: {}, fieldPaths: [spec.replicas]}]}]",
            "in quotes",
        ),
        (
            "vars: [{name: V, objref: {apiVersion: apps/v1, kind: Deployment, name: web}, fieldref: {fieldPath: a}}]",
            "correct `fieldref`",
        ),
        ("patches: {path: p.yaml}", "start each entry with `- `"),
        ("sortOptions: {order: random}", "`legacy` or `fifo`"),
        (
            "transformers: ['{apiVersion: builtin, kind: OddTransformer, metadata: {name: a}}']",
            "correct the kind",
        ),
    ] {
        overlay(lines).refuses(&["build", "prod"], &["error: prod/kustomization.yaml:2:", way_out]);
    }
    overlay("").refuses(&["build"], &["has no kustomization.yaml or Kptfile"]);
    overlay("")
        .with("prod/kustomization.yaml", "kind: Kustomization")
        .refuses(&["build", "prod"], &["is empty"]);
}

#[test]
fn a_secret_in_the_place_of_a_path_is_not_repeated() {
    for lines in [
        "secretGenerator: [{name: s, files: [key=open-sesame]}]",
        "secretGenerator: [{name: s, envs: [key=open-sesame]}]",
        "bases: [\"kind: Secret\\nstringData: {key: open-sesame}\"]",
    ] {
        let run = overlay(lines).refuses(&["build", "prod"], &["prod/kustomization.yaml:2:"]);
        assert!(!run.stderr.contains("sesame"), "{}", run.stderr);
    }
}
