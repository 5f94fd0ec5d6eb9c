//! PageRank, the analyses of chains, walks and fitting.

mod inputs;

use std::fs;

use anyhow::{Context, Result};
use markov_core::chain::{Chain, Counts, Fasta, Graph, Links, RankOptions, ReadOptions};
use markov_core::handwritten::Stored;
use markov_core::io::Input;
use markov_core::{StateId, generator};
use ngram_hmm::ChainCounter;
use serde_json::Value;

use self::inputs::Shape;
use super::Bench;
use super::case::{Interface, Size};
use crate::{gcide, workspace};

type Analysis = fn(&Chain) -> Result<()>;

pub(super) fn run(bench: &Bench) -> Result<()> {
    for (size, states, dense_states) in
        [(Size::Tiny, 27, 4), (Size::Usual, 100_000, 632), (Size::Large, 1_000_000, 2000)]
    {
        pagerank(bench, size, states)?;
        dense(bench, size, dense_states)?;
        sparse(bench, size, states)?;
        sequences(bench, size, states * 20)?;
        words(bench, size)?;
    }
    Ok(())
}

/// What the peers report on a file in the scratch folder; only large inputs are compared.
fn peers(bench: &Bench, size: Size, task: &str, file: &str, needs: &[&str]) -> Result<Vec<Value>> {
    let script = (size == Size::Large).then(|| bench.peer_script("chains.py", needs)).flatten();
    let run = |mut script: std::process::Command| {
        workspace::json_lines(script.arg(task).arg(bench.scratch(file)))
    };
    script.map_or(Ok(Vec::new()), run)
}

fn timing(peer: &Value) -> Result<(&str, f64, f64)> {
    let seconds = |key| peer[key].as_f64().context("a peer gave no time");
    Ok((peer["peer"].as_str().unwrap_or_default(), seconds("read")?, seconds("solve")?))
}

fn pagerank(bench: &Bench, size: Size, nodes: usize) -> Result<()> {
    let features = ["PageRank, solve", "PageRank, read and solve", "PageRank, text names"];
    if !features.iter().any(|feature| bench.wants(feature)) {
        return Ok(());
    }
    let (links, options) = (inputs::scale_free(nodes), RankOptions::default());
    let input = format!("{nodes} nodes, {} links", links.len());
    fs::write(bench.scratch("numbers.tsv"), inputs::edge_list(&links, ""))?;
    fs::write(bench.scratch("names.tsv"), inputs::edge_list(&links, "page"))?;
    let read = |file| {
        let mut input = Input::open(bench.scratch(file), None)?;
        anyhow::Ok(Graph::new(Links::read(&mut input, &ReadOptions::default())?)?)
    };
    let peers = peers(bench, size, "time-pagerank", "numbers.tsv", &["igraph", "networkit"])?;
    if let Some(case) = bench.case(features[0], size, &input) {
        let graph = read("numbers.tsv")?;
        case.library(|| Ok(graph.pagerank(&options)?))?;
        let ranks = graph.pagerank(&options)?.ranks;
        let by_number = (0..nodes).map(|node| Ok(ranks[graph.node(&node.to_string())?.index()]));
        let ours = residual(&links, &by_number.collect::<Result<Vec<_>>>()?, options.damping);
        for peer in &peers {
            let (name, _, solve) = timing(peer)?;
            let theirs = peer["residual"].as_f64().context("a peer gave no residual")?;
            let name = format!("{name} (residual {theirs:.1e}; ours {ours:.1e})");
            case.peer(&name, solve, Interface::Library, 2.0);
        }
    }
    if let Some(case) = bench.case(features[1], size, &input) {
        case.library(|| Ok(read("numbers.tsv")?.pagerank(&options)?))?;
        case.cli("chain rank numbers.tsv")?;
        for peer in &peers {
            let (name, read, solve) = timing(peer)?;
            case.peer(name, read + solve, Interface::Cli, 4.0);
        }
    }
    if let Some(case) = bench.case(features[2], size, &input) {
        case.library(|| Ok(read("names.tsv")?.pagerank(&options)?))?;
        case.cli("chain rank names.tsv")?;
    }
    Ok(())
}

/// The L1 change that one step of the surfer makes to `ranks`.
fn residual(links: &[[usize; 2]], ranks: &[f64], damping: f64) -> f64 {
    let (mut degrees, mut flows) = (vec![0.0; ranks.len()], vec![0.0; ranks.len()]);
    links.iter().for_each(|&[from, _]| degrees[from] += 1.0);
    links.iter().for_each(|&[from, to]| flows[to] += damping * ranks[from] / degrees[from]);
    let jump = (1.0 - flows.iter().sum::<f64>()) / ranks.len() as f64;
    flows.iter().zip(ranks).map(|(flow, rank)| (flow + jump - rank).abs()).sum()
}

fn dense(bench: &Bench, size: Size, states: usize) -> Result<()> {
    let features = ["stationary, dense", "stationary, dense, from CSV"];
    if !features.iter().any(|feature| bench.wants(feature)) {
        return Ok(());
    }
    fs::write(bench.scratch("dense.csv"), inputs::dense_matrix(states))?;
    let read = || {
        Chain::read(&mut Input::open(bench.scratch("dense.csv"), None)?, &ReadOptions::default())
    };
    let peers = peers(bench, size, "time-stationary", "dense.csv", &["quantecon"])?;
    if let Some(case) = bench.case(features[0], size, format!("{states} states")) {
        case.not_linear();
        let chain = read()?;
        chain.save(bench.scratch("dense.chain"))?;
        case.library(|| Ok(chain.stationary()?))?;
        case.cli("chain stationary dense.chain")?;
        // LU loses tiny rates, so it is there to show what exactness costs.
        for (peer, target) in peers.iter().zip([5.0, 1.0]) {
            let (name, _, solve) = timing(peer)?;
            case.peer(name, solve, Interface::Library, target);
        }
    }
    if let Some(case) = bench.case(features[1], size, format!("{states} states")) {
        case.not_linear();
        case.library(|| Ok(read()?.stationary()?))?;
        case.cli("chain stationary dense.csv")?;
        for (name, read, solve) in peers.iter().take(1).flat_map(timing) {
            case.peer(name, read + solve, Interface::Cli, 2.0);
        }
    }
    Ok(())
}

/// Both interfaces load the chain from a binary file.
fn sparse(bench: &Bench, size: Size, states: usize) -> Result<()> {
    let stationary: Analysis = |chain| Ok(chain.stationary().map(drop)?);
    let absorption: Analysis = |chain| {
        let classes = chain.classes();
        Ok(classes.absorption_by_state().and(classes.absorption_times()).map(drop)?)
    };
    let hitting: Analysis = |chain| {
        let periods = chain.classes().iter().filter_map(|class| class.period()).count();
        let entropy = chain.stationary()?[0].entropy_rate_bits(chain);
        std::hint::black_box((periods, entropy, chain.hitting_times(&[StateId(0)])?));
        Ok(())
    };
    let step: Analysis = |chain| Ok(chain.distribution_after(50).map(drop)?);
    let likeliest: Analysis = |chain| Ok(chain.likeliest(10, 20).map(drop)?);
    let cases: [(_, Shape, _, _); 9] = [
        ("stationary, periodic ring", inputs::ring, stationary, "stationary"),
        ("stationary, birth and death", inputs::line, stationary, "stationary"),
        ("stationary, square grid", inputs::grid, stationary, "stationary"),
        // The slowest by far, so it is timed through the library alone.
        ("stationary, cubic grid", inputs::cube, stationary, ""),
        ("stationary, random graph", inputs::random, stationary, "stationary"),
        ("absorption, gambler's ruin", inputs::ruin, absorption, "analyze"),
        ("analysis with hitting times", inputs::random, hitting, "analyze --target 0"),
        ("50 steps", inputs::random, step, "step --steps 50"),
        ("20 likeliest of length 10", inputs::random, likeliest, "enumerate --length 10"),
    ];
    for (feature, shape, analysis, command) in cases {
        if let Some(case) = bench.case(feature, size, format!("{states} states")) {
            if feature.ends_with("grid") {
                case.not_linear();
            }
            inputs::walk(&shape(states))?.save(bench.scratch("sparse.chain"))?;
            case.library(|| analysis(&Chain::load(bench.scratch("sparse.chain"))?))?;
            if !command.is_empty() {
                case.cli(&format!("chain {command} sparse.chain"))?;
            }
        }
    }
    Ok(())
}

fn sequences(bench: &Bench, size: Size, length: usize) -> Result<()> {
    let dna = Chain::load(workspace::root().join("fixtures/dna.toml"))?;
    dna.save(bench.scratch("dna.toml"))?;
    let (sampler, input) = (dna.sampler(), format!("{length} bases"));
    let sample = || {
        let (mut bases, mut rng) = (String::with_capacity(length), generator(0));
        bases.extend(sampler.walk(&mut rng).take(length).map(|base| dna.states().name(base)));
        bases
    };
    if let Some(case) = bench.case("random walk", size, &input) {
        case.library(|| Ok(sample()))?;
        case.cli(&format!("chain sample dna.toml --letters --length {length}"))?;
    }
    if let Some(case) = bench.case("fit to FASTA", size, &input) {
        let lines: Vec<_> = sample().as_bytes().chunks(70).map(<[u8]>::to_vec).collect();
        fs::write(bench.scratch("dna.fa"), [&b">walk\n"[..], &lines.join(&b'\n')].concat())?;
        case.library(|| {
            let mut counts = Counts::default();
            for record in Fasta::new(&mut Input::open(bench.scratch("dna.fa"), None)?) {
                counts.add_letters(&record?.letters);
            }
            Ok(counts.fit(0.0)?)
        })?;
        case.cli("chain fit dna.fa")?;
    }
    if let Some(case) = bench.case("fit to letters, order 5", size, &input) {
        fs::write(bench.scratch("dna.txt"), sample())?;
        case.library(|| {
            let mut counter = ChainCounter::new(5, 1.0)?;
            counter.add_letters(&fs::read_to_string(bench.scratch("dna.txt"))?)?;
            Ok(counter.fit()?.1.save(bench.scratch("out"))?)
        })?;
        case.cli("chain fit dna.txt --from letters --order 5 --pseudo-count 1 -o out")?;
    }
    Ok(())
}

/// Chains over the words of a dictionary.
fn words(bench: &Bench, size: Size) -> Result<()> {
    let features = ["fit to words", "fit to words, order 2", "probability of each line"];
    if !features.iter().any(|feature| bench.wants(feature)) {
        return Ok(());
    }
    let whole = fs::read_to_string(&gcide::files()?[0])?;
    let lines = |size| whole.split_inclusive('\n').step_by([50_000, 50, 5][size as usize]);
    let text: String = lines(size).collect();
    let (input, out) =
        (format!("{} words", text.split_ascii_whitespace().count()), bench.scratch("out"));
    fs::write(bench.scratch("words"), &text)?;
    let fit = |text: &str| {
        let mut counts = Counts::default();
        text.lines().for_each(|line| counts.add(line.split_ascii_whitespace()));
        anyhow::Ok(counts.fit(0.0)?.save(&out)?)
    };
    if let Some(case) = bench.case(features[0], size, &input) {
        case.library(|| fit(&text))?;
        case.cli("chain fit words -o out")?;
    }
    if let Some(case) = bench.case(features[1], size, &input) {
        case.library(|| {
            let mut counter = ChainCounter::new(2, 0.0)?;
            text.lines().try_for_each(|line| counter.add_words(line))?;
            Ok(counter.fit()?.1.save(&out)?)
        })?;
        case.cli("chain fit words --order 2 -o out")?;
    }
    if let Some(case) = bench.case(features[2], size, &input) {
        // The text grows, and the chain stays: the large text holds the lines of the others.
        fit(&String::from_iter(lines(if size == Size::Tiny { size } else { Size::Large })))?;
        case.library(|| {
            let chain = Chain::load(&out)?;
            let score =
                |line: &str| Ok(chain.log_prob(&chain.path(line.split_ascii_whitespace())?));
            text.lines().map(score).collect::<Result<Vec<_>>>()
        })?;
        case.cli("chain prob out < words")?;
    }
    Ok(())
}
