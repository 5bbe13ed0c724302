//! `krmwasm run`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::delivery::Delivery;
use super::options::{FunctionOptions, LibraryOptions, SandboxOptions};
use super::watch::Watched;
use super::{Exit, console, folders, wrong_usage};
use crate::engine::{Engine, Input, Output, Request, Save, Work};
use crate::error::Result;
use crate::report::Report;
use crate::resolve::FunctionRef;

pub const EXAMPLES: &str = "\
Examples:
  krmwasm run                                  Render this folder in place
  krmwasm run app --check --diff               Show what would change
  krmwasm run -r --check --format github       Check every package, in CI
  krmwasm run app --watch                      Render on every save
  krmwasm run -i set-labels -- tier=web        Run one function
  helm template . | krmwasm run - -i kubeconform";

#[derive(Args, Clone, Default)]
pub struct Run {
    /// The packages, or - to read standard input and answer in the same form [default: .]
    #[arg(value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// Run every package in or below each DIR
    #[arg(short, long, conflicts_with = "output")]
    pub recursive: bool,
    /// Run again whenever a file changes
    #[arg(short, long, conflicts_with = "output")]
    pub watch: bool,
    #[command(flatten)]
    pub delivery: Delivery,
    #[command(flatten)]
    pub function: FunctionOptions,
    #[command(flatten)]
    pub sandbox: SandboxOptions,
    #[command(flatten)]
    pub library: LibraryOptions,
}

/// What to do with each input.
pub struct Task {
    pub work: Work,
    pub output: Output,
    pub save: Option<Save>,
}

impl Run {
    pub fn execute(&self) -> Result<Exit> {
        self.perform(|| {
            Ok(Task { work: self.work()?, output: self.delivery.destination()?, save: None })
        })
    }

    pub fn reads_stdin(&self) -> bool {
        self.folders.iter().any(|folder| folder == Path::new("-"))
    }

    pub fn has_several_inputs(&self) -> bool {
        self.recursive || self.folders.len() > 1
    }

    pub fn work(&self) -> Result<Work> {
        Ok(self.function.step()?.map_or(Work::Pipeline, |step| Work::Function(step.into())))
    }

    /// `task` is asked before each run, and its failure is reported like any other.
    pub fn perform(&self, task: impl Fn() -> Result<Task>) -> Result<Exit> {
        self.check_usage();
        let engine = self.library.engine();
        let reports = || {
            let reports = task().and_then(|task| self.reports(&engine, task));
            reports.unwrap_or_else(|error| vec![error.into()])
        };
        if self.watch {
            let watched = Watched::new(&self.named_folders(), &self.named_files())?;
            let once = || {
                let mut reports = reports();
                self.delivery.present(&mut reports).map(|_| reports)
            };
            return watched.run(self.delivery.reporting.results_file().as_deref(), once);
        }
        let mut reports = reports();
        let exit = self.delivery.present(&mut reports);
        // The process is about to end, which frees these far faster than dropping them would.
        std::mem::forget((reports, engine));
        exit
    }

    fn check_usage(&self) {
        if self.reads_stdin() && (self.has_several_inputs() || self.watch) {
            wrong_usage(
                "- reads standard input once; it takes no other DIR, --recursive or --watch",
            );
        } else if self.has_several_inputs() && self.delivery.output.is_some() {
            wrong_usage("--output takes one package; run each folder on its own");
        }
        self.delivery.check_usage(self.reads_stdin());
    }

    fn named_folders(&self) -> Vec<PathBuf> {
        if self.folders.is_empty() { vec![".".into()] } else { self.folders.clone() }
    }

    /// The files that flags name, which may be outside the packages.
    fn named_files(&self) -> Vec<PathBuf> {
        let module = match self.function.step().ok().flatten().map(|step| step.function) {
            Some(FunctionRef::UserFile(module)) => Some(module),
            _ => None,
        };
        let files = self.function.fn_config.iter().chain(&module);
        files.chain(&self.sandbox.openapi).chain(&self.sandbox.catalog).cloned().collect()
    }

    fn reports(&self, engine: &Engine, Task { work, output, save }: Task) -> Result<Vec<Report>> {
        if self.has_several_inputs() {
            // This thread takes folders, and may wait for their locks, so it stays out of the pool.
            let _ = self.sandbox.threads().build_global();
        }
        let (grants, monitor) = (self.sandbox.grants()?, self.sandbox.monitor());
        let input = match self.reads_stdin() {
            true => console::stdin_input()?,
            false => Input::Folder(self.named_folders().swap_remove(0)),
        };
        let (stop, observer) = (self.library.stop(), &monitor);
        let request = Request { work, output, save, grants, stop, observer, ..Request::new(input) };
        let run = || match self.has_several_inputs() {
            true => self.run_folders(engine, &request),
            false => vec![engine.run(&request)],
        };
        Ok(self.delivery.reporting.watching(&monitor, run))
    }

    fn run_folders(&self, engine: &Engine, request: &Request<'_>) -> Vec<Report> {
        let (mut found, mut failures) = (Vec::new(), Vec::new());
        for folder in self.named_folders() {
            if !self.recursive {
                found.push(folder);
                continue;
            }
            match folders::packages_in(&folder) {
                Ok(packages) => found.extend(packages),
                Err(error) => failures.push(Report { root: folder, ..error.into() }),
            }
        }
        let reports = folders::run_all(engine, request, &found, rayon::current_num_threads());
        reports.into_iter().chain(failures).collect()
    }
}
