//! One value of a file, read as a name, a number or a row of probabilities.

use std::fmt::Display;

use super::spelling::{hint, is_near};
use super::tree::{Node, Value};
use super::{Document, Mention, Symbols};
use crate::io::{Cause, FileError};
use crate::{Alphabet, StateId, SymbolId, normalize};

/// Outcomes and their probabilities, which are positive and sum to 1, in the order of the ids.
pub type Row<Id> = Vec<(Id, f64)>;

/// A value in a [`Document`]. Every error gives its line and its path, such as `transitions.A`.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub(super) document: &'a Document,
    pub(super) node: &'a Node,
}

impl<'a> Field<'a> {
    /// An error whose `cause` reads on from the value's path.
    #[cold]
    pub fn error(self, cause: impl Display) -> FileError {
        let path = self.document.root.path_to(self.node).unwrap_or_default();
        match path.strip_prefix('.') {
            Some(path) => self.document.error_at(self.node.at, format!("{path} {cause}")),
            None => self.document.error(format!("the model {cause}")),
        }
    }

    /// An error at this value's line, whose `cause` names its own culprit.
    #[cold]
    pub fn locate(self, cause: impl Into<Cause>) -> FileError {
        self.document.error_at(self.node.at, cause)
    }

    /// The key under which this value stands.
    pub fn key(self) -> &'a str {
        &self.node.key
    }

    /// A table's value under `key`, if there is one.
    pub fn get(self, key: &str) -> Option<Self> {
        self.children().find(|field| field.key() == key)
    }

    /// A table's value under a key that must be there.
    pub fn require(self, key: &str) -> Result<Self, FileError> {
        self.get(key).ok_or_else(|| match self.children().find(|field| is_near(field.key(), key)) {
            Some(slip) => slip.error(format!("is no known key; did you mean {key:?}?")),
            None => self.error(format!("lacks the key {key:?}")),
        })
    }

    /// Checks that this is a table with no keys but these, and none twice.
    pub fn expect_keys(self, keys: &[&str]) -> Result<(), FileError> {
        for (index, field) in self.entries()?.enumerate() {
            if !keys.contains(&field.key()) {
                return Err(field.error(format!("is no known key; use {}", keys.join(", "))));
            }
            if self.children().take(index).any(|earlier| earlier.key() == field.key()) {
                return Err(field.error("stands twice"));
            }
        }
        Ok(())
    }

    /// The values of a table.
    pub fn entries(self) -> Result<impl ExactSizeIterator<Item = Self>, FileError> {
        match self.node.value {
            Value::Table(_) => Ok(self.children()),
            _ => Err(self.error("must be a table")),
        }
    }

    /// The values of a list.
    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Self>, FileError> {
        match self.node.value {
            Value::List(_) => Ok(self.children()),
            _ => Err(self.error("must be a list")),
        }
    }

    /// The keys at a depth: 1 for this table's own, 2 for those of its rows, and so on.
    pub fn keys(self, depth: usize) -> impl Iterator<Item = Mention<'a>> {
        let mut nodes = vec![self.node];
        for _ in 0..depth {
            nodes.retain(|node| matches!(node.value, Value::Table(_)));
            nodes = nodes.into_iter().flat_map(Node::children).collect();
        }
        nodes.into_iter().map(|node| Mention { at: node.at, name: &node.key })
    }

    /// A string, as a mention of a state or symbol.
    pub fn mention(self) -> Result<Mention<'a>, FileError> {
        self.text().map(|name| Mention { at: self.node.at, name })
    }

    /// A string.
    pub fn text(self) -> Result<&'a str, FileError> {
        match &self.node.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.error("must be a name in quotes")),
        }
    }

    /// A boolean.
    pub(super) fn flag(self) -> Result<bool, FileError> {
        match self.node.value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(self.error("must be true or false")),
        }
    }

    /// A finite number of either sign, which may be in quotes and may be a fraction: `"21/833"`.
    pub fn number(self) -> Result<f64, FileError> {
        let (number, shown): (_, &dyn Display) = match &self.node.value {
            Value::Number(number) => (*number, number),
            Value::Text(text) => {
                let part = |part: &str| part.trim().parse().unwrap_or(f64::NAN);
                let (above, below) = text.split_once('/').unwrap_or((text, "1"));
                (part(above) / part(below), &text.escape_debug())
            }
            _ => (f64::NAN, &"something else"),
        };
        if number.is_finite() {
            return Ok(number);
        }
        Err(self.error(format!("must be a number such as 0.25 or \"1/4\", but is {shown}")))
    }

    /// A list of numbers.
    pub fn numbers(self) -> Result<Vec<f64>, FileError> {
        self.items()?.map(Self::number).collect()
    }

    /// A number that is not negative.
    pub fn weight(self) -> Result<f64, FileError> {
        match self.number()? {
            number if number < 0.0 => Err(self.error(format!("is negative: {number}"))),
            number => Ok(number),
        }
    }

    /// The state that a string names.
    pub fn state(self, states: &Alphabet<StateId>) -> Result<StateId, FileError> {
        self.find_state(self.text()?, states)
    }

    /// The symbol that a string names.
    pub fn symbol(self, symbols: &Symbols) -> Result<SymbolId, FileError> {
        self.find_symbol(self.text()?, symbols)
    }

    /// A table of states and their probabilities.
    pub fn state_row(self, states: &Alphabet<StateId>) -> Result<Row<StateId>, FileError> {
        self.row(|field| field.find_state(field.key(), states))
    }

    /// A table of symbols and their probabilities.
    pub fn symbol_row(self, symbols: &Symbols) -> Result<Row<SymbolId>, FileError> {
        self.row(|field| field.find_symbol(field.key(), symbols))
    }

    /// A table keyed by state, as its entries in the order of the ids.
    pub fn by_state(self, states: &Alphabet<StateId>) -> Result<Vec<(StateId, Self)>, FileError> {
        self.by_id(|field| field.find_state(field.key(), states))
    }

    /// A table of rows from state to state, as one row for each state. A state with no row, or an
    /// empty one, gets an empty row: it ends the sequence.
    pub fn transition_rows(
        self,
        states: &Alphabet<StateId>,
    ) -> Result<Vec<Row<StateId>>, FileError> {
        let mut rows = vec![Row::new(); states.len()];
        for (state, row) in self.by_state(states)? {
            if row.entries()?.len() > 0 {
                rows[state.index()] = row.state_row(states)?;
            }
        }
        Ok(rows)
    }

    /// The entries of a table that must have one for each state, in the states' order.
    pub fn for_each_state(self, states: &Alphabet<StateId>) -> Result<Vec<Self>, FileError> {
        let entries = self.by_state(states)?;
        let lacks =
            |state: StateId| entries.get(state.index()).is_none_or(|entry| entry.0 != state);
        match states.iter().find(|&(state, _)| lacks(state)) {
            Some((_, name)) => Err(self.error(format!("has no row for the state {name:?}"))),
            None => Ok(entries.into_iter().map(|(_, field)| field).collect()),
        }
    }

    fn row<Id: Ord + Copy>(
        self,
        find: impl Fn(Self) -> Result<Id, FileError>,
    ) -> Result<Row<Id>, FileError> {
        let entries = self.by_id(find)?;
        let weights = entries.iter().map(|(_, field)| field.weight());
        let mut probs = weights.collect::<Result<Vec<_>, _>>()?;
        normalize(&mut probs, self.document.normalization).map_err(|error| self.error(error))?;
        Ok(entries.iter().map(|&(id, _)| id).zip(probs).filter(|&(_, prob)| prob > 0.0).collect())
    }

    fn by_id<Id: Ord + Copy>(
        self,
        find: impl Fn(Self) -> Result<Id, FileError>,
    ) -> Result<Vec<(Id, Self)>, FileError> {
        let entries = self.entries()?.map(|field| Ok((find(field)?, field)));
        let mut entries = entries.collect::<Result<Vec<_>, FileError>>()?;
        entries.sort_by_key(|&(id, _)| id);
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(pair[1].1.error("stands twice")),
            None => Ok(entries),
        }
    }

    fn find_state(self, name: &str, states: &Alphabet<StateId>) -> Result<StateId, FileError> {
        states.id(name).ok_or_else(|| {
            self.error(format!("names {name:?}, which is no state{}", hint(name, states.names())))
        })
    }

    fn find_symbol(self, name: &str, symbols: &Symbols) -> Result<SymbolId, FileError> {
        symbols.listed(name).ok_or_else(|| {
            self.error(format!("names {name:?}, which is no symbol{}", hint(name, symbols.names())))
        })
    }

    fn children(self) -> impl ExactSizeIterator<Item = Self> {
        self.node.children().iter().map(move |node| Self { node, ..self })
    }
}
