//! What the command line does while the engine runs.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::console;
use super::replay::Saver;
use crate::{Invocation, Observer, Result, Step, StepReport};

/// Counts steps for a progress bar, announces waits, and serves `--save-input`.
#[derive(Default)]
pub struct Monitor {
    reading: Mutex<Reading>,
    saver: Option<Saver>,
}

#[derive(Clone, Default)]
pub struct Reading {
    pub planned: usize,
    pub done: usize,
    /// The number and name of each step that is running, oldest first.
    pub running: Vec<(usize, String)>,
}

impl Monitor {
    pub fn new(saver: Option<Saver>) -> Self {
        Self { saver, reading: Mutex::default() }
    }

    pub fn reading(&self) -> MutexGuard<'_, Reading> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Monitor {
    fn waiting_for(&self, folder: &Path) {
        console::announce_wait(folder);
    }

    fn planned(&self, steps: usize) {
        self.reading().planned += steps;
    }

    fn step_started(&self, step: &Step) {
        self.reading().running.push((step.number, step.label()));
    }

    fn invoking(&self, step: &Step, invocation: &Invocation) -> Result<()> {
        self.saver.iter().try_for_each(|saver| saver.save(step, invocation))
    }

    fn step_ended(&self, report: &StepReport) {
        let mut reading = self.reading();
        reading.running.retain(|running| running.0 != report.step.number);
        reading.done += 1;
    }
}
