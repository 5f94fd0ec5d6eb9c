//! N-gram models and the classifier, beside KenLM.

use std::fs::{self, File};
use std::io;
use std::process::Stdio;

use anyhow::{Result, ensure};
use markov_core::io::after_last_newline;
use ngram_hmm::{
    Block, Classifier, Counter, Examples, Histories, Input, Model, Options, Smoothing, generator,
};

use super::Bench;
use super::case::{Interface, Size, process_seconds};
use crate::gcide;

/// Each size, the name of its files, and the share of the dictionary's lines that it takes.
const SIZES: [(Size, &str, usize); 3] =
    [(Size::Tiny, "tiny", 10_000), (Size::Usual, "usual", 10), (Size::Large, "large", 1)];

/// The files of one size.
struct Texts<'a> {
    bench: &'a Bench<'a>,
    size: Size,
    share: usize,
    train: String,
    test: String,
    /// The sizes of the two texts, in words.
    words: [String; 2],
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let [train, test] = gcide::files()?.map(fs::read_to_string);
    let whole = [train?, test?];
    for (size, name, share) in SIZES {
        let [train, test] = ["train", "test"].map(|part| format!("{name}-{part}.txt"));
        let parts = whole
            .each_ref()
            .map(|text| text.split_inclusive('\n').step_by(share).collect::<String>());
        fs::write(bench.scratch(&train), &parts[0])?;
        fs::write(bench.scratch(&test), &parts[1])?;
        let words =
            parts.each_ref().map(|text| format!("{} words", text.split_ascii_whitespace().count()));
        let texts = Texts { bench, size, share, train, test, words };
        [3, 5].into_iter().try_for_each(|order| texts.beside_kenlm(order))?;
        texts.training()?;
        texts.uses()?;
        texts.expansion()?;
        texts.classification(&parts[0])?;
    }
    Ok(())
}

impl Texts<'_> {
    fn open(&self, name: &str) -> Result<Input<'static>> {
        Ok(Input::open(self.bench.scratch(name), None)?)
    }

    fn counter(&self, options: Options) -> Result<Counter> {
        let mut counter = Counter::new(options)?;
        counter.read_text(&mut self.open(&self.train)?)?;
        Ok(counter)
    }

    fn save(&self, options: Options, name: &str) -> Result<()> {
        Ok(self.counter(options)?.count()?.estimate()?.save(self.bench.scratch(name))?)
    }

    /// A file that is thrown away as it is written, so that no run waits for the disk.
    fn discarded(&self, name: &str) -> Result<String> {
        #[cfg(unix)]
        if !self.bench.scratch(name).exists() {
            std::os::unix::fs::symlink("/dev/null", self.bench.scratch(name))?;
        }
        Ok(name.into())
    }

    /// The time of one of KenLM's programs on the large text, if it is there.
    fn kenlm(&self, line: &str, input: Option<&str>) -> Result<Option<f64>> {
        let (program, arguments) = line.split_once(' ').unwrap_or_default();
        let peer = self.bench.peer_program(program).filter(|_| self.size == Size::Large);
        let Some(mut peer) = peer else { return Ok(None) };
        peer.args(arguments.split(' ')).stdout(Stdio::null());
        let open = |name| File::open(self.bench.scratch(name)).map(Stdio::from);
        process_seconds(|| Ok(peer.stdin(input.map_or(Ok(Stdio::null()), open)?).output()?))
            .map(Some)
    }

    fn beside_kenlm(&self, order: usize) -> Result<()> {
        let (Self { bench, size, train, test, words, .. }, options) =
            (self, Options { order, ..Options::default() });
        let features = ["text to ARPA", "text to binary", "load ARPA", "perplexity"];
        let [to_arpa, to_binary, load, perplexity] =
            features.map(|feature| format!("{feature}, order {order}"));
        if ![&to_arpa, &to_binary, &load, &perplexity].iter().any(|feature| bench.wants(feature)) {
            return Ok(());
        }
        let lmplz = format!("lmplz -o {order} -S 1G --text {train} --arpa");
        let trains = bench.wants(&to_arpa) || bench.wants(&to_binary);
        let estimating =
            if trains { self.kenlm(&format!("{lmplz} /dev/null"), None)? } else { None };
        self.save(options.clone(), "model.bin")?;
        // KenLM's order of lines costs us a sort that our own does not, so all sizes have one writer.
        if let Some(mut peer) = bench.peer_program("lmplz") {
            let arguments = lmplz.split(' ').skip(1).chain(["model.arpa", "--discount_fallback"]);
            ensure!(peer.args(arguments).output()?.status.success(), "lmplz failed");
        } else {
            self.save(options.clone(), "model.arpa")?;
        }
        let building = self.kenlm("build_binary -w after model.arpa kenlm.bin", None)?;
        let both = estimating.zip(building).map(|(first, second)| first + second);
        let peers = [("lmplz", estimating, 2.0), ("lmplz, then build_binary", both, 3.0)];
        for ((feature, name), (peer, seconds, target)) in
            [(to_arpa, "null.arpa"), (to_binary, "null.bin")].into_iter().zip(peers)
        {
            let Some(case) = bench.case(&feature, *size, &words[0]) else { continue };
            let out = self.discarded(name)?;
            case.library(|| self.save(options.clone(), &out))?;
            case.cli(&format!("ngram train {train} --order {order} -o {out}"))?;
            seconds.inspect(|&seconds| case.peer(peer, seconds, Interface::Cli, target));
        }
        if let Some(case) = bench.case(&load, *size, &words[0]) {
            case.library(|| Ok(Model::open(bench.scratch("model.arpa"))?))?;
            case.cli(&format!("ngram perplexity model.arpa {test}"))?;
            let loading = self.kenlm("query -v summary model.arpa", Some(test))?;
            loading.inspect(|&seconds| case.peer("query", seconds, Interface::Cli, 2.0));
        }
        if let Some(case) = bench.case(&perplexity, *size, &words[1]) {
            case.library(|| {
                Ok(Model::open(bench.scratch("model.bin"))?.perplexity(&mut self.open(test)?)?)
            })?;
            case.cli(&format!("ngram perplexity model.bin {test}"))?;
            if building.is_some()
                && let Some(seconds) = self.kenlm("query -v summary kenlm.bin", Some(test))?
            {
                let megabytes =
                    |name| fs::metadata(bench.scratch(name)).map(|file| file.len() / 1_000_000);
                let (theirs, ours) = (megabytes("kenlm.bin")?, megabytes("model.bin")?);
                let peer = format!("query, from {theirs} MB to our {ours} MB");
                case.peer(&peer, seconds, Interface::Cli, 2.0);
            }
        }
        for name in ["model.arpa", "model.bin", "kenlm.bin"] {
            let _ = fs::remove_file(bench.scratch(name));
        }
        Ok(())
    }

    fn training(&self) -> Result<()> {
        let (Self { bench, size, train, words, .. }, out) = (self, self.discarded("null.bin")?);
        let others = Smoothing::ALL.iter().filter(|&&one| one != Options::default().smoothing);
        let smoothed = others.map(|&smoothing| {
            let name = smoothing.name();
            (
                format!("train {name}"),
                Options { smoothing, ..Options::default() },
                format!("--smoothing {name}"),
            )
        });
        let within = Options { order: 5, memory: Some(256 << 20), ..Options::default() };
        let within = ("train order 5 in 256M".into(), within, "--order 5 --memory 256M".into());
        let pruned = Options { prune: vec![0, 1], ..Options::default() };
        let pruned = ("train and prune".into(), pruned, "--prune 0,1".into());
        for (feature, options, flags) in smoothed.chain([within, pruned]) {
            let Some(case) = bench.case(&feature, *size, &words[0]) else { continue };
            case.library(|| self.save(options.clone(), &out))?;
            case.cli(&format!("ngram train {train} {flags} -o {out}"))?;
        }
        if let Some(case) = bench.case("count", *size, &words[0]) {
            case.library(|| Ok(self.counter(Options::default())?.write_counts(&mut io::sink())?))?;
            case.cli(&format!("ngram count {train}"))?;
        }
        if let Some(case) = bench.case("merge counts", *size, &words[0]) {
            self.counter(Options::default())?
                .write_counts(&mut File::create(bench.scratch("counts"))?)?;
            case.library(|| {
                let mut counter = Counter::new(Options::default())?;
                counter.read_counts(&mut self.open("counts")?)?;
                Ok(counter.write_counts(&mut io::sink())?)
            })?;
            case.cli("ngram merge counts")?;
        }
        Ok(())
    }

    /// What a trigram model is asked, besides its perplexity.
    fn uses(&self) -> Result<()> {
        let Self { bench, size, test, words, .. } = self;
        if !["score lines", "convert to ARPA", "next word", "generate"]
            .iter()
            .any(|feature| bench.wants(feature))
        {
            return Ok(());
        }
        let name = format!("trigram-{}.bin", self.share);
        self.save(Options::default(), &name)?;
        let model = || Model::open(bench.scratch(&name));
        if let Some(case) = bench.case("score lines", *size, &words[1]) {
            case.library(|| {
                let (model, mut input, mut block, mut all) =
                    (model()?, self.open(test)?, Block::default(), Vec::new());
                let mut scorer = model.scorer();
                while input.next_block(&mut block, after_last_newline)? {
                    scorer.block(&block, |line| all.push(line.log_prob()))?;
                }
                Ok(all)
            })?;
            case.cli(&format!("ngram score {name} {test}"))?;
        }
        if let Some(case) = bench.case("convert to ARPA", *size, format!("a model of {}", words[0]))
        {
            let out = self.discarded("null.arpa")?;
            case.library(|| Ok(model()?.save(bench.scratch(&out))?))?;
            case.cli(&format!("ngram convert {name} -o {out}"))?;
        }
        if let Some(case) = bench.case("next word", *size, format!("a model of {}", words[0])) {
            case.library(|| Ok(model().map(|model| model.top(model.start(), 10))?))?;
            case.cli(&format!("ngram next {name}"))?;
        }
        // The input is the number of sentences, so the model is the same at each size.
        let (count, name) = (100_000 / self.share, "trigram-whole.bin");
        if bench.wants("generate") && !bench.scratch(name).exists() {
            let mut counter = Counter::new(Options::default())?;
            counter.read_text(&mut Input::open(&gcide::files()?[0], None)?)?;
            counter.count()?.estimate()?.save(bench.scratch(name))?;
        }
        if let Some(case) = bench.case("generate", *size, format!("{count} sentences")) {
            case.library(|| {
                let (model, mut rng) = (Model::open(bench.scratch(name))?, generator(0));
                let mut sampler = model.sampler();
                Ok((0..count)
                    .map(|_| sampler.sentence(model.start(), 1000, &mut rng).len())
                    .sum::<usize>())
            })?;
            case.cli(&format!("ngram generate {name} --count {count}"))?;
        }
        Ok(())
    }

    /// A trigram model over V words has about V³ arcs.
    fn expansion(&self) -> Result<()> {
        let words = (1e6 / self.share as f64).cbrt().round() as usize;
        let Some(case) =
            self.bench.case("expand a trigram model", self.size, format!("{words} words"))
        else {
            return Ok(());
        };
        let names =
            ('a'..='z').flat_map(|one| ['a', 'e', 'n', 's'].map(|two| format!("{one}{two}")));
        let names: Vec<_> = names.take(words).collect();
        let mut counter =
            Counter::with_words(Options::default(), names.iter().map(String::as_str))?;
        counter.read_text(&mut self.open(&self.test)?)?;
        let model = counter.train()?;
        model.save(self.bench.scratch("small.bin"))?;
        let out = self.discarded("null.bin")?;
        case.library(|| {
            let hmm = model.to_hmm(Histories::All, usize::MAX)?;
            Ok(hmm_nd::Stored::save(&hmm, self.bench.scratch(&out))?)
        })?;
        case.cli(&format!("ngram expand small.bin -o {out}")).map(drop)
    }

    /// Tells from which quarter of the dictionary a line comes.
    fn classification(&self, text: &str) -> Result<()> {
        let Self { bench, size, test, words, .. } = self;
        if !["classify train", "classify eval", "classify predict"]
            .iter()
            .any(|feature| bench.wants(feature))
        {
            return Ok(());
        }
        let lines: Vec<_> = text.lines().step_by(10).collect();
        let labelled = lines
            .iter()
            .enumerate()
            .map(|(at, line)| format!("{}\t{line}\n", 4 * at / lines.len()));
        fs::write(bench.scratch("labelled.tsv"), labelled.collect::<String>())?;
        let examples = || {
            let mut examples = Examples::default();
            examples.read(&mut self.open("labelled.tsv")?)?;
            anyhow::Ok(examples)
        };
        let train = |name: &str| {
            Ok(Classifier::train(&examples()?, Classifier::options())?.save(bench.scratch(name))?)
        };
        if let Some(case) = bench.case("classify train", *size, format!("{} lines", lines.len())) {
            let out = self.discarded("null.bin")?;
            case.library(|| train(&out))?;
            case.cli(&format!("classify train labelled.tsv -o {out}"))?;
        }
        if let Some(case) = bench.case("classify eval", *size, format!("{} lines", lines.len())) {
            train("classifier.bin")?;
            case.library(|| {
                Ok(Classifier::open(bench.scratch("classifier.bin"))?.evaluate(&examples()?))
            })?;
            case.cli("classify eval --model classifier.bin labelled.tsv")?;
        }
        if let Some(case) = bench.case("classify predict", *size, format!("{}, 4 labels", words[1]))
        {
            train("classifier.bin")?;
            case.library(|| {
                let classifier = Classifier::open(bench.scratch("classifier.bin"))?;
                let (mut input, mut block, mut sum) = (self.open(test)?, Block::default(), 0.0);
                let mut predictor = classifier.predictor();
                while input.next_block(&mut block, after_last_newline)? {
                    sum += predictor
                        .predict(block.lines().map(|line| line.text))
                        .map(|best| best.prob)
                        .sum::<f64>();
                }
                Ok(sum)
            })?;
            case.cli(&format!("classify predict --model classifier.bin {test}"))?;
        }
        Ok(())
    }
}
