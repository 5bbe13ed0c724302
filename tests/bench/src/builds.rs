//! `krmwasm build` beside `kustomize build`, whose output it must match byte for byte.

use std::path::Path;

use crate::measure::side_by_side;
use crate::packages::Files;
use crate::{Bench, Result, check};

/// Names further folders to build, parted as in a PATH.
const FOLDERS: &str = "KRMWASM_BENCH_FOLDERS";

/// A Deployment and a Service for each of `numbers`, which use the layer's ConfigMap.
fn apps(layer: usize, numbers: std::ops::Range<usize>) -> String {
    let app = |number| {
        indoc::formatdoc! {"
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: app-{layer}-{number}
            spec:
              replicas: 1
              selector:
                matchLabels: {{app: app-{layer}-{number}}}
              template:
                metadata:
                  labels: {{app: app-{layer}-{number}}}
                spec:
                  containers:
                  - name: server
                    image: example.test/server:1.0
                    envFrom:
                    - configMapRef:
                        name: settings-{layer}
            ---
            apiVersion: v1
            kind: Service
            metadata:
              name: app-{layer}-{number}
            spec:
              selector: {{app: app-{layer}-{number}}}
              ports:
              - port: 80
        "}
    };
    numbers.map(app).collect::<Vec<_>>().join("---\n")
}

/// `count` resources in `layers` layers, which are a chain if `is_deep` and else side by side.
fn tree(count: usize, layers: usize, is_deep: bool) -> Files {
    let (mut files, mut top) = (Files::new(), Vec::new());
    for layer in 0..layers {
        let base =
            if is_deep && layer > 0 { format!(", ../l{}", layer - 1) } else { String::new() };
        let kustomization = indoc::formatdoc! {"
            resources: [apps.yaml{base}]
            configMapGenerator:
            - {{name: settings-{layer}, literals: [LAYER={layer}]}}
            labels:
            - pairs: {{layer: l{layer}}}
            images:
            - {{name: example.test/server, newTag: '1.{layer}'}}
            patches:
            - patch: |
                apiVersion: apps/v1
                kind: Deployment
                metadata: {{name: app-{layer}-0}}
                spec:
                  template:
                    spec:
                      containers:
                      - {{name: server, args: [--first]}}
        "};
        files.extend([
            (format!("l{layer}/kustomization.yaml"), kustomization.into()),
            (format!("l{layer}/apps.yaml"), apps(layer, 0..count / layers / 2).into()),
        ]);
        top.extend((!is_deep || layer == layers - 1).then(|| format!("l{layer}")));
    }
    let overlay = format!("resources: [{}]\nnamespace: bench\nnamePrefix: b-\n", top.join(", "));
    files.extend([("kustomization.yaml".into(), overlay.into())]);
    files
}

fn row(bench: &Bench, work: &str, files: Files, folder: &str) -> Result<()> {
    let theirs =
        bench.case(files.clone(), &["kustomize", "build", folder], check::mentions("kind:", 1))?;
    let ours = bench.case(files, &["krmwasm", "build", folder], check::mentions("kind:", 1))?;
    let [our, their] = side_by_side([&ours, &theirs])?;
    if ours.stdout()? != theirs.stdout()? {
        return Err(format!("the outputs differ for {work}").into());
    }
    let (ratio, times) = (their.seconds / our.seconds, [our.time(), their.time()]);
    println!(
        "| {work} | {}, {:.0} MiB | {}, {:.0} MiB | {ratio:.1} |",
        times[0], our.mebibytes, times[1], their.mebibytes
    );
    Ok(())
}

pub fn table(bench: &Bench) -> Result<()> {
    println!("| Work | krmwasm | kustomize | Times as fast |\n|---|---|---|---|");
    row(bench, "An overlay on 10 resources", tree(10, 1, false), ".")?;
    // Without a patch, kustomize does not load its schemas.
    let mut plain = tree(10, 1, false);
    plain.retain(|file| file.0 != "l0/kustomization.yaml");
    plain.push(("l0/kustomization.yaml".into(), "resources: [apps.yaml]\n".into()));
    row(bench, "The same with only a namespace and a prefix", plain, ".")?;
    row(bench, "1,000 resources in 10 bases", tree(1000, 10, false), ".")?;
    row(bench, "1,000 resources, 10 layers deep", tree(1000, 10, true), ".")?;
    for folder in std::env::split_paths(&std::env::var_os(FOLDERS).unwrap_or_default()) {
        if folder != Path::new("") {
            let path = folder.canonicalize()?.display().to_string();
            row(bench, &folder.display().to_string(), Files::new(), &path)?;
        }
    }
    println!("\n| Resources | In 100 bases | 100 layers deep |\n|---|---|---|");
    for count in [1000, 10_000] {
        let case = |is_deep| {
            let is_done = check::mentions("\n  namespace: bench\n", count);
            bench.case(tree(count, 100, is_deep), &["krmwasm", "build"], is_done)
        };
        let [wide, deep] = side_by_side([&case(false)?, &case(true)?])?;
        let cells = [wide, deep].map(|own| format!("{}, {:.0} MiB", own.time(), own.mebibytes));
        println!("| {count} | {} |", cells.join(" | "));
    }
    Ok(())
}
