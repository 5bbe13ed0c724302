//! A resource's way from its file, through a function's output, and back into a file.
//!
//! krmwasm and the SDK's unit tests both take it. Functions have no use for it.

mod item;
mod leftovers;
mod list;
mod order;
mod place;
mod reconcile;
mod source;
mod twins;

pub use item::{Item, ItemKey};
pub use leftovers::Leftovers;
pub use list::resources_in;
pub use place::{Origin, Places};
pub use reconcile::{Reconciled, Reconciler, Returned, Tally};
pub use source::{Entry, SourceFile};
