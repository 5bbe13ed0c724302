use indoc::indoc;
use krmwasm_sdk::test::{self, Test};

use super::SetLabels;

fn on(text: &str) -> Test {
    test::mutator::<SetLabels>().file("a.yaml", text)
}

/// Labels a resource whose `spec` is one flow mapping, and returns that mapping.
fn spec_after(tag: &str, api_version: &str, kind: &str, spec: &str) -> String {
    let text =
        format!("apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: a\nspec: {spec}\n");
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: old, tier: web}}}";
    let run =
        on(&text).file("pod.yaml", pod).version(tag).data([("app", "new"), ("env", "qa")]).run();
    let (head, spec) = run.file("a.yaml").split_once("\nspec: ").unwrap();
    assert!(head.ends_with("  labels:\n    app: new\n    env: qa"), "{head}");
    spec.trim().replace("app: new, env: qa", "ALL")
}

#[test]
fn each_kind_is_labelled_where_its_tag_says() {
    let old = "{matchLabels: {app: old}}";
    let affinity = "{template: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: OLD}]}}}}}";
    // Each case has the spec before, then a part of it after v0.1 and after v0.2.
    let cases = [
        ("v1", "Service", "{selector: {app: x}}", "selector: {ALL}", "selector: {ALL}"),
        ("serving.knative.dev/v1", "Service", "{a: b}", "{a: b}", "{a: b}"),
        (
            "apps/v1",
            "Deployment",
            "{a: b}",
            "{matchLabels: {ALL}}, template: {metadata: {labels: {ALL}}}}",
            "{a: b, selector: {matchLabels: {ALL}}}",
        ),
        ("apps/v1", "Deployment", affinity, "labelSelector: {matchLabels: {ALL}}", "{app: new}"),
        ("apps/v1", "DaemonSet", affinity, "{app: new}", "{app: new}"),
        ("policy/v1", "PodDisruptionBudget", "{selector: OLD}", "{ALL}", "{app: new}"),
        (
            "networking.k8s.io/v1",
            "NetworkPolicy",
            "{podSelector: {}, egress: [{to: [{podSelector: OLD}]}]}",
            "{podSelector: {}, egress: [{to: [{podSelector: {matchLabels: {ALL}}",
            "{podSelector: {}, egress: [{to: [{podSelector: {matchLabels: {app: new}}",
        ),
        (
            "apps/v1",
            "StatefulSet",
            "{volumeClaimTemplates: [{metadata: {name: c}}]}",
            "{name: c, labels: {ALL}}",
            "{name: c, labels: {ALL}}",
        ),
        (
            "batch/v1",
            "CronJob",
            "{jobTemplate: {spec: {template: {a: b}}}}",
            "{a: b, metadata: {labels: {ALL}}}}, metadata: {labels: {ALL}}",
            "{a: b, metadata: {labels: {ALL}}}}, metadata: {labels: {ALL}}",
        ),
    ];
    for (api_version, kind, spec, first, second) in cases {
        for (tag, expected) in [("v0.1.5", first), ("v0.2.4", second)] {
            let after = spec_after(tag, api_version, kind, &spec.replace("OLD", old));
            assert!(after.contains(expected), "{kind} at {tag}: {after}");
        }
    }
}

#[test]
fn a_selector_keeps_its_meaning() {
    let policy = ("networking.k8s.io/v1", "NetworkPolicy");
    for ((api_version, kind), spec) in [
        (("v1", "Service"), "{type: ExternalName}"),
        (("v1", "Service"), "{clusterIP: None}"),
        (("v1", "Service"), "{selector: {}}"),
        (("v1", "Service"), "{selector: null}"),
        (("policy/v1", "PodDisruptionBudget"), "{selector: {matchLabels: {}}}"),
        (policy, "{podSelector: {matchLabels: {}}}"),
        (policy, "{ingress: [{from: [{podSelector: {matchLabels: {app: other}}}]}]}"),
        (policy, "{egress: [{to: [{podSelector: {matchLabels: {app: old, tier: db}}}]}]}"),
        (
            policy,
            "{egress: [{to: [{namespaceSelector: {}, podSelector: {matchLabels: {tier: web}}}]}]}",
        ),
    ] {
        for tag in ["v0.1.5", "v0.2.4"] {
            assert_eq!(spec_after(tag, api_version, kind, spec), spec, "{tag}");
        }
    }
}

#[test]
fn labels_shared_by_an_anchor_stay_shared() {
    let app = indoc! {"
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          labels: &labels
            app: web # ours
        spec:
          selector: {matchLabels: *labels}
          template: {metadata: {labels: *labels}}
    "};
    let run = on(app).data([("mode", "0755")]).run();
    assert_eq!(run.file("a.yaml"), app.replace("# ours\n", "# ours\n    mode: \"0755\"\n"));
}

#[test]
fn only_v0_1_labels_local_config_and_additional_fields() {
    let local = indoc! {"
        apiVersion: a.io/v1
        kind: Fleet
        metadata:
          name: f
          annotations: {config.kubernetes.io/local-config: 'true'}
    "};
    let config = "{kind: SetLabels, labels: {a: b}, fieldSpecs: [{path: tags, create: true}]}";
    let old = on(local).config(config).version("v0.1.5").run();
    assert_eq!(old.file("a.yaml"), format!("{local}  labels:\n    a: b\ntags:\n  a: b\n"));
    let new = on(local).config(config).run();
    assert_eq!(new.file("a.yaml"), local);
    assert!(new.findings()[0].starts_with("warning"));
}

const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n";

#[test]
fn a_service_gains_a_selector_unless_the_package_gives_its_endpoints() {
    let slice = "apiVersion: discovery.k8s.io/v1\nkind: EndpointSlice\nmetadata:\n  name: e\n  \
        labels: {kubernetes.io/service-name: web}\n";
    let own = SERVICE.replace("Service", "Endpoints");
    for (other, gains) in [(&*own, false), (slice, false), (&own.replace("web", "db"), true)] {
        let run = on(SERVICE).file("b.yaml", other).data([("a", "b")]).run();
        assert_eq!(run.file("a.yaml").contains("selector:\n    a: b"), gains, "{other}");
    }
}

#[test]
fn selectors_can_be_left_alone() {
    let config = "{kind: SetLabels, labels: {a: b}, options: {setSelectorLabels: false}}";
    let spec = "spec: {selector: {c: d}}\n";
    let run = on(&format!("{SERVICE}{spec}")).config(config).run();
    assert_eq!(run.file("a.yaml"), format!("{SERVICE}  labels:\n    a: b\n{spec}"));
}

#[test]
fn no_config_fails_and_an_empty_one_fails_only_in_v0_1() {
    let empty = "{kind: SetLabels, metadata: {name: mine}, labels: {}}";
    assert!(on(SERVICE).run().failed());
    assert!(on(SERVICE).data([]).run().failed());
    assert!(on(SERVICE).config(empty).version("v0.1.5").run().failed());
    let own_kind = empty.replace("mine", "function-input");
    for config in [empty, &own_kind, "{kind: ConfigMap, metadata: {name: mine}}"] {
        assert_eq!(on(SERVICE).config(config).run().file("a.yaml"), SERVICE);
    }
}

#[test]
fn labels_that_are_a_list_are_reported_at_their_field() {
    let run = on(&format!("{SERVICE}  labels: [a]\n")).data([("a", "b")]).run();
    assert!(run.findings()[0].starts_with("error a.yaml Service/web metadata.labels: "), "{run:?}");
}
