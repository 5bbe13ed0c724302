//! Builds a kustomization: reads its layers, turns their fields into steps, and orders the result.
//! What a field does to resources is in `functions/kustomize`.

mod builder;
mod fields;
mod identity;
mod kustomization;
mod layers;
mod metadata;
mod operation;
mod output;
mod plan;
mod planner;
mod plugins;
mod provenance;
mod resources;
mod stack;
mod trail;
mod tree;
mod twins;
mod withheld;

pub use builder::Builder;
pub use operation::Operation;
pub use output::{file_names, print};
pub use plan::Plan;
pub use provenance::locate_findings;
pub use tree::Tree;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
