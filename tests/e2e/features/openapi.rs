use serde_json::{Value, json};

use super::catalogs::catalog;
use super::{RUN, WIDGET, mutating};
use crate::support::{Package, guests, kptfile, starlark};

/// A step that prints each definition that it gets as `NAME=TITLE/SCOPE`.
fn listing() -> String {
    let script = "found = ctx.resource_list['openapi']['definitions'].items()\n\
        print('got', ['%s=%s/%s' % (k, v.get('title', ''), v.get('x-kubernetes-scope', '')) for k, v in found])";
    starlark(script) + "  requireOpenAPI: true\n"
}

fn with_schema(steps: &str, schema: impl AsRef<[u8]>) -> Package {
    let package = mutating(steps).with("schema.json", schema);
    package.write("Kptfile", package.read("Kptfile") + "openapi: {path: schema.json}\n");
    package
}

fn kind(name: &str, title: &str, reference: &str) -> Value {
    json!({
        "title": title,
        "x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": name}],
        "properties": {"spec": {"allOf": [{"$ref": reference}]}},
    })
}

fn v2(title: &str) -> Value {
    json!({"swagger": "2.0", "definitions": {
        "Widget": kind("Widget", title, "#/definitions/Spec"),
        "Gadget": kind("Gadget", title, "#/definitions/Unused"),
        "Spec": {"title": title, "items": {"$ref": "#/definitions/Spec"}},
        "Unused": {},
    }})
}

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec:
  group: example.test
  names: {kind: Widget}
  scope: Cluster
  versions:
  - {name: v2, schema: {openAPIV3Schema: {title: unused}}}
  - name: v1
    schema:
      openAPIV3Schema:
        title: crd
        properties:
          parts: {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]}
";

#[test]
fn each_format_is_cut_down_to_the_kinds_in_use() {
    let mut v3 = json!({"openapi": "3.0.0", "components": {"schemas": v2("a")["definitions"]}});
    let widget = json!({"group": "example.test", "version": "v1", "kind": "Widget"});
    v3["paths"] = json!({"/apis/example.test/v1/namespaces/{namespace}/widgets":
        {"parameters": [], "post": {"x-kubernetes-group-version-kind": widget}}});
    let v3 = v3.to_string().replace("#/definitions/", "#/components/schemas/");
    for (text, expected) in [
        (v2("a").to_string(), r#"got ["Spec=a/", "Widget=a/"]"#),
        (format!("\u{feff}{:#}", v2("a")).replace('\n', "\r\n"), r#"got ["Spec=a/", "Widget=a/"]"#),
        (serde_yaml::to_string(&v2("a")).unwrap(), r#"got ["Spec=a/", "Widget=a/"]"#),
        (v3, r#"got ["Spec=a/", "Widget=a/Namespaced"]"#),
        (CRD.into(), r#"got ["test.example.v1.Widget=crd/Cluster"]"#),
    ] {
        with_schema(&listing(), text).run(RUN).succeeds().mentions(&[expected]);
    }
}

#[test]
fn the_flag_wins_over_the_kptfile_and_that_over_a_crd() {
    let selecting = listing() + "  selectors: [{kind: Widget}]";
    mutating(&selecting).with("crd.yaml", CRD).run(RUN).succeeds().mentions(&["Widget=crd"]);
    let package = with_schema(&selecting, v2("own").to_string()).with("crd.yaml", CRD);
    package.run(RUN).succeeds().mentions(&[r#"["Spec=own/", "Widget=own/"]"#]);
    package.write("../given.json", v2("given").to_string());
    let run = package.run(&["run", "--openapi", "../given.json"]);
    run.succeeds().mentions(&[r#"["Spec=given/", "Widget=given/"]"#]);
}

#[test]
fn a_reference_reaches_into_another_file() {
    let own = json!({"definitions": {"Widget": kind("Widget", "own", "#/definitions/Spec")}});
    let given = json!({"definitions": {"Spec": {"title": "given"}}});
    let package = with_schema(&listing(), own.to_string()).with("../given.json", given.to_string());
    let run = package.run(&["run", "--openapi", "../given.json"]);
    run.succeeds().mentions(&[r#"["Spec=given/", "Widget=own/"]"#]);
}

#[test]
fn a_kustomization_and_a_catalog_entry_serve_too() {
    let config = "apiVersion: a.test/v1alpha1\nkind: Probe\nmetadata: {name: p}\n";
    let runtime = "exec: {path: probe.wasm, args: [input]}, requireOpenAPI: true";
    let package = Package::new()
        .with("kustomization.yaml", "openapi: {path: schema.json}\n")
        .with("schema.json", v2("kustomized").to_string())
        .with("probe.wasm", guests::rust("probe"));
    let input = [WIDGET, config, &catalog("a.test", "Probe", runtime)].join("---\n");
    package.pipe(&input, &["run", "-"]).succeeds().mentions(&["title: kustomized"]);
}

#[test]
fn patch_takes_merge_keys_from_a_crd() {
    let package = mutating("- {image: patch, configMap: {path: p.txt}}")
        .with("crd.yaml", CRD)
        .with("w.yaml", format!("{WIDGET}parts:\n- id: a # first\n- id: b\n"))
        .with("p.txt", format!("{WIDGET}parts: [{{id: b, size: 2}}]"));
    package.run(RUN).succeeds();
    let expected = format!("{WIDGET}parts:\n- id: a # first\n- id: b\n  size: 2\n");
    assert_eq!(package.read("w.yaml"), expected);
}

#[test]
fn a_schema_is_not_read_unless_a_step_asks() {
    let garbage = "{[:".repeat(5_000_000 / 3);
    let step = "- {image: set-namespace, configMap: {namespace: x}}\n";
    with_schema(step, &garbage).run(RUN).succeeds();
    with_schema(&format!("{}  when: 'false'", listing()), &garbage).run(RUN).succeeds();
    with_schema(&listing(), &garbage).refuses(RUN, &["schema.json:1"]);

    for path in ["../cluster.json", "cluster.json"] {
        mutating(step).with(path, &garbage).run(&["run", "--openapi", path]).succeeds();
    }
    mutating(&listing()).refuses(&["run", "--openapi", "absent.json"], &["absent.json"]);
}

/// A pipe gives its content to the first reader alone.
#[cfg(unix)]
#[test]
fn a_large_schema_is_read_once_for_all_steps_and_packages() {
    let mut schema = v2("piped");
    for number in 0..5000 {
        schema["definitions"][format!("Filler{number}")] = json!({"description": "x".repeat(1000)});
    }
    let steps = listing().repeat(2);
    let package = ["a", "b"].into_iter().fold(mutating(&steps), |package, folder| {
        let kptfile = kptfile(&format!("mutators:\n{steps}"));
        package
            .with(&format!("{folder}/Kptfile"), kptfile)
            .with(&format!("{folder}/w.yaml"), WIDGET)
    });
    let run = package.pipe(&schema.to_string(), &["run", "--openapi", "/dev/stdin"]).succeeds();
    assert_eq!(run.stderr.matches(r#"got ["Spec=piped/", "Widget=piped/"]"#).count(), 6);
}

#[test]
fn a_script_finds_the_steps_schemas_among_the_core_ones() {
    let script = "all = ctx.open_api['definitions']\n\
                  print(all['Widget']['title'], 'io.k8s.api.core.v1.Pod' in all)";
    let package =
        with_schema(&(starlark(script) + "  requireOpenAPI: true"), v2("own").to_string());
    package.run(RUN).succeeds().mentions(&["own True"]);
}

/// A pipe gives its content once.
#[cfg(unix)]
#[test]
fn a_given_schema_file_is_read_once_for_all_packages() {
    let schema = r#"{"definitions": {"W": {"properties": {"size": {"type": "integer"}},
        "x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "W"}]}}}"#;
    let widget = "apiVersion: example.test/v1\nkind: W\nmetadata: {name: w}\nsize: large\n";
    let package = ["a", "b"].into_iter().fold(Package::new(), |package, folder| {
        let pipeline = crate::support::kptfile("validators:\n- image: kubeconform");
        package
            .with(&format!("{folder}/Kptfile"), pipeline)
            .with(&format!("{folder}/w.yaml"), widget)
    });
    let run = package.pipe(schema, &["run", "--recursive", "--openapi", "/dev/stdin"]);
    run.exits(1).mentions(&["a/w.yaml:4:7", "b/w.yaml:4:7"]);
}
