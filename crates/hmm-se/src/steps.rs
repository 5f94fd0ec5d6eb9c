//! The choice of kernels for a model's transitions, made once for each sequence.

use fearless_simd::Simd;
use markov_core::trellis::{Matrix, Narrow, Step};

/// The steps of a [`Matrix`].
pub(crate) trait Steps: Copy {
    fn width(self) -> usize;
    /// Takes one column, or those of several sequences end to end.
    fn step(self, kind: Step, column: usize, input: &[f64], output: &mut [f64]);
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
    fn step(self, kind: Step, column: usize, input: &[f64], output: &mut [f64]) {
        self.1.step(self.0.level(), kind, column, input, output);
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
    fn step(self, kind: Step, _: usize, input: &[f64], output: &mut [f64]) {
        for (row, output) in output.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
            let (Self(simd, matrix), input) = (self, &input[row * WIDTH..]);
            match kind {
                Step::Forward => matrix.forward(simd, input, output),
                Step::Backward => matrix.backward(simd, input, output),
                Step::Best => matrix.best(simd, input, output),
            }
        }
    }

    #[inline(always)]
    fn best_source(self, previous: &[f64], to: usize) -> usize {
        self.1.best_source(self.0, previous, to)
    }
}
