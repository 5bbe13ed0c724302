//! Lossless YAML and JSON documents.
//!
//! A [`Document`] keeps its source text. Printing it copies that text and splices in the edits, so
//! comments, blank lines, quoting, indentation, anchors and line ends stay as they were. Scalars
//! have the YAML 1.1 meaning that Kubernetes gives them.
//!
//! ```
//! use krmwasm_yaml::Document;
//!
//! let mut document = Document::parse("spec:\n  replicas: 1 # for now\n")?;
//! document.root_mut().set_at(["spec", "replicas"], 3)?;
//! document.root_mut().set_at(["spec", "mode"], "on")?;
//! assert_eq!(
//!     document.to_string(),
//!     "spec:\n  replicas: 3 # for now\n  mode: \"on\"\n"
//! );
//! # Ok::<(), krmwasm_yaml::Error>(())
//! ```
#![warn(missing_docs)]

mod alias;
mod align;
mod comment;
mod de;
mod document;
mod edit;
mod embed;
mod error;
mod import;
mod keys;
pub mod layout;
mod lines;
mod node;
mod parse;
mod path;
mod position;
mod print;
mod quote;
mod rehome;
mod render;
mod repeats;
mod scalar;
mod ser;
mod settle;
mod stream;
mod tree;
mod unshare;
mod update;
mod words;

pub use document::Document;
pub use edit::NodeMut;
pub use error::{Error, ErrorKind};
pub use lines::unindented_lines;
pub use node::Node;
pub use parse::MAX_DEPTH;
pub use path::{Path, Segment};
pub use position::Position;
pub use scalar::Scalar;
pub use serde_json::{Map, Value, json};
pub use stream::Stream;
pub use tree::{Kind, NodeId};
pub use update::Provenance;
