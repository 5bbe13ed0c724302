//! Write KRM functions in Rust, and compile them for `wasm32-wasip1`.
//!
//! The config type is the function. Implement [`Mutator`] or [`Validator`] for it:
//!
//! ```
//! use krmwasm_sdk::prelude::*;
//!
//! #[derive(serde::Deserialize)]
//! #[serde(deny_unknown_fields)]
//! struct SetReplicas {
//!     name: String,
//!     replicas: u32,
//! }
//!
//! impl Mutator for SetReplicas {
//!     const KIND: &str = "SetReplicas";
//!
//!     fn mutate(&self, items: &mut Resources, _: &mut Report) -> Result<()> {
//!         for app in items.of_kind_mut("apps", "Deployment") {
//!             if app.name() == self.name {
//!                 app.set(["spec", "replicas"], self.replicas)?;
//!             }
//!         }
//!         Ok(())
//!     }
//! }
//!
//! // In a program: fn main() -> ExitCode { krmwasm_sdk::mutator::<SetReplicas>() }
//! let app = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web # ours\n";
//! let run = krmwasm_sdk::test::mutator::<SetReplicas>()
//!     .data([("name", "web"), ("replicas", "3")])
//!     .file("app.yaml", app)
//!     .run();
//! assert_eq!(run.file("app.yaml"), format!("{app}spec:\n  replicas: 3\n"));
//! ```
#![warn(missing_docs)]

mod config;
mod describe;
mod function;
mod int_or_string;
mod report;
mod resources;
pub mod sandbox;
mod schema;
mod schemas;
pub mod test;
mod upsert;
pub mod visit;

pub use config::{Config, FromConfig};
pub use function::{Mutator, Validator, mutator, validator};
pub use int_or_string::IntOrString;
pub use krmwasm_model::{
    Error, Field, FieldRef, File, FileRef, Finding, Identity, Resource, ResourceRef, Result,
    Selector, Severity, Subject, annotation,
};
pub use krmwasm_yaml as yaml;
pub use report::Report;
pub use resources::Resources;
pub use schema::Schema;
pub use schemas::{FallbackSchemas, Schemas};

/// What nearly every function needs.
pub mod prelude {
    pub use std::process::ExitCode;

    pub use serde::Deserialize;

    pub use crate::yaml::{Node, NodeMut, Value, json};
    pub use crate::{
        Config, Error, Field, FromConfig, IntOrString, Mutator, Report, Resource, Resources,
        Result, Validator, bail, sandbox, visit,
    };
}

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Error::new(format_args!($($message)+)))
    };
}
