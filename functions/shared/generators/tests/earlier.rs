//! A generator finds its own earlier output, and no one else's. Each test gives a package as an
//! earlier run of the whole pipeline left it.

use indoc::indoc;
use krmwasm_function_generators::ConfigMapGenerator;
use krmwasm_sdk::test::{self, Test};

/// kustomize's hashes of `A=old` and `A=new`.
const OLD: &str = "bcf757h44m";
const NEW: &str = "d6mm8kt795";

fn generator(metadata: &str, has_hash: bool) -> Test {
    test::mutator::<ConfigMapGenerator>().config(&format!(
        "kind: ConfigMapGenerator\nmetadata: {{name: {metadata}}}\n\
         spec: {{literals: [A=new], hashSuffix: {has_hash}}}"
    ))
}

fn map(metadata: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {metadata}}}\ndata: {{{data}}}\n")
}

fn pod(metadata: &str, volume: &str) -> String {
    let head = format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: {metadata}}}\n");
    format!("{head}spec: {{volumes: [{{configMap: {{name: {volume}}}}}]}}\n")
}

#[test]
fn it_is_known_by_its_file_through_any_rename_or_move() {
    // The config's name, the output's name and namespace, and its file. `#` is the hash.
    let cases = [
        ("app", "dev-app-#", "", "configmap_app-#.yaml"),
        ("dev-app", "dev-app-#", "", "configmap_app-#.yaml"),
        ("app", "app-#qa", "", "configmap_app-#.yaml"),
        ("dev-app-qa", "dev-app-#-qa", ", namespace: shop", "configmap_app-#.yaml"),
        ("app, namespace: shop", "app-#", ", namespace: shop", "configmap_app-#.yaml"),
        ("app, namespace: old", "other-#", ", namespace: shop", "old/configmap_app-#.yaml"),
        ("app", "app", ", namespace: shop", "configmap_app.yaml"),
        ("app", "other", "", "configmap_app.yaml"),
        ("dev-app", "dev-other", "", "configmap_app.yaml"),
    ];
    for (config, name, namespace, file) in cases {
        let with = |hash: &str, data: &str| {
            let name = name.replace('#', hash);
            let files =
                [map(&format!("{name}{namespace}"), data), pod(&format!("p{namespace}"), &name)];
            (file.replace('#', hash), files)
        };
        let (old_file, [old_map, old_pod]) = with(OLD, "A: old, PATCHED: in");
        let (new_file, [new_map, new_pod]) = with(NEW, "A: new");
        let test = generator(config, name.contains('#'));
        let run = test.file(&old_file, &old_map).file("pod.yaml", &old_pod).run();
        assert_eq!(run.paths(), [&new_file, "pod.yaml"], "{name}");
        assert_eq!([run.file(&new_file), run.file("pod.yaml")], [new_map, new_pod], "{name}");
    }
}

#[test]
fn a_name_that_a_later_step_has_fixed_stays() {
    let file = format!("configmap_app-{OLD}.yaml");
    let run = generator("app", true).file(&file, &map("fixed", "B: old")).run();
    assert_eq!(run.paths(), [&file]);
    assert_eq!(run.file(&file), map("fixed", "A: new"));
}

#[test]
fn every_key_may_change_if_it_went_with_the_package() {
    let test = generator("app", false).file("pod.yaml", &pod("p, namespace: shop", "app"));
    let run = test.file("configmap_app.yaml", &map("app, namespace: shop", "B: old")).run();
    assert_eq!(run.file("configmap_app.yaml"), map("app, namespace: shop", "A: new"));
}

#[test]
fn the_hash_can_be_turned_on_and_off() {
    let plain = ("configmap_app.yaml".to_owned(), "app-qa".to_owned());
    let hashed = (format!("configmap_app-{NEW}.yaml"), format!("app-{NEW}-qa"));
    for (has_hash, from, to) in [(true, &plain, &hashed), (false, &hashed, &plain)] {
        let run = generator("app-qa", has_hash)
            .file(&from.0, &map(&from.1, "A: new"))
            .file("pod.yaml", &pod("p", &from.1))
            .run();
        assert_eq!(run.paths(), [&to.0, "pod.yaml"]);
        assert_eq!(run.file("pod.yaml"), pod("p", &to.1));
    }
}

#[test]
fn it_is_updated_where_it_stands() {
    let before = indoc! {"
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: app
          namespace: shop # by a later step
        data:
          A: old # stays
          GONE: x
        binaryData: {logo: /w==}
    "};
    let without_others = before.replace("\n  GONE: x\nbinaryData: {logo: /w==}", "");
    for (file, before) in [("configmap_app.yaml", before), ("all.yaml", &without_others)] {
        let test = generator("app", false).file(file, before);
        let run = test.file("pod.yaml", &pod("p, namespace: shop", "app")).run();
        assert_eq!(run.paths(), [file, "pod.yaml"]);
        assert_eq!(run.file(file), without_others.replace("old", "new"));
    }
}

#[test]
fn in_another_file_it_is_known_by_a_true_hash_and_the_packages_prefix() {
    let all = |hash: &str, data: &str| {
        let name = format!("dev-app-{hash}");
        [map(&name, data), pod("dev-p", &name)].join("---\n")
    };
    let run = generator("app", true).file("all.yaml", &all(OLD, "A: old")).run();
    assert_eq!(run.paths(), ["all.yaml"]);
    assert_eq!(run.file("all.yaml"), all(NEW, "A: new"));
}

#[test]
fn stale_outputs_go_and_every_former_name_follows() {
    let new = format!("dev-app-{NEW}");
    let pods = |names: [&str; 4]| names.map(|name| pod("p", name)).join("---\n");
    let run = generator("app", true)
        .file("configmap_app-2222222222.yaml", &map("dev-app-2222222222", "A: a"))
        .file("configmap_app-4444444444.yaml", &map("dev-app-4444444444", "A: b"))
        .file("pods.yaml", &pods(["app", "dev-app-4444444444", "app-5555555555", "app-production"]))
        .run();
    assert_eq!(run.paths(), [&format!("configmap_app-{NEW}.yaml"), "pods.yaml"]);
    assert_eq!(run.file("pods.yaml"), pods([&new, &new, &new, "app-production"]));
}

#[test]
fn a_stranger_and_its_users_are_left_alone() {
    let away = ", namespace: away";
    let cases = [
        ("theirs.yaml", "app", away, "A: old"),
        ("theirs.yaml", "app", away, "A: new"),
        ("theirs.yaml", "db-app", "", "A: old"),
        ("theirs.yaml", "app-2024252627", "", "B: old"),
        ("theirs.yaml", "app-#", away, "A: old"),
        ("theirs.yaml", "db-app-#", "", "A: old"),
        ("away/configmap_app-#.yaml", "app-#", away, "A: old"),
        ("configmap_db-app-#.yaml", "db-app-#", "", "A: old"),
        ("configmap_ap-#.yaml", "ap-#", "", "A: old"),
    ];
    for (file, name, namespace, data) in cases {
        let [file, name] = [file, name].map(|text| text.replace('#', OLD));
        let theirs =
            [map(&format!("{name}{namespace}"), data), pod(&format!("db-p{namespace}"), &name)];
        for (has_hash, own) in [(true, format!("app-{NEW}")), (false, "app".into())] {
            let test = generator("app", has_hash).file(&file, &theirs.join("---\n"));
            let run = test.file("ours.yaml", &pod("p", "app")).run();
            assert_eq!(run.file(&file), theirs.join("---\n"));
            assert_eq!(run.file("ours.yaml"), pod("p", &own), "{name}");
            assert!(run.bytes(&format!("configmap_{own}.yaml")).is_some(), "{name}");
        }
    }
}

#[test]
fn a_shared_key_and_namespace_do_not_make_a_stranger_its_own() {
    let text = map("app, namespace: other", "A: mine, B: too")
        + "---\n"
        + &pod("p, namespace: other", "app");
    assert_eq!(generator("app", false).file("legacy.yaml", &text).run().file("legacy.yaml"), text);
}

#[test]
fn a_doubt_fails_the_step() {
    let hashed = format!("db-app-{OLD}");
    let cases = [
        generator("app", false).file("configmap_app.yaml", &map("app, namespace: away", "B: b")),
        generator("app", false)
            .file("configmap_app.yaml", &map("other", "A: a"))
            .file("all.yaml", &map("app", "A: a")),
        generator("app", true)
            .file("all.yaml", &[map(&hashed, "A: old"), pod("p", &hashed)].join("---\n")),
    ];
    for test in cases {
        let run = test.run();
        assert!(run.failed() && run.findings()[0].contains("cannot tell"), "{run:?}");
    }
}

#[test]
fn an_output_without_a_namespace_serves_one_namespace() {
    let (new, abroad) = (format!("app-{NEW}"), |name| pod("p, namespace: away", name));
    let test = generator("app", true).file("abroad.yaml", &abroad("app"));
    assert_eq!(test.clone().run().file("abroad.yaml"), abroad(&new));

    let run = test.file("home.yaml", &pod("p", "app")).run();
    assert_eq!([run.file("abroad.yaml"), run.file("home.yaml")], [abroad("app"), pod("p", &new)]);
    assert!(run.findings()[0].contains("not in its namespace"), "{run:?}");

    let test = generator("app, namespace: home", true).file("abroad.yaml", &abroad("app"));
    assert_eq!(test.run().file("abroad.yaml"), abroad("app"));
}
