//! `--save-input` and `replay`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use clap::Args;
use krmwasm_model::ResourceList;
use krmwasm_sandbox::{Ending, Invocation};

use super::options::LibraryOptions;
use super::{Exit, console};
use crate::author::replay;
use crate::error::Result;
use crate::pipeline::{Step, StepReport, returned};
use crate::report::text::Verbosity;
use crate::report::{Report, escape};
use crate::resolve::{FunctionRef, Resolver};

/// Saves the input of each step whose name contains a word.
pub struct Saver {
    word: String,
    has_saved: AtomicBool,
}

impl Saver {
    pub fn new(word: String) -> Self {
        Self { word, has_saved: AtomicBool::new(false) }
    }

    pub fn save(&self, step: &Step, invocation: &Invocation) -> Result<()> {
        if step.label().contains(&self.word) {
            self.has_saved.store(true, Ordering::Relaxed);
            let folder = replay::save(invocation)?;
            let message = format!(
                "saved the input of {}, with any secrets in it, for `krmwasm replay`: {}",
                step.label(),
                folder.display()
            );
            console::err(escape::terminal(&message) + "\n");
        }
        Ok(())
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        if !*self.has_saved.get_mut() {
            let word = &self.word;
            console::warn(&format!("nothing was saved: no step with {word:?} in its name ran"));
        }
    }
}

#[derive(Args)]
pub struct Replay {
    /// A folder that --save-input made
    #[arg(value_name = "SAVED")]
    folder: PathBuf,
    /// A .wasm file, a built-in or a wasm image
    #[arg(value_name = "F")]
    function: String,
    #[command(flatten)]
    library: LibraryOptions,
}

impl Replay {
    pub fn execute(&self) -> Result<Exit> {
        let engine = self.library.engine();
        let resolver = Resolver::new(&engine.library, None, self.library.stop());
        let step = Step::new("", FunctionRef::from_user(&self.function));
        let function = resolver.resolve("", &step.function)?;
        let invocation =
            replay::load(&self.folder, resolver.invocation(&function, &[], String::new()))?;
        let (mut ran, started) = (StepReport::new(&step), Instant::now());
        let count = |list: &ResourceList<'_>| Ok(Ok(list.item_count()));
        ran.selected = returned::read(&invocation.stdin, count).unwrap_or_default();
        let outcome = resolver.run(&function, invocation);
        ran.duration = started.elapsed();

        let has_failed = outcome.ending != Ending::Exited(0);
        let findings = returned::read(&outcome.stdout, |list| Ok(Ok(list.findings(has_failed))));
        ran.take_findings(findings.unwrap_or_default());
        if let Err(error) = ran.end(outcome.ending, &outcome.stderr) {
            ran.fail(error);
        }
        let report = Report { duration: ran.duration, steps: vec![ran], ..Report::default() };
        console::out(outcome.stdout)?;
        let exit = if report.has_failed() { Exit::Failure } else { Exit::Success };
        console::report(&[report], Verbosity::Normal);
        Ok(exit)
    }
}
