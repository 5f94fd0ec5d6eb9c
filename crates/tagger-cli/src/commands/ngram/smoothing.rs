//! The choice of smoothing, for `ngram train` and `classify train`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ngram_hmm::Smoothing;

use crate::commands::conflict;

#[derive(clap::Args)]
pub(crate) struct SmoothingArgs {
    /// How counts become probabilities; c is a count, C their sum after a context, T the number of
    /// words seen there, and V of all words
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = smoothings())]
    smoothing: Option<Smoothing>,
    /// The smoothing's constant, if it has one; alone, it chooses add-k
    #[arg(long)]
    k: Option<f64>,
}

impl SmoothingArgs {
    pub(crate) fn or(&self, default: Smoothing) -> Smoothing {
        let Some(k) = self.k else { return self.smoothing.unwrap_or(default) };
        let chosen = self.smoothing.map_or(Some(Smoothing::AddK(k)), |named| named.with_k(k));
        chosen.unwrap_or_else(|| {
            let with_k = Smoothing::ALL.iter().filter(|smoothing| smoothing.k().is_some());
            let names: Vec<_> = with_k.map(|smoothing| smoothing.name()).collect();
            conflict(format!("--k goes with --smoothing {} only", names.join(" or ")))
        })
    }
}

fn smoothings() -> impl TypedValueParser<Value = Smoothing> {
    let choices = Smoothing::ALL.iter().map(|smoothing| {
        let k = smoothing.k().map(|k| format!(" [default --k: {k}]")).unwrap_or_default();
        let help = format!("{}{k}", smoothing.summary());
        PossibleValue::new(smoothing.name()).aliases(smoothing.aliases()).help(help)
    });
    PossibleValuesParser::new(choices).try_map(|name| name.parse::<Smoothing>())
}
