//! Each field is traced to the line that set it.

use indoc::indoc;

use super::{overlay, warning_of};
use crate::support::Package;

/// Each way to set a field, in a layer of its own kind.
fn layered() -> Package {
    let fields = indoc! {"
        components: [../debug]
        namePrefix: p-
        images:
        - {name: app, newTag: v2}
        labels:
        - pairs:
            tier: web
            team: blue
        patches:
        - path: size.yaml
        - target: {kind: Deployment}
          patch: |
            - {op: add, path: /spec/paused, value: true}
            - op: add
              path: /spec/strategy
              value:
                type: Recreate
        configMapGenerator:
        - name: settings
          envs: [app.env]
          literals:
          - A=1
        secretGenerator:
        - {name: keys, literals: [key=open-sesame-7]}
        validators: [check.yaml]
    "};
    let size =
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 3\n";
    let component = indoc! {"
        apiVersion: kustomize.config.k8s.io/v1alpha1
        kind: Component
        replicas: [{name: web, count: 2}]
        patches:
        - patch: |
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              template:
                spec:
                  containers:
                  - name: debug
                    image: shell
    "};
    overlay(fields)
        .with("prod/size.yaml", size)
        .with("prod/app.env", "# note\nB=2\n")
        .with("prod/check.yaml", "")
        .with("debug/kustomization.yaml", component)
}

#[test]
fn a_finding_points_at_the_line_that_last_set_its_field() {
    let package = layered();
    for (kind, field, place) in [
        ("Deployment", "kind", "base/app.yaml:2:7"),
        ("Deployment", "metadata.name", "prod/kustomization.yaml:3:13"),
        ("Deployment", "metadata.labels.team", "prod/kustomization.yaml:9:11"),
        ("Deployment", "spec.replicas", "prod/size.yaml:5:13"),
        ("Deployment", "spec.paused", "prod/kustomization.yaml:14:44"),
        ("Deployment", "spec.strategy.type", "prod/kustomization.yaml:18:15"),
        ("Deployment", "spec.template.spec.containers[0].image", "debug/kustomization.yaml:14:20"),
        ("Deployment", "spec.template.spec.containers[1].image", "prod/kustomization.yaml:5:3"),
        ("Deployment", "spec.template.spec.containers[1].resources", "base/app.yaml:10:11"),
        ("ConfigMap", "data.A", "prod/kustomization.yaml:23:5"),
        ("ConfigMap", "data.B", "prod/app.env:2:1"),
    ] {
        package.write("prod/check.yaml", warning_of(kind, &[field]));
        package.run(&["build", "prod"]).succeeds().mentions(&[&format!("at {place}  {kind}/")]);
    }
}

#[test]
fn explain_shows_each_layer_that_set_a_field() {
    let expected = indoc! {"
        Deployment/p-web spec.replicas

        from base/app.yaml:6:13
          spec.replicas
            + 1

        by replicas at debug/kustomization.yaml:3:12
          spec.replicas
            - 1
            + 2

        by patches at prod/kustomization.yaml:11:3
          spec.replicas at prod/size.yaml:5:13
            - 2
            + 3
    "};
    for name in ["Deployment/web", "deployment/p-web"] {
        assert_eq!(
            layered().run(&["explain", "prod", name, "spec.replicas"]).succeeds().stdout,
            expected
        );
    }
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    layered().refuses(&["explain", "prod", "Deployment/p-wbe"], &[r#"did you mean "p-web"?"#]);
    layered()
        .refuses(&["explain", "prod", "ConfigMap/p-settings-0123456789"], &[r#"did you mean "#]);
}

#[test]
fn a_generated_secret_is_not_shown() {
    let package = layered().with("prod/check.yaml", warning_of("Secret", &["data.key"]));
    let history = package.run(&["explain", "prod", "Secret/keys"]).succeeds();
    let found =
        package.run(&["build", "prod"]).succeeds().mentions(&["at prod/kustomization.yaml:25:"]);
    assert!(history.stdout.contains("***"));
    for text in [history.stdout, found.stderr] {
        assert!(!text.contains("sesame") && !text.contains("b3Blbi1z"), "{text}");
    }
}
