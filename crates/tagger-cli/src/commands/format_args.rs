//! The `--from` option of the commands that read tagged or untagged text.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hmm_tagger::text::Format;

#[derive(clap::Args)]
pub(super) struct FormatArgs {
    /// The input's format [default: by the extension .conllu, .tsv or .jsonl; otherwise a corpus
    /// goes by its first lines, and input to tag is text]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats(|_| true))]
    pub(super) from: Option<Format>,
}

/// Parses the names of the formats that `wanted` lets through.
pub(super) fn formats(wanted: fn(Format) -> bool) -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL.iter().filter(|&&format| wanted(format)).map(|format| format.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>())
}
