//! Sums over all paths: forward, backward and posteriors.

use super::buffer::Buffer;
use super::scaled::{Bound, Scale, smooth};
use super::{DeadEnd, Real, Trellis, log_domain};

/// Sums over the paths of a trellis, in storage that it reuses.
///
/// It works on rescaled weights, and goes over to logarithms where that would lose a path that
/// matters, so no length of sequence and no spread of scores makes it underflow.
#[derive(Clone, Debug, Default)]
pub struct Summer<F> {
    /// Forward weights, column after column, which the backward pass turns into posteriors.
    table: Buffer,
    /// Where each column starts in the table, then where the last ends.
    starts: Vec<usize>,
    /// How each column was rescaled: by a factor, or by the score taken off its logarithms.
    scales: Vec<F>,
    columns: [Buffer; 3],
}

/// The probability of each state, given the whole sequence.
#[derive(Clone, Copy, Debug)]
pub struct Posteriors<'a, F> {
    /// The logarithm of the sum over all paths.
    pub total: f64,
    table: &'a [F],
    starts: &'a [usize],
}

impl<'a, F> Posteriors<'a, F> {
    /// The probabilities of the states of one column.
    #[inline(always)]
    pub fn column(&self, column: usize) -> &'a [F] {
        &self.table[self.starts[column]..self.starts[column + 1]]
    }

    /// All columns, end to end.
    #[inline(always)]
    pub fn as_slice(&self) -> &'a [F] {
        self.table
    }
}

/// The posterior probabilities of one column's states and of the arcs into them.
#[derive(Clone, Copy, Debug)]
pub struct Flow<'a, F> {
    /// The column.
    pub column: usize,
    /// The probability of each of its states.
    pub states: &'a [F],
    before: &'a [F],
    after: &'a [F],
    in_logs: bool,
}

impl<'a, F: Real> Flow<'a, F> {
    /// `(before, after)` such that an arc's probability is `before[from] * weight * after[to]`,
    /// where `weight` lacks whatever the backward step multiplied in. Dense models sum these
    /// outer products and apply the weights once. `None` if the sum needed logarithms.
    #[inline(always)]
    pub fn factors(&self) -> Option<(&'a [F], &'a [F])> {
        (!self.in_logs).then_some((self.before, self.after))
    }

    /// Calls `visit(from, to, probability)` for each arc. A trellis whose backward step changes
    /// its input must use [`factors`](Self::factors) instead, where there are any.
    #[inline(always)]
    pub fn arcs(&self, trellis: &impl Trellis<Score = F>, mut visit: impl FnMut(usize, usize, F)) {
        let Self { column, before, after, .. } = *self;
        if self.in_logs {
            trellis.arcs(column, |from, to, score| {
                visit(from, to, Real::exp(before[from] + score + after[to]));
            });
        } else {
            trellis.weights(column, |from, to, weight| {
                visit(from, to, before[from] * (weight * after[to]));
            });
        }
    }

    /// Adds the probability of each of the [`arcs`](Self::arcs) to a count of its own, in order.
    #[inline(always)]
    #[doc(hidden)]
    pub fn count_arcs(&self, trellis: &impl Trellis<Score = F>, counts: &mut [F]) {
        let mut counts = counts.iter_mut();
        self.arcs(trellis, |_, _, share| {
            counts.next().into_iter().for_each(|count| *count += share)
        });
    }
}

impl<F: Real> Summer<F> {
    /// A summer with no storage yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The logarithm of the sum over all paths, in memory that does not grow with their length.
    ///
    /// # Errors
    ///
    /// No path is possible.
    #[inline(always)]
    pub fn forward(&mut self, trellis: &impl Trellis<Score = F>) -> Result<f64, DeadEnd> {
        let lower = self.sweep(trellis, Bound::Lower);
        if self.is_exact(trellis, &lower) { Ok(lower.total()) } else { self.sweep_logs(trellis) }
    }

    /// The probability of each state in each column.
    ///
    /// # Errors
    ///
    /// No path is possible.
    #[inline(always)]
    pub fn posteriors(
        &mut self,
        trellis: &impl Trellis<Score = F>,
    ) -> Result<Posteriors<'_, F>, DeadEnd> {
        self.expectations(trellis, |_| {})
    }

    /// Like [`posteriors`](Self::posteriors), and shows each column's [`Flow`] to `visit`, from
    /// the last to the first. That is all that training needs, and nothing is stored for an arc.
    ///
    /// # Errors
    ///
    /// No path is possible; `visit` is then never called.
    #[inline(always)]
    pub fn expectations(
        &mut self,
        trellis: &impl Trellis<Score = F>,
        mut visit: impl FnMut(Flow<F>),
    ) -> Result<Posteriors<'_, F>, DeadEnd> {
        let (columns, mut cells) = (trellis.columns(), 0);
        self.starts.clear();
        self.starts.push(0);
        self.starts.extend((0..columns).map(|column| {
            cells += trellis.width(column);
            cells
        }));
        self.scales.resize(columns, F::ONE);
        let (mut previous, mut rest) = (&[F::ONE][..], self.table.first::<F>(cells));
        let mut scale = Scale::default();
        for (column, factor) in self.scales.iter_mut().enumerate() {
            let next;
            (next, rest) = rest.split_at_mut(trellis.width(column));
            scale.shift += trellis.forward_step(column, previous, next);
            *factor = scale.settle(next, trellis.underflow(), Bound::Lower);
            previous = next;
        }
        scale.sum = previous.iter().map(|weight| weight.to_f64()).sum();
        let total = if self.is_exact(trellis, &scale) {
            self.backward(trellis, F::from_f64(scale.sum.recip()), &mut visit);
            scale.total()
        } else {
            self.expectations_in_logs(trellis, &mut visit)?
        };
        Ok(Posteriors { total, table: &self.table.all()[..cells], starts: &self.starts })
    }

    /// The last posteriors found, and the width of their first column.
    #[inline]
    pub(crate) fn table(&self) -> (&[F], usize) {
        let cells = self.starts.last().copied().unwrap_or_default();
        (&self.table.all()[..cells], self.starts.get(1).copied().unwrap_or(1))
    }

    /// The storage of that table.
    pub(crate) fn into_table(self) -> Buffer {
        self.table
    }

    #[inline(always)]
    fn sweep(&mut self, trellis: &impl Trellis<Score = F>, bound: Bound) -> Scale {
        let [previous, next, _] = &mut self.columns;
        let widest = widest(trellis);
        let (mut previous, mut next) = (previous.first::<F>(widest), next.first::<F>(widest));
        let mut scale = Scale::default();
        previous[0] = F::ONE;
        for column in 0..trellis.columns() {
            let weights = &mut next[..trellis.width(column)];
            let sources = &previous[..trellis.sources(column)];
            scale.shift += trellis.forward_step(column, sources, weights);
            scale.settle(weights, trellis.underflow(), bound);
            (previous, next) = (next, previous);
        }
        let last = &previous[..trellis.sources(trellis.columns())];
        scale.sum = last.iter().map(|weight| weight.to_f64()).sum();
        scale
    }

    #[inline(always)]
    fn is_exact(&mut self, trellis: &impl Trellis<Score = F>, lower: &Scale) -> bool {
        !lower.failed
            && (!lower.lossy || lower.agrees_with::<F>(&self.sweep(trellis, Bound::Upper)))
    }

    #[inline(always)]
    fn backward(
        &mut self,
        trellis: &impl Trellis<Score = F>,
        last: F,
        visit: &mut impl FnMut(Flow<F>),
    ) {
        let ([next, previous, _], widest) = (&mut self.columns, widest(trellis));
        let (mut next, mut previous) = (next.first::<F>(widest), previous.first::<F>(widest));
        let mut rest = self.table.first::<F>(self.starts[trellis.columns()]);
        let source = [F::ONE];
        next.fill(last);
        for (column, &factor) in self.scales.iter().enumerate().rev() {
            let states;
            (rest, states) = rest.split_at_mut(rest.len() - trellis.width(column));
            let after = &mut next[..states.len()];
            smooth(states, after, factor);
            let sources = trellis.sources(column);
            trellis.backward_step(column, after, &mut previous[..sources]);
            let before = if column == 0 { &source } else { &rest[rest.len() - sources..] };
            visit(Flow { column, states, before, after, in_logs: false });
            (next, previous) = (previous, next);
        }
    }

    #[cold]
    fn sweep_logs(&mut self, trellis: &impl Trellis<Score = F>) -> Result<f64, DeadEnd> {
        let [mut previous, mut next, spare] =
            self.columns.each_mut().map(|buffer| buffer.first::<F>(widest(trellis)));
        let mut total = 0.0;
        previous[0] = F::ZERO;
        for column in 0..trellis.columns() {
            let scores = &mut next[..trellis.width(column)];
            let best = log_domain::forward(trellis, column, previous, scores, spare);
            total += best.ok_or(DeadEnd { column })?.to_f64();
            (previous, next) = (next, previous);
        }
        Ok(total + log_domain::total(&previous[..trellis.sources(trellis.columns())]))
    }

    #[cold]
    fn expectations_in_logs(
        &mut self,
        trellis: &impl Trellis<Score = F>,
        visit: &mut impl FnMut(Flow<F>),
    ) -> Result<f64, DeadEnd> {
        let [mut next, mut previous, spare] =
            self.columns.each_mut().map(|buffer| buffer.first::<F>(widest(trellis)));
        let (source, mut table) =
            ([F::ZERO], self.table.first::<F>(self.starts[trellis.columns()]));
        let (mut last, mut rest, mut total) = (&source[..], &mut *table, 0.0);
        for (column, best) in self.scales.iter_mut().enumerate() {
            let scores;
            (scores, rest) = rest.split_at_mut(trellis.width(column));
            *best = log_domain::forward(trellis, column, last, scores, spare)
                .ok_or(DeadEnd { column })?;
            total += best.to_f64();
            last = scores;
        }
        let sum = log_domain::total(last);
        next.fill(F::from_f64(-sum));
        for (column, &best) in self.scales.iter().enumerate().rev() {
            let states;
            (table, states) = table.split_at_mut(self.starts[column]);
            let (after, sources) = (&mut next[..states.len()], trellis.sources(column));
            for (state, after) in states.iter_mut().zip(&mut *after) {
                let future = if *state > F::IMPOSSIBLE { *after } else { F::IMPOSSIBLE };
                (*state, *after) = (Real::exp(*state + future), future - best);
            }
            log_domain::backward(trellis, column, after, &mut previous[..sources], spare);
            let before = if column == 0 { &source } else { &table[table.len() - sources..] };
            visit(Flow { column, states, before, after, in_logs: true });
            (next, previous) = (previous, next);
        }
        Ok(total + sum)
    }
}

#[inline(always)]
fn widest(trellis: &impl Trellis) -> usize {
    (0..trellis.columns()).map(|column| trellis.width(column)).fold(1, usize::max)
}
