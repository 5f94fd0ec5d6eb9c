//! The forward pass taken a column at a time, for sequences that cannot be read twice.

use super::buffer::Buffer;
use super::scaled::{Bound, Scale};
use super::{DeadEnd, Trellis, log_domain};

/// Logarithms turn back into weights once no possible state is further than this from the best.
const SAFE_SPREAD: f64 = 100.0;

/// The newest column of a forward pass: as weights while that loses nothing, else as logarithms.
#[derive(Clone, Debug)]
pub(crate) struct Belief {
    columns: [Buffer; 3],
    width: usize,
    in_logs: bool,
    scale: Scale,
}

impl Belief {
    /// At the source, before column 0.
    pub(crate) fn new() -> Self {
        let mut columns: [Buffer; 3] = Default::default();
        columns[0].first(1)[0] = 1.0;
        Self { columns, width: 1, in_logs: false, scale: Scale::default() }
    }

    /// Moves into `column`. After an error the belief is still that of the column before.
    #[inline(always)]
    pub(crate) fn advance(
        &mut self,
        trellis: &impl Trellis<Score = f64>,
        column: usize,
    ) -> Result<(), DeadEnd> {
        let ([previous, next, _], width) = (&mut self.columns, trellis.width(column));
        let (next, mut scale) = (next.first(width), self.scale);
        if !self.in_logs {
            scale.shift += trellis.forward_step(column, previous.first(self.width), next);
            scale.settle(next, trellis.underflow(), Bound::Lower);
        }
        if self.in_logs || scale.lossy || scale.failed {
            self.advance_in_logs(trellis, column)?;
        } else {
            self.scale = scale;
        }
        self.columns.swap(0, 1);
        self.width = width;
        Ok(())
    }

    #[cold]
    fn advance_in_logs(
        &mut self,
        trellis: &impl Trellis<Score = f64>,
        column: usize,
    ) -> Result<(), DeadEnd> {
        let ([previous, next, spare], width) = (&mut self.columns, trellis.width(column));
        let (previous, next) = (previous.first::<f64>(self.width), next.first(width));
        if !std::mem::replace(&mut self.in_logs, true) {
            previous.iter_mut().for_each(|weight| *weight = weight.ln());
        }
        let best = log_domain::forward(trellis, column, previous, next, spare.first(width));
        self.scale.shift += best.ok_or(DeadEnd { column })?;
        if next.iter().all(|&score| score > -SAFE_SPREAD || score == f64::NEG_INFINITY) {
            next.iter_mut().for_each(|score| *score = score.exp());
            self.in_logs = false;
        }
        Ok(())
    }

    /// Rules out all states but one, unless that one is impossible.
    pub(crate) fn pin(&mut self, state: usize) -> Option<()> {
        let column = self.columns[0].first::<f64>(self.width);
        let score = if self.in_logs { column[state] } else { column[state].ln() };
        self.scale.shift += score.is_finite().then_some(score)?;
        column.fill(0.0);
        (column[state], self.in_logs) = (1.0, false);
        Some(())
    }

    /// Writes each state's share into `shares`, and returns the logarithm of the sum so far.
    pub(crate) fn shares(&self, shares: &mut Vec<f64>) -> f64 {
        let column = self.columns[0].all::<f64>()[..self.width].iter();
        shares.clear();
        shares.extend(column.map(|&value| if self.in_logs { value.exp() } else { value }));
        let mut scale = self.scale;
        scale.sum = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= scale.sum);
        scale.total()
    }
}
