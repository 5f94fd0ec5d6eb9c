//! What the commands that read a sentence on each line have to say of their input.

use markov_core::io::{FileError, Input};

/// Refuses CoNLL-U, whose columns would pass for words.
pub(super) fn sentences(mut input: Input<'_>) -> Result<Input<'_>, FileError> {
    let mut rows = input.peek()?.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let first_word = |row: &str| row.starts_with("1\t") || row.starts_with("1-");
    if rows.next().is_some_and(|row| first_word(row) && row.matches('\t').count() == 9) {
        return Err(input.error("this is CoNLL-U; give plain text with a sentence on each line"));
    }
    Ok(input)
}

/// A blank line may be layout or an empty sentence, and the figures differ.
pub(super) fn warn_of_blank_lines(skipped: u64) {
    if skipped > 0 {
        tracing::warn!(
            "blank lines skipped: {skipped}; with --blank-lines each is an empty sentence, as in KenLM"
        );
    }
}
