//! A generator and the steps after it, over several runs.

use super::mutating;
use crate::support::Package;

const GENERATOR: &str = "apiVersion: krmwasm.dev/v1alpha1\nkind: ConfigMapGenerator\nmetadata:\n  \
    name: settings\n  annotations: {config.kubernetes.io/local-config: 'true'}\nspec:\n  envs: [app.env]\n";
const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: old}\n\
    spec: {volumes: [{name: a, configMap: {name: settings}}]}\n";

#[test]
fn a_changed_source_gives_what_a_first_run_would() {
    let prefix = "- {image: ensure-name-substring, configMap: {prepend: dev-}}\n";
    let suffix = "- {image: ensure-name-substring, configMap: {append: -qa}}\n";
    let namespace = "- {image: set-namespace, configMap: {namespace: shop}}\n";
    let patch = "- image: patch\n  configMap:\n    target: '{kind: ConfigMap}'\n    \
        patch: '[{op: replace, path: /metadata/name, value: fixed}]'\n";
    for later in
        [&[prefix][..], &[suffix], &[namespace], &[namespace, prefix, suffix], &[namespace, patch]]
    {
        for has_hash in [true, false] {
            let steps =
                format!("- {{image: generate-configmap, configPath: g.yaml}}\n{}", later.concat());
            let rendered = |package: Package, source: &str| {
                let package = package.with("app.env", source);
                package.run(&["run"]).succeeds();
                package.run(&["run", "--check"]).succeeds();
                package
            };
            let new = || {
                let generator = format!("{GENERATOR}  hashSuffix: {has_hash}\n");
                mutating(&steps).with("g.yaml", generator).with("pod.yaml", POD)
            };
            let contents = |package: Package| Vec::from_iter(package.files().into_values());
            let changed = rendered(rendered(new(), "MODE=slow"), "MODE=fast");
            assert_eq!(contents(changed), contents(rendered(new(), "MODE=fast")), "{steps}");
        }
    }
}
