//! The choice of smoothing, for `ngram train` and `classify train`.

use ngram_hmm::Smoothing;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    /// Interpolated modified Kneser-Ney, as KenLM has it
    #[value(aliases = ["kn", "modified-kneser-ney"])]
    KneserNey,
    /// Interpolated Witten-Bell
    #[value(alias = "wb")]
    WittenBell,
    /// A mixture of all orders, weighted as in TnT
    #[value(alias = "interpolation")]
    DeletedInterpolation,
    /// Add --k to every count
    #[value(alias = "laplace")]
    AddK,
    /// Relative frequencies, with no smoothing
    #[value(aliases = ["ml", "mle", "none"])]
    MaximumLikelihood,
}

#[derive(clap::Args)]
pub(crate) struct SmoothingArgs {
    /// How counts become probabilities
    #[arg(long, value_name = "NAME", ignore_case = true)]
    smoothing: Option<Name>,
    /// The count that add-k adds; alone, it chooses add-k [default: 1]
    #[arg(long)]
    k: Option<f64>,
}

impl SmoothingArgs {
    pub(crate) fn or(&self, default: Smoothing) -> Smoothing {
        match (self.smoothing, self.k) {
            (None, None) => default,
            (None | Some(Name::AddK), k) => Smoothing::AddK(k.unwrap_or(1.0)),
            (_, Some(_)) => bad_usage("--k goes with --smoothing add-k only"),
            (Some(Name::KneserNey), _) => Smoothing::KneserNey,
            (Some(Name::WittenBell), _) => Smoothing::WittenBell,
            (Some(Name::DeletedInterpolation), _) => Smoothing::DeletedInterpolation,
            (Some(Name::MaximumLikelihood), _) => Smoothing::MaximumLikelihood,
        }
    }
}

/// Ends the run as clap does for options that do not go together.
pub(crate) fn bad_usage(cause: impl std::fmt::Display) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{cause}\n")).exit()
}
