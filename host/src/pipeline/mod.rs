//! Plans a package's steps and runs them.

mod annotated;
mod catalog;
mod config;
mod crash;
mod execute;
mod files;
mod grants;
mod kptfile;
mod mounts;
mod openapi;
mod order;
mod outcome;
mod plan;
mod randomness;
pub mod returned;
mod save;
mod sent;
mod step;
mod subject;
mod trace;

use std::path::Path;

pub use annotated::Runtime;
pub use catalog::Catalog;
pub use config::{INLINE_NAME, inline_config};
pub use execute::Runner;
pub use grants::Grants;
use krmwasm_sandbox::Invocation;
pub use mounts::MountSpec;
pub use openapi::{GivenSchemas, SchemaFiles};
pub use outcome::{ChosenConfig, PlacedFinding, Status, StepReport};
pub use plan::{Declarer, Package, Plan};
pub use save::save_step;
pub use step::{ConfigSource, Role, Step};
pub use trace::{Edit, Version};

use crate::error::Result;
use crate::package::{Item, Overlay, Sources};
use crate::resolve::Resolver;
use crate::secrets::Known;

/// Is told how a run goes, from any of its threads. `()` ignores it all.
#[allow(unused_variables)]
pub trait Observer: Sync {
    /// Another process holds this folder's lock.
    fn waiting_for(&self, folder: &Path) {}

    /// The packages list this many steps. A catalog can add more.
    fn planned(&self, steps: usize) {}

    /// A step starts.
    fn step_started(&self, step: &Step) {}

    /// A step's function is about to get this input. An error fails the step.
    fn invoking(&self, step: &Step, invocation: &Invocation) -> Result<()> {
        Ok(())
    }

    /// A step has ended. Secrets are not yet masked in its report.
    fn step_ended(&self, report: &StepReport) {}
}

impl Observer for () {}

/// What the steps of one run share.
pub struct Context<'a> {
    pub grants: &'a Grants,
    pub sources: &'a Sources,
    pub resolver: &'a Resolver<'a>,
    pub schemas: &'a SchemaFiles,
    /// The secret values that the run started with.
    pub secrets: &'a Known,
    pub observer: &'a dyn Observer,
    /// Records what each step does to each item.
    pub is_traced: bool,
    /// The items are delivered after a failure too, as the last good step left them.
    pub delivers_failures: bool,
}

/// What flows from step to step.
#[derive(Default)]
pub struct State {
    pub items: Vec<Item>,
    pub files: Overlay,
    /// The secret values that steps have made or been given.
    pub secrets: Known,
}
