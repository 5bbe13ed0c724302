use indoc::indoc;
use krmwasm_sdk::test::{self, Test};

use super::ApplyReplacements;

const SETTINGS: &str = indoc! {r#"
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
      annotations:
        team: blue
    data:
      zone: eu-west # where
      port: "80"
      app.test/hosts: '{"first": "a.test"}'
"#};
const HEAD: &str = "apiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: w\n";

fn replacement(replacement: &str) -> Test {
    let head = "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nreplacements:";
    test::mutator::<ApplyReplacements>()
        .config(&format!("{head}\n- {{{replacement}}}"))
        .file("settings.yaml", SETTINGS)
}

/// Copies `from` in the settings to `to` in a widget with this `body`.
fn copy(from: &str, to: &str, options: &str, body: &str) -> Test {
    replacement(&format!(
        "source: {{name: settings, fieldPath: '{from}'}}, \
         targets: [{{select: {{kind: Widget}}, fieldPaths: ['{to}'], options: {{{options}}}}}]"
    ))
    .file("w.yaml", &format!("{HEAD}{body}"))
}

fn body(test: Test) -> String {
    test.run().file("w.yaml").replacen(HEAD, "", 1)
}

#[test]
fn paths_reach_keys_indexes_and_matching_items() {
    let before = indoc! {"
        a.b/c: v0 # ours
        8080: v1
        list:
        - {name: PORT, value: v2}
        - {name: DB_PORT, value: v3}
        - {name: '*.test', value: v4}
        hosts: [v5, v6]
    "};
    for (path, changed) in [
        ("[a.b/c]", "0"),
        (r"a\.b/c", "0"),
        ("8080", "1"),
        ("list.0.value", "2"),
        ("list.-.value", "4"),
        ("list.*.value", "234"),
        ("list.[name=PORT].value", "2"),
        ("list.[name=PORT$].value", "23"),
        ("list.[name=*.test].value", "4"),
    ] {
        let change = |text: String, digit| text.replace(&format!("v{digit}"), "eu-west");
        let expected = changed.chars().fold(before.to_owned(), change);
        assert_eq!(body(copy("data.zone", path, "", before)), expected, "{path}");
    }
    let scalars = copy("data.zone", "hosts.[=v6]", "", before).version("v0.1.1");
    assert_eq!(body(scalars), before.replace("v6", "eu-west"));
}

#[test]
fn create_adds_mappings_lists_and_items() {
    let create = |path, before| body(copy("data.port", path, "create: true", before));
    assert_eq!(create("a.b", ""), "a:\n  b: \"80\"\n");
    assert_eq!(create("a.1", "a:\n- x\n"), "a:\n- x\n- \"80\"\n");
    assert_eq!(create("a.*.b", "a:\n- c: 1\n"), "a:\n- c: 1\n  b: \"80\"\n");
    let env = "env:\n- name: DB_PORT\n";
    assert_eq!(
        create("env.[name=PORT].value", env),
        format!("{env}- name: PORT\n  value: \"80\"\n")
    );
    assert_eq!(create("env.[name=1].id", env), format!("{env}- name: \"1\"\n  id: \"80\"\n"));
    for (path, before) in [("a.b", "a: text"), ("a.5", ""), ("a.5", "a: [x]"), ("a.*.b", "")] {
        assert!(copy("data.port", path, "create: true", before).run().failed(), "{path}");
    }
}

#[test]
fn a_delimiter_replaces_one_part_once() {
    for (index, before, after) in [
        (0, "a-b", "eu-west-b"),
        (1, "a-b-c", "a-eu-west-c"),
        (-1, "a-b", "eu-west-a-b"),
        (2, "a-b", "a-b-eu-west"),
        (9, "a-b", "a-b-eu-west"),
    ] {
        let options = format!("delimiter: '-', index: {index}");
        let test = copy("data.zone", "id", &options, &format!("id: {before}\n"));
        assert_eq!(body(test), format!("id: {after}\n"));
    }
}

#[test]
fn a_source_may_be_a_part_a_name_or_a_constant() {
    let part =
        "source: {name: settings, fieldPath: data.zone, options: {delimiter: '-', index: 1}}";
    for (source, name) in
        [(part, "west"), ("source: {kind: ConfigMap}", "settings"), ("sourceValue: 7", "\"7\"")]
    {
        let test = replacement(&format!("{source}, targets: [{{select: {{kind: Widget}}}}]"));
        let run = test.file("w.yaml", HEAD).run();
        assert_eq!(run.file("w.yaml"), HEAD.replace("name: w", &format!("name: {name}")));
    }
}

#[test]
fn embedded_yaml_and_json_keep_their_layout() {
    let yaml = "app: |\n  # zones\n  list:\n      - zone: x # ours\n";
    assert_eq!(body(copy("data.zone", "app.list.0.zone", "", yaml)), yaml.replace('x', "eu-west"));
    let json = "app: '{\"z\":1,\"url\":\"x:1\"}'\n";
    assert_eq!(body(copy("data.port", "app.z", "", json)), json.replace(":1,", ":80,"));
    assert_eq!(
        body(copy("data.[app.test/hosts].first", "app.url", "delimiter: ':'", json)),
        json.replace('x', "a.test")
    );
}

#[test]
fn copying_all_annotations_does_not_move_the_target() {
    let path = "metadata.annotations";
    let after = body(copy(path, path, "", "  annotations:\n    old: x\n"));
    assert_eq!(after, "  annotations:\n    team: blue\n");
}

#[test]
fn an_alias_is_changed_without_its_anchor() {
    let before = "a: &shared\n  zone: x\nb: *shared\n";
    let after = body(copy("data.zone", "b.zone", "", before));
    assert_eq!(after, "a: &shared\n  zone: x\nb:\n  zone: eu-west\n");
}

#[test]
fn select_and_reject_pick_the_targets() {
    let changed = |selectors: &str, tag| {
        let mut test = replacement(&format!(
            "sourceValue: new, targets: [{{{selectors}, fieldPaths: [x], options: {{create: true}}}}]"
        ));
        for (name, rest) in
            [("a", "labels: {tier: web}"), ("b", "annotations: {keep: y1}"), ("c", "namespace: n1")]
        {
            let head = HEAD.replace("name: w", &format!("name: {name}"));
            test = test.file(name, &format!("{head}  {rest}\n"));
        }
        let run = test.version(tag).run();
        ["a", "b", "c"].into_iter().filter(|f| run.file(f).contains("x: new")).collect::<String>()
    };
    for (selectors, expected) in [
        ("select: {group: example.test, version: v1}", "abc"),
        ("select: {namespace: default}", "ab"),
        ("select: {name: 'a|c'}", "ac"),
        ("select: {labelSelector: 'tier in (web, db)'}", "a"),
        ("select: {annotationSelector: '!keep'}", "ac"),
        ("select: {}, reject: [{}, {name: a}, {annotationSelector: keep}]", "c"),
    ] {
        assert_eq!(changed(selectors, "latest"), expected, "{selectors}");
    }
    for tag in ["v0.1.1", "v0.1.5"] {
        assert_eq!(changed("select: {name: 'a|c'}", tag), "");
        assert_eq!(changed("select: {group: example.test}, reject: [{name: '*'}]", tag), "abc");
    }
}

#[test]
fn a_resource_that_kustomize_renamed_answers_to_its_old_name() {
    let renamed = "  annotations: {internal.config.kubernetes.io/previousNames: 'a,b'}\nx: old\n";
    let test = replacement("sourceValue: new, targets: [{select: {name: b}, fieldPaths: [x]}]");
    assert!(body(test.file("w.yaml", &format!("{HEAD}{renamed}"))).ends_with("x: new\n"));
}

#[test]
fn versions_differ_in_types_and_missing_fields() {
    let port = |tag, before| body(copy("data.port", "p", "create: true", before).version(tag));
    let (number, string) = ("p: 80\n", "p: \"80\"\n");
    for before in ["", "p: 1\n", number] {
        assert_eq!([port("v0.1.0", before), port("v0.1.1", before)], [string, string]);
    }
    assert_eq!([port("v0.1.5", ""), port("v0.1.5", "p: x\n")], [number, string]);
    assert_eq!([port("latest", ""), port("latest", "p: 1\n")], [string, number]);

    assert_eq!(body(copy("data.port", "p", "", "").version("v0.1.1")), "");
    assert_eq!(
        copy("data.port", "p", "", "").run().findings(),
        ["error w.yaml Widget/w: target `p`: there is no such field; \
          set `options.create`, or leave this resource out"]
    );
}

#[test]
fn a_new_field_keeps_the_spelling_of_a_string() {
    let test = replacement(
        "sourceValue: '007', targets: [{select: {name: w}, fieldPaths: [p], options: {create: true}}]",
    );
    assert_eq!(body(test.file("w.yaml", HEAD).version("v0.1.5")), "p: \"007\"\n");
}

#[test]
fn v0_1_1_writes_only_to_the_first_equal_item_and_adds_none_by_index() {
    let list = "l: [{k: 'a+', v: x}, {k: aa, v: x}, {k: 'a+', v: x}]\n";
    let after = |path, tag| body(copy("data.zone", path, "create: true", list).version(tag));
    assert_eq!(after("l.[k=a+].v", "v0.1.1"), list.replacen('x', "eu-west", 1));
    assert_eq!(after("l.[k=a+].v", "v0.1.5"), list.replace('x', "eu-west"));
    assert_eq!(after("l.3.v", "v0.1.1"), list);
}

#[test]
fn a_source_reads_the_first_equal_item() {
    let list = "l: [{k: aa, v: one}, {k: 'a+', v: two}, {k: 'a+', v: three}]\n";
    let test = replacement(
        "source: {name: w, fieldPath: 'l.[k=a+].v'}, targets: [{select: {name: w}, fieldPaths: [p]}]",
    );
    let after = body(test.file("w.yaml", &format!("{HEAD}{list}p: x\n")));
    assert_eq!(after, format!("{list}p: two\n"));
}

#[test]
fn empty_parts_spaces_and_the_case_of_config_keys_do_not_count() {
    let test = replacement(
        "source: {name: settings, fieldpath: data..zone}, \
         targets: [{select: {Kind: Widget}, fieldpaths: ['.a. b.']}]",
    );
    assert_eq!(body(test.file("w.yaml", &format!("{HEAD}a: {{b: x}}\n"))), "a: {b: eu-west}\n");
}

#[test]
fn create_refuses_a_path_that_would_make_junk() {
    for (kind, path) in [
        ("Widget", r#"metadata.annotations["a.test/b"]"#),
        ("Widget", r#"metadata.labels.["a.test/b"]"#),
        ("Widget", "metadata.labels[a.test/b]"),
        ("Widget", "spec.ports[0].name"),
        ("Widget", "metadata.labels.a.test/b"),
        ("Widget", "spec.selector.matchLabels.a.test/b"),
        ("ConfigMap", "data.app.properties"),
    ] {
        let test = replacement(&format!(
            "sourceValue: x, \
             targets: [{{select: {{kind: {kind}}}, fieldPaths: ['{path}'], options: {{create: true}}}}]"
        ));
        let findings = test.file("w.yaml", HEAD).run().findings().concat();
        assert!(findings.contains(path) && findings.contains("key that has dots"), "{findings}");
    }
    let nested = body(copy("data.zone", "spec.name.first", "create: true", ""));
    assert_eq!(nested, "spec:\n  name:\n    first: eu-west\n");
}

#[test]
fn a_later_target_selects_by_what_an_earlier_one_wrote() {
    let test = replacement(
        "sourceValue: new, targets: [{select: {labelSelector: tier=new}, fieldPaths: [absent]}, \
         {select: {name: w}, fieldPaths: [metadata.name, metadata.labels.tier]}, \
         {select: {name: w}, fieldPaths: [absent]}, \
         {select: {name: new, labelSelector: tier=new}, fieldPaths: [x]}]",
    );
    let before = format!("{HEAD}  labels: {{tier: old}}\nx: old\n");
    let run = test.file("w.yaml", &before).run_once();
    assert_eq!(run.file("w.yaml"), before.replace("old", "new").replace(": w\n", ": new\n"));
}

#[test]
fn mistakes_in_the_config_are_named() {
    for (text, message) in [
        ("source: {name: settings}", "a replacement needs `targets`"),
        ("targets: []", "give either `source` or `sourceValue`"),
        ("sourceValue: a, targets: [{}]", "replacements[0].targets[0].select: a target needs"),
        ("sourceValue: a, targets: [{select: {name: '('}}]", "`(` is not closed"),
        ("sourceValue: a, targets: [{select: {}, fieldPaths: a}]", "must be a list"),
        ("source: {name: other}, targets: []", "source {name: other} matches no resource"),
        ("source: {}, targets: []", "also matches ConfigMap/settings in settings.yaml"),
        ("source: {name: w, fieldPath: a.b}, targets: []", "`a.b`: the field is missing or empty"),
        ("source: {name: w, options: {delimiter: ., index: 1}}, targets: []", "has 1 part(s)"),
    ] {
        let findings = replacement(text).file("w.yaml", HEAD).run().findings().concat();
        assert!(findings.contains(message), "{text}: {findings}");
    }
    assert!(test::mutator::<ApplyReplacements>().data([]).run().failed());
}
