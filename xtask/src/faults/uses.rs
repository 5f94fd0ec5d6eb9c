//! Reading a file through the libraries, and putting the result to all its uses. An error means
//! that the file was refused; once it is read, any answer will do, short of a crash.

use std::hint::black_box;
use std::io::sink;
use std::path::Path;

use anyhow::Result;
use hmm_convert::{Form, Model};
use hmm_nd::Nondeterministic;
use hmm_se::prelude::*;
use hmm_se::{GaussianHmm, Syntax, Trainable};
use hmm_tagger::text::{Format, Pipeline, PipelineOptions};
use hmm_tagger::{Column, Corpus, Lexicon, Method, Tagger, TrainOptions, WordBuffer};
use markov_core::chain::{Chain, Fasta, Graph, Links, RankOptions, ReadOptions};
use markov_core::hmm::FitOptions;
use markov_core::io::Input;
use markov_core::model_file::ModelReader;
use markov_core::{Normalization, generator};
use ngram_hmm::{Classifier, Counter, Examples, Histories, Options};

const WORDS: [&str; 7] = ["We", "like", "the", "fly", "café", "Unheard", "x"];
const BUDGET: usize = 10_000;

/// Computes each value, and does not let the compiler skip it.
macro_rules! try_all {
    ($($value:expr),+ $(,)?) => {{ $(let _ = black_box($value);)+ }};
}

fn open(path: &Path) -> Result<Input<'static>> {
    Ok(Input::open(path, None)?)
}

pub(super) fn text(path: &Path, format: Format) -> Result<()> {
    let taggers = [Column::Xpos, Column::Upos].map(Tagger::english);
    let plain = PipelineOptions { from: Some(format), threads: Some(1), ..Default::default() };
    let tag =
        |options| Ok(Pipeline::new(&taggers[..1], options).run(&mut open(path)?, &mut sink())?);
    for to in [Format::Slash, Format::Vertical, Format::Conllu, Format::Jsonl] {
        try_all!(tag(PipelineOptions { to: Some(to), skip_errors: true, ..plain.clone() }));
    }
    let full =
        PipelineOptions { nbest: Some(2), confidence: true, keep_tags: true, ..plain.clone() };
    try_all!(Pipeline::new(&taggers[1..], full).run(&mut open(path)?, &mut sink()));
    try_all!(Corpus::new(Column::Upos).read(&mut open(path)?, None));
    tag(plain)
}

pub(super) fn lexicon(path: &Path) -> Result<()> {
    let lexicon = Lexicon::read(&mut open(path)?)?;
    let options =
        TrainOptions { method: Method::Bigram, lexicon: Some(&lexicon), ..Default::default() };
    use_tagger(&Tagger::train(&Corpus::new(Column::Upos), &options)?);
    Ok(())
}

pub(super) fn tagger(path: &Path) -> Result<()> {
    use_tagger(&Tagger::load(path)?);
    Ok(())
}

fn use_tagger(tagger: &Tagger) {
    try_all!(tagger.rules(), tagger.facts(), tagger.write(&mut sink()));
    // A model that knows only some words has no tagging for the rest.
    for words in [&WORDS[..], &WORDS[1..4], &WORDS[6..]] {
        try_all!(tagger.tag(words), tagger.explain(words, 3));
        try_all!(tagger.worker().confidence(WordBuffer::default().fill(words), &[]));
    }
}

pub(super) fn hmm(path: &Path) -> Result<()> {
    use_discrete(&Model::load(path)?);
    try_all!(tagger(path));
    Ok(())
}

pub(super) fn openfst(path: &Path) -> Result<()> {
    let arcs = Nondeterministic::read_openfst(&mut open(path)?, None, Normalization::Weights)?;
    try_all!(arcs.write_openfst(&mut sink()));
    use_discrete(&arcs.into());
    Ok(())
}

pub(super) fn gaussian(path: &Path) -> Result<()> {
    let model = GaussianHmm::load(path)?;
    try_all!(model.to_text(Syntax::Toml));
    use_hmm(&model);
    Ok(())
}

fn use_discrete(model: &Model) {
    try_all!(model.likeliest(3, 3), model.to_text(Syntax::Toml));
    for other in Form::ALL.iter().filter_map(|&form| model.convert(form, BUDGET).ok()) {
        try_all!(hmm_convert::difference(model, &other, hmm_convert::DEFAULT_TOLERANCE));
    }
    use_hmm(model);
}

fn use_hmm(model: &(impl Generative + Trainable)) {
    let drawn = model.sample(5, &mut generator(0));
    let seen = &drawn.observations[..];
    try_all!(model.score(seen), model.viterbi(seen), model.k_best(seen, 3), model.posteriors(seen));
    try_all!(model.joint_prob(seen, &drawn.states));
    try_all!(model.fit(&[seen], &FitOptions { max_iterations: 2, ..Default::default() }));
}

pub(super) fn chain(path: &Path) -> Result<()> {
    let chain = match ModelReader::recognizes(path) {
        true => Chain::load(path)?,
        false => Chain::read(&mut open(path)?, &ReadOptions::default())?,
    };
    let walk: Vec<_> = chain.sampler().walk(&mut generator(0)).take(5).collect();
    try_all!(chain.log_prob(&walk), chain.hitting_times(&walk), chain.distribution_after(9));
    try_all!(chain.stationary(), chain.classes().absorption(), chain.likeliest(3, 3));
    try_all!(chain.to_text(Syntax::Toml));
    Ok(())
}

fn graph(input: &mut Input) -> Result<Graph> {
    Ok(Graph::new(Links::read(input, &ReadOptions::default())?)?)
}

pub(super) fn edges(path: &Path) -> Result<()> {
    try_all!(chain(path), graph(&mut open(path)?)?.pagerank(&RankOptions::default()));
    Ok(())
}

pub(super) fn teleport(path: &Path) -> Result<()> {
    let graph = graph(&mut Input::from_text("edges", "home café\ncafé news\n"))?;
    try_all!(graph.read_teleport(&mut open(path)?)?);
    Ok(())
}

pub(super) fn fasta(path: &Path) -> Result<()> {
    Ok(Fasta::new(&mut open(path)?).try_for_each(|record| record.map(drop))?)
}

pub(super) fn ngrams(path: &Path) -> Result<()> {
    use_ngrams(&ngram_hmm::Model::open(path)?);
    Ok(())
}

pub(super) fn sentences(path: &Path) -> Result<()> {
    let mut counter = Counter::new(Options::default())?;
    counter.read_text(&mut open(path)?)?;
    use_ngrams(&counter.train()?);
    Ok(())
}

pub(super) fn counts(path: &Path) -> Result<()> {
    let mut counter = Counter::new(Options { order: 2, ..Options::default() })?;
    counter.read_counts(&mut open(path)?)?;
    use_ngrams(&counter.train()?);
    Ok(())
}

fn use_ngrams(model: &ngram_hmm::Model) {
    try_all!(model.score("a the café lengthy-word"), model.top(model.start(), 3));
    try_all!(model.sampler().sentence(model.start(), 9, &mut generator(0)).len());
    try_all!(model.to_hmm(Histories::Known, BUDGET));
}

pub(super) fn labelled(path: &Path) -> Result<()> {
    let mut examples = Examples::default();
    examples.read(&mut open(path)?)?;
    try_all!(Classifier::train(&examples, Classifier::options())?.evaluate(&examples));
    Ok(())
}

pub(super) fn classifier(path: &Path) -> Result<()> {
    try_all!(Classifier::open(path)?.predict("ab ba café"));
    Ok(())
}
