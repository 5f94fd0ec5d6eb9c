//! Reading an acceptor, or a transducer that copies its input.

use std::collections::HashMap;

use markov_core::hmm::END;
use markov_core::io::{Block, FileError, Input, Line, composed};
use markov_core::{Alphabet, Normalization, StateId, SymbolId};

use super::EPSILON;
use crate::{Arc, ModelError, Nondeterministic};

/// A line of the text: an arc, or without one a final state.
struct Entry<'a> {
    line: Line<'a>,
    from: &'a str,
    /// The target and the label.
    arc: Option<(&'a str, &'a str)>,
    prob: f64,
}

/// A symbol table: the name of each number.
type Table = HashMap<u64, String>;

impl Nondeterministic {
    /// Reads what `fstprint` writes, with or without `--acceptor`. `table` names labels that are
    /// numbers. Epsilon arcs may only leave a start state that does nothing else.
    ///
    /// If every state is final at weight 0, as on export, the arcs are the model. Otherwise a final
    /// weight is the probability of stopping, and becomes an arc that emits `</s>`.
    ///
    /// # Errors
    ///
    /// A line is malformed, its two labels differ, or a state's arcs are no distribution.
    pub fn read_openfst(
        input: &mut Input,
        table: Option<&mut Input>,
        normalization: Normalization,
    ) -> Result<Self, FileError> {
        let mut block = Block::default();
        input.next_block(&mut block, |_, _| None)?;
        let table = table.map(read_table).transpose()?;
        let mut entries = read_entries(&block)?;
        let first = entries.first().ok_or_else(|| input.error("holds no arcs"))?.from;
        name_labels(&mut entries, table.as_ref())?;

        let is_epsilon = |entry: &Entry| entry.arc.is_some_and(|(_, label)| label == EPSILON);
        let fans_out = entries.iter().any(is_epsilon);
        let misplaced = |entry: &&Entry| {
            is_epsilon(entry) != (entry.from == first)
                || entry.arc.is_some_and(|arc| arc.0 == first)
        };
        if let Some(entry) = entries.iter().find(misplaced).filter(|_| fans_out) {
            let cause = "epsilon arcs must be all that touches the start state, and stand nowhere \
                         else; remove them with fstrmepsilon";
            return Err(entry.line.error(cause));
        }

        let (mut states, mut symbols) = (Alphabet::<StateId>::new(), Alphabet::<SymbolId>::new());
        let mut start = if fans_out { Vec::new() } else { vec![(states.intern(first), 1.0)] };
        let (mut arcs, mut finals) = (Vec::new(), Vec::new());
        for &Entry { from, arc, prob, .. } in &entries {
            match arc {
                Some((to, EPSILON)) => start.push((states.intern(to), prob)),
                Some((to, label)) => {
                    let (from, symbol) = (states.intern(from), symbols.intern(&composed(label)));
                    arcs.push(Arc { from, symbol, to: states.intern(to), prob });
                }
                None => finals.push((states.intern(from), prob)),
            }
        }
        finals.retain(|&(_, prob)| prob > 0.0);
        if finals.is_empty() {
            return Err(input.error("has no final state, so it accepts no string"));
        }
        if finals.len() < states.len() || finals.iter().any(|&(_, prob)| prob != 1.0) {
            let (symbol, to) = (symbols.intern(END), states.intern(END));
            arcs.extend(finals.into_iter().map(|(from, prob)| Arc { from, symbol, to, prob }));
        }
        Self::new(states, symbols.into(), start, arcs, normalization).map_err(|error| {
            let culprit = if let ModelError::Row { name, .. } = &error { name } else { first };
            let entry = entries.iter().find(|entry| entry.from == culprit);
            entry.unwrap_or(&entries[0]).line.error(error)
        })
    }
}

fn fields<'a>(line: &Line<'a>) -> ([&'a str; 6], usize) {
    let mut fields = [""; 6];
    let filled = fields.iter_mut().zip(line.text.split_ascii_whitespace());
    let count = filled.map(|(field, text)| *field = text).count();
    (fields, count)
}

fn read_entries(block: &Block) -> Result<Vec<Entry<'_>>, FileError> {
    // Four columns are an acceptor's arc with its weight, or a transducer's without.
    let any = |test: fn(&[&str; 6], usize) -> bool| {
        block.lines().map(|line| fields(&line)).any(|(fields, count)| test(&fields, count))
    };
    let is_acceptor = !any(|_, count| count == 5)
        && any(|fields, count| count == 3 || (count == 4 && fields[2] != fields[3]));
    let entries = block.lines().filter(|line| !line.text.trim().is_empty()).map(|line| {
        let (fields, count) = fields(&line);
        let (from, arc, weight) = match fields[..count] {
            [from] => (from, None, "0"),
            [from, weight] => (from, None, weight),
            [from, to, label] if is_acceptor => (from, Some((to, label)), "0"),
            [from, to, label, weight] if is_acceptor => (from, Some((to, label)), weight),
            [_, _, label, output, ..] if count < 6 && label != output => {
                return Err(line
                    .error(format!("the labels {label:?} and {output:?} differ; use fstproject")));
            }
            [from, to, label, _] => (from, Some((to, label)), "0"),
            [from, to, label, _, weight] => (from, Some((to, label)), weight),
            _ => {
                return Err(
                    line.error("expected SOURCE TARGET LABEL LABEL [WEIGHT] or STATE [WEIGHT]")
                );
            }
        };
        let prob = weight.parse::<f64>().ok().map(|weight| (-weight).exp());
        let prob = prob.filter(|prob| prob.is_finite());
        let prob = prob.ok_or_else(|| line.error(format!("{weight:?} is no weight (-ln p)")))?;
        Ok(Entry { line, from, arc, prob })
    });
    entries.collect()
}

fn read_table(input: &mut Input) -> Result<Table, FileError> {
    let mut table = Table::new();
    while let Some(line) = input.next_line()? {
        let ([name, number, ..], count) = fields(&line);
        match (count, number.parse()) {
            (0, _) => {}
            (2, Ok(number)) => _ = table.insert(number, name.into()),
            _ => return Err(line.error("expected SYMBOL NUMBER")),
        }
    }
    Ok(table)
}

/// Replaces numbers with the table's names, and every spelling of epsilon with `<eps>`.
fn name_labels<'a>(entries: &mut [Entry<'a>], table: Option<&'a Table>) -> Result<(), FileError> {
    let labels = || entries.iter().filter_map(|entry| Some(entry.arc?.1));
    let numbers: HashMap<&str, u64> =
        table.into_iter().flatten().map(|(&number, name)| (&**name, number)).collect();
    let numbered = labels().all(|label| label.parse::<u64>().is_ok())
        && !labels().all(|label| numbers.contains_key(label));
    for entry in entries {
        let Some((_, label)) = &mut entry.arc else { continue };
        let number = if numbered { label.parse().ok() } else { numbers.get(label).copied() };
        *label = match (number, table) {
            (Some(0), _) => EPSILON,
            (_, None) => label,
            (number, Some(table)) => {
                number.and_then(|number| table.get(&number)).ok_or_else(|| {
                    entry.line.error(format!("the label {label:?} is not in the symbol table"))
                })?
            }
        };
    }
    Ok(())
}
