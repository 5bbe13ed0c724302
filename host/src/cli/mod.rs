//! The command line: the only part that prints or reads the environment.

mod author;
mod build;
mod console;
mod delivery;
mod explain;
mod folders;
mod functions;
mod kpt;
mod kpt_flags;
mod manual;
mod monitor;
mod options;
mod progress;
mod pull_bars;
mod registry;
mod replay;
mod run;
mod shim;
mod tracked;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Result;
use crate::report::Verdict;
use crate::report::text::Verbosity;

/// Runs KRM functions as WASI modules in one deterministic sandbox.
#[derive(Parser)]
#[command(name = "krmwasm", version, max_term_width = 100, after_help = manual::EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a package's pipeline, or one function, in place
    #[command(after_help = run::EXAMPLES)]
    Run(Box<run::Run>),
    /// Print what would be applied: a kustomization's resources, or a package's
    Build(Box<build::Build>),
    /// Show which step set each field of a resource, from what to what
    Explain(Box<explain::Explain>),
    /// kpt's spellings: render, eval, source, sink and doc
    #[command(subcommand)]
    Fn(Box<kpt::Command>),
    /// List the built-in functions and the image tags that they stand in for
    List,
    /// Show a function's description, usage, needs, imports and digest
    Inspect(functions::Inspect),
    /// Start a function in Rust or Go, with a unit test and a golden case
    New(author::New),
    /// Build a function and run its golden cases in the sandbox
    Test(Box<author::Test>),
    /// Run a function on an input that --save-input kept, and print its raw output
    Replay(replay::Replay),
    /// Publish a .wasm file to a registry, and print its digest
    Push(registry::Push),
    /// Fetch functions from their registries into the store
    Pull(registry::Pull),
    /// Pin a package's remote functions in krmwasm.lock
    Lock(registry::Lock),
    /// Stand in for docker, so that kustomize and kpt run functions in the sandbox
    #[command(subcommand)]
    Shim(shim::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

/// How the process ends. Wrong usage is clap's 2.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success = 0,
    Failure = 1,
    ChangesFound = 3,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Passed => Self::Success,
            Verdict::OutOfDate => Self::ChangesFound,
            Verdict::Failed => Self::Failure,
        }
    }
}

pub fn main() -> ExitCode {
    if let Some(exit) = shim::answer_if_called() {
        return exit;
    }
    let args = kpt_flags::without_global_flags(std::env::args_os().collect());
    let exit = execute(Cli::parse_from(args).command).unwrap_or_else(|error| {
        console::report(&[error.into()], Verbosity::Normal);
        Exit::Failure
    });
    ExitCode::from(exit as u8)
}

fn execute(command: Command) -> Result<Exit> {
    match command {
        Command::Run(run) => run.execute(),
        Command::Build(build) => build.execute(),
        Command::Explain(explain) => explain.execute(),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
        Command::Fn(command) => command.execute(),
        Command::List => functions::list(),
        Command::Inspect(inspect) => inspect.execute(),
        Command::New(new) => new.execute(),
        Command::Test(test) => test.execute(),
        Command::Replay(replay) => replay.execute(),
        Command::Push(push) => push.execute(),
        Command::Pull(pull) => pull.execute(),
        Command::Lock(lock) => lock.execute(),
        Command::Shim(command) => command.execute(),
    }
}

/// Ends the process as clap does for wrong usage.
fn wrong_usage(message: impl std::fmt::Display) -> ! {
    let message = crate::report::escape::terminal(&message.to_string());
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message + "\n").exit()
}
