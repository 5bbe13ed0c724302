//! Compares `krmwasm build` with `kustomize build`.

mod compare;
mod resources;
mod tree;

pub use compare::{Programs, Verdict};
pub use tree::write_random_tree;
