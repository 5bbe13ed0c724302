//! krmwasm doing real work, beside kpt running `cat` and kustomize running its own transformers.

use std::process::Command;

use crate::check::{self, MOVED_AND_LABELLED, RENDERED, UNTOUCHED};
use crate::measure::{Case, side_by_side};
use crate::packages::{
    self, CAT, THREE_FUNCTIONS, file, resources, standard, subpackages, with_pipeline,
};
use crate::{Bench, Result, repository, succeed};

const KRMWASM: &[&str] = &["krmwasm", "run", "-o", "stdout"];
const KPT: &[&str] = &["kpt", "fn", "render", "--allow-exec", "-o", "stdout"];

pub const STARLARK: &str = "- image: starlark
  configMap:
    source: |
      for r in ctx.resource_list['items']:
        r['metadata']['namespace'] = 'bench'
        r['metadata'].setdefault('labels', {})['tier'] = 'bench'
";

fn row(work: &str, peer_name: &str, ours: &Case, peer: &Case) -> Result<()> {
    let [ours, peer] = side_by_side([ours, peer])?;
    let (ratio, our_time, peer_time) = (peer.seconds / ours.seconds, ours.time(), peer.time());
    let (our_memory, peer_memory) = (ours.mebibytes, peer.mebibytes);
    println!(
        "| {work} | {our_time}, {our_memory:.0} MiB | {peer_name}: {peer_time}, {peer_memory:.0} MiB | {ratio:.1} |"
    );
    Ok(())
}

pub fn table(bench: &Bench) -> Result<()> {
    println!("| Work | krmwasm | Peer | Times as fast |\n|---|---|---|---|");
    let (three, cats) = (THREE_FUNCTIONS.concat(), CAT.repeat(3));
    let ours = |files, count| bench.case(files, KRMWASM, check::stdout(count, RENDERED));
    let kpt = |files, count| bench.case(files, KPT, check::stdout(count, UNTOUCHED));
    for (work, count) in
        [("10 resources", 10), ("1,000 resources", 1000), ("10,000 resources", 10_000)]
    {
        row(
            work,
            "kpt",
            &ours(standard(count, &three), count)?,
            &kpt(standard(count, &cats), count)?,
        )?;
    }
    row(
        "10 resources, empty cache",
        "kpt",
        &ours(standard(10, &three), 10)?.cold(),
        &kpt(standard(10, &cats), 10)?,
    )?;
    for (work, count) in [("10 resources", 10), ("1,000 resources", 1000)] {
        for command in [["kustomize", "build"], ["kubectl", "kustomize"]] {
            let expected = check::stdout(count, MOVED_AND_LABELLED);
            let peer = bench.case(packages::kustomization(count), &command, expected)?;
            row(
                work,
                &format!("`{}`", command.join(" ")),
                &ours(standard(count, &three), count)?,
                &peer,
            )?;
        }
    }

    let selectors = "  selectors:\n  - kind: Deployment\n  - kind: Service\n";
    for (work, suffix) in [("1,000 in 50 subpackages", ""), ("The same with selectors", selectors)]
    {
        let files =
            subpackages(1000, 50, &THREE_FUNCTIONS.map(|step| step.to_owned() + suffix).concat());
        let (parallel, serial) = (ours(files.clone(), 1000)?, [KRMWASM, &["--jobs", "1"]].concat());
        row(
            work,
            "kpt",
            &parallel,
            &kpt(subpackages(1000, 50, &(CAT.to_owned() + suffix).repeat(3)), 1000)?,
        )?;
        let wanted = parallel.stdout()?;
        let is_same = move |stdout: &str, _: &_| {
            if stdout == wanted { Ok(()) } else { Err("--jobs 1 gives other output".into()) }
        };
        row(work, "`--jobs 1`", &parallel, &bench.case(files, &serial, is_same)?)?;
    }

    for (work, count) in [("Starlark on 1,000", 1000), ("Starlark on 10, empty cache", 10)] {
        let starlark = bench.case(
            standard(count, STARLARK),
            KRMWASM,
            check::stdout(count, MOVED_AND_LABELLED),
        )?;
        row(work, "kpt, one `cat`", &starlark.cold(), &kpt(standard(count, CAT), count)?)?;
    }

    let one_each = |mutators| with_pipeline(resources("", 1000, 1), mutators);
    let ours =
        bench.case(one_each(&three), &KRMWASM[..2], check::files(1000, RENDERED))?.in_place();
    let kpt = bench.case(one_each(&cats), &KPT[..4], check::files(1000, UNTOUCHED))?.in_place();
    row("In place, 1,000 changed files", "kpt", &ours, &kpt)?;
    go_rows(bench)
}

fn go_rows(bench: &Bench) -> Result<()> {
    let (native, wasm) =
        (bench.scratch.path().join("native"), bench.scratch.path().join("function.wasm"));
    let build = |output, target: &[(&str, &str)]| {
        let mut go = Command::new("go");
        go.args(["build", "-o"]).arg(output).envs(target.iter().copied());
        succeed(go.current_dir(repository().join("examples/go/kyaml-function")))
    };
    build(&native, &[])?;
    build(&wasm, &[("GOOS", "wasip1"), ("GOARCH", "wasm")])?;
    let step = |program: &str| format!("- exec: {program}\n  configMap: {{owner: bench}}\n");
    let annotated: check::Expectation =
        |resource| resource["metadata"]["annotations"]["example.com/owner"] == "bench";
    let kpt = bench.case(
        standard(1000, &step(&native.display().to_string())),
        KPT,
        check::stdout(1000, annotated),
    )?;
    let mut files = standard(1000, &step("./function.wasm"));
    files.push(file("function.wasm", std::fs::read(&wasm)?));
    let ours = bench.case(files, KRMWASM, check::stdout(1000, annotated))?;
    // A slow first run would be the only one.
    side_by_side([&ours])?;
    row("Go kyaml function on 1,000", "kpt, native", &ours, &kpt)?;
    row("The same, empty cache", "kpt, native", &ours.cold(), &kpt)
}
