//! What real folders hold beside plain resources.

use indoc::indoc;

use super::scripted;
use crate::support::{Package, config_map, kptfile};

const LABEL: &[&str] = &["run", "--image", "set-labels", "--", "a=b"];

const LIST: &str = indoc! {"
    apiVersion: v1
    kind: List
    items:
      # first
      - apiVersion: v1
        kind: ConfigMap
        metadata: {name: a}
        data: &shared {k: v}

      # second
      - apiVersion: v1
        kind: ConfigMap
        metadata: {name: b} # ours
        data: *shared
"};

#[test]
fn the_items_of_a_list_are_edited_where_they_stand() {
    for kind in ["List", "ConfigMapList"] {
        let text = LIST.replace("kind: List", &format!("kind: {kind}"));
        let package = scripted("for r in items[1:]:\n  r['data']['k'] = 'w'").with("l.yaml", &text);
        package.run(&["run"]).succeeds();
        assert_eq!(package.read("l.yaml"), text.replace("k: v", "k: w"));
        package.run(&["run", "--check"]).succeeds();
        let stream = package.run(&["run", "-o", "unwrap"]).succeeds().stdout;
        assert!(!stream.contains(kind) && stream.matches("kind: ConfigMap\n").count() == 2);
    }
    let json = r#"{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}]}"#;
    let package = Package::new().with("l.json", json);
    package.run(LABEL).succeeds();
    assert_eq!(package.read("l.json"), json.replace(r#""a""#, r#""a","labels":{"a":"b"}"#));
}

#[test]
fn an_item_takes_its_type_from_its_list() {
    let text = "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata:\n    name: a\n";
    let package = Package::new().with("l.yaml", text);
    package
        .run(&["run", "--match-kind", "ConfigMap", "-i", "set-namespace", "--", "namespace=z"])
        .succeeds();
    assert_eq!(package.read("l.yaml"), format!("{text}    namespace: z\n"));
    let untyped = Package::new().with("l.yaml", text.replace("ConfigMapList", "List"));
    untyped.refuses(LABEL, &["l.yaml:4:3", "apiVersion"]);
}

#[test]
fn an_item_can_leave_its_list() {
    let text = LIST.replace("&shared ", "").replace("*shared", "{}");
    let script = "items[2]['metadata']['annotations']['config.kubernetes.io/path'] = 'b.yaml'";
    let package = scripted(script).with("l.yaml", &text);
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("l.yaml"), text.split("  # second").next().unwrap());
    let moved =
        "# second\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: b} # ours\ndata: {}\n";
    assert_eq!(package.read("b.yaml"), moved);
}

#[test]
fn a_list_that_is_a_config_is_not_taken_apart() {
    for list in [LIST.to_owned(), format!("{LIST}metadata: {{name: wanted}}\n")] {
        let package = Package::new().with("l.yaml", &list);
        package.run(&["run", "-i", "upsert-resource", "--fn-config", "l.yaml"]).succeeds();
        assert_eq!(package.names(), ["configmap_a.yaml", "configmap_b.yaml", "l.yaml"]);

        let steps = kptfile("mutators:\n- {image: upsert-resource, configPath: l.yaml}");
        let package = Package::new().with("l.yaml", &list).with("Kptfile", steps);
        package.run(&["run"]).succeeds();
        assert_eq!((package.names().len(), package.read("l.yaml")), (4, list));
    }
}

#[test]
fn a_finding_in_a_list_has_its_line() {
    let package = Package::new().with("l.yaml", LIST.replace("*shared", "[]"));
    package.refuses(&["run", "--image", "kubeconform"], &["l.yaml:14:11"]);
}

#[test]
fn a_named_resource_whose_kind_ends_in_list_is_one_resource() {
    let text = "apiVersion: example.test/v1\nkind: AccessList\nitems: [a]\nmetadata:\n  name: x\n";
    let package = Package::new().with("a.yaml", text);
    package.run(LABEL).succeeds();
    assert_eq!(package.read("a.yaml"), format!("{text}  labels:\n    a: b\n"));
}

#[test]
fn a_generated_name_and_a_bare_kustomization_are_resources() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: migrate-\n";
    let package = Package::new()
        .with("jobs.yaml", format!("{job}---\n{job}"))
        .with("kustomization.yaml", "kind: Kustomization\nmetadata: {name: k}\nresources: []\n");
    let args = ["run", "--match-name", "migrate-", "--image", "set-namespace", "--", "namespace=z"];
    package.run(&args).succeeds();
    assert_eq!(
        package.read("jobs.yaml"),
        format!("{job}  namespace: z\n---\n{job}  namespace: z\n")
    );
}

#[test]
fn charts_settings_and_attributes_are_plain_files() {
    let template = "{{- if .Values.on }}\napiVersion: v1\nkind: ConfigMap\n{{- end }}\n";
    let chart = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
    let package = Package::new()
        .with("a.yaml", config_map("a"))
        .with("._a.yaml", b"\0\x05\x16\x07\xff")
        .with(
            ".vscode/tasks.json",
            "{\n  // see: docs\n  \"kind\": 1, /* a: b */ \"metadata\": {},\n}",
        )
        .with("Chart.yaml", chart)
        .with("templates/a.yaml", template)
        .with("web/Chart.yaml", chart)
        .with("web/files/a.yaml", config_map("b"))
        .with("web/templates/a.yaml", template)
        .with("other/Chart.yaml", config_map("c"));
    let before = package.files();
    package.run(LABEL).succeeds();
    let changed = package.files().into_iter().filter(|(name, bytes)| before[name] != *bytes);
    assert_eq!(changed.map(|file| file.0).collect::<Vec<_>>(), ["a.yaml", "other/Chart.yaml"]);
}

#[test]
fn a_script_or_patch_may_be_saved_as_utf16() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(bytes).collect()
    };
    let steps = "mutators:\n- {image: patch, configMap: {path: p.txt}}\n- {image: starlark, configMap: {sourcePath: s.star}}";
    let package = Package::new()
        .with("Kptfile", kptfile(steps))
        .with("a.yaml", config_map("a"))
        .with("p.txt", utf16(&(config_map("a") + "data:\n  a: é\n"), u16::to_le_bytes))
        .with(
            "s.star",
            utf16("ctx.resource_list['items'][1]['data']['b'] = 'ü'\n", u16::to_be_bytes),
        );
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("a.yaml"), config_map("a") + "data:\n  a: é\n  b: ü\n");
}

#[test]
fn one_run_names_every_bad_file() {
    let package = scripted("pass")
        .with("a.yaml", config_map("a") + "data: [\n")
        .with("b.json", "{\"apiVersion\": // v1\n \"kind\": }}")
        .with("c.yaml", config_map("c") + "kind: Pod\n");
    let files = ["a.yaml:", "b.json:", "c.yaml:5:1"];
    package.refuses(&["run"], &files);
    let package = package.with("x/Kptfile", "a: [").with("y/Kptfile", "b: [");
    package.refuses(&["run"], &[&files[..], &["x/Kptfile:", "y/Kptfile:"]].concat());
    let annotations = package.run(&["run", "--format", "github"]).stdout;
    assert_eq!(annotations.lines().count(), 5, "{annotations}");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_outside_is_an_error_until_it_is_ignored() {
    let package = scripted("pass").with("../base/a.yaml", config_map("a")).with("../LICENSE", "");
    std::os::unix::fs::symlink("../base", package.path("base")).unwrap();
    std::os::unix::fs::symlink("../LICENSE", package.path("LICENSE")).unwrap();
    let run = package.refuses(&["run"], &["base", "leads out of the package", ".krmignore"]);
    assert!(!run.stderr.contains("LICENSE"));
    package.with(".krmignore", "base/\n").run(&["run"]).succeeds();
}

#[test]
fn a_sops_file_changes_only_where_its_mac_allows() {
    let sealed = config_map("a") + "sops:\n  mac: ENC[AES256_GCM,data:AAAA]\n";
    let package = Package::new().with("a.yaml", &sealed);
    package.refuses(LABEL, &["a.yaml", "SOPS", "--mac-only-encrypted"]);
    package.run(&[&["run", "-o", "unwrap"], &LABEL[1..]].concat()).succeeds();
    package.pipe(&sealed, &[&["run", "-"], &LABEL[1..]].concat()).succeeds();
    package.with("a.yaml", format!("{sealed}  mac_only_encrypted: true\n")).run(LABEL).succeeds();

    let rename = "items[1]['metadata']['annotations']['config.kubernetes.io/path'] = 'b.yaml'";
    let package = scripted(rename).with("a.yaml", &sealed);
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("b.yaml"), sealed);
}

#[test]
fn empty_standard_input_is_an_error() {
    for text in ["", "\r\n \n"] {
        Package::new().pipe(text, &["run", "-", "-i", "kubeconform"]).exits(1).mentions(&["empty"]);
    }
}

#[test]
fn json_leaves_as_yaml_that_any_reader_takes() {
    let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "\/ \ud83d\ude00"}}"#;
    let run = Package::new().with("a.json", json).run(&["fn", "source", "-o", "unwrap"]).succeeds();
    assert_eq!(run.stdout, config_map("a") + "data:\n  a: / 😀\n");
}

#[test]
fn a_merge_that_readers_disagree_on_gets_a_warning() {
    let with = |body: &str| {
        let text = config_map("a") + "base: &b {k: one}\ndata:\n" + body;
        scripted("pass").with("a.yaml", text).run(&["run"]).succeeds()
    };
    with("  k: two\n  <<: *b\n").mentions(&["warning: a.yaml:7:6", "kubectl"]);
    assert!(!with("  <<: *b\n  k: two\n").stderr.contains("warning"));
}

#[test]
fn a_step_may_not_make_two_resources_one() {
    let placed = |namespace: &str| config_map("a") + &format!("  namespace: {namespace}\n");
    let gather = ["run", "--image", "set-namespace", "--", "namespace=z"];
    let package = Package::new().with("a.yaml", placed("x")).with("sub/b.yaml", placed("w"));
    package.refuses(&gather, &["ConfigMap/a", "a.yaml", "sub/b.yaml"]);
    package.with("sub/Kptfile", kptfile("mutators: []")).run(&gather).succeeds();
    Package::new()
        .with("a.yaml", placed("x"))
        .with("patch.yaml", placed("x"))
        .run(&gather)
        .succeeds();

    let copy = "items.append({'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'name': 'a'}})";
    scripted(copy).with("a.yaml", config_map("a")).refuses(&["run"], &["two of ConfigMap/a"]);
}

#[test]
fn a_copy_with_no_path_gets_a_file_of_its_own() {
    let script = "notes = {k: v for k, v in items[1]['metadata']['annotations'].items() if k.endswith('/id')}\n\
        items.insert(0, {'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'name': 'b', 'annotations': notes}})";
    let package = scripted(script).with("a.yaml", config_map("a"));
    package.run(&["run"]).succeeds();
    assert_eq!(
        [package.read("a.yaml"), package.read("configmap_b.yaml")],
        ["a", "b"].map(config_map)
    );
}
