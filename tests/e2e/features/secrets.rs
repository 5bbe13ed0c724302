//! A Secret's values are in the package's files, and nowhere else.

use super::mutating;
use crate::support::{Package, Run, config_map, guests, starlark};

const VALUE: &str = "hunter2-swordfish";
const ENCODED: &str = "aHVudGVyMi1zd29yZGZpc2";

const GENERATE: &str = "- {image: generate-secret, configPath: login.yaml}\n";

fn generator(spec: &str) -> String {
    let head = "apiVersion: krmwasm.dev/v1alpha1\nkind: SecretGenerator\nmetadata: {name: login}";
    format!("{head}\nspec:\n  {}\n", spec.replace("VALUE", VALUE))
}

/// Runs the package in each report format, with a cache and results of its own.
#[track_caller]
fn stays_secret(package: &Package, code: i32) {
    let traces = Package::new();
    for format in ["text", "json", "sarif", "github", "junit"] {
        let mut command = package.command(&["run", "--verbose", "--format", format]);
        command.arg("--results-dir").arg(traces.path(format));
        let run = Run::of(command.env("KRMWASM_CACHE_DIR", traces.path("cache")), "").exits(code);
        traces.write(&format!("{format}.log"), run.stdout + &run.stderr);
    }
    for (path, bytes) in traces.files() {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains(VALUE) && !text.contains(ENCODED), "{path}:\n{text}");
    }
}

#[test]
fn a_run_that_succeeds_leaves_no_trace() {
    let package = mutating(&format!("{GENERATE}- exec: ./probe.wasm"))
        .with("probe.wasm", guests::rust("probe"))
        .with("login.yaml", generator("{envs: [login.env], literals: [b=VALUE], hashSuffix: true}"))
        .with("login.env", format!("a={VALUE}\n{VALUE} on its own line\n"));
    stays_secret(&package, 0);
    let output = package.names().into_iter().find(|name| name.starts_with("secret_")).unwrap();
    assert!(package.read(&output).contains(ENCODED));
}

#[test]
fn a_faulty_generator_does_not_show_its_values() {
    for spec in [
        "literals: [VALUE]",
        "literals: a=VALUE",
        "literals: [{a: VALUE}]",
        "literals: [a=VALUE, a=VALUE]",
        "literals: [a=VALUE]\n  type: [x]",
        "literals: [a=VALUE",
        "{literals: [a=VALUE], files: [absent]}",
    ] {
        stays_secret(&mutating(GENERATE).with("login.yaml", generator(spec)), 1);
    }
}

#[test]
fn a_step_that_fails_on_a_secret_does_not_show_it() {
    let secret = format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nstringData: {{a: {VALUE}}}\n\
         immutable: {VALUE}\n"
    );
    let patch = |text: &str| {
        format!("- {{image: patch, configMap: {{target: '{{kind: Secret}}', patch: '{text}'}}}}")
    };
    for step in [
        "- image: kubeconform",
        "- {image: kubeconform, when: 'resources.all(r, r.kind != \"Secret\" || r.stringData.a > 1)'}",
        &patch("[{op: test, path: /stringData/a, value: other}]"),
        &patch("stringData: {a: {b: c}}"),
    ] {
        stays_secret(&mutating(step).with("secret.yaml", &secret), 1);
    }
}

fn secret(body: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n{body}")
}

#[test]
fn a_script_cannot_show_a_value_by_accident() {
    let in_data = format!("data:\n  a: {ENCODED}g=\n");
    let in_block = format!("stringData:\n  a: |\n    user: admin\n    password: {VALUE}\n");
    for (body, value) in [
        (&*format!("stringData:\n  a: {VALUE}\n"), "s['stringData']['a']"),
        (&*format!("stringData:\n  a: {VALUE}\n"), "base64.encode(s['stringData']['a'])"),
        (&in_data, "base64.decode(s['data']['a'])"),
        (&in_block, "s['stringData']['a']"),
    ] {
        for action in [
            "int(v)",
            "fail(s)",
            "print(v)\nfail()",
            "ctx.resource_list['results'] = [{'severity': 'error', 'message': v, 'tags': {v: v}}]",
        ] {
            let script = format!(
                "load('encoding/base64.star', 'base64')\ns = items[-1]\nv = {value}\n{action}"
            );
            stays_secret(&mutating(&starlark(&script)).with("s.yaml", secret(body)), 1);
        }
    }
}

#[test]
fn a_value_stays_secret_after_a_step_has_made_or_removed_it() {
    let keep = "items[0]['x'] = items.pop()['stringData']['a']";
    let make = "items[-1]['stringData']['a'] = 'hunter2-' + 'swordfish'";
    for (first, second, before) in
        [(keep, "fail(items[0]['x'])", VALUE), (make, "fail(items[-1])", "none")]
    {
        let package = mutating(&(starlark(first) + &starlark(second)));
        stays_secret(&package.with("s.yaml", secret(&format!("stringData:\n  a: {before}\n"))), 1);
    }
}

#[test]
fn a_diff_shows_no_value_that_looks_like_syntax_and_no_copy() {
    for prefix in ["", "!", "&", "#", "!x "] {
        let package = Package::new()
            .with("s.yaml", secret(&format!("stringData:\n  a: {prefix}{VALUE}\n")))
            .with(
                "t.yaml",
                secret("stringData:\n  b: copied-elsewhere\n").replace(": s\n", ": t\n"),
            )
            .with("u.yaml", config_map("u") + "data: {url: db://copied-elsewhere}\n");
        let run =
            package.run(&["run", "--check", "--diff", "-i", "set-labels", "--", "a=b"]).exits(3);
        assert!(!run.stdout.contains(VALUE) && !run.stdout.contains("copied"), "{}", run.stdout);
    }
}

/// Replaces RANDOM in the resources with random digits.
fn drawing(step: &str) -> Package {
    mutating(&format!("- exec: ./probe.wasm draw\n  selectors: [{{name: s}}]\n  name: {step}"))
        .with("probe.wasm", guests::rust("probe"))
}

#[test]
fn a_password_from_public_randomness_fails_its_step() {
    let package = drawing("a").with("s.yaml", secret("stringData:\n  a: xRANDOM\n"));
    package.refuses(&["run"], &["random", "--seed-file"]);
    // Randomness that reaches no secret value does no harm.
    let elsewhere = secret("  labels: {a: xRANDOM}\nstringData:\n  a: fixed\n");
    drawing("a").with("s.yaml", elsewhere).run(&["run"]).succeeds();
}

#[test]
fn a_seed_makes_each_steps_password_private_and_repeatable() {
    let password = |step: &str, seed: &str| {
        let package = drawing(step).with("s.yaml", secret("stringData:\n  a: xRANDOM\n"));
        package.write("../seed", seed);
        package.run(&["run", "--seed-file", "../seed"]).succeeds();
        package.read("s.yaml")
    };
    let first = password("a", "one");
    assert_eq!(first, password("a", "one\r\n"));
    assert_ne!(first, password("a", "two"));
    assert_ne!(first, password("b", "one"));
    drawing("a").with("../seed", "\n").refuses(&["run", "--seed-file", "../seed"], &["empty"]);
}
