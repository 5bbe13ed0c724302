//! What the host and its functions agree on: resources, resource lists, findings and selectors.
#![warn(missing_docs)]

pub mod annotation;
mod bookkeeping;
mod error;
mod field;
mod file;
mod finding;
mod identity;
mod list;
mod metadata;
pub mod paths;
mod resource;
mod selector;
pub mod tracking;
pub mod write_back;
mod writer;

pub use error::{Error, Result};
pub use field::Field;
pub use file::File;
pub use finding::{FieldRef, FileRef, Finding, ResourceRef, Severity, Subject};
pub use identity::Identity;
pub use list::ResourceList;
pub use metadata::Metadata;
pub use resource::Resource;
pub use selector::Selector;
pub use writer::ListWriter;
