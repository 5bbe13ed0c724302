use indoc::{formatdoc, indoc};
use krmwasm_sdk::Severity;
use krmwasm_sdk::test::{self, Run, Test};
use krmwasm_sdk::yaml::json;

use super::Gatekeeper;

const RESOURCES: &str = indoc! {"
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop, labels: {tier: gold}}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, labels: {app: web}}
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: web-lb, namespace: default}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: reader}
"};
const SERVICES: &str = "{match: {kinds: [{kinds: [Service]}]}}";
const ALWAYS: &str = r#"package p
violation[{"msg": "no"}] { not contains(input.review.kind.group, "gatekeeper") }"#;

/// `target` holds the fields of the template's target, and `spec` is the constraint's.
fn package(target: &str, spec: &str) -> Test {
    let policy = formatdoc! {"
        apiVersion: templates.gatekeeper.sh/v1
        kind: ConstraintTemplate
        metadata: {{name: rule}}
        spec:
          crd:
            spec:
              names: {{kind: Rule}}
              validation:
                openAPIV3Schema:
                  properties:
                    limit: {{type: integer, default: 3}}
                    names: {{type: array, items: {{type: string}}}}
          targets: [{{target: admission.k8s.gatekeeper.sh, {target}}}]
        ---
        apiVersion: constraints.gatekeeper.sh/v1beta1
        kind: Rule
        metadata: {{name: ours}}
        spec: {spec}
    "};
    test::validator::<Gatekeeper>().file("policy.yaml", &policy).file("app.yaml", RESOURCES)
}

fn inline(rego: &str) -> String {
    format!("rego: {}", json!(rego))
}

fn messages(run: &Run) -> Vec<&str> {
    let messages = run.results().iter().map(|finding| finding.message.as_str());
    messages.map(|text| text.trim_end_matches("\nviolatedConstraint: ours")).collect()
}

/// The message of a rule with this body, for the one Service.
fn evaluate(body: &str) -> Vec<String> {
    let rego = format!("package p\nviolation[{{\"msg\": msg}}] {{ {body} }}");
    messages(&package(&inline(&rego), SERVICES).run()).into_iter().map(str::to_owned).collect()
}

fn matched(criteria: &str) -> String {
    let run = package(&inline(ALWAYS), &format!("{{match: {{{criteria}}}}}")).run();
    let names = run.results().iter().map(|finding| finding.resource.clone().unwrap().name);
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_violation_names_the_resource_and_the_constraint() {
    let run = package(&inline(ALWAYS), SERVICES).run();
    assert!(run.failed());
    assert_eq!(run.results().len(), 1);
    let finding = &run.results()[0];
    assert_eq!(finding.message, "no\nviolatedConstraint: ours");
    assert_eq!(finding.resource.as_ref().unwrap().name, "web-lb");
    assert_eq!(finding.file.as_ref().map(|file| (&*file.path, file.index)), Some(("app.yaml", 2)));
}

#[test]
fn the_enforcement_action_sets_the_severity() {
    let scoped = |point| {
        let action = format!("{{action: warn, enforcementPoints: [{{name: '{point}'}}]}}");
        format!("scoped, scopedEnforcementActions: [{action}]")
    };
    for (action, severity) in [
        ("deny", Some(Severity::Error)),
        ("warn", Some(Severity::Warning)),
        ("dryrun", Some(Severity::Info)),
        (&scoped("*"), Some(Severity::Warning)),
        (&scoped("audit.gatekeeper.sh"), None),
    ] {
        let run = package(&inline(ALWAYS), &format!("{{enforcementAction: {action}}}")).run();
        assert_eq!(run.results().first().map(|finding| finding.severity), severity, "{action}");
        assert_eq!(run.failed(), action == "deny");
    }
}

#[test]
fn every_match_field_narrows() {
    let expression = |text| format!("labelSelector: {{matchExpressions: [{{key: app, {text}}}]}}");
    for (criteria, names) in [
        ("", "shop web web-lb reader"),
        ("kinds: [{apiGroups: [''], kinds: ['*']}]", "shop web-lb"),
        ("kinds: [{apiGroups: [apps], kinds: [Service]}, {kinds: [ClusterRole]}]", "reader"),
        ("scope: Cluster", "shop reader"),
        ("scope: Namespaced", "web web-lb"),
        ("namespaces: [sh*]", "shop web reader"),
        ("excludedNamespaces: ['*op']", "web-lb reader"),
        ("name: web", "web"),
        ("name: '*e*'", "web web-lb reader"),
        ("source: Generated", ""),
        ("labelSelector: {matchLabels: {app: web}}", "web"),
        (&expression("operator: In, values: [web]"), "web"),
        (&expression("operator: NotIn, values: [web]"), "shop web-lb reader"),
        (&expression("operator: Exists"), "web"),
        (&expression("operator: DoesNotExist"), "shop web-lb reader"),
        ("namespaceSelector: {matchLabels: {tier: gold}}", "shop web reader"),
        (
            "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}",
            "web-lb reader",
        ),
    ] {
        assert_eq!(matched(criteria), names, "{criteria}");
    }
}

#[test]
fn a_namespace_selector_without_its_namespace_does_not_pass() {
    let spec = "{match: {name: stray, namespaceSelector: {matchLabels: {tier: gold}}}}";
    let stray = "apiVersion: v1\nkind: Pod\nmetadata: {name: stray, namespace: elsewhere}\n";
    let run = package(&inline(ALWAYS), spec).file("stray.yaml", stray).run();
    assert!(run.failed());
    assert!(messages(&run)[0].contains("needs the labels of Namespace elsewhere"));
}

#[test]
fn parameters_get_defaults_and_must_fit_the_template() {
    assert_eq!(evaluate(r#"msg := sprintf("%v", [input.parameters.limit])"#), ["3"]);
    let run = package(&inline(ALWAYS), "{parameters: {names: [a, 1]}}").run();
    assert_eq!(
        run.findings(),
        [
            "error policy.yaml Rule/ours spec.parameters.names[1]: the template wants a value of type string"
        ]
    );
}

#[test]
fn the_inventory_holds_the_whole_package() {
    let body = r#"msg := concat(" ", [
        data.inventory.cluster.v1.Namespace.shop.metadata.labels.tier,
        data.inventory.namespace[_]["apps/v1"].Deployment[_].metadata.name,
        input.review.namespace])"#;
    assert_eq!(evaluate(body), ["gold web default"]);
}

#[test]
fn libs_and_rego_v1_are_read_from_code() {
    let rego = "package p\nimport data.lib.words\nviolation contains {\"msg\": words.no} if true";
    let source =
        json!({"version": "v1", "rego": rego, "libs": ["package lib.words\nno := \"nein\""]});
    let code =
        format!("code: [{{engine: K8sNativeValidation}}, {{engine: Rego, source: {source}}}]");
    assert_eq!(messages(&package(&code, SERVICES).run()), ["nein"]);
}

#[test]
fn rego_may_be_in_its_own_file() {
    let test = package("regoPath: rules/p.rego", SERVICES);
    let saved_on_windows = format!("\u{feff}{}", ALWAYS.replace('\n', "\r\n"));
    assert_eq!(messages(&test.clone().plain_file("rules/p.rego", saved_on_windows).run()), ["no"]);
    let broken = test.clone().plain_file("rules/p.rego", "package p\n\nviolation[ {").run();
    assert!(messages(&broken)[0].contains("rules/p.rego:3:"), "{broken:?}");
    assert!(test.run().findings()[0].contains("regoPath: cannot read rules/p.rego"));
}

#[test]
fn built_ins_behave_as_in_opa() {
    for condition in [
        "any([false, true]); not any([]); all({true}); not all([true, 1])",
        "set_diff({1, 2}, {2}) == {1}",
        r#"re_match(`^\w{1,253}$`, "a_1"); not regex.match(`^[\d.]+$`, "٣"); regex.match(`(?i)A`, "a")"#,
        r#"net.cidr_contains("10.0.0.0/8", "10.1.2.3")"#,
        r#"regex.split(`\<`, "a<b") == ["a", "b"]; regex.replace("{a}", `{(.)}`, "${1}x") == "ax""#,
        r#"regex.find_n(`\d`, "1٣23", 2) == ["1", "2"]; regex.is_valid("{"); not regex.is_valid("a++")"#,
        r#"regex.find_all_string_submatch_n(`(a)|(b)`, "ab", -1) == [["a", "a", ""], ["b", "", "b"]]"#,
        r#"regex.template_match("a.{[0-9]{2}}", "a.12", "{", "}"); not regex.template_match("a.<.>", "ab1", "<", ">")"#,
        r#"not to_number("1Gi"); not regex.match("a", 1)"#,
    ] {
        assert_eq!(evaluate(&format!("{condition}; msg := \"met\"")), ["met"], "{condition}");
    }
}

#[test]
fn operands_are_evaluated_outside_a_not() {
    for (condition, holds) in [
        (r#"not startswith(input.review.name, "x")"#, true),
        (r#"not startswith(input.absent, "x")"#, false),
        ("not input.absent", true),
        (r#"not is_null(input.absent) with input as {"absent": 1}"#, true),
        ("not input.absent == 1", true),
        ("not input.absent != 1", false),
        ("not count(input.absent) == 0", false),
        ("not input.review[input.absent]", false),
        (r#"not {"é": 1}[input.review.name]"#, true),
        ("not count([1 | not is_null(input.absent)]) > 0", true),
    ] {
        assert_eq!(
            !evaluate(&format!("{condition}; msg := \"met\"")).is_empty(),
            holds,
            "{condition}"
        );
    }
    let without_braces = indoc! {r#"
        package p
        import rego.v1
        odd if not is_null(input.absent) # a comment
        violation contains {"msg": "met"} if not odd
    "#};
    assert_eq!(messages(&package(&inline(without_braces), SERVICES).run()), ["met"]);
}

#[test]
fn a_faulty_format_does_not_lose_the_violation() {
    for call in
        [r#""bad %v %v", ["a"]"#, r#""bad %d", ["a"]"#, r#""bad %+v", [1]"#, r#""bad", [1]"#]
    {
        let messages = evaluate(&format!("msg := sprintf({call})"));
        assert!(messages.len() == 1 && messages[0].starts_with("bad"), "{call}: {messages:?}");
    }
}

#[test]
fn a_policy_that_cannot_run_fails_the_step() {
    let warn = "{enforcementAction: warn}";
    for (target, complaint) in [
        (inline("package p\ndeny { true }"), "no `violation` rule"),
        (inline("package p\nviolation[1] { true }"), "string `msg`"),
        (inline("package p\nviolation[{\"msg\": \"\"}] { http.send({}) }"), "http.send"),
        ("code: [{engine: K8sNativeValidation}]".into(), "CEL is not supported"),
        ("rego: package p, regoPath: p.rego".into(), "not both"),
    ] {
        let run = package(&target, warn).run();
        assert!(run.failed() && messages(&run)[0].contains(complaint), "{run:?}");
    }
}

#[test]
fn a_constraint_needs_its_template() {
    let orphan =
        "apiVersion: constraints.gatekeeper.sh/v1beta1\nkind: Other\nmetadata: {name: o}\n";
    let run = test::validator::<Gatekeeper>().file("a.yaml", orphan).run();
    assert!(run.failed() && messages(&run)[0].contains("no ConstraintTemplate"));
}
