//! Expected totals by iteration, between bounds that always hold.
//!
//! The total is the sum of what each round earns. Beside each state's earnings in a round, the
//! iteration follows its chance of leaving in that round, and of not having left yet. The ratio of
//! earnings to leaving can only even out among the states, so its least and greatest values bound
//! all that is still to come. They meet as fast as the chain mixes, however rarely it is left.

use super::System;
use super::balance::INERTIA;
use super::progress::Progress;
use crate::chain::ChainError;
use crate::chain::rows::Rows;

/// What happens in one round, from one state.
#[derive(Clone, Copy, Default)]
struct Round {
    earned: f64,
    left: f64,
    remaining: f64,
}

impl Round {
    #[inline]
    fn plus(self, weight: f64, other: Self) -> Self {
        Self {
            earned: self.earned + weight * other.earned,
            left: self.left + weight * other.left,
            remaining: self.remaining + weight * other.remaining,
        }
    }
}

/// See [`System::totals`].
pub(super) fn solve(system: &System, gains: &[Vec<f64>]) -> Result<Vec<Vec<f64>>, ChainError> {
    tracing::debug!("iterating on {} states", system.len());
    let moves = system.all_moves();
    let leaks: Vec<_> = (0..system.len()).map(|from| system.leak(from)).collect();
    gains.iter().map(|gains| solve_column(&moves, &leaks, gains)).collect()
}

fn solve_column(moves: &Rows, leaks: &[f64], gains: &[f64]) -> Result<Vec<f64>, ChainError> {
    let mut rounds = vec![Round { remaining: 1.0, ..Round::default() }; gains.len()];
    let (mut totals, mut progress, mut first) = (vec![0.0; gains.len()], Progress::default(), 1.0);
    loop {
        let (mut least, mut most) = (f64::INFINITY, 0.0_f64);
        for (state, total) in totals.iter_mut().enumerate() {
            let own = Round { earned: gains[state], left: leaks[state], remaining: 0.0 };
            let (mut next, mut outflow) = (Round::default().plus(first, own), leaks[state]);
            for (to, prob) in moves.row(state) {
                (next, outflow) = (next.plus(prob, rounds[to as usize]), outflow + prob);
            }
            let kept = Round::default().plus(INERTIA, rounds[state]);
            rounds[state] = kept.plus((1.0 - INERTIA) / outflow, next);
            *total += rounds[state].earned;
            // 0 over 0 is NaN, which rightly moves neither bound.
            let ratio = rounds[state].earned / rounds[state].left;
            (least, most) = (least.min(ratio), most.max(ratio));
        }
        first = 0.0;
        let doubts = totals.iter().zip(&rounds).map(|(total, round)| {
            (most - least) * round.remaining / (total + least * round.remaining)
        });
        if progress.converged(if most.is_finite() { doubts.fold(0.0, f64::max) } else { most }) {
            let rests = rounds.iter().map(|round| least.midpoint(most) * round.remaining);
            return Ok(totals.iter().zip(rests).map(|(total, rest)| total + rest).collect());
        }
        progress.check(2 * moves.values.len())?;
    }
}
