use indoc::{formatdoc, indoc};
use krmwasm_sdk::test::{self, Test};

use super::SetNamespace;

/// Checks a package in which each `<TAGS|before|after>` changes under the tags whose minor version
/// is among TAGS.
fn check(template: &str, data: &[(&str, &str)], tags: &[&str]) {
    let fill = |minor: Option<&str>| -> String {
        let choose = |part: &str| match part.split('|').collect::<Vec<_>>()[..] {
            [tags, _, after] if minor.is_some_and(|minor| tags.contains(minor)) => after.to_owned(),
            [_, before, _] => before.to_owned(),
            _ => part.to_owned(),
        };
        template.split(['<', '>']).map(choose).collect()
    };
    for tag in tags {
        let data = data.iter().copied().chain([("namespace", "new")]);
        let run = on(&fill(None)).version(tag).data(data).run();
        assert_eq!(run.file("a.yaml"), fill(Some(&tag[3..4])), "{tag}");
    }
}

fn on(text: &str) -> Test {
    test::mutator::<SetNamespace>().file("a.yaml", text)
}

const TAGS: [&str; 7] = ["v0.1.0", "v0.1.4", "v0.2.0", "v0.3.0", "v0.3.4", "v0.4.1", "v0.4.6"];

#[test]
fn each_tag_moves_its_own_choice_of_resources() {
    let package = indoc! {"
        apiVersion: v1
        kind: Namespace
        metadata: {name: <1234|old|new>}
        ---
        apiVersion: v1
        kind: Service
        metadata:
          name: home
          namespace: <1234|old|new> # stays
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: abroad, namespace: <124|other|new>}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: bare<124||, namespace: new>}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: blank, namespace: <124|null|new>}
        ---
        apiVersion: a.io/v1
        kind: Fleet
        metadata: {name: custom, namespace: <1234|old|new>}
        ---
        apiVersion: a.io/v1
        kind: Namespace
        metadata: {name: custom-bare<12||, namespace: new>}
        ---
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: cluster-wide}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: local
          namespace: <12|old|new>
          annotations: {config.kubernetes.io/local-config: 'true'}
    "};
    check(package, &[], &TAGS);
}

#[test]
fn references_follow() {
    let package = indoc! {"
        apiVersion: v1
        kind: Namespace
        metadata: {name: <1234|old|new>}
        ---
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: crane, namespace: <1234|old|new>}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata:
          name: readers
          namespace: <1234|old|new>
          annotations:
            config.kubernetes.io/depends-on: /namespaces/<1234|old|new>/ServiceAccount/crane, /namespaces/old/Secret/outside,/Namespace/<1234|old|new>
        subjects:
        - {kind: ServiceAccount, name: crane, namespace: <1234|old|new>}
        - {kind: ServiceAccount, name: default<12||, namespace: new>}
        - {kind: ServiceAccount, name: scraper, namespace: monitoring}
        - {kind: Group, name: staff}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: everywhere}
        subjects:
        - {kind: ServiceAccount, name: any, namespace: <4|other|new>}
        ---
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: remote}
        spec: {service: {name: api, namespace: <1234|old|new>}}
        ---
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: local}
        spec: {group: apps}
        ---
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: converted}
        spec: {conversion: {webhook: {clientConfig: {service: {name: a, namespace: <1234|old|new>}}}}}
        ---
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: plain}
    "};
    check(package, &[], &TAGS[1..]);
    check(&package.replace("name: a, namespace: <1", "name: a, namespace: <"), &[], &["v0.1.0"]);
}

#[test]
fn a_matcher_picks_one_namespace() {
    let package = indoc! {"
        apiVersion: v1
        kind: Service
        metadata: {name: a, namespace: <34|old|new>}
        ---
        apiVersion: v1
        kind: Service
        metadata:
          name: b
          namespace: <4|renamed|new>
          annotations: {internal.kpt.dev/upstream-identifier: '|Service|old|b'}
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: c}
    "};
    check(package, &[("namespaceMatcher", "old")], &["v0.3.0", "v0.3.4", "v0.4.2"]);
}

#[test]
fn a_resource_without_a_name_gains_none() {
    let package = indoc! {"
        apiVersion: v1
        kind: Namespace
        metadata: {generateName: trial-}
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {generateName: once-, namespace: <1234|old|new>}
    "};
    check(package, &[], &TAGS);
}

#[test]
fn v0_4_1_ignores_the_matcher_and_says_so() {
    let data = [("namespace", "new"), ("namespaceMatcher", "other")];
    let run = on(&service("old")).version("v0.4.1").data(data).run();
    assert_eq!(run.file("a.yaml"), service("new"));
    assert!(run.findings()[0].contains("ignores `namespaceMatcher`"), "{run:?}");
}

#[test]
fn a_stated_namespace_follows_only_the_resource_that_it_names() {
    let package = indoc! {"
        apiVersion: v1
        kind: Namespace
        metadata: {name: <1234|old|new>}
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: hook, namespace: <1234|old|new>}
        ---
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data, namespace: <1234|old|new>}
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: hooks}
        webhooks:
        - clientConfig: {service: {name: hook, namespace: <1234|old|new>}}
          namespaceSelector:
            matchExpressions:
            - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, <1234|old|new>]}
            - {key: team, operator: In, values: [old]}
        - clientConfig: {service: {name: hook<1234||, namespace: new>}}
        - clientConfig: {service: {name: hook, namespace: other}}
        - clientConfig: {service: {name: data, namespace: old}}
        ---
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: disk}
        spec: {claimRef: {name: data, namespace: <1234|old|new>}}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: all}
        subjects: [{kind: Group, name: 'system:serviceaccounts:<1234|old|new>'}]
    "};
    check(package, &[], &TAGS);
}

#[test]
fn before_v0_3_3_a_role_bindings_subjects_are_no_namespaces_in_use() {
    let package = indoc! {"
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: readers, namespace: <3|old|new>}
        subjects: [{kind: ServiceAccount, name: scraper, namespace: monitoring}]
    "};
    check(package, &[], &["v0.3.0"]);
    let binding = package.replace("<3|old|new>", "old");
    assert!(on(&binding).version("v0.3.4").data([("namespace", "new")]).run().failed());
}

fn service(namespace: &str) -> String {
    formatdoc! {"
        apiVersion: v1
        kind: Service
        metadata:
          name: web
          namespace: {namespace}
    "}
}

#[test]
fn v0_3_needs_to_know_which_namespace_to_replace() {
    let run = |text: &str| on(text).version("v0.3.4").data([("namespace", "new")]).run();
    assert_eq!(run(&service("a")).file("a.yaml"), service("new"));
    let two = run(&[service("a"), service("b")].join("---\n"));
    assert!(two.failed() && two.findings()[0].contains(r#"["a", "b"]"#), "{two:?}");
    assert!(run("").failed());
}

#[test]
fn every_form_of_config_is_read() {
    let configs = [
        "{kind: SetNamespace, namespace: '007'}",
        "{kind: ConfigMap, metadata: {name: kptfile.kpt.dev}, data: {name: 007}}",
    ];
    for config in configs {
        assert_eq!(on(&service("a")).config(config).run().file("a.yaml"), service("\"007\""));
    }
    let old = "{kind: SetNamespaceConfig, namespace: b, fieldSpecs: [{path: in, create: true}]}";
    let run = on(&service("a")).version("v0.1.4").config(old).run();
    assert_eq!(run.file("a.yaml"), service("b") + "in: b\n");
}

#[test]
fn a_config_without_a_namespace_fails() {
    for test in [on(""), on("").data([("name", "a")]), on("").data([("namespace", "")])] {
        let run = test.run();
        assert!(run.failed() && run.findings()[0].contains("no `namespace`"), "{run:?}");
    }
}

#[test]
fn a_crd_gives_its_kind_a_scope() {
    let file = |scope: &str| {
        format!(
            "apiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: w\n---\n\
             apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
             metadata:\n  name: widgets.example.test\n\
             spec: {{group: example.test, names: {{kind: Widget}}, scope: {scope}}}\n"
        )
    };
    for version in ["v0.1.4", "v0.4.1"] {
        let run = |scope| {
            let test = krmwasm_sdk::test::mutator::<crate::SetNamespace>().version(version);
            test.data([("namespace", "new")]).file("a.yaml", &file(scope)).run()
        };
        assert_eq!(run("Cluster").file("a.yaml"), file("Cluster"));
        let moved = file("Namespaced").replace("name: w\n", "name: w\n  namespace: new\n");
        assert_eq!(run("Namespaced").file("a.yaml"), moved);
    }
}
