//! Pushes, pulls and stores wasm functions from OCI registries.
//!
//! The API blocks and never prints. A function that is in the store costs a few file reads and
//! one hash: no thread, runtime or TLS state exists until a request needs the network.
//!
//! ```no_run
//! use krmwasm_registry::{Client, Lock, Options, Request};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut lock = Lock::parse(&std::fs::read_to_string(Lock::FILE_NAME)?)?;
//! let mut request = Request::new("registry.example.com/fns/scale", Some("^1.2"))?;
//! request.pin = lock.pin(&request).cloned();
//!
//! let function = Client::new(Options::new(Some("cache/store".into()))).fetch(&request)?;
//! lock.insert(&request, &function);
//! std::fs::write(Lock::FILE_NAME, lock.to_string())?;
//! # Ok(())
//! # }
//! ```

mod client;
mod digest;
mod error;
mod function;
mod host;
mod image;
mod limits;
mod lock;
mod mirror;
mod net;
mod oci;
mod options;
mod places;
mod pull;
mod push;
mod reference;
mod request;
mod store;
mod version;

pub use client::Client;
pub use digest::Digest;
pub use error::{Error, ErrorKind, Result};
pub use function::{Function, Program};
pub use host::Host;
pub use image::unpack_image;
pub use lock::Lock;
pub use mirror::Mirror;
pub use options::{Options, Progress, ProgressFn, PullPolicy};
pub use places::{certificate_folders, credential_files};
pub use reference::Reference;
pub use request::{Pin, Request};
pub use version::{highest_match, is_constraint};
