//! Steps on logarithms: slow, but no weight is too small for them.

use super::score::subtract_best;
use super::{Real, Trellis};

/// Sets each `sums[target]` to the logarithm of the sum of its terms' exponentials.
struct LogSums<'a, F> {
    peaks: &'a mut [F],
    /// Each sum as a multiple of its largest term.
    multiples: &'a mut [F],
}

impl<'a, F: Real> LogSums<'a, F> {
    fn new(sums: &'a mut [F], spare: &'a mut [F]) -> Self {
        let multiples = &mut spare[..sums.len()];
        sums.fill(F::IMPOSSIBLE);
        multiples.fill(F::ONE);
        Self { peaks: sums, multiples }
    }

    #[inline]
    fn add(&mut self, target: usize, term: F) {
        // A term further than this below the largest is lost in rounding.
        let reach = F::from_f64(50.0);
        let (peak, multiple) = (&mut self.peaks[target], &mut self.multiples[target]);
        if term > *peak + reach {
            (*peak, *multiple) = (term, F::ONE);
        } else if term > *peak {
            (*peak, *multiple) = (term, *multiple * Real::exp(*peak - term) + F::ONE);
        } else if term > *peak - reach {
            *multiple += Real::exp(term - *peak);
        }
    }

    fn finish(self) {
        for (peak, &multiple) in self.peaks.iter_mut().zip(&*self.multiples) {
            if multiple != F::ONE {
                *peak += Real::ln(multiple);
            }
        }
    }
}

/// A forward step that leaves the best state at 0. Returns what it took off, or `None` if no
/// state is possible.
pub(super) fn forward<F: Real>(
    trellis: &impl Trellis<Score = F>,
    column: usize,
    previous: &[F],
    next: &mut [F],
    spare: &mut [F],
) -> Option<F> {
    let mut sums = LogSums::new(next, spare);
    trellis.arcs(column, |from, to, score| sums.add(to, previous[from] + score));
    sums.finish();
    subtract_best(next)
}

pub(super) fn backward<F: Real>(
    trellis: &impl Trellis<Score = F>,
    column: usize,
    next: &[F],
    previous: &mut [F],
    spare: &mut [F],
) {
    let mut sums = LogSums::new(previous, spare);
    trellis.arcs(column, |from, to, score| sums.add(from, score + next[to]));
    sums.finish();
}

/// The logarithm of the total weight of a column whose best state is at 0.
pub(super) fn total<F: Real>(scores: &[F]) -> f64 {
    scores.iter().map(|score| score.to_f64().exp()).sum::<f64>().ln()
}
