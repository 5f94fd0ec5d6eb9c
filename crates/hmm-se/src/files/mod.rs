//! Loading and saving, hand-written and binary.

mod categorical;
mod chain;
mod families;

pub use families::StoredEmissions;
