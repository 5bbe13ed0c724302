//! Runs KRM functions as WASI modules in one deterministic sandbox.
//!
//! An [`Engine`] holds what is worth keeping between runs. It takes a [`Request`] and gives a
//! [`Report`]. It never prints, exits, reads the environment or looks for the current folder: it
//! reaches only the paths that it is given.
//!
//! ```
//! use krmwasm::{Engine, Input, Options, Request};
//!
//! let kptfile = "
//! apiVersion: kpt.dev/v1
//! kind: Kptfile
//! metadata: {name: shop}
//! pipeline:
//!   mutators:
//!   - {image: set-namespace, configMap: {namespace: prod}}
//! ";
//! let app = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web # ours\n";
//!
//! let engine = Engine::new(Options::default());
//! let report = engine.run(&Request::new(Input::files([("Kptfile", kptfile), ("app.yaml", app)])));
//! assert_eq!(report.failure(), None);
//! assert_eq!(report.changes[0].after, Some(format!("{app}  namespace: prod\n").into()));
//! ```
//!
//! Data flows one way: `package` loads a snapshot, `pipeline` plans and runs the steps with the
//! functions that `resolve` finds, and `report` describes the outcome. `engine` joins them.
#![warn(missing_docs, clippy::exit, clippy::print_stderr, clippy::print_stdout)]

mod author;
#[doc(hidden)]
pub mod cli;
mod engine;
mod error;
mod kustomize;
mod package;
mod pipeline;
mod report;
mod resolve;
mod secrets;
mod suggest;

pub use engine::{BuildOptions, Engine, Input, Output, Request, Save, Work};
pub use error::{Category, Error, Location, Result};
pub use krmwasm_model::write_back::Tally;
pub use krmwasm_model::{Finding, Selector, Severity};
pub use krmwasm_registry::{Options as RegistryOptions, PullPolicy};
pub use krmwasm_sandbox::{Invocation, Limits, Mount, Stop};
pub use krmwasm_yaml as yaml;
pub use package::FileChange;
pub use pipeline::{
    Catalog, ConfigSource, GivenSchemas, Grants, MountSpec, Observer, PlacedFinding, Role, Status,
    Step, StepReport, inline_config,
};
pub use report::Report;
pub use resolve::{FunctionRef, Identity, Options};
