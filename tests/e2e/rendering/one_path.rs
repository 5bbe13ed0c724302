//! How a function was found, and what else its items hold, make no difference to a step.

use fastrand::Rng;
use indoc::formatdoc;

use super::{probed, scripted};
use crate::support::{Package, config_map, kptfile, starlark};

/// The module that holds the small built-ins, as anyone's function.
const SMALL: &str = concat!(env!("KRMWASM_BUNDLES"), "/small.wasm");

#[test]
fn no_step_sees_an_internal_annotation_of_the_one_before() {
    let mark = "'internal.config.kubernetes.io/mark'";
    let sets = starlark(&format!("for r in items: r['metadata']['annotations'][{mark}] = 'set'"));
    let looks = starlark(&format!(
        "for r in items:\n  if {mark} in r['metadata']['annotations']: fail(r['metadata']['name'])"
    ));
    let package = Package::new()
        .with("Kptfile", kptfile(&format!("mutators:\n{sets}{looks}")))
        .with("a.yaml", config_map("a"))
        .with("b.yaml", config_map("b") + "# salt & pepper * 2\n");
    let before = package.files();
    let run = package.run(&["run"]).succeeds();
    assert!(package.files() == before && !run.stderr.contains(" changed"), "{}", run.stderr);
}

#[test]
fn changing_only_the_package_path_moves_the_resource() {
    let script = "for r in items:\n  if r['kind'] == 'ConfigMap':\n    \
        r['metadata']['annotations']['internal.config.kubernetes.io/package-path'] = '/db'";
    let package = scripted(script).with("db/Kptfile", kptfile("")).with("a.yaml", config_map("a"));
    package.run(&["run"]).succeeds().mentions(&["1 changed"]);
    assert_eq!(package.names(), ["Kptfile", "db/Kptfile", "db/a.yaml"]);
    assert_eq!(package.read("db/a.yaml"), config_map("a"));
}

#[test]
fn broken_output_fails_its_own_step_whatever_it_says_of_itself() {
    let marks =
        r#"s/apiVersion: config.kubernetes.io/# lossless\napiVersion: config.kubernetes.io"#;
    for (edit, cause) in [
        ("s/key: value/key: [value", "no valid ResourceList"),
        ("s/kind: ConfigMap/sort: x", "no `kind`"),
    ] {
        let steps = formatdoc! {r#"
            mutators:
            - {{name: breaker, exec: probe.wasm, args: ["{marks}", "{edit}"]}}
            - {{name: bystander, image: set-labels, configMap: {{a: b}}}}
        "#};
        let package = probed(&steps).with(".krmignore", "Kptfile\n");
        package.write("a.yaml", config_map("a") + "data:\n  key: value\n");
        let run = package.refuses(&["run"], &["FAIL breaker", cause]);
        assert!(!run.stderr.contains("bystander"), "{}", run.stderr);
    }
}

#[test]
fn a_built_in_and_its_module_get_the_same_input_and_meet_the_same_limits() {
    let maps: Vec<_> = (0..1000).map(|number| config_map(&format!("map-{number}"))).collect();
    let package = Package::new().with("maps.yaml", maps.join("---\n"));
    let (value, exec) =
        (format!("note={}", "x".repeat(9000)), format!("{SMALL:?} set-annotations"));
    let run = |function: [&str; 2], more: &[&str]| {
        package.run(&[&["run", "-o", "unwrap"], &function[..], more, &["--", &value]].concat())
    };
    let outcomes = [["--image", "set-annotations"], ["--exec", &exec]].map(|function| {
        run(function, &["--max-memory", "16"]).exits(1).mentions(&["--max-memory"]);
        let passed = run(function, &["--max-memory", "64", "--save-input", "s"]).succeeds();
        let saved = passed.stderr.lines().find_map(|line| line.split_once("replay`: ")).unwrap().1;
        // Another function in the module asks for schemas.
        let input = std::fs::read_to_string(format!("{saved}/input.yaml")).unwrap();
        let input = input.trim_end_matches("openapi:\n  definitions: {}\n").to_owned();
        let replayed = package.run(&["replay", saved, "set-annotations"]).succeeds().stdout;
        std::fs::remove_dir_all(saved).unwrap();
        assert_eq!(replayed.matches(&value[5..]).count(), 1000);
        (passed.stdout, input)
    });
    assert!(outcomes[0] == outcomes[1]);
}

#[test]
fn a_saved_tracking_annotation_goes_only_when_its_resource_changes() {
    let saved = config_map("b") + "  annotations:\n    config.kubernetes.io/path: old.yaml\n";
    let package =
        scripted("ctx.resource_list['items'] = [r for r in items if r['metadata']['name'] != 'a']")
            .with("a.yaml", config_map("a"))
            .with("b.yaml", &saved);
    package.run(&["run"]).succeeds().mentions(&["1 deleted"]);
    assert_eq!(package.read("b.yaml"), saved);
    package.run(&["run", "-i", "set-namespace", "--", "namespace=x"]).succeeds();
    assert_eq!(package.read("b.yaml"), config_map("b") + "  namespace: x\n");
}

#[test]
fn a_refused_output_leaves_a_saved_failure_as_the_step_before_left_it() {
    let script =
        "for r in items: r['metadata']['labels'] = {'late': 'x'}\nitems.append({'kind': 'Broken'})";
    let edit = "s/key: one/key: two";
    let steps =
        format!("mutators:\n- {{exec: probe.wasm, args: ['{edit}']}}\n{}", starlark(script));
    let saving = "  name: test\n  annotations: {kpt.dev/save-on-render-failure: 'true'}\n";
    let refused =
        "- {exec: probe.wasm, args: ['s/key: two/key: three', 's/name: last/nom: last']}\n";
    for steps in [steps, format!("mutators:\n- {{exec: probe.wasm, args: ['{edit}']}}\n{refused}")]
    {
        let package = probed("").with("Kptfile", kptfile(&steps).replace("  name: test\n", saving));
        package.write(".krmignore", "Kptfile\n");
        package.write("a.yaml", config_map("a") + "data:\n  key: one\n");
        package.write("b.yaml", config_map("last"));
        package.run(&["run"]).exits(1);
        assert_eq!(package.read("a.yaml"), config_map("a") + "data:\n  key: two\n");
    }
}

fn random_resource(rng: &mut Rng, number: usize) -> String {
    let head = format!("apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app-{number}\n");
    let body = [
        "  labels: {tier: old} # flow\nspec:\n  replicas: 1 # kpt-set: ${count}\n",
        "  annotations: {}\nspec:\n  args:\n  - a # first\n  - b\n  script: |\n    x * y & z\n",
        "  labels: &labels\n    app: web\nspec:\n  selector: {matchLabels: *labels}\n",
        "  namespace: old\n  annotations:\n    note: 'on'\nspec: {args: [0755, \"b\"]}\n",
        "spec:\n\n  # salt & pepper * 2\n  mode: yes\n  text: a folded\n    line\n",
    ];
    let text = head + body[rng.usize(..body.len())];
    if rng.u8(..5) == 0 { text.replace('\n', "\r\n") } else { text }
}

fn random_step(rng: &mut Rng, number: usize) -> String {
    let each = |line: &str| starlark(&format!("for r in items:\n  m = r['metadata']\n  {line}"));
    let step = match rng.u8(..12) {
        0 => format!("- image: set-labels\n  configMap: {{tier: t{number}}}\n"),
        1 => format!("- image: set-namespace\n  configMap: {{namespace: n{number}}}\n"),
        2 => format!("- image: set-annotations\n  configMap: {{note: '{number}'}}\n"),
        3 => format!("- image: apply-setters\n  configMap: {{count: '{number}'}}\n"),
        4 => "- image: delete-annotations\n  configMap: {annotationKeys: note}\n".into(),
        5 => format!(
            "- exec: probe.wasm\n  args: [s/app-1/app-{number}1, 's/a # first/c # first']\n"
        ),
        6 => each("r['spec']['args'] = r['spec'].get('args', [])[::-1] + ['z']"),
        7 => each("m['annotations']['internal.config.kubernetes.io/mark'] = 'x'"),
        8 => each("r['spec']['marks'] = len([k for k in m['annotations'] if k.endswith('/mark')])"),
        9 => starlark(
            "ctx.resource_list['items'] = [r for r in items if r['metadata']['name'] != 'app-2']",
        ),
        10 => starlark(&format!(
            "items.insert(0, {{'apiVersion': 'apps/v1', 'kind': 'Deployment', 'metadata': {{'name': 'new-{number}'}}, 'spec': {{}}}})"
        )),
        _ => each(&format!(
            "if m['name'] == 'app-0':\n    for p in ['internal.', '']:\n      m['annotations'][p + 'config.kubernetes.io/path'] = 'moved-{number}.yaml'"
        )),
    };
    step + ["", "", "  selectors: [{labels: {tier: old}}]\n", "  exclude: [{name: app-1}]\n"]
        [rng.usize(..4)]
}

#[test]
fn a_pipeline_gives_the_data_that_its_steps_give_one_at_a_time() {
    let data = |package: &Package| -> Vec<(String, Vec<serde_yaml::Value>)> {
        let documents = |path: &str| {
            // An empty mapping of annotations cannot be told from none, once a step has filled it.
            let text = package.read(path).replace("\r\n", "\n").replace("  annotations: {}\n", "");
            let documents = serde_yaml::Deserializer::from_str(&text);
            documents.map(|one| serde::Deserialize::deserialize(one).unwrap()).collect()
        };
        let names = package.names().into_iter().filter(|name| name.ends_with(".yaml"));
        names.map(|name| (name.clone(), documents(&name))).collect()
    };
    for mut rng in (0..40).map(Rng::with_seed) {
        let resources: Vec<_> = (0..6).map(|number| random_resource(&mut rng, number)).collect();
        let steps: Vec<_> =
            (0..rng.usize(2..6)).map(|number| random_step(&mut rng, number)).collect();
        let render = |pipelines: &[String]| {
            let package = probed("").with(".krmignore", "Kptfile\n");
            for (number, pair) in resources.chunks(2).enumerate() {
                package.write(&format!("{number}.yaml"), pair.join("---\n"));
            }
            for steps in pipelines {
                package.write("Kptfile", kptfile(&format!("mutators:\n{steps}")));
                package.run(&["run"]).succeeds();
            }
            data(&package)
        };
        assert_eq!(render(&[steps.concat()]), render(&steps), "{}", steps.concat());
    }
}
