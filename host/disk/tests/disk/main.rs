#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod commit;
mod locks;
mod memory;
mod output;
mod paths;
mod snapshot;
mod support;

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
