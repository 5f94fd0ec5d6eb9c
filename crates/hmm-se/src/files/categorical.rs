//! The files of models that emit symbols.

use std::io::{self, Write};

use markov_core::handwritten::{Document, Draft, Field, Stored, Symbols};
use markov_core::io::FileError;
use markov_core::model_file::{Format, ModelReader, ModelWriter};

use super::for_each_state;
use crate::{Categorical, CategoricalHmm, Emissions, TransitionHmm, Transitions};

impl Stored for CategoricalHmm {
    const FORMAT: Format = Format { kind: "state-emissions", version: 1 };

    fn from_document(document: &Document) -> Result<Self, FileError> {
        let (chain, table) = read_chain(document, Self::FORMAT)?;
        let rows = for_each_state(table, chain.states())?;
        let emissions =
            Categorical::from_fields(document, document.symbols(table.keys(2))?, &rows)?;
        Self::new(chain, emissions).map_err(|error| document.error(error.to_string()))
    }

    fn to_draft(&self) -> Draft {
        let (mut draft, emissions) =
            (self.transitions().to_draft(Self::FORMAT.kind), self.emissions());
        draft.symbols(emissions.symbols());
        for (state, name) in self.transitions().states().iter() {
            draft.row(&["emissions", name], emissions.symbols(), emissions.row(state.index()));
        }
        draft
    }

    fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        Self::new(Transitions::read_sections(reader)?, Categorical::read_section(reader)?)
            .map_err(|error| reader.invalid(error))
    }

    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        self.transitions().write_sections(writer)?;
        self.emissions().write_section(writer)
    }
}

impl Stored for TransitionHmm {
    const FORMAT: Format = Format { kind: "transition-emissions", version: 1 };

    fn from_document(document: &Document) -> Result<Self, FileError> {
        let (chain, table) = read_chain(document, Self::FORMAT)?;
        let (states, mut given) = (chain.states(), std::collections::BTreeMap::new());
        for (from, targets) in table.by_state(states)? {
            given.extend(targets.by_state(states)?.into_iter().map(|(to, row)| ((from, to), row)));
        }
        let rows = chain.arcs().map(|(from, to, _)| {
            let (source, target) = (states.name(from), states.name(to));
            let lack = || format!("has no row for the transition from {source:?} to {target:?}");
            given.remove(&(from, to)).ok_or_else(|| table.error(lack()))
        });
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        for (&(from, to), row) in &given {
            // A transition that is written out as 0 may keep its emissions.
            let listed = document.require("transitions")?.get(states.name(from));
            if listed.and_then(|targets| targets.get(states.name(to))).is_none() {
                return Err(row.error("belongs to no transition"));
            }
        }
        let emissions =
            Categorical::from_fields(document, document.symbols(table.keys(3))?, &rows)?;
        Self::new(chain, emissions).map_err(|error| document.error(error.to_string()))
    }

    fn to_draft(&self) -> Draft {
        let (chain, emissions) = (self.transitions(), self.emissions());
        let mut draft = chain.to_draft(Self::FORMAT.kind);
        draft.symbols(emissions.symbols());
        draft.row(&["emissions"], emissions.symbols(), []);
        for (arc, (from, to, _)) in chain.arcs().enumerate().filter(|(_, arc)| arc.2 > 0.0) {
            let path = ["emissions", chain.states().name(from), chain.states().name(to)];
            draft.row(&path, emissions.symbols(), emissions.row(arc));
        }
        draft
    }

    fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        Self::new(Transitions::read_sections(reader)?, Categorical::read_section(reader)?)
            .map_err(|error| reader.invalid(error))
    }

    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        self.transitions().write_sections(writer)?;
        self.emissions().write_section(writer)
    }
}

/// The chain, and the table of emissions.
fn read_chain(document: &Document, format: Format) -> Result<(Transitions, Field<'_>), FileError> {
    let keys = [&["emissions"][..], &Document::SYMBOL_KEYS].concat();
    Ok((Transitions::from_document(document, format.kind, &keys)?, document.require("emissions")?))
}

impl Categorical {
    fn from_fields(
        document: &Document,
        symbols: Symbols,
        rows: &[Field],
    ) -> Result<Self, FileError> {
        let rows = rows.iter().map(|row| row.symbol_row(&symbols)).collect::<Result<_, _>>()?;
        Self::from_rows(symbols, rows).map_err(|error| document.error(error.to_string()))
    }

    fn read_section(reader: &mut ModelReader) -> Result<Self, FileError> {
        let (symbols, rows) = reader.value()?;
        Self::from_rows(symbols, rows).map_err(|error| reader.invalid(error))
    }

    fn write_section(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        let rows: Vec<Vec<_>> = (0..self.emitters()).map(|row| self.row(row).collect()).collect();
        writer.value(&(self.symbols(), rows))
    }
}
