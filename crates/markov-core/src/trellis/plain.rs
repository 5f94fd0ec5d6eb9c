//! The default steps, an arc at a time, for a trellis whose kernels suit only some of its columns.

use super::{Real, Score, Trellis};

/// The default [`Trellis::best_step`].
#[inline(always)]
pub fn best_step<S: Score>(
    trellis: &(impl Trellis<Score = S> + ?Sized),
    column: usize,
    previous: &[S],
    next: &mut [S],
) -> f64 {
    next.fill(S::IMPOSSIBLE);
    trellis.arcs(column, |from, to, score| {
        let score = previous[from].plus(score);
        next[to] = if score > next[to] { score } else { next[to] };
    });
    S::recenter(next)
}

/// The default [`Trellis::forward_step`].
#[inline(always)]
pub fn forward_step<F: Real>(
    trellis: &(impl Trellis<Score = F> + ?Sized),
    column: usize,
    previous: &[F],
    next: &mut [F],
) -> f64 {
    next.fill(F::ZERO);
    trellis.weights(column, |from, to, weight| next[to] += previous[from] * weight)
}

/// The default [`Trellis::backward_step`].
#[inline(always)]
pub fn backward_step<F: Real>(
    trellis: &(impl Trellis<Score = F> + ?Sized),
    column: usize,
    next: &[F],
    previous: &mut [F],
) {
    previous.fill(F::ZERO);
    trellis.weights(column, |from, to, weight| previous[from] += weight * next[to]);
}
