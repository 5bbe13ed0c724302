//! Loopback OCI registries and sample images for tests.
//!
//! It shares no code with the client that it tests.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod image;
mod layer;
mod mock;
mod registry;
mod skip;

pub use image::{Image, digest};
pub use layer::{Entry, gzip, tar};
pub use mock::{Mock, Reply, Seen};
pub use registry::{PASSWORD, Registry, USER, basic_auth, docker_config, self_signed};
pub use skip::skip_for_want_of;
