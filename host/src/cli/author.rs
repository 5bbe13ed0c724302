//! `new` and `test`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{LibraryOptions, SandboxOptions};
use super::{Exit, console};
use crate::author::golden::{self, Case, Fault, Runner};
use crate::author::{Language, build, scaffold};
use crate::engine::{Engine, Input, Request};
use crate::error::{Result, bail};
use crate::report::text::Verbosity;
use crate::report::{Report, diff, escape};
use crate::resolve::FunctionRef;
use crate::suggest::near_miss;

#[derive(Args)]
pub struct New {
    /// A new or empty folder. The function is named after it
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The function's language
    #[arg(long, value_enum, default_value_t)]
    lang: Language,
}

impl New {
    pub fn execute(&self) -> Result<Exit> {
        let name = scaffold::create(&self.folder, self.lang)?;
        let source = if self.lang == Language::Rust { "src/main.rs" } else { "main.go" };
        say(&format!(
            "created {name}; edit {}, and run `krmwasm test` in {}",
            self.folder.join(source).display(),
            self.folder.display()
        ));
        Ok(Exit::Success)
    }
}

#[derive(Args)]
pub struct Test {
    /// The function's project. Its build runs outside the sandbox, as with cargo or go
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Record what each case gives now as what it should give
    #[arg(long)]
    update: bool,
    /// Run only this case
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Test this .wasm file, and build nothing
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
    /// Do not check that a second application changes nothing
    #[arg(long)]
    once: bool,
    #[command(flatten)]
    sandbox: SandboxOptions,
    #[command(flatten)]
    library: LibraryOptions,
}

impl Test {
    pub fn execute(&self) -> Result<Exit> {
        let cases = self.cases()?;
        let module = self.module.clone().map_or_else(|| build::build(&self.folder), Ok)?;
        let mut options = self.library.options();
        options.replacements.push((golden::IMAGE.into(), FunctionRef::UserFile(module.clone())));
        let (engine, grants) = (Engine::new(options), self.sandbox.grants()?);
        let observer = &self.sandbox.monitor();
        let run = |folder: &Path, output| {
            let (grants, stop) = (grants.clone(), self.library.stop());
            engine.run(&Request {
                output,
                grants,
                stop,
                observer,
                ..Request::new(Input::Folder(folder.into()))
            })
        };
        let mut failed = 0;
        for case in &cases {
            let passed = self.judge(case, &module, &run).unwrap_or_else(|error| {
                say(&format!("FAIL {}", case.name));
                show(error.into());
                false
            });
            failed += usize::from(!passed);
        }
        say(&format!("{} passed, {failed} failed: {}", cases.len() - failed, module.display()));
        Ok(if failed == 0 { Exit::Success } else { Exit::Failure })
    }

    fn cases(&self) -> Result<Vec<Case>> {
        let mut cases = Case::all(&self.folder)?;
        if let Some(name) = &self.case {
            let hint = near_miss(name, cases.iter().map(|case| &*case.name));
            cases.retain(|case| case.name == *name);
            if cases.is_empty() {
                bail!("there is no case {name:?} in {}{hint}", self.folder.join("cases").display());
            }
        }
        Ok(cases)
    }

    /// Prints the case's verdict, and returns whether it passed.
    fn judge(&self, case: &Case, module: &Path, run: Runner<'_>) -> Result<bool> {
        let name = &case.name;
        let changes = match case.check(module, run, self.once)? {
            Ok(changes) => changes,
            Err(Fault::Broken(report)) => {
                say(&format!(
                    "FAIL {name}: --update cannot record this, since it is not the function's own verdict; fix the error below"
                ));
                show(*report);
                return Ok(false);
            }
            Err(Fault::Unstable(report)) if report.has_failed() => {
                say(&format!("FAIL {name}: the function fails on its own output"));
                show(*report);
                return Ok(false);
            }
            Err(Fault::Unstable(report)) => {
                say(&format!(
                    "FAIL {name}: a second application changes the output; pass --once if it should"
                ));
                return show_diff(&report).map(|()| false);
            }
        };
        if changes.is_empty() {
            say(&format!("ok {name}"));
            return Ok(true);
        } else if self.update {
            case.update(&changes)?;
            say(&format!("updated {name}"));
        } else if !case.is_recorded() {
            say(&format!("FAIL {name}: nothing is recorded yet; --update records this"));
        } else {
            say(&format!("FAIL {name}: expected (-) and actual (+) differ; --update accepts this"));
        }
        show_diff(&Report { root: case.folder.clone(), changes, ..Report::default() })?;
        Ok(self.update)
    }
}

fn say(line: &str) {
    console::err(escape::terminal(line) + "\n");
}

fn show(report: Report) {
    console::report(&[report], Verbosity::Normal);
}

/// The diff is for reading, so a function's control characters and line ends show as escapes.
fn show_diff(report: &Report) -> Result<()> {
    let manner = diff::Manner { shows_secrets: true, is_raw: true, ..diff::Manner::default() };
    let diff = diff::patch(std::slice::from_ref(report), manner).text;
    console::out(
        diff.split_terminator('\n').map(|line| escape::terminal(line) + "\n").collect::<String>(),
    )
}
