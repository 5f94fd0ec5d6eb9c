//! Exported models under OpenFst's own algorithms, and what its printer gives back.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use hmm_convert::{DEFAULT_BUDGET, Generative, Hmm, Model, Nondeterministic, difference};
use markov_core::Normalization;
use markov_core::io::Input;

use crate::workspace;

const MODELS: [&str; 6] = [
    "deterministic",
    "two-starts-two-arcs",
    "two-arcs-transitions",
    "two-states",
    "tomato",
    "flies",
];

/// OpenFst's tropical weights are single precision, and it prints nine digits.
const TOLERANCE: f64 = 1e-6;

const TABLES: &str = "--isymbols=symbols --osymbols=symbols";

pub(super) fn run(scratch: &Path) -> Result<()> {
    which::which("fstcompile").context("install OpenFst's tools, such as Debian's libfst-tools")?;
    for name in MODELS {
        let model = Model::load(workspace::root().join(format!("fixtures/{name}.toml")))?;
        let arcs = model.to_arcs(DEFAULT_BUDGET)?;
        arcs.write_openfst(&mut File::create(scratch.join("model.txt"))?)?;
        arcs.write_openfst_symbols(&mut File::create(scratch.join("symbols"))?)?;
        check_strings(&arcs, scratch).and_then(|()| check_import(&model, scratch)).context(name)?;
    }
    println!("openfst: scores, best paths and round trips of {} models agree", MODELS.len());
    Ok(())
}

fn shell(script: &str, scratch: &Path) -> Result<String> {
    workspace::output(Command::new("sh").args(["-c", script]).current_dir(scratch))
}

/// The log semiring sums a string's paths, and the tropical one takes the best.
fn check_strings(model: &Nondeterministic, scratch: &Path) -> Result<()> {
    let mut rng = markov_core::generator(0);
    for length in [1, 4, 30] {
        let string = model.sample(length, &mut rng).observations;
        let names = string.iter().map(|&symbol| model.symbols().name(symbol)).enumerate();
        let arcs: String =
            names.map(|(at, name)| format!("{at} {} {name} {name}\n", at + 1)).collect();
        fs::write(scratch.join("string.txt"), format!("{arcs}{}\n", string.len()))?;
        for (semiring, ours) in
            [("log64", model.score(&string)?), ("standard", model.viterbi(&string)?.log_prob)]
        {
            let compile = format!("fstcompile --arc_type={semiring} {TABLES}");
            let script = format!(
                "{compile} model.txt model.fst && {compile} string.txt | fstcompose - model.fst | \
                 fsttopsort | fstshortestdistance --reverse --delta=1e-12"
            );
            let distances = shell(&script, scratch)?;
            let theirs: f64 =
                distances.split_whitespace().nth(1).context("no distance")?.parse()?;
            let agree = (theirs + ours.ln()).abs() <= TOLERANCE * theirs.max(1.0);
            ensure!(
                agree,
                "{semiring}, {length} symbols: ours {}, OpenFst's {}",
                ours.ln(),
                -theirs
            );
        }
    }
    Ok(())
}

fn check_import(model: &Model, scratch: &Path) -> Result<()> {
    let printers = [
        "fstprint".to_owned(),
        "fstprint --acceptor".to_owned(),
        format!("fstrmepsilon | fstprint {TABLES}"),
    ];
    for printer in printers {
        let text =
            shell(&format!("fstcompile --arc_type=log64 {TABLES} model.txt | {printer}"), scratch)?;
        let (mut text, mut table) =
            (Input::from_text(&printer, &text), Input::open(scratch.join("symbols"), None)?);
        let back = Nondeterministic::read_openfst(
            &mut text,
            Some(&mut table),
            Normalization::Probabilities,
        )?;
        let witness = difference(model, &back.into(), TOLERANCE)?;
        ensure!(witness.is_none(), "after {printer}: {witness:?}");
    }
    Ok(())
}
