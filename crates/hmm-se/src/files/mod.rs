//! Loading and saving, hand-written and binary.

mod categorical;
mod chain;
mod gaussian;

use markov_core::handwritten::Field;
use markov_core::io::FileError;
use markov_core::{Alphabet, StateId};

/// The entries of a table that must have one for each state, in the states' order.
fn for_each_state<'a>(
    table: Field<'a>,
    states: &Alphabet<StateId>,
) -> Result<Vec<Field<'a>>, FileError> {
    let entries = table.by_state(states)?;
    match states
        .iter()
        .find(|(state, _)| entries.get(state.index()).is_none_or(|entry| entry.0 != *state))
    {
        Some((_, name)) => Err(table.error(format!("has no row for the state {name:?}"))),
        None => Ok(entries.into_iter().map(|(_, field)| field).collect()),
    }
}
