//! Where output goes, and kpt's spellings.

use indoc::indoc;

use crate::support::{Package, config_map, kptfile};

const LABEL: &[&str] = &["--image", "set-labels", "--", "a=b"];

fn labelled(name: &str) -> String {
    config_map(name) + "  labels:\n    a: b\n"
}

#[test]
fn the_basic_example_renders_and_is_then_up_to_date() {
    let package = Package::copy_of("examples/basic");
    let before = package.read("web.yaml");
    package.run(&["run", "--check"]).exits(3).mentions(&["web.yaml"]);
    assert_eq!(package.read("web.yaml"), before);
    package.run(&["run"]).succeeds();
    let expected = before.replace("replicas: 1", "replicas: 3").replace("1.25", "1.27");
    assert_eq!(
        package.read("web.yaml"),
        expected.replace("\n  name: web\n", "\n  name: web\n  namespace: shop\n")
    );
    package.run(&["run", "--check"]).succeeds();
}

#[test]
fn output_elsewhere_leaves_the_package_alone() {
    let package = Package::new().with("x/a.yaml", config_map("a"));
    let run = |output| package.run(&[&["run", "-o", output], LABEL].concat());
    assert_eq!(run("unwrap").succeeds().stdout, labelled("a"));
    assert!(
        run("stdout").succeeds().stdout.contains("internal.config.kubernetes.io/path: x/a.yaml")
    );
    run("../new").succeeds();
    assert_eq!(package.read("../new/x/a.yaml"), labelled("a"));
    run("../new").exits(1).mentions(&["already exists"]);
    assert_eq!(package.read("x/a.yaml"), config_map("a"));
}

#[test]
fn source_then_sink_copies_the_resources_exactly() {
    let text = format!(
        "# Licence.\n\n{}\n# Why.\ndata:\n    a: 'b'  # c\n---\n{}",
        config_map("a"),
        config_map("b")
    );
    let package = Package::new().with("x/a.yaml", &text).with("Kptfile", kptfile(""));
    let list = package.run(&["fn", "source"]).succeeds().stdout;
    package.pipe(&list, &["fn", "sink", "../copy"]).succeeds();
    assert_eq!(package.read("../copy/x/a.yaml"), text);
    assert_eq!(package.read("../copy/Kptfile"), kptfile(""));
}

#[test]
fn standard_input_is_answered_in_its_own_form() {
    let answer = |input: &str| {
        Package::new().pipe(input, &[&["run", "-"], LABEL].concat()).succeeds().stdout
    };
    let stream = |resource: fn(&str) -> String| {
        format!("---\n# Source: a\n{}---\n# Empty.\n---\n{}", resource("a"), resource("b"))
    };
    assert_eq!(answer(&stream(config_map)), stream(labelled));
    let list = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: a\n";
    assert_eq!(answer(list), format!("{list}    labels:\n      a: b\n"));
    assert_eq!(answer("# Nothing.\n"), "# Nothing.\n");
}

#[test]
fn a_resource_list_brings_its_own_config() {
    let list = indoc! {"
        apiVersion: config.kubernetes.io/v1
        kind: ResourceList
        items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]
        functionConfig: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {from: config}}
    "};
    let answer =
        Package::new().pipe(list, &["run", "-", "--image", "set-labels"]).succeeds().stdout;
    let answer: serde_yaml::Value = serde_yaml::from_str(&answer).unwrap();
    assert_eq!(answer["items"][0]["metadata"]["labels"]["from"], "config");
    assert_eq!(answer["functionConfig"]["metadata"]["name"], "c");
}

#[test]
fn eval_save_adds_a_step_and_later_replaces_it() {
    let head = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app # ours\n";
    let package = Package::new().with("Kptfile", head).with("a.yaml", config_map("a"));
    let save = |data| {
        package.run(&[
            "fn",
            "eval",
            "-s",
            "-t",
            "mutator",
            "-i",
            "set-namespace",
            "--match-kind",
            "ConfigMap",
            "--",
            data,
        ])
    };
    save("namespace=one").succeeds();
    save("namespace=two").succeeds();
    let pipeline = indoc! {"
        pipeline:
          mutators:
          - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace
            configMap:
              namespace: two
            selectors:
            - kind: ConfigMap
    "};
    assert_eq!(package.read("Kptfile"), head.to_owned() + pipeline);
    package.run(&["fn", "render", "--check", "--allow-exec", "--allow-alpha-wasm"]).succeeds();
}

#[test]
fn wrong_usage_exits_with_two() {
    for args in [
        &["run", "--image", "a", "--exec", "b"][..],
        &["run", "--match-kind", "Pod"],
        &["run", "--image", "set-labels", "--", "a=b", "c"],
        &["run", "-", "--check"],
        &["run", "--timeout", "0"],
        &["fn", "eval"],
    ] {
        Package::new().run(args).exits(2);
    }
}

#[test]
fn every_built_in_is_listed_and_has_usage() {
    let (package, folders) =
        (Package::new(), crate::support::repository().join("functions").read_dir().unwrap());
    let list = package.run(&["list"]).succeeds().stdout;
    let documented = folders
        .map(|folder| folder.unwrap().path())
        .filter(|folder| folder.join("usage.md").exists());
    let mut count = 0;
    for folder in documented.filter(|folder| !folder.ends_with("when")) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        assert!(
            list.lines().any(|line| line.starts_with(&format!("{name} "))),
            "{name} is not listed"
        );
        let usage = std::fs::read_to_string(folder.join("usage.md")).unwrap();
        assert!(
            package
                .run(&["fn", "doc", "-i", name])
                .succeeds()
                .stdout
                .contains(usage.lines().next().unwrap())
        );
        count += 1;
    }
    assert_eq!(count, list.lines().filter(|line| !line.starts_with(' ')).count());
}

#[test]
fn the_manual_has_each_built_in_with_its_tags() {
    let manual =
        std::fs::read_to_string(crate::support::repository().join("docs/functions.md")).unwrap();
    let mut row = "";
    for line in Package::new().run(&["list"]).succeeds().stdout.lines() {
        match line.trim_start().strip_prefix("tags: ") {
            Some(tags) => assert!(row.ends_with(&format!("| {tags} |")), "{row} lacks {tags}"),
            None => {
                let start = format!("| [`{}`]", line.split(' ').next().unwrap());
                row = manual.lines().find(|row| row.starts_with(&start)).expect(&start);
            }
        }
    }
}

#[test]
fn kpts_global_flags_may_stand_anywhere() {
    let package = Package::new().with("a.yaml", config_map("a"));
    let plain = package.run(&["fn", "source"]).succeeds().stdout;
    for line in [
        "-v 2 fn source",
        "--logtostderr --stderrthreshold 1 fn source",
        "--v=4 --truncate-output=false fn source",
        "fn --log-flush-frequency 1s source -v2 --offline",
        "fn source . --kubeconfig absent -v=1 --stack-trace",
    ] {
        assert_eq!(package.run(&line.split(' ').collect::<Vec<_>>()).succeeds().stdout, plain);
    }
    package
        .run(&["fn", "eval", "-v", "-i", "set-labels", "--", "a=b"])
        .mentions(&["changed a.yaml"]);
    package.run(&["-v", "2", "run"]).exits(2);
}

#[test]
fn inspect_lists_an_import_once() {
    let import = r#"(import "wasi_snapshot_preview1" "sched_yield" (func (result i32)))"#;
    let module = wat::parse_str(format!("(module {import} {import})")).unwrap();
    let run = Package::new().with("f.wasm", module).run(&["inspect", "f.wasm"]).succeeds();
    assert_eq!(run.stdout.matches("sched_yield").count(), 1);
}
