//! Words, sentences and tags from raw text, scored as in the CoNLL 2018 shared task: an item is
//! right if it covers the same characters as a gold one, white space aside.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use hmm_tagger::text::read_tagged;
use hmm_tagger::{Column, Input, Tagger};
use markov_core::LabelScore;

use super::Report;

/// Each measure with its floor.
const FLOORS: [(&str, f64); 3] = [("words", 98.5), ("sentences", 78.0), ("UPOS", 94.4)];

/// Items as their first and last places in the text, with the tag where that counts.
#[derive(Default)]
struct Items {
    by_measure: [BTreeSet<(usize, usize, String)>; 3],
    /// The words so far, end to end.
    letters: String,
}

impl Items {
    fn push_sentence<'a>(&mut self, words: impl Iterator<Item = (&'a str, &'a str)>) {
        let [spans, sentences, tags] = &mut self.by_measure;
        let first = self.letters.len();
        for (word, tag) in words {
            let start = self.letters.len();
            self.letters.extend(word.split(|c: char| c.is_whitespace() || c == '\u{200b}'));
            spans.insert((start, self.letters.len(), String::new()));
            tags.insert((start, self.letters.len(), tag.into()));
        }
        sentences.insert((first, self.letters.len(), String::new()));
    }
}

pub(super) fn measure(data: &Path, part: &str, report: &mut Report) -> Result<()> {
    let path = data.join(format!("en_ewt-{part}.conllu"));
    let (mut gold, mut ours) = (Items::default(), Items::default());
    read_tagged(&mut Input::open(&path, None)?, None, Column::Upos, |sentence| {
        let tags = sentence.tags.iter().map(|tag| tag.unwrap_or_default());
        gold.push_sentence(sentence.words.iter().copied().zip(tags));
        Ok(())
    })?;
    let tagger = Tagger::english(Column::Upos);
    for paragraph in paragraphs(&Input::open(&path, None)?.read_to_string()?) {
        for sentence in tagger.tag_text(&paragraph)? {
            ours.push_sentence(sentence.iter().map(|token| (token.text, token.tag)));
        }
    }
    ensure!(gold.letters == ours.letters, "{}: the words do not spell the text", path.display());

    let mut rows = vec![["measure", "precision", "recall", "F1"].map(String::from).to_vec()];
    for (((name, floor), gold), ours) in
        FLOORS.into_iter().zip(gold.by_measure).zip(ours.by_measure)
    {
        let [gold, predicted, correct] =
            [gold.len(), ours.len(), gold.intersection(&ours).count()].map(|count| count as u64);
        let score = LabelScore { gold, predicted, correct };
        let [precision, recall] = [score.precision(), score.recall()]
            .map(|share| format!("{:.2}", 100.0 * share.unwrap_or_default()));
        let f1 = 100.0 * score.f1();
        let f1 = report.at_least(&format!("F1 of {name} from raw text"), f1, floor);
        rows.push(vec![name.into(), precision, recall, f1]);
    }
    report.section("raw-text", rows);
    Ok(())
}

/// The treebank's text, with a space between sentences unless it says that there was none.
fn paragraphs(conllu: &str) -> Vec<String> {
    let mut paragraphs = vec![String::new()];
    for sentence in conllu.split_terminator("\n\n") {
        if sentence.lines().any(|line| line.starts_with("# newpar") || line.starts_with("# newdoc"))
        {
            paragraphs.push(String::new());
        }
        let text = sentence.lines().find_map(|line| line.strip_prefix("# text = "));
        let is_joined = sentence.lines().last().is_some_and(|line| line.contains("SpaceAfter=No"));
        if let Some((paragraph, text)) = paragraphs.last_mut().zip(text) {
            paragraph.extend([text, if is_joined { "" } else { " " }]);
        }
    }
    paragraphs
}
