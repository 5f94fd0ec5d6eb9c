//! Lexicons, other kinds of model, and explanations.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::Result;
use hmm_tagger::text::{Format, PipelineOptions};
use hmm_tagger::{Column, Corpus, Input, Lexicon, Method, Tagger, TrainOptions};

use super::texts::{self, SIZES};
use super::{Suite, TRAIN, unused};
use crate::workspace;

pub(super) fn run(suite: &Suite) -> Result<()> {
    let (bench, english) = (suite.bench, Tagger::english(Column::Upos));
    let treebank = texts::read(&bench.data(TRAIN), Column::Upos)?;
    let mut legal = BTreeMap::<_, BTreeSet<_>>::new();
    for (word, tag) in treebank.iter().flatten() {
        legal.entry(word.as_str()).or_default().insert(tag.as_str());
    }
    let entries = legal
        .into_iter()
        .map(|(word, tags)| format!("{word}\t{}\n", Vec::from_iter(tags).join("\t")));
    fs::write(bench.scratch("lexicon.tsv"), entries.collect::<String>())?;
    let lexicon =
        || anyhow::Ok(Lexicon::read(&mut Input::open(bench.scratch("lexicon.tsv"), None)?)?);

    let pairs = treebank.iter().map(|sentence| {
        let words = sentence.iter().map(|(word, tag)| format!("{}/{tag} ", word.replace(' ', "_")));
        words.collect::<String>() + "\n"
    });
    fs::write(bench.scratch("labelled"), pairs.collect::<String>())?;
    workspace::output(&mut bench.command("hmm fit --labelled -i labelled -o hmm.bin"))?;

    for size in SIZES {
        let (file, input) = (texts::file(Format::Tokens, size), suite.texts.describe(size));
        let text = fs::read_to_string(bench.scratch(&file))?;
        let options = PipelineOptions { from: Some(Format::Tokens), ..PipelineOptions::default() };
        if let Some(case) = bench.case("tag crf, UPOS, --lexicon", size, &input) {
            case.library(|| {
                super::tag_text(unused(&english, size)?.with_lexicon(&lexicon()?)?, &options, &text)
            })?;
            case.cli(&format!("tag {file} --from tokens --tagset upos --lexicon lexicon.tsv"))?;
        }
        if let Some(case) =
            bench.case("train on a lexicon and untagged text, 2 passes", size, &input)
        {
            case.library(|| {
                let (mut corpus, lexicon) = (Corpus::new(Column::Upos), lexicon()?);
                corpus.read(&mut Input::from_text("", &text), Some(Format::Tokens))?;
                let options = TrainOptions {
                    method: Method::Trigram,
                    passes: Some(2),
                    lexicon: Some(&lexicon),
                    ..TrainOptions::default()
                };
                Ok(Tagger::train(&corpus, &options)?)
            })?;
            case.cli(&format!(
                "train {file} --from tokens --lexicon lexicon.tsv --passes 2 -o trained.model"
            ))?;
        }
        // An HMM with no smoothing can tag only the text that it was counted from.
        let seen = texts::sample(&treebank, size).map(|sentence| {
            sentence.iter().map(|(word, _)| word.replace(' ', "_") + " ").collect::<String>() + "\n"
        });
        let seen: String = seen.collect();
        if let Some(case) = bench.case(
            "tag with a model from `hmm fit`",
            size,
            format!("EWT, {} tokens", seen.split_ascii_whitespace().count()),
        ) {
            fs::write(bench.scratch("seen"), &seen)?;
            case.library(|| {
                super::tag_text(Tagger::load(bench.scratch("hmm.bin"))?, &options, &seen)
            })?;
            case.cli("tag seen --from tokens --model hmm.bin")?;
        }
    }
    let text = fs::read_to_string(bench.scratch(&texts::file(Format::Tokens, SIZES[1])))?;
    // It takes one sentence, so no input is large.
    for (size, count) in SIZES.into_iter().zip([2, 25]) {
        if let Some(case) = bench.case("explain", size, format!("{count} words")) {
            let words: Vec<_> = text.split_ascii_whitespace().take(count).collect();
            case.library(|| Ok(unused(&english, SIZES[2])?.explain(&words, 3)?))?;
            case.cli(&format!(
                "explain --tagset upos --tokens {}",
                shlex::try_quote(&words.join(" "))?
            ))?;
        }
    }
    Ok(())
}
