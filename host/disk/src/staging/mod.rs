//! A commit as it lies on the disk.
//!
//! Each changed path has a numbered slot in a staging folder. The slot starts with the new version
//! and then trades places with the path, so it always holds the version that is not in use, and the
//! same move undoes the change. The journal exists from before the first move until after the last.
//!
//! The device sees the same order, as each of these is flushed before the next begins: the slots,
//! the journal's name, the moves, the journal's removal. Only then are the slots removed.

mod folder;
mod journal;
pub(crate) mod recovery;
mod swap;
mod version;

pub(crate) use folder::Staging;
pub(crate) use journal::{Journal, Record};
pub(crate) use swap::Swapper;
pub(crate) use version::Version;
