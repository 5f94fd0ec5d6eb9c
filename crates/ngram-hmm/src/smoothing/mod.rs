//! One file for each smoothing. A new one has a [`Rule`] and a [`Method`] called `METHOD`, and gets
//! a `mod` line and a row here.

mod add_k;
mod choice;
mod deleted_interpolation;
mod kneser_ney;
mod maximum_likelihood;
mod rule;
mod witten_bell;

pub(crate) use rule::Rule;
use rule::{Method, in_proportion};

use crate::estimate::{Seen, Statistics};

macro_rules! smoothings {
    ($($variant:ident $(($k:ident: $type:ty = $usual:literal))? in $file:ident: $summary:literal,)*) => {
        /// How counts become probabilities. Below, c is a count, C the sum of the counts after a
        /// context, T the number of different words there, and V the number of all words.
        ///
        /// ```
        /// use ngram_hmm::Smoothing;
        ///
        /// assert_eq!("Laplace".parse::<Smoothing>()?.with_k(0.5), Some(Smoothing::AddK(0.5)));
        /// # Ok::<(), ngram_hmm::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Smoothing {
            $(#[doc = $summary] $variant $(($type))?,)*
        }

        impl Smoothing {
            /// Every smoothing, with its usual k if it has one.
            pub const ALL: &[Self] = &[$(Self::$variant $(($usual))?),*];

            /// The method, its summary, and its k.
            fn parts(&mut self) -> (&'static Method, &'static str, Option<&mut f64>) {
                match self {
                    $(Self::$variant $(($k))? => (&$file::METHOD, $summary, None $(.or(Some($k)))?),)*
                }
            }
        }
    };
}

smoothings! {
    KneserNey in kneser_ney: "Interpolated modified Kneser-Ney, as KenLM has it",
    WittenBell in witten_bell: "c / (C + T), and the rest to the shorter context",
    DeletedInterpolation in deleted_interpolation: "A mixture of all orders, weighted as in TnT",
    AddK(k: f64 = 1.0) in add_k: "(c + k) / (C + kV)",
    MaximumLikelihood in maximum_likelihood: "c / C, so that what was not seen is impossible",
}
