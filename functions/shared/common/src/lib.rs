//! What the built-in functions share.

pub mod affixes;
pub mod field_spec;
pub mod json;
pub mod references;
pub mod schemas;
pub mod scope;
pub mod selector;
