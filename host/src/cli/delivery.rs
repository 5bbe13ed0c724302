//! Where a run's outcome and its report go.

use std::path::{Path, PathBuf};

use clap::Args;

use super::monitor::Monitor;
use super::{Exit, console, progress, wrong_usage};
use crate::engine::Output;
use crate::error::{Result, bail};
use crate::report::machine::{self, Format};
use crate::report::text::Verbosity;
use crate::report::{Report, Verdict, diff, results};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub struct Delivery {
    /// Leave the package alone and write elsewhere: stdout (a ResourceList), unwrap (plain YAML) or a new folder
    #[arg(short, long, value_name = "stdout|unwrap|NEWDIR", conflicts_with_all = ["check", "diff"])]
    pub output: Option<PathBuf>,
    /// Write nothing, and exit with 3 if any file would change
    #[arg(long)]
    check: bool,
    /// Fail if Git neither tracks nor ignores a resource file, or a file that a step writes
    #[arg(long, conflicts_with = "output")]
    require_tracked: bool,
    /// Print the changes as a patch for `git apply`
    #[arg(long)]
    diff: bool,
    /// Show Secrets' values in the diff
    #[arg(long, requires = "diff")]
    show_secrets: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

/// The report, for people and for programs.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub struct Reporting {
    /// Also print a report for programs, on standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the functions' results to results.yaml in this folder
    #[arg(long, value_name = "DIR")]
    results_dir: Option<PathBuf>,
    /// Report only what fails the run
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// Report every result, line of stderr and written file
    #[arg(short, long)]
    verbose: bool,
}

impl Delivery {
    pub fn to(output: PathBuf) -> Self {
        Self { output: Some(output), ..Self::default() }
    }

    pub fn destination(&self) -> Result<Output> {
        Ok(match self.output.as_deref() {
            None if self.check => Output::DryRun,
            None => Output::InPlace,
            Some(name) if name == Path::new("stdout") => Output::ResourceList(None),
            Some(name) if name == Path::new("unwrap") => Output::Unwrap,
            Some(folder) if folder.symlink_metadata().is_ok() => {
                bail!("{} already exists; remove it or choose another name", folder.display())
            }
            Some(folder) => Output::NewFolder(folder.into()),
        })
    }

    /// Ends the process if the flags ask for what cannot go together.
    pub fn check_usage(&self, reads_stdin: bool) {
        if reads_stdin && (self.check || self.diff) {
            wrong_usage("--check and --diff compare with files, so they need a folder, not -");
        }
        let rival = match self.destination() {
            _ if self.reporting.format == Format::Text => return,
            _ if self.diff => "--diff",
            Ok(Output::ResourceList(_) | Output::Unwrap) => "--output",
            Ok(Output::InPlace) if reads_stdin => "the answer to standard input",
            _ => return,
        };
        wrong_usage(format_args!("--format and {rival} would share standard output; drop one"));
    }

    pub fn present(&self, reports: &mut [Report]) -> Result<Exit> {
        reports.iter_mut().for_each(|report| report.is_check = self.check);
        if self.require_tracked {
            super::tracked::require(reports);
        }
        self.reporting.present(reports, |reports| self.print_diff(reports))
    }

    fn print_diff(&self, reports: &[Report]) -> Result<()> {
        if self.diff {
            let paint = console::paint_for_data();
            let manner = diff::Manner { shows_secrets: self.show_secrets, is_raw: false, paint };
            let patch = diff::patch(reports, manner);
            console::out_painted(&patch.text, paint)?;
            if patch.is_masked {
                console::warn("Secrets are masked; to apply this diff, add --show-secrets");
            }
        }
        Ok(())
    }
}

impl Reporting {
    pub fn verbosity(&self) -> Verbosity {
        match (self.quiet, self.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        }
    }

    pub fn results_file(&self) -> Option<PathBuf> {
        self.results_dir.as_ref().map(|folder| folder.join(results::FILE_NAME))
    }

    /// Shows progress during `run`, unless it is to be quiet.
    pub fn watching<T>(&self, monitor: &Monitor, run: impl FnOnce() -> T) -> T {
        if self.quiet { run() } else { progress::during(monitor, run) }
    }

    /// `print_first` prints what comes before the reports' own data.
    pub fn present(
        &self,
        reports: &mut [Report],
        print_first: impl FnOnce(&[Report]) -> Result<()>,
    ) -> Result<Exit> {
        if let Some(file) = self.results_file()
            && let Err(error) =
                krmwasm_disk::write_atomically(file, results::function_result_list(reports))
            && let Some(last) = reports.last_mut()
        {
            last.error.get_or_insert(error.into());
        }
        let printed = print_first(reports)
            .and_then(|()| reports.iter().try_for_each(|report| console::out(&report.stdout)))
            .and_then(|()| console::out(machine::render(self.format, reports)));
        console::report(reports, self.verbosity());
        printed.map(|()| Verdict::of(reports).into())
    }
}
