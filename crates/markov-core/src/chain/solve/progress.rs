//! When an iteration may stop, and when it should give up.

use crate::chain::ChainError;

/// The relative error at which each entry of an answer counts as found.
const TOLERANCE: f64 = 1e-11;

/// The most transitions that one iteration may visit: a minute or two of work.
const MAX_WORK: usize = 1 << 35;

/// The rounds over which the rate of convergence is measured.
const WINDOW: usize = 12;

/// The history of an iteration's error.
#[derive(Default)]
pub(super) struct Progress {
    errors: Vec<f64>,
    /// The round at which the method last changed.
    changed: usize,
}

impl Progress {
    /// Notes a round's error, and tells whether it is small enough.
    pub(super) fn converged(&mut self, error: f64) -> bool {
        self.errors.push(error);
        tracing::trace!("round {}: relative error up to {error:.2e}", self.errors.len());
        error <= TOLERANCE
    }

    /// Notes that the method has changed.
    pub(super) fn change_pace(&mut self) {
        self.changed = self.errors.len();
    }

    /// How many more rounds the present method would take; 0 until that shows.
    pub(super) fn rounds_left_on_pace(&self) -> f64 {
        if self.errors.len() > self.changed + WINDOW { self.rounds_left(WINDOW) } else { 0.0 }
    }

    /// How many more rounds it would take at the pace of the last `window`.
    fn rounds_left(&self, window: usize) -> f64 {
        let [.., last] = self.errors[..] else { return 0.0 };
        let Some(before) = self.errors.len().checked_sub(window + 1) else { return 0.0 };
        let gain = (self.errors[before] / last).ln() / window as f64;
        if gain > 0.0 { (last / TOLERANCE).ln() / gain } else { f64::INFINITY }
    }

    /// Fails once the work allowed is spent, or a tenth of it is and the rest would clearly not do.
    pub(super) fn check(&self, work_per_round: usize) -> Result<(), ChainError> {
        let (done, allowed) = (self.errors.len(), (MAX_WORK / work_per_round).clamp(100, 10_000));
        if done < allowed
            && (done < (allowed / 10).max(self.changed + 2 * WINDOW)
                || self.rounds_left(done / 2) < 2.0 * allowed as f64)
        {
            return Ok(());
        }
        Err(ChainError::NotConverged { iterations: done, error: self.errors[done - 1] })
    }
}
