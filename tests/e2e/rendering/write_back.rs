//! Only the bytes that must change do.

use indoc::indoc;

use super::scripted;
use crate::support::{Package, config_map, guests, kptfile};

const WIDGET: &str = indoc! {"
    # Licence.

    ---
    kind: Widget
    apiVersion: example.test/v1
    metadata:
        name: w   # ours
        annotations: &notes
            owner: 'blue'
    spec:
        size: 2  # kpt-set: ${size}

        # Spellings that readers disagree on.
        enabled: yes
        label: \"on\"
        mode: 0644
        copy: *notes
        script: >
            folded
            text
    ...
"};

#[test]
fn a_function_that_answers_in_sorted_json_changes_only_the_data_that_differs() {
    let item = r#"{"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"annotations":
        {"config.kubernetes.io/index": "0", "config.kubernetes.io/path": "w.yaml", "owner": "blue"}, "name": "w"},
        "spec": {"added": {"list": ["no"]}, "copy": {"owner": "blue"}, "enabled": "yes", "label": "on", "mode": 420,
        "script": "folded text\n", "size": 3}}"#;
    let steps = "mutators:\n- exec: ./json.wasm\n  selectors: [{kind: Widget}]\n- image: apply-setters\n  configMap: {size: '4'}";
    let package = Package::new()
        .with("Kptfile", kptfile(steps))
        .with(
            "json.wasm",
            guests::printing(format!(r#"{{"kind": "ResourceList", "items": [{item}]}}"#), 0),
        )
        .with("w.yaml", WIDGET);
    package.run(&["run"]).succeeds();
    let expected = WIDGET
        .replace("size: 2", "size: 4")
        .replace("...\n", "    added:\n        list:\n        - \"no\"\n...\n");
    assert_eq!(package.read("w.yaml"), expected);
}

#[test]
fn tracking_annotations_do_not_show_through_an_alias() {
    let package =
        scripted("print(sorted(items[-1]['spec']['copy']))\nitems[-1]['spec']['size'] = 3")
            .with("w.yaml", WIDGET);
    package.run(&["run"]).succeeds().mentions(&["[\"owner\"]"]);
    assert_eq!(package.read("w.yaml"), WIDGET.replace("size: 2", "size: 3"));
}

#[test]
fn line_ends_marks_and_encodings_stay() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Form<'_>; 3] = [
        &|text| text.replace('\n', "\r\n").into(),
        &|text| format!("\u{feff}{text}").into(),
        &|text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
    ];
    for form in forms {
        let package = Package::new().with("a.yaml", form(&config_map("é")));
        package.run(&["run", "--image", "set-labels", "--", "night=on"]).succeeds();
        assert_eq!(
            package.files()["a.yaml"],
            form(&(config_map("é") + "  labels:\n    night: \"on\"\n"))
        );
    }
}

#[test]
fn json_stays_json_in_its_own_layout() {
    let before = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"ConfigMap\",\n\t\"metadata\": {\n\t\t\"name\": \"a\"\n\t}\n}";
    let tight = r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}"#;
    let package = Package::new().with("a.json", before).with("b.json", tight);
    package.run(&["run", "--image", "set-labels", "--", "a=1"]).succeeds();
    assert_eq!(
        package.read("a.json"),
        before.replace("\"a\"\n", "\"a\",\n\t\t\"labels\": {\n\t\t\t\"a\": \"1\"\n\t\t}\n")
    );
    assert_eq!(package.read("b.json"), tight.replace("\"b\"", r#""b","labels":{"a":"1"}"#));
}

#[cfg(unix)]
#[test]
fn a_changed_file_keeps_its_mode_and_an_unchanged_one_is_not_written() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let package = scripted("items[1]['data'] = {}")
        .with("a.yaml", config_map("a"))
        .with("b.yaml", config_map("b"));
    std::fs::set_permissions(package.path("a.yaml"), std::fs::Permissions::from_mode(0o640))
        .unwrap();
    let metadata = |name| package.path(name).metadata().unwrap();
    let before = metadata("b.yaml");
    package.run(&["run"]).succeeds();
    assert_eq!(
        (package.read("a.yaml"), metadata("a.yaml").mode() & 0o777),
        (config_map("a") + "data: {}\n", 0o640)
    );
    assert_eq!(
        (metadata("b.yaml").ino(), metadata("b.yaml").modified().unwrap()),
        (before.ino(), before.modified().unwrap())
    );
}

#[test]
fn a_change_that_a_later_step_undoes_is_none() {
    let steps = "mutators:\n- image: set-annotations\n  configMap: {a: b}\n- image: delete-annotations\n  configMap: {annotationKeys: a}";
    let package = Package::new()
        .with("Kptfile", kptfile(steps))
        .with("w.yaml", WIDGET)
        .with("a.yaml", config_map("a") + "  annotations: {}\n");
    package.run(&["run", "--check"]).succeeds();

    let set = |value: &str| crate::support::starlark(&format!("items[-1]['data']['x'] = {value}"));
    let steps = format!("mutators:\n{}{}", set("[]"), set("[0o755, 'a b']"));
    let text = config_map("a") + "data:\n  x: [ 0755,\n    'a b' ]\n";
    Package::new()
        .with("Kptfile", kptfile(&steps))
        .with("a.yaml", text)
        .run(&["run", "--check"])
        .succeeds();
}

#[test]
fn a_faulty_file_is_named_with_its_line() {
    for (text, words) in [
        (config_map("a") + "data:\n  a: 1\n  a: 2\n", &["a.yaml:7:3", "duplicate key \"a\""][..]),
        (config_map("a") + "data: [\n", &["a.yaml:", ".krmignore"]),
        (config_map("a") + "---\nkind: ConfigMap\n", &["a.yaml:6:1", "apiVersion"]),
        (config_map("{{ .Values.name }}"), &["a.yaml:4:", "template"]),
    ] {
        scripted("pass").with("a.yaml", text).refuses(&["run"], words);
    }
}
