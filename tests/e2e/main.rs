//! Tests through the real binary, with real wasm guests.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod authors;
mod building;
mod features;
mod interop;
mod library;
mod rendering;
mod reports;
mod safety;
mod support;
