//! kpt packages, on their own and as bases.

use super::{APP, overlay, warning_of};
use crate::support::{Package, config_map, kptfile};

/// The base is a package whose pipeline sets a namespace.
fn on_a_package(lines: &str) -> Package {
    let package = overlay(lines);
    std::fs::remove_file(package.path("base/kustomization.yaml")).unwrap();
    let local = "  annotations: {config.kubernetes.io/local-config: 'true'}\n";
    package
        .with("base/Kptfile", kptfile("mutators:\n- {image: set-namespace, configPath: namespace.yaml}"))
        .with("base/namespace.yaml", "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetNamespace\nmetadata: {name: n}\nnamespace: shop\n")
        .with("base/group.yaml", "apiVersion: kpt.dev/v1alpha1\nkind: ResourceGroup\nmetadata: {name: g}\n")
        .with("base/local.yaml", config_map("local") + local)
        .with("base/app.yaml", format!("# ours\n{APP}  paused: no\n"))
}

#[test]
fn a_package_prints_only_what_a_cluster_accepts() {
    let package = on_a_package("");
    let before = package.files();
    let run = package.run(&["build", "base"]).succeeds();
    let expected = format!("# ours\n{APP}  paused: no\n").replacen(
        "name: web\n",
        "name: web\n  namespace: shop\n",
        1,
    );
    assert_eq!((run.stdout, run.stderr), (expected, String::new()));
    assert!(package.files() == before);
}

#[test]
fn a_package_is_a_base() {
    let built = on_a_package("namePrefix: p-\n").run(&["build", "prod"]).succeeds().stdout;
    assert!(built.contains("name: p-web\n  namespace: shop\nspec:\n  paused: false\n"), "{built}");
    assert_eq!(built.matches("kind:").count(), 1);
}

#[test]
fn a_field_is_followed_into_a_package() {
    let package = on_a_package("validators: [v.yaml]\n");
    package
        .write("prod/v.yaml", warning_of("Deployment", &["metadata.namespace", "spec.replicas"]));
    package
        .run(&["build", "prod"])
        .succeeds()
        .mentions(&["at base/Kptfile:7:5", "at base/app.yaml:7:13"]);
    let history = package.run(&["explain", "prod", "Deployment/web"]).succeeds().stdout;
    assert!(
        history.contains("from base/app.yaml:2:1\n\nby set-namespace at base/Kptfile:7:5"),
        "{history}"
    );
}

#[test]
fn a_package_that_fails_fails_the_build() {
    let package = on_a_package("").with("base/app.yaml", "apiVersion: v1\nkind: [\n");
    package.refuses(
        &["build", "prod"],
        &["error: base/app.yaml:", "from prod/kustomization.yaml:1:13"],
    );
    assert_eq!(package.refuses(&["build", "base"], &["error: base/app.yaml:"]).stdout, "");
}
