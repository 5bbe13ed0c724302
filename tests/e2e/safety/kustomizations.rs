//! A stranger's kustomization.

use std::os::unix::fs::symlink;

use krmwasm_registry_fixture::{Mock, Reply};

use crate::building::{APP, function, overlay};
use crate::support::{Package, config_map, guests};

const UNRESTRICTED: &[&str] = &["build", "prod", "--load-restrictor", "LoadRestrictionsNone"];

/// Each way to name the file at `path`.
fn fields_naming(path: &str) -> Vec<String> {
    let builtin = |list: &str, kind: &str, rest: &str| {
        format!("{list}: ['{{apiVersion: builtin, kind: {kind}, metadata: {{name: a}}, {rest}}}']")
    };
    let lists = [
        "bases",
        "configurations",
        "crds",
        "generators",
        "patchesStrategicMerge",
        "transformers",
        "validators",
    ];
    let mut fields = lists.map(|list| format!("{list}: [PATH]")).to_vec();
    fields.extend(
        ["patches", "patchesJson6902", "replacements"]
            .map(|list| format!("{list}: [{{path: PATH}}]")),
    );
    for source in
        ["files: [PATH]", "files: [key=PATH]", "envs: [PATH]", "env: PATH", "FILES: [PATH]"]
    {
        fields.push(format!("configMapGenerator: [{{name: m, {source}}}]"));
        fields.push(builtin("generators", "SecretGenerator", source));
    }
    fields.extend([
        "openapi: {path: PATH}".into(),
        builtin("transformers", "PatchTransformer", "path: PATH"),
        builtin("transformers", "PatchJson6902Transformer", "path: PATH"),
        builtin("transformers", "PatchStrategicMergeTransformer", "paths: [PATH]"),
        builtin("transformers", "ReplacementTransformer", "replacements: [{path: PATH}]"),
        builtin("transformers", "ValueAddTransformer", "targetFilePath: PATH"),
    ]);
    fields.iter().map(|field| field.replace("PATH", path)).collect()
}

fn in_a_work_tree() -> Package {
    let package = overlay("").with(".git/config", config_map("hidden"));
    package
        .with("private.yaml", config_map("hidden"))
        .with("../outside/a.yaml", config_map("hidden"))
}

#[track_caller]
fn refuses(package: &Package, field: &str, args: &[&str], cause: &str) {
    package.write("prod/kustomization.yaml", format!("resources: [../base]\n{field}"));
    let run = package.refuses(args, &[cause]);
    assert!(!run.stderr.contains("hidden") && run.stdout.is_empty(), "{field}: {run:?}");
}

#[test]
fn no_field_of_a_kustomization_reads_beyond_its_folder() {
    let package = in_a_work_tree();
    symlink("../private.yaml", package.path("prod/link.yaml")).unwrap();
    for field in ["../private.yaml", "link.yaml"].into_iter().flat_map(fields_naming) {
        refuses(&package, &field, &["build", "prod"], "outside this kustomization's folder");
    }
    package.write("prod/kustomization.yaml", "resources: [link.yaml]");
    assert!(package.run(UNRESTRICTED).succeeds().stdout.contains("hidden"));
}

#[test]
fn nothing_beyond_the_work_tree_is_read() {
    let package = in_a_work_tree().with("../outside/kustomization.yaml", "resources: [a.yaml]");
    let absolute = package.path("../outside/a.yaml").canonicalize().unwrap();
    symlink("../../outside", package.path("prod/relative")).unwrap();
    symlink(absolute.parent().unwrap(), package.path("prod/absolute")).unwrap();
    for (path, cause) in [
        ("../../outside/a.yaml", "outside the Git work tree"),
        ("relative/a.yaml", "symlink"),
        ("absolute/a.yaml", "symlink"),
        (absolute.to_str().unwrap(), "absolute path"),
        ("../.git/config", ".git"),
    ] {
        fields_naming(path).iter().for_each(|field| refuses(&package, field, UNRESTRICTED, cause));
    }
    for base in ["../../outside", "relative", "absolute"] {
        for list in ["bases", "components", "transformers"] {
            refuses(&package, &format!("{list}: [{base}]"), UNRESTRICTED, "Git work tree");
        }
    }
    package.write("../outside/f.wasm", guests::rust("probe"));
    package.write("prod/f.yaml", function("exec: {path: ../../outside/f.wasm}", ""));
    refuses(&package, "transformers: [f.yaml]", UNRESTRICTED, "cannot read ../../outside/f.wasm");
}

#[test]
fn a_function_sees_only_its_own_layer() {
    let probe = "exec: {path: f.wasm, args: [read=../private.yaml, read=link.yaml, read=/../base/app.yaml, world]";
    let package = in_a_work_tree()
        .with("prod/kustomization.yaml", "resources: [../base]\ntransformers: [f.yaml]")
        .with("prod/f.wasm", guests::rust("probe"))
        .with("prod/f.yaml", function(&format!("{probe}}}"), ""));
    symlink("../private.yaml", package.path("prod/link.yaml")).unwrap();
    let run = package.run(UNRESTRICTED).succeeds().mentions(&["entry /f.yaml"]);
    assert_eq!(run.stderr.matches(": Err(").count(), 3, "{}", run.stderr);
    package.write(
        "prod/f.yaml",
        function(&format!("{probe}, mounts: [{{type: bind, src: .., dst: /up}}]}}"), ""),
    );
    assert!(!package.run(UNRESTRICTED).exits(1).stderr.contains("hidden"));
}

#[test]
fn no_plugin_is_started_and_nothing_is_fetched() {
    let package = in_a_work_tree().with("prod/run.sh", "#!/bin/sh\ntouch started\ncat\n");
    super::set_mode(package.path("prod/run.sh"), 0o755);
    package.write("prod/exec.yaml", function("exec: {path: ./run.sh}", ""));
    package.write("prod/legacy.yaml", "apiVersion: a.test/v1\nkind: Plugin\nmetadata: {name: p}\n");
    let args = ["build", "prod", "--enable-alpha-plugins", "--enable-exec", "--enable-helm"];
    refuses(&package, "transformers: [exec.yaml]", &args, "only WebAssembly runs");
    refuses(&package, "generators: [legacy.yaml]", &args, "plugins are never run");
    let server = Mock::start(|_| Reply::status(404));
    for remote in ["http://HOST/a.yaml", "http://HOST/repository//base?ref=v1"] {
        refuses(
            &package,
            &format!("bases: ['{}']", remote.replace("HOST", &server.host())),
            &args,
            "is remote",
        );
    }
    assert!(server.seen().is_empty());
}

#[test]
fn nesting_that_is_deep_or_exponential_is_refused() {
    let chain = |length: usize, entries: &str| {
        let package = Package::new().with("l0/kustomization.yaml", "resources: []");
        for layer in 1..=length {
            let text = entries.replace("BELOW", &format!("../l{}", layer - 1));
            package.write(&format!("l{layer}/kustomization.yaml"), text);
        }
        package
    };
    let deep = chain(129, "resources: [BELOW]\ncommonLabels: {a: b}").with("l0/app.yaml", APP);
    deep.write("l0/kustomization.yaml", "resources: [app.yaml]");
    assert!(deep.run(&["build", "l128"]).succeeds().stdout.contains("a: b"));
    let run = deep.refuses(&["build", "l129"], &["limit of 128", "more layers"]);
    assert!(run.stderr.lines().count() < 12);
    for entries in ["resources: [BELOW, BELOW]", "generators: [BELOW]\ntransformers: [BELOW]"] {
        chain(60, entries).refuses(&["build", "l60"], &["limit of 250000", "each use of a base"]);
    }
}

#[test]
fn an_output_folder_gets_nothing_outside_it() {
    let package =
        overlay("").with("base/app.yaml", config_map("../../escaped")).with("out/.keep", "");
    package.write("../target.txt", "kept");
    symlink("../../target.txt", package.path("out/v1_configmap_.._.._escaped.yaml")).unwrap();
    package.run(&["build", "prod", "-o", "out"]).succeeds();
    assert!(package.read("out/v1_configmap_.._.._escaped.yaml").contains("escaped"));
    assert_eq!(package.read("../target.txt"), "kept");
}
