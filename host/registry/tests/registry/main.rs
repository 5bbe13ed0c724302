#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod faults;
mod layers;
mod layouts;
mod lock;
mod logins;
mod mirrors;
mod names;
mod store;
mod support;
mod tags;
mod tls;
