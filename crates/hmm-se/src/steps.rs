//! The choice of kernels for a model's transitions, made once for each sequence.

use fearless_simd::Simd;
use markov_core::trellis::{Matrix, Narrow};

/// The steps of a [`Matrix`]. All but the last take one column, or several end to end.
pub(crate) trait Steps: Copy {
    fn width(self) -> usize;
    fn forward(self, previous: &[f64], next: &mut [f64]);
    fn backward(self, next: &[f64], previous: &mut [f64]);
    fn best(self, previous: &[f64], next: &mut [f64]);
    fn best_source(self, previous: &[f64], to: usize) -> usize;
}

/// Evaluates `$body` with the steps that suit the processor and the matrix.
macro_rules! with_steps {
    ($level:expr, $matrix:expr, $steps:ident => $body:expr) => {
        $crate::steps::with_unrolled!($level, $matrix, $steps => $body).unwrap_or_else(|| {
            fearless_simd::dispatch!($level, simd => {
                let $steps = $crate::steps::Wide(simd, $matrix);
                $body
            })
        })
    };
}

/// Evaluates `$body` with steps of a constant width, if the matrix has any. That unrolls the
/// algorithms' own loops too, which are most of the time of a small model.
macro_rules! with_unrolled {
    ($level:expr, $matrix:expr, $steps:ident => $body:expr) => {
        $crate::steps::with_unrolled!($level, $matrix, $steps => $body, 4, 8, 16)
    };
    ($level:expr, $matrix:expr, $steps:ident => $body:expr, $($width:literal),+) => {
        match $matrix.width() {
            $($width => fearless_simd::dispatch!($level, simd => {
                $crate::steps::unrolled::<_, _, $width>(simd, $matrix, #[inline(always)] |$steps| $body)
            }),)+
            _ => None,
        }
    };
}

pub(crate) use {with_steps, with_unrolled};

/// Calls `user`, except on x86 before AVX2, which is too rare to be worth the time to compile.
#[inline(always)]
pub(crate) fn unrolled<'a, S: Simd, T, const WIDTH: usize>(
    simd: S,
    matrix: &'a Matrix,
    user: impl FnOnce(Unrolled<'a, S, WIDTH>) -> T,
) -> Option<T> {
    if const { size_of::<S::f64s>() > 16 || !cfg!(target_arch = "x86_64") } {
        Some(user(Unrolled(simd, matrix.narrow()?)))
    } else {
        None
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Wide<'a, S>(pub(crate) S, pub(crate) &'a Matrix);

impl<S: Simd> Steps for Wide<'_, S> {
    #[inline(always)]
    fn width(self) -> usize {
        self.1.width()
    }

    #[inline(always)]
    fn forward(self, previous: &[f64], next: &mut [f64]) {
        self.1.forward(self.0, previous, next);
    }

    #[inline(always)]
    fn backward(self, next: &[f64], previous: &mut [f64]) {
        self.1.backward(self.0, next, previous);
    }

    #[inline(always)]
    fn best(self, previous: &[f64], next: &mut [f64]) {
        self.1.best(self.0, previous, next);
    }

    #[inline(always)]
    fn best_source(self, previous: &[f64], to: usize) -> usize {
        self.1.best_source(self.0, previous, to)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Unrolled<'a, S, const WIDTH: usize>(S, Narrow<'a, WIDTH>);

impl<S: Simd, const WIDTH: usize> Steps for Unrolled<'_, S, WIDTH> {
    #[inline(always)]
    fn width(self) -> usize {
        WIDTH
    }

    #[inline(always)]
    fn forward(self, previous: &[f64], next: &mut [f64]) {
        for (column, next) in next.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
            self.1.forward(self.0, &previous[column * WIDTH..], next);
        }
    }

    #[inline(always)]
    fn backward(self, next: &[f64], previous: &mut [f64]) {
        for (column, next) in next.as_chunks::<WIDTH>().0.iter().enumerate() {
            self.1.backward(self.0, next, &mut previous[column * WIDTH..]);
        }
    }

    #[inline(always)]
    fn best(self, previous: &[f64], next: &mut [f64]) {
        for (column, next) in next.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
            self.1.best(self.0, &previous[column * WIDTH..], next);
        }
    }

    #[inline(always)]
    fn best_source(self, previous: &[f64], to: usize) -> usize {
        self.1.best_source(self.0, previous, to)
    }
}
