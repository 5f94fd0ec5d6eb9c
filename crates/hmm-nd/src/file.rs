//! The model as hand-written text and in binary.

use std::io::{self, Write};

use markov_core::handwritten::{Document, Draft, Field, Stored};
use markov_core::io::FileError;
use markov_core::model_file::{Format, ModelReader, ModelWriter};
use markov_core::{Normalization, StateId, SymbolId, huge_pages};

use crate::{Arc, ModelError, Nondeterministic};

const ARC_KEYS: [&str; 4] = ["from", "symbol", "to", "p"];

impl Stored for Nondeterministic {
    const FORMAT: Format = Format { kind: "nondeterministic", version: 1 };

    fn from_document(file: &Document) -> Result<Self, FileError> {
        file.expect(Self::FORMAT.kind, &[&["start", "arcs"][..], &Document::SYMBOL_KEYS].concat())?;
        let start = file.require("start")?;
        let entries: Vec<Field> = file.require("arcs")?.items()?.collect();
        entries.iter().try_for_each(|entry| entry.expect_keys(&ARC_KEYS))?;
        let mentions = |key| {
            entries.iter().map(|entry| entry.require(key)?.mention()).collect::<Result<Vec<_>, _>>()
        };
        let targets = mentions("to")?;
        let states = file.states(start.keys(1).chain(mentions("from")?).chain(targets.clone()))?;
        let symbols = file.symbols(mentions("symbol")?)?;
        let arcs = entries.iter().map(|entry| {
            Ok(Arc {
                from: entry.require("from")?.state(&states)?,
                symbol: entry.require("symbol")?.symbol(&symbols)?,
                to: entry.require("to")?.state(&states)?,
                prob: entry.require("p")?.weight()?,
            })
        });
        let arcs = arcs.collect::<Result<Vec<_>, FileError>>()?;
        let row = start.state_row(&states)?;
        let placed = |error| match error {
            ModelError::Row { state, .. } => {
                entries[arcs.iter().position(|arc| arc.from == state).unwrap_or(0)].locate(error)
            }
            _ => start.locate(error),
        };
        let model =
            Self::new(states, symbols, row, arcs.clone(), file.normalization()).map_err(placed)?;
        file.check_ends(model.states(), targets, |state| model.arcs_from(state).is_empty())?;
        Ok(model)
    }

    fn to_draft(&self) -> Draft {
        let (states, symbols) = (self.states(), self.symbols());
        let mut draft = Draft::new(Self::FORMAT.kind, states);
        draft.symbols(symbols);
        draft.row(&["start"], states, self.start().iter().copied());
        let arcs = self.arcs().iter().map(|arc| NamedArc {
            from: states.name(arc.from),
            symbol: symbols.name(arc.symbol),
            to: states.name(arc.to),
            p: arc.prob,
        });
        draft.set(&["arcs"], arcs.collect::<Vec<_>>());
        draft
    }

    fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        let (states, symbols, start): (_, _, Vec<(StateId, f64)>) = reader.value()?;
        let (ends, probs) = (reader.array::<[u32; 3]>()?, reader.array::<f64>()?);
        if ends.len() != probs.len() {
            return Err(reader.invalid("the arcs and their probabilities differ in number"));
        }
        let arcs = ends.iter().zip(&*probs).map(|(&[from, symbol, to], &prob)| Arc {
            from: StateId(from),
            symbol: SymbolId(symbol),
            to: StateId(to),
            prob,
        });
        Self::new(states, symbols, start, huge_pages::collect(arcs), Normalization::Probabilities)
            .map_err(|error| reader.invalid(error))
    }

    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        writer.value(&(self.states(), self.symbols(), self.start()))?;
        write_column(writer, self.arcs(), |arc| [arc.from.0, arc.symbol.0, arc.to.0])?;
        write_column(writer, self.arcs(), |arc| arc.prob)
    }
}

/// Writes an array of one part of each arc, without holding it whole.
fn write_column<T: bytemuck::Pod>(
    writer: &mut ModelWriter<impl Write>,
    arcs: &[Arc],
    part: impl Fn(&Arc) -> T,
) -> io::Result<()> {
    writer.begin_array::<T>(arcs.len())?;
    arcs.chunks(1 << 13).try_for_each(|arcs| writer.extend(&Vec::from_iter(arcs.iter().map(&part))))
}

#[derive(serde::Serialize)]
struct NamedArc<'a> {
    from: &'a str,
    symbol: &'a str,
    to: &'a str,
    p: f64,
}
