//! Answers kustomize and kpt in Docker's place, when the binary is started under Docker's name.

mod call;
mod install;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use call::Call;
use clap::Parser;
pub use install::Command;
use krmwasm_model::Severity;

use super::functions::Inspect;
use super::options::{LibraryOptions, SandboxOptions};
use super::{Exit, console, wrong_usage};
use crate::engine::{Output, Request, Work};
use crate::error::{Error, Result, bail};
use crate::pipeline::{MountSpec, Step};
use crate::report::text::Verbosity;
use crate::report::{Report, escape};
use crate::resolve::FunctionRef;

const NAMES: [&str; 3] = ["docker", "podman", "nerdctl"];
/// The oldest Docker that kpt accepts.
const DOCKER_VERSION: &str = "20.10.0";
const FLAGS_VARIABLE: &str = "KRMWASM_SHIM_FLAGS";

/// What [`FLAGS_VARIABLE`] may hold, since the caller passes no flags of ours.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    sandbox: SandboxOptions,
    #[command(flatten)]
    library: LibraryOptions,
}

/// `None` if the binary was started under a name of its own.
pub fn answer_if_called() -> Option<ExitCode> {
    let mut args = env::args_os();
    let program = args.next()?;
    let name =
        NAMES.into_iter().find(|name| Path::new(&program).file_stem() == Some(name.as_ref()))?;
    let call = Call::try_parse_from(args).unwrap_or_else(|error| refuse(name, &cause(&error)));
    let code = answer(name, call).unwrap_or_else(|error| {
        console::report(&[error.into()], Verbosity::Quiet);
        Exit::Failure as u8
    });
    Some(code.into())
}

fn refuse(name: &str, cause: &str) -> ! {
    wrong_usage(format_args!(
        "this `{name}` is krmwasm's shim, which only runs KRM functions for kustomize and kpt \
         ({cause}); for anything else, take its folder off PATH"
    ))
}

/// What clap found wrong, without its usage text.
fn cause(error: &clap::Error) -> String {
    let text = error.to_string();
    let first = text.lines().find_map(|line| line.strip_prefix("error: "));
    first.unwrap_or("no command was given").into()
}

fn answer(name: &str, call: Call) -> Result<u8> {
    match call {
        Call::Version { format: Some(_) } => console::out(format!("{DOCKER_VERSION}\n"))?,
        Call::Version { format: None } => {
            console::out(format!("krmwasm {}, as {name}\n", env!("CARGO_PKG_VERSION")))?;
        }
        Call::Image { image, .. } => {
            let tags = Flags::read().library.engine().library.local_tags(&image)?;
            console::out(tags.iter().map(|tag| format!("{tag}\n")).collect::<String>())?;
        }
        Call::Run(run) => match &run.command[..] {
            [image] if run.interactive => return run_function(image, &run),
            [image, help] if help == "--help" => {
                Inspect { function: image.clone(), library: Flags::read().library }
                    .print_usage()?;
            }
            _ => refuse(name, "a function is run with -i, and with nothing after the image"),
        },
    }
    Ok(Exit::Success as u8)
}

impl Flags {
    fn read() -> Self {
        let text = env::var_os(FLAGS_VARIABLE).unwrap_or_default();
        let words = text.to_str().and_then(shlex::split).ok_or("a quote is not closed".into());
        words
            .and_then(|words| Self::try_parse_from(words).map_err(|error| cause(&error)))
            .unwrap_or_else(|cause| wrong_usage(format_args!("{FLAGS_VARIABLE}: {cause}")))
    }
}

/// Returns the function's exit status.
fn run_function(image: &str, call: &call::Run) -> Result<u8> {
    let Flags { mut sandbox, mut library } = Flags::read();
    // The user's own flags win over the caller's.
    sandbox.env.splice(..0, call.env.iter().cloned());
    library.image_pull_policy = library.image_pull_policy.or(call.pull);
    call.mount.iter().try_for_each(check_stays_inside)?;
    sandbox.mount.extend(call.mount.iter().cloned());
    if call.network.as_ref().is_some_and(|network| network != "none") {
        console::warn("functions never get the network");
    }
    let report = library.engine().run(&Request {
        work: Work::Function(Step::new("", FunctionRef::image(image, None)).into()),
        output: Output::InPlace,
        grants: sandbox.grants()?,
        observer: &sandbox.monitor(),
        stop: library.stop(),
        ..Request::new(console::stdin_input()?)
    });
    // kustomize never shows results; kpt does.
    relay_messages(&report, !call.attach.is_empty());
    if !report.has_failed() && report.stdout.is_empty() {
        bail!("there is nothing to answer with; send a ResourceList on standard input");
    }
    console::out(&report.stdout)?;
    Ok(match report.steps.first().and_then(|step| step.exit_code) {
        Some(code) if code != 0 => u8::try_from(code).unwrap_or(u8::MAX),
        _ => u8::from(report.has_failed()),
    })
}

/// kustomize keeps a package from naming a source outside it, but not from linking to one.
fn check_stays_inside(mount: &MountSpec) -> Result<()> {
    let (here, source) = (Path::new(".").canonicalize()?, std::path::absolute(&mount.src)?);
    let is_named_inside = source.ancestors().any(|above| {
        above.canonicalize().is_ok_and(|real| real == here)
            && source.strip_prefix(above).is_ok_and(|rest| !rest.starts_with(".."))
    });
    if is_named_inside && source.canonicalize().is_ok_and(|real| !real.starts_with(&here)) {
        return Err(Error::new(format_args!("cannot mount {:?}", mount.src))
            .hint("it links to outside this folder, so copy it here or mount its real path"));
    }
    Ok(())
}

/// The function's stderr, and whatever else the caller could not tell its user.
fn relay_messages(report: &Report, with_results: bool) {
    let has_more_to_say = report.error.is_some()
        || report.steps.iter().any(|step| {
            let mut severities = step.findings.iter().map(|placed| placed.finding.severity);
            let only_exited = step.exit_code.is_some_and(|code| code != 0);
            (step.error.is_some() && !only_exited)
                || (with_results && severities.any(|severity| severity != Severity::Info))
        });
    if has_more_to_say {
        return console::report(std::slice::from_ref(report), Verbosity::Verbose);
    }
    let lines = report.steps.iter().flat_map(|step| step.stderr.lines());
    console::err(lines.map(|line| escape::terminal(line) + "\n").collect::<String>());
}
