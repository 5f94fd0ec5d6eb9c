//! Tagging, training and evaluation. Models learn from the English Web Treebank and tag the Brown
//! corpus, on which nothing was tuned.

mod learning;
mod options;
mod peers;
mod plot;
mod table;
mod texts;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::{fs, io};

use anyhow::Result;
use hmm_tagger::text::{Format, Pipeline, PipelineOptions, Tokenizer};
use hmm_tagger::{Column, Input, Method, Tagger};

use self::peers::{Peer, Results};
use self::texts::{SIZES, Texts};
use super::Bench;
use super::case::{Case, Interface, Size, process_seconds};
use crate::{gcide, workspace};

const TRAIN: &str = "en_ewt-train.conllu";
const TEST: &str = "en_ewt-test.conllu";

struct Suite<'a> {
    bench: &'a Bench<'a>,
    texts: Texts,
    /// Each peer is run once for each column.
    peers: RefCell<BTreeMap<(Peer, &'static str), Option<Results>>>,
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let suite = Suite { bench, texts: Texts::write(bench)?, peers: RefCell::default() };
    if bench.wants("methods") {
        suite.run_slow_peers()?;
    }
    for method in Method::ALL {
        suite.formats(method)?;
    }
    for method in [Method::Crf, Method::Trigram] {
        suite.variants(method)?;
    }
    suite.crf_only()?;
    options::run(&suite)?;
    suite.start_up()?;
    suite.threads()?;
    learning::run(&suite)?;
    table::publish(&suite)
}

/// A `crf` tagger remembers the words that it has met, which would flatter every run but the first.
/// So the bundled one is opened again, except for a tiny input, where that would be all that is timed.
fn unused(tagger: &Tagger, size: Size) -> Result<Tagger> {
    if tagger.method() != Method::Crf || size == Size::Tiny {
        return Ok(tagger.clone());
    }
    let name = format!("crates/hmm-tagger/models/english-{}.model", tagger.column());
    Ok(Tagger::load(workspace::root().join(name))?)
}

fn tag_text(tagger: Tagger, options: &PipelineOptions, text: &str) -> Result<()> {
    let (taggers, options) = ([tagger], PipelineOptions { threads: Some(1), ..options.clone() });
    Ok(Pipeline::new(&taggers, options)
        .run(&mut Input::from_text("", text), &mut io::sink())
        .map(drop)?)
}

impl Suite<'_> {
    /// The file of a model trained on the treebank, which is made on first use.
    fn model_file(&self, method: Method, column: Column) -> Result<String> {
        let name = format!("{method}-{column}.model");
        if !self.bench.scratch(&name).exists() {
            let arguments = format!("train --method {method} --column {column} -o {name}");
            workspace::output(self.bench.command(&arguments).arg(self.bench.data(TRAIN)))?;
        }
        Ok(name)
    }

    /// A tagger, and the arguments that choose it. For `crf` that is the bundled one.
    fn model(&self, method: Method, column: Column) -> Result<(Tagger, String)> {
        if method == Method::Crf {
            return Ok((Tagger::english(column), format!("--tagset {column}")));
        }
        let name = self.model_file(method, column)?;
        Ok((Tagger::load(self.bench.scratch(&name))?, format!("--model {name}")))
    }

    /// Times one way of tagging at each size. Gives the largest case and the binary's seconds.
    fn tag(
        &self,
        feature: &str,
        (method, column): (Method, Column),
        format: Format,
        (flags, options): (&str, PipelineOptions),
    ) -> Result<Option<(Case<'_>, f64)>> {
        let mut last = None;
        for size in SIZES {
            let Some(case) = self.bench.case(feature, size, self.texts.describe(size)) else {
                break;
            };
            let ((tagger, model), file) = (self.model(method, column)?, texts::file(format, size));
            let text = fs::read_to_string(self.bench.scratch(&file))?;
            let options = PipelineOptions { from: Some(format), ..options.clone() };
            case.library(|| tag_text(unused(&tagger, size)?, &options, &text))?;
            let seconds = case.cli(&format!("tag {file} --from {format} {model} {flags}"))?.seconds;
            last = Some((case, seconds));
        }
        Ok(last)
    }

    fn formats(&self, method: Method) -> Result<()> {
        let mut from_tokens = None;
        let others = texts::formats().filter(|&format| format != Format::Tokens);
        for format in [Format::Tokens].into_iter().chain(others) {
            let (feature, model) =
                (format!("tag {method}, UPOS, {format}"), (method, Column::Upos));
            let Some((case, seconds)) = self.tag(&feature, model, format, Default::default())?
            else {
                continue;
            };
            if format == Format::Tokens {
                from_tokens = Some(seconds);
                self.compare_tagging(&case, model)?;
            } else if let Some(seconds) = from_tokens.filter(|_| format == Format::Text)
                && method == Method::Crf
            {
                case.peer("ours, from tokens", seconds, Interface::Cli, 0.5);
            }
        }
        Ok(())
    }

    fn variants(&self, method: Method) -> Result<()> {
        let (feature, model) = (format!("tag {method}, XPOS, tokens"), (method, Column::Xpos));
        if let Some((case, _)) = self.tag(&feature, model, Format::Tokens, Default::default())? {
            self.compare_tagging(&case, model)?;
        }
        let nbest = PipelineOptions { nbest: Some(5), ..PipelineOptions::default() };
        let confidence = PipelineOptions { confidence: true, ..PipelineOptions::default() };
        for way in [("--nbest 5", nbest), ("--confidence", confidence)] {
            let feature = format!("tag {method}, UPOS, {}", way.0);
            self.tag(&feature, (method, Column::Upos), Format::Tokens, way)?;
        }
        Ok(())
    }

    /// Options whose work is the same for any method, and text that `crf` was never profiled on.
    fn crf_only(&self) -> Result<()> {
        let unicode =
            PipelineOptions { tokenizer: Some(Tokenizer::Unicode), ..PipelineOptions::default() };
        let keep = PipelineOptions { keep_tags: true, ..PipelineOptions::default() };
        for (format, way) in [
            (Format::Text, ("--tokenizer unicode", unicode)),
            (Format::Conllu, ("--keep-tags", keep)),
        ] {
            self.tag(
                &format!("tag crf, UPOS, {}", way.0),
                (Method::Crf, Column::Upos),
                format,
                way,
            )?;
        }
        let Some(case) =
            self.bench.case("tag crf, UPOS, other text", Size::Large, "GCIDE, a million words")
        else {
            return Ok(());
        };
        let whole = fs::read_to_string(&gcide::files()?[0])?;
        let text: String = whole.split_inclusive('\n').step_by(5).collect();
        fs::write(self.bench.scratch("gcide"), &text)?;
        case.cli("tag gcide --from tokens --tagset upos")?;
        if let Some(speed) = self.rustling_speed("gcide")? {
            let seconds = text.split_ascii_whitespace().count() as f64 / speed;
            case.peer(Peer::Rustling.title(), seconds, Interface::Cli, 2.0);
        }
        Ok(())
    }

    fn compare_tagging(&self, case: &Case, (method, column): (Method, Column)) -> Result<()> {
        let targets: &[_] = match (method, column) {
            (Method::Crf, Column::Upos) => &[(Peer::Rustling, 10.0), (Peer::Crfsuite, 2.0)],
            (Method::Crf, Column::Xpos) => &[(Peer::Rustling, 25.0)],
            (Method::Trigram, Column::Upos) => &[(Peer::Rustling, 2.0), (Peer::Hunpos, 12.0)],
            (Method::Trigram, Column::Xpos) => &[(Peer::Rustling, 5.0)],
            _ => &[(Peer::Rustling, 2.0)],
        };
        for &(peer, target) in targets {
            if let Some(results) = self.peer(peer, column)? {
                let seconds = self.texts.tokens(Size::Large) as f64 / results.tokens_per_second;
                case.peer(peer.title(), seconds, Interface::Cli, target);
            }
        }
        Ok(())
    }

    fn start_up(&self) -> Result<()> {
        let Some(case) = self.bench.case("start-up", Size::Tiny, "one sentence") else {
            return Ok(());
        };
        case.cli(&format!("tag {}", texts::file(Format::Text, Size::Tiny)))?;
        let seconds = process_seconds(|| Ok(self.bench.command("--version").output()?))?;
        case.peer("our `--version`", seconds, Interface::Cli, 0.2);
        Ok(())
    }

    fn threads(&self) -> Result<()> {
        for format in [Format::Tokens, Format::Text] {
            let feature = format!("two threads, {format}");
            let Some(case) = self.bench.case(&feature, Size::Large, "GCIDE, 5 million words")
            else {
                continue;
            };
            let [file, _] = gcide::files()?;
            let tag = format!("tag {} --from {format}", shlex::try_quote(&file.to_string_lossy())?);
            case.cli(&format!("{tag} --threads 2"))?;
            case.peer("ours, on one thread", self.seconds(&tag)?, Interface::Cli, 1.8);
        }
        Ok(())
    }

    /// The best time of the binary, outside any row.
    fn seconds(&self, arguments: &str) -> Result<f64> {
        let mut command = self.bench.command(arguments);
        process_seconds(|| Ok(command.stdout(std::process::Stdio::null()).output()?))
    }

    /// The path of a corpus, as an argument.
    fn corpus(&self, name: &str) -> Result<String> {
        Ok(shlex::try_quote(&self.bench.data(name).to_string_lossy())?.into_owned())
    }
}
