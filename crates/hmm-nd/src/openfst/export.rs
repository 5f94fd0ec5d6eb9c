//! Writing an FST and its symbol table.

use std::io::{self, Write};

use markov_core::StateId;

use super::EPSILON;
use crate::Nondeterministic;

impl Nondeterministic {
    /// Writes the model for `fstcompile`, with each symbol's name as both labels. States keep their
    /// numbers and are all final. Several start states get a new one, with epsilon arcs to them.
    ///
    /// ```
    /// let coin = hmm_nd::Nondeterministic::from_names([("s", 1.0)], [("s", "heads", "s", 1.0)])?;
    /// let mut text = Vec::new();
    /// coin.write_openfst(&mut text)?;
    /// assert_eq!(text, b"0\t0\theads\theads\t0\n0\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Writing fails, or a symbol cannot be a label: it is empty, holds white space, or is `<eps>`.
    pub fn write_openfst(&self, out: &mut impl Write) -> io::Result<()> {
        self.check_labels()?;
        let weight = |prob: f64| 0.0 - prob.ln();
        // Where all labels are numbers, 0 is read as epsilon. An explicit epsilon rules that out.
        let first = match *self.start() {
            [(state, _)] if self.symbols().id("0").is_none() => Some(state),
            _ => None,
        };
        for (state, prob) in self.start().iter().filter(|_| first.is_none()) {
            let new = self.states().len();
            writeln!(out, "{new}\t{}\t{EPSILON}\t{EPSILON}\t{}", state.0, weight(*prob))?;
        }
        // The first line's source is the start state.
        let others = self.states().ids().filter(|&state| Some(state) != first);
        for state @ StateId(from) in first.into_iter().chain(others) {
            for arc in self.arcs_from(state) {
                let label = self.symbols().name(arc.symbol);
                writeln!(out, "{from}\t{}\t{label}\t{label}\t{}", arc.to.0, weight(arc.prob))?;
            }
            writeln!(out, "{from}")?;
        }
        Ok(())
    }

    /// Writes the table for `fstcompile`'s `--isymbols` and `--osymbols`.
    ///
    /// # Errors
    ///
    /// As for [`write_openfst`](Self::write_openfst).
    pub fn write_openfst_symbols(&self, out: &mut impl Write) -> io::Result<()> {
        self.check_labels()?;
        let mut names = std::iter::once(EPSILON).chain(self.symbols().names()).enumerate();
        names.try_for_each(|(number, name)| writeln!(out, "{name}\t{number}"))
    }

    fn check_labels(&self) -> io::Result<()> {
        let unfit = |name: &&str| {
            ["", EPSILON].contains(name) || name.contains(|c: char| c.is_ascii_whitespace())
        };
        self.symbols().names().find(unfit).map_or(Ok(()), |name| {
            let cause = format!("the symbol {name:?} cannot be an OpenFst label");
            Err(io::Error::new(io::ErrorKind::InvalidData, cause))
        })
    }
}
