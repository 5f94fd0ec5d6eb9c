//! PageRank against igraph's, and the example's genes against the annotation of phage lambda.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use markov_core::chain::{Graph, Links, RankOptions, ReadOptions};
use markov_core::io::Input;

use crate::workspace;

const MAX_RANK_DISTANCE: f64 = 1e-9;

pub(super) fn run(data: &Path, _scratch: &Path) -> Result<()> {
    pagerank(&data.join("wiki-Vote.txt"))?;
    genes(&data.join("lambda-NC_001416.fasta"), &data.join("lambda-NC_001416.gbk"))
}

fn pagerank(edges: &Path) -> Result<()> {
    let theirs = workspace::output(workspace::peer_script("chains.py").arg("ranks").arg(edges))?;
    let theirs: HashMap<String, f64> = serde_json::from_str(&theirs)?;
    let graph = Graph::new(Links::read(&mut Input::open(edges, None)?, &ReadOptions::default())?)?;
    ensure!(theirs.len() == graph.nodes().len(), "igraph has {} nodes", theirs.len());
    let ours = graph.pagerank(&RankOptions::default())?.ranks;
    let gaps =
        graph.nodes().names().zip(ours).map(|(name, rank)| Some((theirs.get(name)? - rank).abs()));
    let distance: f64 = gaps.sum::<Option<_>>().context("igraph has other nodes")?;
    println!("PageRank of {} nodes: {distance:.1e} from igraph's, in L1", theirs.len());
    ensure!(distance <= MAX_RANK_DISTANCE, "that is over {MAX_RANK_DISTANCE:e}");
    Ok(())
}

/// Where a gene's first and last bases are. On the reverse strand, it starts after it stops.
#[derive(Clone, Copy, PartialEq)]
struct Gene {
    start: usize,
    stop: usize,
}

impl Gene {
    /// Reads `low..high`.
    fn parse(range: &str, is_reverse: bool) -> Result<Self> {
        let (low, high) = range.split_once("..").with_context(|| format!("no range in {range}"))?;
        let (start, stop) = if is_reverse { (high, low) } else { (low, high) };
        Ok(Self { start: start.parse()?, stop: stop.parse()? })
    }

    /// The usual criterion, since the start of many a gene is in doubt.
    fn ends_like(self, other: Self) -> bool {
        self.stop == other.stop && (self.start < self.stop) == (other.start < other.stop)
    }
}

fn genes(genome: &Path, annotation: &Path) -> Result<()> {
    let annotation = fs::read_to_string(annotation)?;
    let places =
        annotation.lines().filter_map(|line| line.strip_prefix("     CDS ")).map(str::trim);
    let annotated = places.map(|place| match place.strip_prefix("complement(") {
        Some(range) => Gene::parse(range.trim_end_matches(')'), true),
        None => Gene::parse(place, false),
    });
    let annotated = annotated.collect::<Result<Vec<_>>>()?;
    let header = ["method", "found", "right", "precision", "recall", "right start too"];
    let (mut rows, mut f_scores) = (vec![header.map(String::from).to_vec()], Vec::new());
    for (method, option) in [("HMM", None), ("long open reading frames", Some("--long-orfs"))] {
        let mut example = workspace::cargo();
        example.args(["run", "--quiet", "--package", "hmm-se", "--example", "genes", "--"]);
        let proteins = workspace::output(example.arg(genome).args(option))?;
        let titles = proteins.lines().filter(|line| line.starts_with('>'));
        let found = titles.map(|title| {
            Gene::parse(title.split(' ').nth(1).unwrap_or_default(), title.ends_with('-'))
        });
        let found = found.collect::<Result<Vec<_>>>()?;
        let matched = |these: &[Gene], those: &[Gene]| {
            these.iter().filter(|gene| those.iter().any(|&other| gene.ends_like(other))).count()
        };
        let right = matched(&found, &annotated);
        let precision = right as f64 / found.len() as f64;
        let recall = matched(&annotated, &found) as f64 / annotated.len() as f64;
        let exact = found.iter().filter(|gene| annotated.contains(gene)).count();
        f_scores.push(2.0 * precision * recall / (precision + recall));
        let counts = [found.len(), right].map(|count| count.to_string());
        let shares = [precision, recall].map(|share| format!("{share:.3}"));
        rows.push([&[method.into()][..], &counts, &shares, &[exact.to_string()]].concat());
    }
    println!("Against {} annotated genes:\n{}", annotated.len(), workspace::markdown_table(&rows));
    ensure!(f_scores[0] > f_scores[1], "the HMM's F1 is no better than the plain rule's");
    Ok(())
}
