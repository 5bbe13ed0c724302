use indoc::indoc;
use krmwasm_sdk::test::{self, Test};

use super::EnsureNameSubstring;

fn on(text: &str) -> Test {
    test::mutator::<EnsureNameSubstring>().file("a.yaml", text)
}

/// Checks a package in which each `%` marks where the prefix belongs.
fn check(template: &str) {
    let run = on(&template.replace('%', "")).data([("prepend", "qa-")]).run();
    assert_eq!(run.file("a.yaml"), template.replace('%', "qa-"));
}

#[test]
fn references_follow_by_kind_and_namespace() {
    check(indoc! {"
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: %conf, namespace: home}
        ---
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: %crane, namespace: home}
        ---
        apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: {name: %urgent}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: %web # ours
          namespace: home
          annotations:
            config.kubernetes.io/depends-on: /namespaces/home/ConfigMap/%conf,/namespaces/away/ConfigMap/conf
        spec:
          template:
            spec:
              serviceAccountName: %crane
              priorityClassName: %urgent
              initContainers:
              - envFrom: [{configMapRef: {name: %conf}}, {secretRef: {name: conf}}]
              volumes: [{name: conf, configMap: {name: %conf}}]
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: %abroad, namespace: away}
        spec: {volumes: [{configMap: {name: conf}}]}
        ---
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: has-qa-already, namespace: home}
        spec: {scaleTargetRef: {kind: Deployment, name: %web}}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: %reader}
        rules:
        - {resources: [configmaps], resourceNames: [%conf, other]}
        - {resources: [pods], resourceNames: [conf]}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: %readers, namespace: away}
        roleRef: {kind: ClusterRole, name: %reader}
        subjects:
        - {kind: ServiceAccount, name: %crane, namespace: home}
        - {kind: ServiceAccount, name: crane}
        - {kind: User, name: crane}
    "});
}

#[test]
fn some_kinds_keep_their_names_and_so_do_references_to_them() {
    check(indoc! {"
        apiVersion: kpt.dev/v1
        kind: Kptfile
        metadata: {name: app}
        ---
        apiVersion: v1
        kind: Namespace
        metadata: {name: home}
        ---
        apiVersion: v1
        kind: Service
        metadata:
          name: %api
          annotations: {config.kubernetes.io/depends-on: /Namespace/home}
        ---
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: v1.a.io}
        spec: {service: {name: %api, namespace: default}}
    "});
}

#[test]
fn a_resource_without_a_namespace_answers_references_from_one() {
    check(indoc! {"
        apiVersion: v1
        kind: Service
        metadata: {name: %api}
        ---
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: v1.a.io}
        spec: {service: {name: %api, namespace: yard}}
        ---
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: %door, namespace: yard}
        spec: {defaultBackend: {service: {name: %api}}}
    "});
}

#[test]
fn a_resource_without_a_namespace_cannot_serve_two() {
    check(indoc! {"
        apiVersion: v1
        kind: Secret
        metadata: {name: %key}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: %abroad, namespace: away}
        spec: {imagePullSecrets: [{name: key}]}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: %beside}
        spec: {imagePullSecrets: [{name: %key}]}
    "});
}

#[test]
fn a_reference_may_leave_its_kind_to_other_fields() {
    check(indoc! {"
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: %limits, namespace: home}
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: %by-map}
        spec: {paramKind: {apiVersion: v1, kind: ConfigMap}}
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: %by-quota}
        spec: {paramKind: {apiVersion: a.io/v1, kind: Quota}}
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: %a}
        spec: {policyName: %by-map, paramRef: {name: %limits, namespace: home}}
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: %b}
        spec: {policyName: %by-quota, paramRef: {name: limits, namespace: home}}
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingAdmissionPolicyBinding
        metadata: {name: %c}
        spec: {policyName: by-map, paramRef: {name: %limits}}
        ---
        apiVersion: policy/v1beta1
        kind: PodSecurityPolicy
        metadata: {name: %strict}
        ---
        apiVersion: a.io/v1
        kind: Fleet
        metadata: {name: %ships, namespace: home}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: %user, namespace: home}
        rules:
        - {apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [%strict]}
        - {apiGroups: [a.io], resources: [fleets/scale], resourceNames: [%ships, limits]}
        - {apiGroups: [b.io], resources: ['*'], resourceNames: [ships]}
        ---
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: %scaler, namespace: home}
        spec:
          scaleTargetRef: {apiVersion: a.io/v1, kind: Fleet, name: %ships}
          metrics: [{object: {describedObject: {apiVersion: b.io/v1, kind: Fleet, name: ships}}}]
    "});
}

#[test]
fn a_name_follows_within_a_longer_string() {
    check(indoc! {"
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: %crane, namespace: home}
        ---
        apiVersion: v1
        kind: Secret
        metadata:
          name: %ca
          namespace: home
          annotations: {kubernetes.io/service-account.name: %crane}
        ---
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata:
          name: %door
          namespace: away
          annotations:
            nginx.ingress.kubernetes.io/auth-tls-secret: home/%ca
            nginx.ingress.kubernetes.io/auth-secret: ca
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: %all}
        subjects:
        - {kind: User, name: 'system:serviceaccount:home:%crane'}
        - {kind: User, name: 'system:serviceaccount:away:crane'}
    "});
}

#[test]
fn a_resource_without_a_name_gains_none() {
    check(indoc! {"
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: %crane}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {generateName: once-}
        spec: {serviceAccountName: %crane}
    "});
}

#[test]
fn v0_1_renames_a_kptfile() {
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: app}\n";
    let run = on(kptfile).version("v0.1.1").data([("prepend", "qa-")]).run();
    assert_eq!(run.file("a.yaml"), kptfile.replace("app", "qa-app"));
}

#[test]
fn an_alias_of_the_name_keeps_its_value() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: &n web\n  labels: {app: *n}\n";
    let run = on(pod).data([("append", "-qa")]).run();
    assert!(run.file("a.yaml").ends_with("web-qa\n  labels: {app: web}\n"), "{run:?}");
}

#[test]
fn both_spellings_add_fields() {
    let fleet = "apiVersion: a.io/v1\nkind: Fleet\nmetadata: {name: f%}\nships: [{name: s%}, {name: s-qa}]\n";
    for key in ["additionalNameFields", "fieldSpecs"] {
        let config = format!(
            "{{kind: EnsureNameSubstring, substring: -qa, editMode: append, {key}: [{{path: ships/name}}]}}"
        );
        let run = on(&fleet.replace('%', "")).config(&config).run();
        assert_eq!(run.file("a.yaml"), fleet.replace('%', "-qa"));
    }
}

#[test]
fn bad_configs_say_what_is_wrong() {
    let cases = [
        (on(""), "exactly one"),
        (on("").data([("prepend", "a"), ("append", "b")]), "exactly one"),
        (on("").data([("prefix", "a")]), "`prefix`"),
        (on("").data([("append", "")]), "empty"),
        (on("").config("{kind: EnsureNameSubstring, substring: a, editMode: wrap}"), "`wrap`"),
    ];
    for (test, cause) in cases {
        let run = test.run();
        assert!(run.failed() && run.findings()[0].contains(cause), "{run:?}");
    }
}
