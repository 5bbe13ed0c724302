//! Where a build goes.

use krmwasm::{BuildOptions, Engine, Input, Options, Request, Work};

use super::{APP, overlay, warning_of};
use crate::support::Package;

#[test]
fn a_build_writes_only_what_is_asked_for() {
    let package = overlay("configMapGenerator: [{name: m, namespace: a}]\n");
    let before = package.files();
    let printed = package.run(&["build", "prod"]).succeeds().stdout;
    assert!(package.files() == before);
    assert_eq!(package.run(&["build", "prod", "-o", "all.yaml"]).succeeds().stdout, "");
    assert_eq!(package.read("all.yaml"), printed);

    package.write("out/kept.txt", "");
    package.run(&["build", "prod", "-o", "out"]).succeeds();
    let files = ["out/a_v1_configmap_m-6ct58987ht.yaml", "out/default_apps_v1_deployment_web.yaml"];
    assert_eq!(files.map(|file| package.read(file)).join("---\n"), printed);
}

#[test]
fn kustomizes_old_flags_work() {
    let package = overlay("configMapGenerator: [{name: m}]\n");
    let args =
        ["build", "prod", "--reorder", "none", "--enable-managedby-label", "--helm-command=h"];
    let built = package.run(&args).succeeds().stdout;
    assert!(built.starts_with("apiVersion: apps/v1\n") && built.contains("managed-by: kustomize"));
}

#[test]
fn a_failed_build_leaves_the_output_file_alone() {
    let package = overlay("replicas: [{name: db}]\n").with("all.yaml", "earlier");
    package.refuses(&["build", "prod", "-o", "all.yaml"], &["db"]);
}

#[test]
fn a_report_for_programs_has_the_findings_at_their_lines() {
    let package = overlay("validators: [v.yaml]\n").with(".git/HEAD", "");
    package.write("prod/v.yaml", warning_of("Deployment", &["spec.replicas"]));
    package.run(&["build", "prod", "--format", "github"]).exits(2);
    let run = package.run(&["build", "prod", "-o", "all.yaml", "--format", "github"]).succeeds();
    assert!(run.stdout.contains("::warning file=base/app.yaml,line=6,"), "{}", run.stdout);
}

#[test]
fn files_as_people_save_them_give_the_same_build() {
    let clean = Package::copy_of("examples/kustomize");
    let expected = clean.run(&["build", "prod"]).succeeds().stdout;
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for form in forms {
        let package = Package::new();
        clean.names().iter().for_each(|name| package.write(name, form(&clean.read(name))));
        assert_eq!(package.run(&["build", "prod"]).succeeds().stdout, expected);
    }
}

#[test]
fn the_library_builds_files_in_memory() {
    let files = [
        ("kustomization.yaml", "resources: [base]\nnamePrefix: p-"),
        (
            "base/Kptfile",
            &crate::support::kptfile(
                "mutators: [{image: set-namespace, configMap: {namespace: shop}}]",
            ),
        ),
        ("base/app.yaml", APP),
    ];
    let request =
        Request { work: Work::Build(BuildOptions::default()), ..Request::new(Input::files(files)) };
    let report = Engine::new(Options::default()).run(&request);
    assert_eq!(report.error, None);
    assert!(String::from_utf8(report.stdout).unwrap().contains("name: p-web\n  namespace: shop\n"));
}
