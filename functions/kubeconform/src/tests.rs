use indoc::{formatdoc, indoc};
use krmwasm_sdk::test::{self, Test};

use super::Kubeconform;

fn check(text: &str) -> Test {
    test::validator::<Kubeconform>().file("a.yaml", text)
}

/// Each finding from its field's path on.
fn findings(test: Test) -> Vec<String> {
    let run = test.run();
    let line = |finding: &krmwasm_sdk::Finding| match &finding.field {
        Some(field) => format!("{}: {}", field.path, finding.message),
        None => finding.message.clone(),
    };
    let mut lines: Vec<_> = run.results().iter().map(line).collect();
    lines.sort();
    lines
}

fn pod(container: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: p}}\nspec:\n  containers: [{container}]\n"
    )
}

fn widget(spec: &str) -> String {
    format!("apiVersion: example.test/v1\nkind: Widget\nmetadata: {{name: w}}\nspec: {spec}\n")
}

fn strict_widget(spec_schema: &str, spec: &str) -> Vec<String> {
    let openapi = formatdoc! {"
        definitions:
          Loop: {{allOf: [{{$ref: '#/definitions/Loop'}}]}}
          Tree:
            type: object
            properties: {{child: {{allOf: [{{$ref: '#/definitions/Tree'}}]}}, size: {{type: integer}}}}
          Widget:
            x-kubernetes-group-version-kind: [{{group: example.test, version: v1, kind: Widget}}]
            type: object
            properties: {{spec: {spec_schema}}}
    "};
    findings(check(&widget(spec)).openapi(&openapi).data([("strict", "true")]))
}

const NONE: [&str; 0] = [];
const NEEDS_SIZE: &str = r#"{"properties": {"spec": {"required": ["size"]}}}"#;

#[test]
fn a_finding_names_the_file_resource_and_field() {
    let run = check(&pod("{name: a}, {name: b, ports: [{containerPort: http}]}")).run();
    assert!(run.failed());
    assert_eq!(
        run.findings(),
        ["error a.yaml Pod/p spec.containers[1].ports[0].containerPort: got string, want integer"]
    );
}

#[test]
fn what_kubernetes_accepts_passes() {
    let container = "{name: a, command: null, resources: {limits: {cpu: 0.5, memory: 1Gi}}, \
        livenessProbe: {httpGet: {port: 80}}, readinessProbe: {httpGet: {port: http}}}";
    assert_eq!(findings(check(&pod(container)).data([("strict", "true")])), NONE);
}

#[test]
fn a_required_field_may_be_neither_absent_nor_null() {
    assert_eq!(
        findings(check(&pod("{image: x}, {name: null}"))),
        [
            "spec.containers[0]: missing property 'name'",
            "spec.containers[1].name: got null, want string"
        ]
    );
}

#[test]
fn only_true_and_1_switch_a_flag_on() {
    let outcome = |word| {
        let run = check(&pod("{name: a, imgae: b}")).data([("strict", word)]).run();
        (run.failed(), run.results().len())
    };
    assert_eq!(["1", "true", "tRUE"].map(outcome), [(true, 1); 3]);
    assert_eq!(["0", "False", ""].map(outcome), [(false, 0); 3]);
    assert_eq!(outcome("yes"), (false, 1));
}

#[test]
fn only_strict_refuses_unknown_fields() {
    let test = check(&pod("{name: a, imgae: x}"));
    assert_eq!(findings(test.clone()), NONE);
    assert_eq!(
        findings(test.data([("strict", "true")])),
        ["spec.containers[0].imgae: additional property 'imgae' not allowed"]
    );
}

#[test]
fn every_resource_of_a_kind_is_checked_for_its_own_fields() {
    let text = [pod("{name: a}"), pod("{name: a, tty: 1}"), pod("{name: a, tty: null}")];
    assert_eq!(
        findings(check(&text.join("---\n"))),
        ["spec.containers[0].tty: got number, want boolean"]
    );
}

#[test]
fn a_secret_is_not_shown_and_odd_keys_are_located() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {'0': 4711, a/b: 4711}";
    let test = check(secret);
    assert!(!format!("{:?}", test.clone().run().results()).contains("4711"));
    assert_eq!(
        findings(test),
        ["stringData.0: got number, want string", "stringData.a/b: got number, want string"]
    );
}

#[test]
fn kinds_are_skipped_by_name_or_with_their_version() {
    for (skipped, fails) in [("Job, Pod", false), ("v1/Pod", false), ("pod,v2/Pod", true)] {
        assert_eq!(check(&pod("{}")).data([("skip_kinds", skipped)]).run().failed(), fails);
    }
}

#[test]
fn a_missing_schema_is_reported_once_and_as_asked() {
    let test = check(&[widget("1"), widget("2")].join("---\n"));
    let outcome = |test: Test| {
        let run = test.run();
        (run.results().len(), run.failed())
    };
    assert_eq!(outcome(test.clone()), (1, false));
    assert_eq!(outcome(test.clone().data([("ignore_missing_schemas", "true")])), (0, false));
    assert_eq!(outcome(test.data([("ignore_missing_schemas", "false")])), (1, true));
}

#[test]
fn local_config_needs_no_schema() {
    let text = indoc! {"
        apiVersion: kpt.dev/v1
        kind: Kptfile
        metadata: {name: k}
        ---
        apiVersion: example.test/v1
        kind: Settings
        metadata: {name: s, annotations: {config.kubernetes.io/local-config: 'true'}}
    "};
    assert_eq!(findings(check(text).data([("ignore_missing_schemas", "false")])), NONE);
}

#[test]
fn a_crds_rules_are_applied() {
    let schema = "{type: object, required: [a, b, c], properties: {\
        a: {type: string, pattern: '^\\d+$'}, b: {type: string, nullable: true}, \
        c: {type: integer, default: 1}, d: {type: number, minimum: 0, exclusiveMinimum: true}, \
        e: {x-kubernetes-int-or-string: true}, f: {enum: [up, down]}}}";
    assert_eq!(strict_widget(schema, "{a: '1', b: null, d: 0.1, e: 5%, f: up}"), NONE);
    let fields: Vec<_> = strict_widget(schema, "{a: x, d: 0, e: true, f: left}")
        .iter()
        .map(|line| line.split(':').next().unwrap().to_owned())
        .collect();
    assert_eq!(fields, ["spec.a", "spec.d", "spec.e", "spec.f", "spec"]);
}

#[test]
fn strict_leaves_open_what_a_crd_leaves_open() {
    let preserved = "{properties: {a: {}}, x-kubernetes-preserve-unknown-fields: true}";
    assert_eq!(strict_widget(preserved, "{b: 1}"), NONE);
    let either = "{properties: {a: {}, b: {}, c: {}}, \
        oneOf: [{properties: {a: {}}, required: [a]}, {required: [b]}]}";
    assert_eq!(strict_widget(either, "{a: 1, c: 1}"), NONE);
    assert_eq!(strict_widget(either, "{a: 1, b: 1}").len(), 1);
    let embedded = "{properties: {a: {}}, x-kubernetes-embedded-resource: true}";
    assert_eq!(
        strict_widget(embedded, "{kind: K, metadata: {lables: {}}}"),
        ["spec.metadata.lables: additional property 'lables' not allowed"]
    );
}

#[test]
fn a_schema_may_recurse_but_not_loop() {
    assert_eq!(
        strict_widget("{$ref: '#/definitions/Tree'}", "{child: {child: {size: x, sise: 1}}}"),
        [
            "spec.child.child.sise: additional property 'sise' not allowed",
            "spec.child.child.size: got string, want integer"
        ]
    );
    assert!(strict_widget("{$ref: '#/definitions/Loop'}", "{}")[0].contains("references loop"));
    assert!(strict_widget("{$ref: '#/definitions/Gone'}", "{}")[0].contains("Gone, which is not"));
}

#[test]
fn schemas_are_found_in_each_kind_of_location() {
    for (location, strict, path) in [
        ("file:///s", "false", "s/master-standalone/widget-example-v1.json"),
        ("s", "true", "s/master-standalone-strict/widget-example-v1.json"),
        ("my schemas/", "false", "my schemas/widget-example-v1.json"),
        (
            "s/{{.Group}}/{{ .ResourceKind }}_{{.ResourceAPIVersion}}.json",
            "false",
            "s/example.test/widget_v1.json",
        ),
    ] {
        let data = [("additional_schema_locations", location), ("strict", strict)];
        let test = check(&widget("{}")).plain_file(path, NEEDS_SIZE).data(data);
        assert_eq!(findings(test), ["spec: missing property 'size'"], "{location}");
    }
}

#[test]
fn a_schema_file_comes_before_the_built_in_one_and_may_refer_to_another() {
    let schema =
        r#"{"$schema": "http://json-schema.org/schema#", "$ref": "_all.json#/definitions/P"}"#;
    let test = check(&pod("{}"))
        .plain_file("a b/pod-v1.json", schema)
        .plain_file("a b/_all.json", format!(r#"{{"definitions": {{"P": {NEEDS_SIZE}}}}}"#))
        .data([("schema_location", "a b")]);
    assert_eq!(findings(test), ["spec: missing property 'size'"]);
}

#[test]
fn a_location_that_cannot_serve_is_named() {
    let at = |location| check(&pod("{name: a}")).data([("schema_location", location)]);
    let remote = at("https://schemas.example.test").run();
    assert!(!remote.failed() && remote.findings()[0].contains("there is no network"));
    let absent = at("typo").run();
    assert!(absent.failed() && absent.findings()[0].contains("no schemas at typo"));
    assert!(findings(at("{{ .Kind }}.json"))[0].contains("has `.Kind`"));
    let broken = at("s").plain_file("s/pod-v1.json", "{\n,");
    assert!(findings(broken)[0].contains("pod-v1.json: key must be a string at line 2"));
}

#[test]
fn a_misspelt_key_is_pointed_out() {
    let run = check(&pod("{name: a}")).data([("strikt", "true")]).run();
    assert!(!run.failed() && run.findings()[0].contains("`strikt` means nothing"));
}

#[test]
fn a_crds_patterns_are_gos() {
    for (pattern, text) in [
        (r"(?i)^a\z", "A"),
        (r"^[\w-.]+$", "a-b"),
        (r"^[\p{L}\p{N}]{2,256}$", "éa"),
        ("^[[:alpha:]]{b}$", "a{b}"),
    ] {
        let schema = format!("{{pattern: '{pattern}'}}");
        assert_eq!(strict_widget(&schema, &format!("'{text}'")), NONE, "{pattern}");
        assert!(strict_widget(&schema, "é")[0].contains("does not match"), "{pattern}");
    }
}
