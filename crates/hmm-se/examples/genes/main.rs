//! DNA under Markov models: generate some from a visible chain, and find genes with a hidden one.
//!
//! ```sh
//! cargo run --release -p hmm-se --example genes                           # random DNA
//! cargo run --release -p hmm-se --example genes -- genome.fa              # its proteins
//! cargo run --release -p hmm-se --example genes -- genome.fa --long-orfs  # the plain rule's
//! ```

mod code;
mod finder;
mod frames;

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use markov_core::chain::{Chain, DMatrix, Fasta};
use markov_core::io::Input;

use crate::frames::{Contig, Gene};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut out = BufWriter::new(io::stdout());
    let (result, failure) = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => (random_dna(600, 0).and_then(|dna| write_fasta(&mut out, "random", &dna)), 1),
        [path] if !path.starts_with('-') => (write_proteins(&mut out, path, finder::find), 1),
        [path, "--long-orfs"] | ["--long-orfs", path] => {
            let long_orfs = |genome: &[Contig]| Ok(genome.iter().map(Contig::long_orfs).collect());
            (write_proteins(&mut out, path, long_orfs), 1)
        }
        _ => (Err("usage: genes [FASTA [--long-orfs]]".into()), 2),
    };
    let Err(error) = result.and_then(|()| Ok(out.flush()?)) else { return ExitCode::SUCCESS };
    if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error}");
    ExitCode::from(failure)
}

/// Bases that each depend on the one before.
fn random_dna(length: usize, seed: u64) -> Result<String> {
    let rows = [
        [0.25, 0.2, 0.25, 0.3],
        [0.3, 0.25, 0.2, 0.25],
        [0.3, 0.25, 0.1, 0.35],
        [0.5, 0.1, 0.2, 0.2],
    ];
    let matrix = DMatrix::from_row_slice(4, 4, rows.as_flattened());
    let chain = Chain::from_matrix(["A", "C", "G", "T"], &matrix)?.starting_in("T")?;
    let (sampler, mut rng) = (chain.sampler(), markov_core::generator(seed));
    Ok(sampler.walk(&mut rng).take(length).map(|base| chain.states().name(base)).collect())
}

/// Writes each gene's amino acids, under its record's name, its bases from 1, and its strand.
fn write_proteins(
    out: &mut impl Write,
    path: &str,
    find: impl Fn(&[Contig]) -> Result<Vec<Vec<Gene>>>,
) -> Result<()> {
    let mut input = Input::open(path, None)?;
    let mut records = Fasta::new(&mut input).collect::<std::result::Result<Vec<_>, _>>()?;
    let is_base = |letter: &char| "ACGTUNRYSWKMBDHVX".contains(*letter);
    for record in &mut records {
        // Some programs end a sequence with a star, and assemblers pad with them.
        record.letters.retain(|letter| letter != '*');
        if let Some(letter) = record.letters.chars().find(|letter| !is_base(letter)) {
            return Err(input
                .error(format!("{} holds {letter:?}, which is no base", record.name))
                .into());
        }
    }
    if records.iter().all(|record| record.letters.is_empty()) {
        return Err(input.error("there is no sequence").into());
    }
    let genome: Vec<_> = records.iter().map(|record| Contig::new(&record.letters)).collect();
    for ((record, contig), genes) in records.iter().zip(&genome).zip(find(&genome)?) {
        for gene in genes {
            let (bases, strand) = (contig.bases(&gene), if gene.is_reverse() { '-' } else { '+' });
            let title = format!("{} {}..{} {strand}", record.name, bases.start + 1, bases.end);
            write_fasta(out, &title, &code::translate(contig.codons(&gene)))?;
        }
    }
    Ok(())
}

fn write_fasta(out: &mut impl Write, title: &str, letters: &str) -> Result<()> {
    writeln!(out, ">{title}")?;
    for line in letters.as_bytes().chunks(60) {
        out.write_all(&[line, b"\n"].concat())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;

    use super::*;

    fn reverse_complement(dna: &str) -> String {
        let partner = |base| ['T', 'G', 'C', 'A']["ACGT".find(base).unwrap()];
        dna.chars().rev().map(partner).collect()
    }

    #[test]
    fn planted_genes_are_found_on_both_strands() {
        let usage = ["GCG", "CTG", "GAA", "AAA", "GAT", "ACC", "CGT", "GGC", "TTA", "TCA", "ATC"];
        let (mut rng, mut dna, mut stops) = (markov_core::generator(0), String::new(), Vec::new());
        for (number, codons) in [200, 60, 300, 150, 70, 250, 180, 220].into_iter().enumerate() {
            dna += &random_dna(100 + number, number as u64).unwrap();
            let body: String = (0..codons).map(|_| *usage.choose(&mut rng).unwrap()).collect();
            let (gene, is_reverse) = (format!("ATG{body}TAA"), number % 3 == 1);
            stops.push((is_reverse, dna.len() + if is_reverse { 0 } else { gene.len() }));
            dna += &if is_reverse { reverse_complement(&gene) } else { gene };
        }
        let genome = [Contig::new(&(dna + "ACNNGT"))];
        let found = finder::find(&genome).unwrap().remove(0).into_iter().map(|gene| {
            let bases = genome[0].bases(&gene);
            (gene.is_reverse(), if gene.is_reverse() { bases.start } else { bases.end })
        });
        assert_eq!(found.collect::<Vec<_>>(), stops);
    }

    #[test]
    fn any_start_codon_gives_methionine() {
        let contig = Contig::new("GTGGTGTGGNNAAAATAG");
        assert_eq!(code::translate(&contig.frames[0]), "MVWXK");
    }

    #[test]
    fn scraps_hold_no_genes() {
        let genome = ["", "A", "ATGTAA"].map(Contig::new);
        assert!(finder::find(&genome).unwrap().iter().all(Vec::is_empty));
    }
}
