//! Reading an acceptor, or a transducer that copies its input.

use std::collections::HashMap;

use markov_core::hmm::END;
use markov_core::io::{Block, Cause, FileError, Input, Line, composed};
use markov_core::{Alphabet, Normalization, StateId, SymbolId, huge_pages};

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
        block.text.shrink_to_fit();
        let table = table.map(read_table).transpose()?;
        // Errors are rare, so an entry's line is found again rather than kept.
        let blame = |is_culprit: &dyn Fn(&Entry) -> bool, cause: Cause| match entries(&block)
            .flatten()
            .find(is_culprit)
        {
            Some(entry) => entry.line.error(cause),
            None => input.error(cause),
        };
        let Written { mut states, labels, mut arcs, mut finals } = Written::read(&block)?;
        let first =
            entries(&block).flatten().next().ok_or_else(|| input.error("holds no arcs"))?.from;
        let names = name_labels(&labels, table.as_ref()).map_err(|label| {
            let cause = format!("the label {label:?} is not in the symbol table");
            blame(&|entry| entry.arc.is_some_and(|arc| arc.1 == label), cause.into())
        })?;

        let mut start = vec![(StateId(0), 1.0)];
        if names.contains(&EPSILON) {
            let is_epsilon = |label: SymbolId| names[label.index()] == EPSILON;
            let fits = |arc: &Arc| is_epsilon(arc.symbol) == (arc.from.0 == 0) && arc.to.0 > 0;
            if !arcs.iter().all(fits) || finals.iter().any(|(state, _)| state.0 == 0) {
                let cause = "epsilon arcs must be all that touches the start state, and stand \
                             nowhere else; remove them with fstrmepsilon";
                let misplaced = |entry: &Entry| {
                    let label = entry.arc.and_then(|(_, label)| labels.id(label));
                    label.is_some_and(is_epsilon) != (entry.from == first)
                        || entry.arc.is_some_and(|(to, _)| to == first)
                };
                return Err(blame(&misplaced, cause.into()));
            }
            // The start state only chooses among the real ones, which move up in its place.
            let fan = arcs.extract_if(.., |arc| arc.from.0 == 0);
            start = fan.map(|arc| (StateId(arc.to.0 - 1), arc.prob)).collect();
            arcs.iter_mut().for_each(|arc| (arc.from.0, arc.to.0) = (arc.from.0 - 1, arc.to.0 - 1));
            finals.iter_mut().for_each(|(state, _)| state.0 -= 1);
            states = states.names().skip(1).collect();
        }
        let mut symbols = Alphabet::<SymbolId>::new();
        let symbol = |&name: &&str| (name != EPSILON).then(|| symbols.intern(&composed(name)));
        let symbol_of: Vec<_> = names.iter().map(symbol).map(Option::unwrap_or_default).collect();
        arcs.iter_mut().for_each(|arc| arc.symbol = symbol_of[arc.symbol.index()]);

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
            let culprit = culprit.to_owned();
            blame(&|entry| entry.from == culprit, error.into())
        })
    }
}

/// The automaton as it is written, with state 0 first and with labels for symbols.
#[derive(Default)]
struct Written {
    states: Alphabet<StateId>,
    labels: Alphabet<SymbolId>,
    arcs: Vec<Arc>,
    finals: Vec<(StateId, f64)>,
}

impl Written {
    fn read(block: &Block) -> Result<Self, FileError> {
        // An arc's line has at least six bytes.
        let lines = memchr::memchr_iter(b'\n', block.text.as_bytes()).count();
        let arcs = huge_pages::with_capacity(lines.min(block.text.len() / 6) + 1);
        let mut written = Self { arcs, ..Self::default() };
        for entry in entries(block) {
            let Entry { from, arc, prob, .. } = entry?;
            let from = written.states.intern(from);
            match arc {
                Some((to, label)) => {
                    let (to, symbol) = (written.states.intern(to), written.labels.intern(label));
                    written.arcs.push(Arc { from, symbol, to, prob });
                }
                None => written.finals.push((from, prob)),
            }
        }
        Ok(written)
    }
}

fn fields<'a>(line: &Line<'a>) -> ([&'a str; 6], usize) {
    let mut fields = [""; 6];
    let filled = fields.iter_mut().zip(line.text.split_ascii_whitespace());
    let count = filled.map(|(field, text)| *field = text).count();
    (fields, count)
}

fn entries(block: &Block) -> impl Iterator<Item = Result<Entry<'_>, FileError>> {
    // Four columns are an acceptor's arc with its weight, or a transducer's without.
    let any = |test: fn(&[&str; 6], usize) -> bool| {
        block.lines().map(|line| fields(&line)).any(|(fields, count)| test(&fields, count))
    };
    let is_acceptor = !any(|_, count| count == 5)
        && any(|fields, count| count == 3 || (count == 4 && fields[2] != fields[3]));
    block.lines().filter(|line| !line.text.trim().is_empty()).map(move |line| {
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
        let prob = fast_float2::parse::<f64, _>(weight).ok().map(|weight| (-weight).exp());
        let prob = prob.filter(|prob| prob.is_finite());
        let prob = prob.ok_or_else(|| line.error(format!("{weight:?} is no weight (-ln p)")))?;
        Ok(Entry { line, from, arc, prob })
    })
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

/// The name of each label: the table's for a number, and `<eps>` for every spelling of epsilon.
/// The error is a label that the table lacks.
fn name_labels<'a>(
    labels: &'a Alphabet<SymbolId>,
    table: Option<&'a Table>,
) -> Result<Vec<&'a str>, &'a str> {
    let numbers: HashMap<&str, u64> =
        table.into_iter().flatten().map(|(&number, name)| (&**name, number)).collect();
    let numbered = labels.names().all(|label| label.parse::<u64>().is_ok())
        && !labels.names().all(|label| numbers.contains_key(label));
    let name = |label: &'a str| {
        let number = if numbered { label.parse().ok() } else { numbers.get(label).copied() };
        match (number, table) {
            (Some(0), _) => Ok(EPSILON),
            (_, None) => Ok(label),
            (number, Some(table)) => {
                number.and_then(|number| Some(&**table.get(&number)?)).ok_or(label)
            }
        }
    };
    labels.names().map(name).collect()
}
