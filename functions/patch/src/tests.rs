use indoc::indoc;
use krmwasm_sdk::test::{Test, mutator};

use crate::Patch;

const APP: &str = indoc! {"
    # The shop.
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: prod
      labels: &labels
        app: web # ours
      finalizers: [a, b, c]
    spec:
      replicas: 1 # for now

      selector:
        matchLabels: *labels
      template:
        spec:
          containers:
          # The main one.
          - name: app
            image: 'app:1' # pinned
            ports:
            - containerPort: 53
          # Ships the logs.
          - name: logs
            image: logs:1
"};
const HEAD: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n";

fn targeted(patch: &str) -> Test {
    let test = mutator::<Patch>().data([("path", "p.yaml"), ("target", "{kind: Deployment}")]);
    test.file("app.yaml", APP).plain_file("p.yaml", patch)
}

fn named(patch: &str) -> Test {
    mutator::<Patch>().data([("path", "p.yaml")]).file("app.yaml", APP).plain_file("p.yaml", patch)
}

fn pod(spec: &str) -> Test {
    targeted(&format!("spec: {{template: {{spec: {{{spec}}}}}}}"))
}

#[track_caller]
fn changes(test: Test, edits: &[(&str, &str)]) {
    let expected = edits.iter().fold(APP.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_eq!(test.run().file("app.yaml"), expected);
}

#[test]
fn only_the_patched_values_change() {
    changes(named(&format!("{HEAD}spec: {{replicas: 3}}")), &[("replicas: 1", "replicas: 3")]);
    changes(named(HEAD), &[]);
    changes(pod("containers: [{name: logs, image: 'logs:2'}]"), &[("logs:1", "logs:2")]);
    changes(pod("containers: [{name: app, image: app:2}]"), &[("app:1", "app:2")]);
}

#[test]
fn an_edit_under_an_anchor_does_not_reach_its_alias() {
    let run = targeted("metadata: {labels: {tier: front}}").run();
    let resource = krmwasm_sdk::Resource::parse(run.file("app.yaml")).unwrap();
    assert_eq!(resource.label("tier"), Some("front"));
    assert_eq!(resource.at(["spec", "selector", "matchLabels"]).entries().count(), 1);
}

#[test]
fn items_come_and_go_with_their_comments() {
    let logs = "      # Ships the logs.\n      - name: logs\n        image: logs:1\n";
    changes(pod("containers: [{name: logs, $patch: delete}]"), &[(logs, "")]);
    let first = |text: &str| format!("containers:\n{text}");
    changes(pod("containers: [{name: new}]"), &[(&first(""), &first("      - {name: new}\n"))]);
    let after = format!("{logs}      - {{name: new}}\n");
    changes(pod("containers: [{name: logs}, {name: new}]"), &[(logs, &after)]);
    let reordered = pod("$setElementOrder/containers: [{name: logs}, {name: app}]");
    changes(reordered, &[(logs, ""), (&first(""), &first(logs))]);
}

#[test]
fn directives_are_obeyed_and_not_copied() {
    changes(targeted("metadata: {$deleteFromPrimitiveList/finalizers: [b]}"), &[("a, b", "a")]);
    changes(
        targeted("spec: {$retainKeys: [replicas, template]}"),
        &[("  selector:\n    matchLabels: *labels\n", "")],
    );
    let run =
        pod("x: {$patch: replace, a: null, b: {$patch: delete}, c: [{$patch: replace}, 1]}").run();
    assert!(run.file("app.yaml").ends_with("      x: {c: [1]}\n"));
}

#[test]
fn a_port_is_known_by_its_number_and_protocol() {
    let ports = |port: &str| pod(&format!("containers: [{{name: app, ports: [{{{port}}}]}}]"));
    let old = "- containerPort: 53\n";
    let tcp = format!("{old}          protocol: TCP\n");
    changes(ports("containerPort: 53, protocol: TCP"), &[(old, &tcp)]);
    let udp = format!("- {{containerPort: 53, protocol: UDP}}\n        {old}");
    changes(ports("containerPort: 53, protocol: UDP"), &[(old, &udp)]);
}

#[test]
fn a_custom_list_merges_by_its_map_keys() {
    let widget = |parts: &str| {
        format!("apiVersion: a.test/v1\nkind: Widget\nmetadata:\n  name: w\nparts:\n{parts}")
    };
    let test = mutator::<Patch>()
        .data([("patch", &*widget("- {id: b, size: 2}\n"))])
        .file("w.yaml", &widget("- id: a\n- id: b\n"));
    assert_eq!(test.clone().run().file("w.yaml"), widget("- id: b\n  size: 2\n"));
    let test = test.openapi(indoc! {"
        definitions:
          Widget:
            x-kubernetes-group-version-kind: [{group: a.test, version: v1, kind: Widget}]
            properties: {parts: {x-kubernetes-list-map-keys: [id]}}
    "});
    assert_eq!(test.run().file("w.yaml"), widget("- id: a\n- id: b\n  size: 2\n"));
}

#[test]
fn a_quoted_value_stays_a_string_unless_the_schema_objects() {
    let app = |spec: &str| format!("{HEAD}spec: {{{spec}}}\n");
    let spec = |[a, b, c, d]: [&str; 4]| {
        format!("replicas: {a}, strategy: {{rollingUpdate: {{maxSurge: {b}}}}}, c: {c}, d: {d}")
    };
    let run = mutator::<Patch>()
        .data([("patch", &*app(&spec(["2"; 4])))])
        .file("app.yaml", &app(&spec(["'${n}'", "'25%'", "'1'", "one"])))
        .run();
    assert_eq!(run.file("app.yaml"), app(&spec(["2", "2", "'2'", "2"])));
}

fn patched(patch: &str, resources: &str) -> Test {
    mutator::<Patch>().data([("patch", patch)]).file("a.yaml", resources)
}

#[test]
fn a_resource_without_a_name_goes_by_its_generate_name() {
    let job = |stem: &str, limit: u8| {
        let head = format!("apiVersion: batch/v1\nkind: Job\nmetadata: {{generateName: {stem}}}\n");
        format!("{head}spec: {{backoffLimit: {limit}}}\n")
    };
    let run = patched(&job("b-", 2), &[job("a-", 1), job("b-", 1)].join("---\n")).run();
    assert_eq!(run.file("a.yaml"), [job("a-", 1), job("b-", 2)].join("---\n"));
}

#[test]
fn a_json_patch_that_would_pile_up_is_warned_of() {
    let findings = |patch: &str| targeted(patch).run_once().findings();
    for patch in [
        "- {op: add, path: /metadata/finalizers/-, value: d}",
        "- {op: remove, path: /metadata/finalizers/0}",
    ] {
        assert!(findings(patch)[0].contains("again on every run"), "{patch}");
    }
    let guarded = "[{op: test, path: /metadata/finalizers/0, value: a}, \
                   {op: remove, path: /metadata/finalizers/0}]";
    for patch in ["- {op: add, path: /spec/replicas, value: 2}", guarded] {
        assert_eq!(findings(patch), [""; 0]);
    }
}

#[test]
fn twins_share_their_fate() {
    let pod = |env: &str| {
        let head = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n";
        format!("{head}spec: {{containers: [{{name: c, env: [{env}]}}]}}\n")
    };
    let twins = pod("{name: A, value: a}, {name: B}, {name: A, value: b}");
    for (change, after) in [
        ("{name: A, $patch: delete}", "{name: B}"),
        ("{name: A, value: c}", "{name: A, value: c}, {name: B}, {name: A, value: c}"),
        ("{name: A, $patch: delete}, {name: A, value: a}", "{name: A, value: a}, {name: B}"),
    ] {
        assert_eq!(patched(&pod(change), &twins).run().file("a.yaml"), pod(after));
    }
}

#[test]
fn a_list_without_a_merge_key_takes_no_order_about_its_items() {
    let rota = |shifts: &str| {
        format!("apiVersion: a.test/v1\nkind: Rota\nmetadata: {{name: r}}\nshifts: [{shifts}]\n")
    };
    for shifts in [
        "{name: a, $patch: delete}",
        "{name: a, $patch: replace}",
        "{$patch: merge}, {name: c}",
        "{name: a, crew: [{id: 1, $patch: delete}]}",
        "{name: a, lead: {$patch: delete}}",
        "{name: a, $deleteFromPrimitiveList/days: [1]}",
    ] {
        let run = patched(&rota(shifts), &rota("{name: a}, {name: b}")).run();
        assert!(run.failed() && run.findings()[0].contains("merge key"), "{shifts}: {run:?}");
    }
    let harmless =
        "{name: a, $retainKeys: [name], x: {$patch: replace, z: [{$patch: replace}, 1]}}";
    let run = patched(&rota(harmless), &rota("{name: a}")).run();
    assert_eq!(run.file("a.yaml"), rota("{name: a, x: {z: [1]}}"));
}

#[test]
fn what_must_be_a_string_becomes_one() {
    let after = |test: Test, path: &str| {
        let resource = krmwasm_sdk::Resource::parse(test.run().file("app.yaml")).unwrap();
        resource.root().to_value().pointer(path).unwrap().to_string()
    };
    let container = "/spec/template/spec/containers/0";
    let cases = [
        (
            targeted("metadata: {labels: {app: 1.10, b: on}}"),
            "/metadata/labels",
            r#"{"app":"1.10","b":"on"}"#,
        ),
        (
            targeted("metadata: {annotations: {a: true}}"),
            "/metadata/annotations",
            r#"{"a":"true"}"#,
        ),
        (
            pod("x: [{metadata: {labels: {a: 1}}, b: 1}]"),
            "/spec/template/spec/x/0",
            r#"{"metadata":{"labels":{"a":"1"}},"b":1}"#,
        ),
        (pod("containers: [{name: app, args: [80]}]"), &format!("{container}/args"), r#"["80"]"#),
        (
            pod("containers: [{name: app, resources: {limits: {cpu: 1}}}]"),
            &format!("{container}/resources/limits/cpu"),
            "1",
        ),
        (
            targeted("spec: {strategy: {rollingUpdate: {maxSurge: 1}}}"),
            "/spec/strategy/rollingUpdate/maxSurge",
            "1",
        ),
        (
            targeted("- {op: add, path: /metadata/labels, value: {a: 1, b: null}}"),
            "/metadata/labels",
            r#"{"a":"1","b":""}"#,
        ),
        (
            targeted("- {op: copy, from: /spec/replicas, path: /metadata/labels/r}"),
            "/metadata/labels/r",
            r#""1""#,
        ),
    ];
    for (test, path, expected) in cases {
        assert_eq!(after(test, path), expected);
    }
}

#[test]
fn references_follow_a_new_name_or_namespace() {
    let package = |name: &str, namespace: &str| {
        indoc::formatdoc! {"
            apiVersion: v1
            kind: ServiceAccount
            metadata: {{name: {name}, namespace: {namespace}}}
            ---
            apiVersion: v1
            kind: Pod
            metadata: {{name: abroad, namespace: away}}
            spec: {{serviceAccountName: crane}}
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: RoleBinding
            metadata: {{name: cranes, namespace: away}}
            subjects: [{{kind: ServiceAccount, name: {name}, namespace: {namespace}}}]
        "}
    };
    let run = |patch: &str| {
        let config = [("patch", patch), ("target", "{kind: ServiceAccount}")];
        let test = mutator::<Patch>()
            .data(config.into_iter().chain([("options", "{allowNameChange: true}")]));
        test.file("a.yaml", &package("crane", "home")).run()
    };
    let two_steps = "metadata: {name: lift}\n---\nmetadata: {name: hoist}";
    assert_eq!(run(two_steps).file("a.yaml"), package("hoist", "home"));
    let moved = run("- {op: replace, path: /metadata/namespace, value: dock}");
    assert_eq!(moved.file("a.yaml"), package("crane", "dock"));
}

#[test]
fn a_deleted_resource_may_be_missing() {
    let patch = HEAD.replace("web", "web, namespace: prod") + "$patch: delete";
    assert_eq!(named(&patch).run().paths(), ["p.yaml"]);
}

#[test]
fn a_patch_among_the_items_is_not_its_own_target() {
    let patch = format!("{HEAD}spec: {{replicas: 3}}\n");
    let test = mutator::<Patch>().data([("path", "./p.yaml")]);
    changes(test.file("app.yaml", APP).file("p.yaml", &patch), &[("replicas: 1", "replicas: 3")]);
}

#[test]
fn a_json_patch_neither_copies_nor_loses_the_hosts_annotations() {
    let run = targeted(indoc! {"
        - {op: add, path: /metadata/annotations, value: {a: b}}
    "});
    assert_eq!(run.run().paths(), ["app.yaml", "p.yaml"]);
    let run = targeted("- {op: copy, from: /metadata, path: /spec/template/metadata}").run();
    assert!(!run.file("app.yaml").contains("annotations"));
}

#[test]
fn a_fault_names_its_line_and_no_value() {
    for (test, words) in [
        (named(&HEAD.replace("web", "wbe")), "p.yaml:1: there is no apps/v1 Deployment wbe"),
        (mutator::<Patch>().data([("patch", ""), ("target", "Pod")]), "must be a mapping; write"),
        (named("spec: {}"), "has no `apiVersion`; add that, or give a `target`"),
        (named("- {op: remove, path: /a}"), "needs a `target`"),
        (targeted("hunter2"), "a resource is a mapping, but the patch gives a string"),
        (targeted("\nspec: hunter2"), "p.yaml:2: spec is a mapping, but the patch gives a string"),
        (targeted("spec: {$patch: hunter2}"), "must be merge, replace or delete"),
        (pod("containers: [{image: hunter2}]"), "needs its merge key `name`"),
        (targeted("- {op: test, path: /kind, value: hunter2}"), "the test of /kind fails"),
        (targeted("- {op: remove, path: /spec/x}"), "has no /spec/x"),
        (targeted("- {op: add, path: /spec/x/y, value: hunter2}"), "no mapping or list at spec.x"),
        (targeted("- {op: add, path: /metadata/finalizers/4, value: a}"), "has no /metadata/"),
        (targeted("- {op: add, path: spec, value: a}"), "starts with `/`"),
        (targeted("- {op: set, path: /a}"), "`op` must be"),
        (targeted("- {op: move, from: /spec, path: /spec/x}"), "cannot reach /spec/x"),
        (targeted("- {op: remove, path: /metadata/labels/a.io/b}"), "a key as `~1`"),
        (targeted("- {op: add, path: /spec/x, value: [{$patch: delete}]}"), "cannot obey `$patch`"),
        (targeted("metadata: {labels: {a: [hunter2]}}"), "annotation is a string"),
    ] {
        let run = test.run();
        let findings = run.findings().join("\n");
        assert!(run.failed() && findings.contains(words), "{words}: {findings}");
        assert!(!findings.contains("hunter2"), "{findings}");
    }
}
