//! Counting n-grams: text becomes numbers, the numbers become sorted rows, and the rows a tree.

mod corpus;
mod counter;
mod file;
mod listing;
mod sort;
mod tree;

pub use counter::Counter;
pub(crate) use tree::CountLevel;
pub use tree::Counts;
