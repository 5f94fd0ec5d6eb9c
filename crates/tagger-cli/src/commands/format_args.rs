//! The `--from` option of the commands that read tagged or untagged text.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use hmm_tagger::text::Format;

#[derive(clap::Args)]
pub(super) struct FormatArgs {
    /// The input's format [default: by its extension; otherwise a corpus goes by its first lines,
    /// and input to tag is text]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats(|_| true))]
    pub(super) from: Option<Format>,
}

/// Parses the names of the formats that `wanted` lets through.
pub(super) fn formats(wanted: fn(Format) -> bool) -> impl TypedValueParser<Value = Format> {
    let choices = Format::ALL.iter().filter(|&&format| wanted(format)).map(|format| {
        let help = match format.extensions() {
            [] => format.summary().into(),
            extensions => format!("{} (.{})", format.summary(), extensions.join(", .")),
        };
        PossibleValue::new(format.name()).help(help)
    });
    PossibleValuesParser::new(choices).try_map(|name| name.parse::<Format>())
}
