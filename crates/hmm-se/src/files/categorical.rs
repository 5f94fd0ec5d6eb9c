//! The files of models that emit symbols.

use std::collections::BTreeMap;
use std::io::{self, Write};

use markov_core::handwritten::{Document, Draft, Field, Stored};
use markov_core::io::FileError;
use markov_core::model_file::{Format, ModelReader, ModelWriter};

use crate::{Categorical, SeparateHmm, Transitions};

impl<const ON_TRANSITIONS: bool> Stored for SeparateHmm<Categorical, ON_TRANSITIONS> {
    const FORMAT: Format = Format {
        kind: if ON_TRANSITIONS { "transition-emissions" } else { "state-emissions" },
        version: 1,
    };

    fn from_document(document: &Document) -> Result<Self, FileError> {
        let keys = [&["emissions"][..], &Document::SYMBOL_KEYS].concat();
        let chain = Transitions::from_document(document, Self::FORMAT.kind, &keys)?;
        let table = document.require("emissions")?;
        let (rows, depth) = match ON_TRANSITIONS {
            true => (for_each_transition(table, document.require("transitions")?, &chain)?, 3),
            false => (table.for_each_state(chain.states())?, 2),
        };
        let symbols = document.symbols(table.keys(depth))?;
        let rows = rows.iter().map(|row| row.symbol_row(&symbols)).collect::<Result<_, _>>()?;
        let model = Categorical::from_rows(symbols, rows).and_then(|rows| Self::new(chain, rows));
        model.map_err(|error| document.error(error.to_string()))
    }

    fn to_draft(&self) -> Draft {
        let Self { transitions: chain, emissions, .. } = self;
        let (mut draft, states, symbols) =
            (chain.to_draft(Self::FORMAT.kind), chain.states(), emissions.symbols());
        draft.symbols(symbols);
        draft.row(&["emissions"], symbols, []);
        if ON_TRANSITIONS {
            for (arc, (from, to, _)) in chain.arcs().enumerate().filter(|(_, arc)| arc.2 > 0.0) {
                draft.row(
                    &["emissions", states.name(from), states.name(to)],
                    symbols,
                    emissions.row(arc),
                );
            }
        } else {
            for (state, name) in states.iter() {
                draft.row(&["emissions", name], symbols, emissions.row(state.index()));
            }
        }
        draft
    }

    fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        let (chain, (symbols, rows)) = (Transitions::read_sections(reader)?, reader.value()?);
        let model = Categorical::from_rows(symbols, rows).and_then(|rows| Self::new(chain, rows));
        model.map_err(|error| reader.invalid(error))
    }

    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        let Self { transitions, emissions, .. } = self;
        transitions.write_sections(writer)?;
        writer.value(&(emissions.symbols(), emissions.rows()))
    }
}

/// The rows of a table that must have one for each arc of `chain`, which was read from `listed`.
fn for_each_transition<'a>(
    table: Field<'a>,
    listed: Field,
    chain: &Transitions,
) -> Result<Vec<Field<'a>>, FileError> {
    let (states, mut given) = (chain.states(), BTreeMap::new());
    for (from, targets) in table.by_state(states)? {
        given.extend(targets.by_state(states)?.into_iter().map(|(to, row)| ((from, to), row)));
    }
    let rows = chain.arcs().map(|(from, to, _)| {
        let (source, target) = (states.name(from), states.name(to));
        let lack = || format!("has no row for the transition from {source:?} to {target:?}");
        given.remove(&(from, to)).ok_or_else(|| table.error(lack()))
    });
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    // A transition that is written out as 0 may keep its emissions.
    for (from, targets) in listed.by_state(states)? {
        for (to, _) in targets.by_state(states)? {
            given.remove(&(from, to));
        }
    }
    given.values().next().map_or(Ok(rows), |stray| Err(stray.error("belongs to no transition")))
}
