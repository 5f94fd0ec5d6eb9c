//! Every `hmm` command, on each form of model.

mod others;

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufWriter, sink};

use anyhow::{Result, bail, ensure};
use hmm_convert::{DEFAULT_BUDGET, DEFAULT_TOLERANCE, Form, Model, difference};
use hmm_nd::{Discrete, FitOptions, Generative, Hmm, Nondeterministic, SymbolId, Trainable};
use hmm_se::{Categorical, StateHmm, Transitions};
use markov_core::hmm::Frozen;
use markov_core::io::Input;
use markov_core::{Alphabet, Normalization, generator};
use rand::RngExt;

use super::Bench;
use super::case::{Interface, Size, process_seconds};

const STATES: usize = 24;
const SYMBOLS: usize = 40;
const LENGTH: usize = 25;

pub(super) fn run(bench: &Bench) -> Result<()> {
    for (size, lines) in [(Size::Tiny, 1), (Size::Usual, 2000), (Size::Large, 20_000)] {
        for form in Form::ALL {
            sequences(bench, &random_model(bench, form, STATES, SYMBOLS)?, size, lines)?;
        }
        uneven_posteriors(bench, size, lines)?;
        others::gaussian(bench, size, lines)?;
        others::new_models(bench, size)?;
    }
    for (size, symbols) in [(Size::Tiny, 2), (Size::Usual, 100), (Size::Large, 1000)] {
        for form in Form::ALL {
            whole_model(bench, &random_model(bench, form, STATES, symbols)?, size)?;
        }
    }
    for (size, states) in [(Size::Tiny, 3), (Size::Usual, 10_000), (Size::Large, 100_000)] {
        sparse(bench, size, states)?;
    }
    for (size, states) in [(Size::Tiny, 3), (Size::Usual, 12), (Size::Large, 120)] {
        ring(states)?.save(bench.scratch("model"))?;
        if let Some(case) = bench.case("draw as SVG", size, format!("a ring of {states} states")) {
            case.not_linear();
            case.cli("hmm draw model --format svg")?;
        }
    }
    beside_openfst(bench)
}

/// A model with every arc, saved as `model`.
fn random_model(bench: &Bench, form: Form, states: usize, symbols: usize) -> Result<Model> {
    let transitions = Transitions::uniform((0..states).map(|state| format!("s{state}")).collect())?;
    let symbols = (0..symbols).map(|symbol| format!("w{symbol}")).collect();
    let uniform = Model::from(StateHmm::new(transitions, Categorical::uniform(symbols, states)?)?);
    let model = uniform.convert(form, DEFAULT_BUDGET)?.randomized(
        &[],
        Frozen::default(),
        &mut generator(1),
    );
    model.save(bench.scratch("model"))?;
    Ok(model)
}

fn ring(states: usize) -> Result<Model> {
    let arcs = (0..states).flat_map(|from| {
        let stay = 0.2 + 0.6 * from as f64 / states as f64;
        [("a", from + 1, 1.0 - stay), ("b", from, stay)].map(|(symbol, to, prob)| {
            (from.to_string(), symbol.to_owned(), (to % states).to_string(), prob)
        })
    });
    Ok(Nondeterministic::from_names([("0".to_owned(), 1.0)], arcs)?.into())
}

/// Random sequences, saved as `input`.
fn samples(
    bench: &Bench,
    model: &Model,
    lines: usize,
    length: usize,
) -> Result<Vec<Vec<SymbolId>>> {
    let mut rng = generator(2);
    let data: Vec<_> = (0..lines).map(|_| model.sample(length, &mut rng).observations).collect();
    write_lines(bench, "input", &data, model.symbols())?;
    Ok(data)
}

fn write_lines<Id: Copy + From<u32> + Into<u32>>(
    bench: &Bench,
    file: &str,
    lines: &[Vec<Id>],
    names: &Alphabet<Id>,
) -> Result<()> {
    let line =
        |ids: &Vec<Id>| Vec::from_iter(ids.iter().map(|&id| names.name(id))).join(" ") + "\n";
    Ok(fs::write(bench.scratch(file), lines.iter().map(line).collect::<String>())?)
}

fn time(
    bench: &Bench,
    (feature, size, input): (&str, Size, &str),
    arguments: &str,
    call: impl FnMut() -> Result<()>,
) -> Result<()> {
    if let Some(case) = bench.case(feature, size, input) {
        case.library(call)?;
        case.cli(&format!("hmm {arguments}"))?;
        if arguments.starts_with("posterior") || arguments.starts_with("filter") {
            case.beside_copy(&format!("hmm {arguments}"), &["model", "input"])?;
        }
    }
    Ok(())
}

fn keep<T, E: Into<anyhow::Error>>(result: Result<T, E>) -> Result<()> {
    result.map(|value| drop(black_box(value))).map_err(Into::into)
}

fn sequences(bench: &Bench, model: &Model, size: Size, lines: usize) -> Result<()> {
    let (data, mut worker) = (samples(bench, model, lines, LENGTH)?, model.worker());
    let input = format!("{lines} × {LENGTH} symbols");
    let whole = |name: &str, arguments: &str, call: &mut dyn FnMut() -> Result<()>| {
        let feature = format!("{name}, {}", model.form());
        time(bench, (&feature, size, &input), arguments, &mut *call)?;
        // This form's inference is the quickest, so it shows the cost of printing most.
        if model.form() == Form::StateEmissions {
            let (feature, arguments) = (feature + ", JSON", format!("{arguments} --json"));
            time(bench, (&feature, size, &input), &arguments, call)?;
        }
        Ok(())
    };
    let each = |name: &str, command: &str, call: &mut dyn FnMut(&[SymbolId]) -> Result<()>| {
        whole(name, &format!("{command} model -i input"), &mut || {
            data.iter().try_for_each(|string| call(string))
        })
    };
    whole("score", "score model -i input", &mut || {
        worker.score_each(&data, |score| drop(black_box(score)));
        Ok(())
    })?;
    // The command prints each path's posterior, which takes the score too.
    whole("decode", "decode model -i input", &mut || {
        worker.score_each(&data, |score| drop(black_box(score)));
        worker.viterbi_each(&data, |path| drop(black_box(path)));
        Ok(())
    })?;
    whole("posterior", "posterior model -i input", &mut || {
        worker.posteriors_each(&data, |shares| drop(black_box(shares)));
        Ok(())
    })?;
    each("5 best", "decode --nbest 5", &mut |string| keep(worker.k_best(string, 5)))?;
    each("filter", "filter", &mut |string| {
        let mut filter = model.filter();
        keep(string.chunks(1).try_for_each(|symbol| filter.push(symbol)))
    })?;
    each("predict", "predict", &mut |string| {
        let mut filter = model.filter();
        keep(filter.push(string).map(|()| filter.predict()))
    })?;
    let options = FitOptions { max_iterations: 2, ..FitOptions::default() };
    whole("fit, 2 steps", "fit model -i input --iterations 2 -o out", &mut || {
        keep(model.fit(&data, &options))
    })?;
    whole("sample", &format!("sample model --length {LENGTH} --count {lines}"), &mut || {
        let mut rng = generator(0);
        (0..lines).for_each(|_| drop(black_box(model.sample(LENGTH, &mut rng))));
        Ok(())
    })?;
    if model.form() == Form::Nondeterministic {
        let top = lines.div_ceil(4);
        let arguments = format!("enumerate model --length 3 --top {top}");
        time(bench, ("enumerate", size, &format!("{top} strings")), &arguments, || {
            keep(model.likeliest(3, top))
        })?;
    }
    let mut rng = generator(3);
    let paths: Vec<_> = (0..lines).map(|_| model.sample(LENGTH, &mut rng).states).collect();
    write_lines(bench, "paths", &paths, model.states())?;
    whole("path", "path model -i paths", &mut || {
        paths.iter().try_for_each(|path| keep(worker.path_prob(path)))
    })
}

/// Shares that are mostly tiny, or mostly 0, make other text than those of a random model.
fn uneven_posteriors(bench: &Bench, size: Size, lines: usize) -> Result<()> {
    let Model::StateEmissions(even) = random_model(bench, Form::StateEmissions, STATES, SYMBOLS)?
    else {
        bail!("the model has another form");
    };
    for shape in ["peaked", "sparse"] {
        let mut rng = generator(4);
        let rows = (0..STATES).map(|state| {
            let weights = (0..SYMBOLS).map(|symbol| match shape {
                "peaked" => 1e-30_f64.powf(rng.random()),
                _ => f64::from(symbol % STATES == state || rng.random_bool(0.05)),
            });
            let weights: Vec<_> = weights.collect();
            let (sum, row) = (weights.iter().sum::<f64>(), (0..).map(SymbolId).zip(weights));
            row.filter(|entry| entry.1 > 0.0)
                .map(|(symbol, weight)| (symbol, weight / sum))
                .collect()
        });
        let emissions = Categorical::from_rows(even.symbols().clone(), rows.collect())?;
        let model = Model::from(StateHmm::new(even.transitions().clone(), emissions)?);
        model.save(bench.scratch("model"))?;
        let (data, mut worker) = (samples(bench, &model, lines, LENGTH)?, model.worker());
        let (feature, input) =
            (format!("posterior, {shape} emissions, JSON"), format!("{lines} × {LENGTH} symbols"));
        time(bench, (&feature, size, &input), "posterior model -i input --json", || {
            worker.posteriors_each(&data, |shares| drop(black_box(shares)));
            Ok(())
        })?;
    }
    Ok(())
}

/// The library's times include loading and saving, as the binary's must.
fn whole_model(bench: &Bench, model: &Model, size: Size) -> Result<()> {
    let (from, input) = (model.form(), format!("{} symbols", model.symbols().len()));
    let (load, out) = (|name| Model::load(bench.scratch(name)), bench.scratch("out"));
    for to in Form::ALL.into_iter().filter(|&to| to != from) {
        let arguments = format!("convert model --to {to} -o out");
        time(bench, (&format!("convert {from} to {to}"), size, &input), &arguments, || {
            keep(load("model")?.convert(to, DEFAULT_BUDGET)?.save(&out))
        })?;
    }
    let other = if from == Form::Nondeterministic {
        Form::TransitionEmissions
    } else {
        Form::Nondeterministic
    };
    model.convert(other, DEFAULT_BUDGET)?.save(&out)?;
    time(bench, (&format!("equiv {from} with {other}"), size, &input), "equiv model out", || {
        equivalent(&load("model")?, &load("out")?)
    })?;
    let Model::Nondeterministic(arcs) = model else { return Ok(()) };
    time(bench, ("export", size, &input), "export model", || {
        keep(load("model")?.to_arcs(DEFAULT_BUDGET)?.write_openfst(&mut BufWriter::new(sink())))
    })?;
    arcs.write_openfst(&mut BufWriter::new(File::create(bench.scratch("fst"))?))?;
    time(bench, ("import", size, &input), "import fst -o out", || {
        let mut text = Input::open(bench.scratch("fst"), None)?;
        let model = Nondeterministic::read_openfst(&mut text, None, Normalization::Probabilities)?;
        keep(Model::from(model).save(&out))
    })
}

/// Here too the library's times include loading.
fn sparse(bench: &Bench, size: Size, states: usize) -> Result<()> {
    let (model, input) = (ring(states)?, format!("a ring of {states} states"));
    let (other, data) =
        (model.convert(Form::StateEmissions, DEFAULT_BUDGET)?, samples(bench, &model, 1, 500)?);
    model.save(bench.scratch("model"))?;
    other.save(bench.scratch("out"))?;
    let load = |name| Model::load(bench.scratch(name));
    time(bench, ("score 500 symbols, sparse", size, &input), "score model -i input", || {
        keep(load("model")?.score(&data[0]))
    })?;
    time(bench, ("equiv, sparse", size, &input), "equiv model out", || {
        equivalent(&load("model")?, &load("out")?)
    })
}

fn equivalent(a: &Model, b: &Model) -> Result<()> {
    ensure!(difference(a, b, DEFAULT_TOLERANCE)?.is_none(), "a conversion changed the model");
    Ok(())
}

/// OpenFst gets its model and string compiled beforehand.
fn beside_openfst(bench: &Bench) -> Result<()> {
    let model = random_model(bench, Form::Nondeterministic, STATES, SYMBOLS)?;
    let string = samples(bench, &model, 1, 5000)?.remove(0);
    let arcs =
        string.iter().enumerate().map(|(at, id)| format!("{at} {} w{1} w{1}\n", at + 1, id.0));
    fs::write(bench.scratch("string"), arcs.collect::<String>() + &string.len().to_string())?;
    let jobs = [
        ("score", "log64", "fstshortestdistance --reverse"),
        ("decode", "standard", "fstshortestpath"),
    ];
    for (command, semiring, search) in jobs {
        let Some(case) = bench.case(&format!("{command} one string"), Size::Usual, "5000 symbols")
        else {
            continue;
        };
        case.cli(&format!("hmm {command} model -i input"))?;
        let Some((mut setup, mut peer)) = bench
            .peer_program("fstcompose")
            .and(bench.peer_program("sh").zip(bench.peer_program("sh")))
        else {
            continue;
        };
        crate::workspace::output(&mut bench.command("hmm export model -o fst --symbols symbols"))?;
        let compile =
            format!("fstcompile --arc_type={semiring} --isymbols=symbols --osymbols=symbols");
        crate::workspace::output(
            setup.args(["-c", &format!("{compile} fst a.fst && {compile} string b.fst")]),
        )?;
        peer.args(["-c", &format!("fstcompose --connect=false b.fst a.fst | {search}")]);
        case.peer("OpenFst", process_seconds(|| Ok(peer.output()?))?, Interface::Cli, 2.0);
    }
    Ok(())
}
