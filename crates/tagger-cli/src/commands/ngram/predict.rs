//! `ngram next` and `ngram generate`.

use std::io::Write;

use anyhow::Result;
use markov_core::io::composed;
use ngram_hmm::{Model, WordId};
use serde_json::json;

use super::ModelArg;
use crate::context::Context;
use crate::output::{Output, number, write_json};

#[derive(clap::Args)]
struct Prompt {
    /// The start of the sentence
    #[arg(value_name = "WORD")]
    words: Vec<String>,
}

impl Prompt {
    /// The prompt's tokens, and the context after them.
    fn read(&self, model: &Model) -> Result<(Vec<String>, ngram_hmm::Context)> {
        let (text, mut tokens) = (self.words.join(" "), Vec::new());
        model.unit().split(&composed(&text), |token| tokens.push(token.to_owned()));
        if model.unit() == ngram_hmm::Unit::Letters && text.ends_with(' ') && !tokens.is_empty() {
            tokens.push(ngram_hmm::Unit::SPACE.into());
        }
        tokens.drain(
            ..usize::from(tokens.first().is_some_and(|first| model.word(first) == WordId::START)),
        );
        let words: Vec<_> = tokens.iter().map(|token| model.word(token)).collect();
        let marked = words.iter().any(|&word| word == WordId::START || word == WordId::END);
        anyhow::ensure!(!marked, "the start of a sentence cannot hold <s> or </s>");
        Ok((tokens, model.context(&[&[WordId::START], &words[..]].concat())))
    }
}

/// List the likeliest next words and their probabilities
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli ngram next fixtures/tiny.arpa a --top 3")]
pub(super) struct Next {
    #[command(flatten)]
    model: ModelArg,
    #[command(flatten)]
    prompt: Prompt,
    /// How many words to list; 0 for all
    #[arg(short = 'k', long, value_name = "K", default_value_t = 10)]
    top: usize,
}

impl Next {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (model, mut out) = (self.model.load(context)?, Output::standard());
        let k = if self.top == 0 { usize::MAX } else { self.top };
        let top = model.top(self.prompt.read(&model)?.1, k).into_iter();
        let mut top = top.map(|(word, score)| (model.vocabulary().name(word), score));
        if context.json {
            let words = top.map(
                |(word, score)| json!({"word": word, "prob": score.prob(), "log_prob": score.ln()}),
            );
            write_json(&mut out, &json!({"words": words.collect::<Vec<_>>()}))?;
        } else {
            // The seventh digit would show the rounding of the model's logarithms.
            let rounded = |prob: f64| format!("{prob:.5e}").parse().unwrap_or(prob);
            top.try_for_each(|(word, score)| {
                writeln!(out, "{word}\t{}", number(rounded(score.prob())))
            })?;
        }
        out.finish()
    }
}

/// Draw random sentences, which go on from a prompt if there is one
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli ngram generate fixtures/tiny.arpa a --count 3 --seed 1"
)]
pub(super) struct Generate {
    #[command(flatten)]
    model: ModelArg,
    #[command(flatten)]
    prompt: Prompt,
    /// How many sentences to draw
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    count: u64,
    /// Stop a sentence after this many new tokens
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    max_length: u32,
}

impl Generate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (model, mut out) = (self.model.load(context)?, Output::standard());
        let (prompt, start) = self.prompt.read(&model)?;
        let (mut sampler, mut rng) = (model.sampler(), context.generator());
        for _ in 0..self.count {
            let drawn = sampler.sentence(start, self.max_length as usize, &mut rng);
            let drawn = drawn.into_iter().map(|word| model.vocabulary().name(word));
            let text = model.unit().join(prompt.iter().map(String::as_str).chain(drawn));
            if context.json {
                write_json(&mut out, &json!({"text": text}))?
            } else {
                writeln!(out, "{text}")?
            }
        }
        out.finish()
    }
}
