//! A chain as a hand-written file and as a binary one.

use std::io::{self, Write};

use super::Chain;
use super::rows::{Lists, Rows};
use crate::handwritten::{Document, Draft, Stored};
use crate::io::FileError;
use crate::model_file::{Format, ModelReader, ModelWriter};
use crate::{Alphabet, Distribution, Normalization, StateId, huge_pages};

impl Stored for Chain {
    const FORMAT: Format = Format { kind: "chain", version: 1 };

    fn from_document(document: &Document) -> Result<Self, FileError> {
        document.expect(Self::FORMAT.kind, &["start", "transitions"])?;
        let (start, transitions) = (document.get("start"), document.require("transitions")?);
        let named = || transitions.keys(1).chain(transitions.keys(2));
        if let Some(start) = start {
            // A state that only `start` names is a slip, unless it is listed under `states`.
            start.by_state(&document.states(named())?)?;
        }
        let states = document.states(named().chain(start.iter().flat_map(|row| row.keys(1))))?;
        let probs = start.map(|start| start.state_row(&states)).transpose()?;
        let sources = transitions.by_state(&states)?;
        let is_end = |state| sources.binary_search_by_key(&state, |source| source.0).is_err();
        document.check_ends(&states, transitions.keys(2), is_end)?;
        let mut rows = Rows::default();
        for row in transitions.transition_rows(&states)? {
            rows.push(row.into_iter().map(|(to, prob)| (to.0, prob)));
        }
        let mut first = vec![0.0; states.len()];
        let chain = Self::from_rows(states, rows, Normalization::Probabilities)
            .map_err(|cause| document.error(cause))?;
        let Some(probs) = probs else { return Ok(chain) };
        probs.into_iter().for_each(|(state, prob)| first[state.index()] = prob);
        let first = Distribution::new(first).map_err(|cause| document.error(cause))?;
        chain.with_start(first).map_err(|cause| document.error(cause))
    }

    fn to_draft(&self) -> Draft {
        let states = self.states();
        let mut draft = Draft::new(Self::FORMAT.kind, states);
        draft.row(&["start"], states, states.ids().zip(self.start().iter().copied()));
        for (state, name) in states.iter() {
            draft.row(&["transitions", name], states, self.transitions(state));
        }
        draft
    }

    fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        let states: Alphabet<StateId> = reader.value()?;
        let start = huge_pages::collect(reader.array::<f64>()?.iter().copied());
        let bounds = huge_pages::collect(reader.array::<u64>()?.iter().map(|&at| at as usize));
        let items = huge_pages::collect(reader.array::<u32>()?.iter().copied());
        let values = huge_pages::collect(reader.array::<f64>()?.iter().copied());
        let columns = Lists { bounds, items };
        let ascends = |row: &[u32]| {
            row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&to| to < states.len() as u32)
        };
        let is_sound = columns.bounds.len() == states.len() + 1
            && columns.bounds.is_sorted()
            && (columns.bounds[0], columns.bounds[states.len()]) == (0, values.len())
            && columns.items.len() == values.len()
            && (0..states.len()).all(|state| ascends(columns.get(state)));
        if !is_sound {
            return Err(reader.invalid("its transitions do not fit its states"));
        }
        let start = Distribution::new(start)
            .map_err(|cause| reader.invalid(format!("its start {cause}")))?;
        Self::from_rows(states, Rows { columns, values }, Normalization::Probabilities)
            .and_then(|chain| chain.with_start(start))
            .map_err(|cause| reader.invalid(cause))
    }

    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        let Rows { columns, values } = &self.rows;
        writer.value(self.states())?;
        writer.array(self.start())?;
        writer.array(&columns.bounds.iter().map(|&bound| bound as u64).collect::<Vec<_>>())?;
        writer.array(&columns.items)?;
        writer.array(values)
    }
}
