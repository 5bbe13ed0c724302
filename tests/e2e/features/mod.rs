//! Files, OpenAPI, config selectors, catalogs, the one execution model and `when`.

pub mod catalogs;
mod conditions;
mod configs;
mod examples;
mod files;
mod generators;
mod kustomize;
pub mod one_model;
mod openapi;
mod secrets;

use crate::support::{Package, kptfile};

const RUN: &[&str] = &["run"];

const WIDGET: &str = "apiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: w\n";

/// A package with one Widget, and these mutators.
fn mutating(steps: &str) -> Package {
    Package::new().with("Kptfile", kptfile(&format!("mutators:\n{steps}"))).with("w.yaml", WIDGET)
}
