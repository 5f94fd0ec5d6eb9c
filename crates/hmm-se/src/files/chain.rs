//! The part of every file that holds the states, the start and the transitions.

use std::io::{self, Write};

use markov_core::handwritten::{Document, Draft, Row};
use markov_core::io::FileError;
use markov_core::model_file::{ModelReader, ModelWriter};

use crate::Transitions;
use crate::error::sparse_row;

impl Transitions {
    /// Reads the chain of a file of this kind, whose other keys are `keys`.
    pub(super) fn from_document(
        document: &Document,
        kind: &str,
        keys: &[&str],
    ) -> Result<Self, FileError> {
        document.expect(kind, &[&["start", "transitions"], keys].concat())?;
        let (start, transitions) = (document.require("start")?, document.require("transitions")?);
        let states =
            document.states(start.keys(1).chain(transitions.keys(1)).chain(transitions.keys(2)))?;
        let (start, rows) = (start.state_row(&states)?, transitions.transition_rows(&states)?);
        Self::from_rows(states, start, rows).map_err(|error| document.error(error.to_string()))
    }

    pub(super) fn to_draft(&self, kind: &str) -> Draft {
        let (states, mut draft) = (self.states(), Draft::new(kind, self.states()));
        draft.row(&["start"], states, sparse_row(self.start()));
        states
            .iter()
            .for_each(|(from, name)| draft.row(&["transitions", name], states, self.row(from)));
        draft
    }

    pub(super) fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        let (states, start, rows) = reader.value()?;
        Self::from_rows(states, start, rows).map_err(|error| reader.invalid(error))
    }

    pub(super) fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        let mut rows = vec![Row::new(); self.states().len()];
        self.arcs().for_each(|(from, to, prob)| rows[from.index()].push((to, prob)));
        writer.value(&(self.states(), sparse_row::<u32>(self.start()), rows))
    }
}
