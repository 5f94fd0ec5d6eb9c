//! The genetic code of bacteria and their viruses.

use markov_core::SymbolId;
use markov_core::hmm::Observation;

/// The bases in the order that numbers the codons. Partners stand two apart.
const BASES: &str = "TCAG";

/// What each codon stands for, from TTT, TTC and TTA to GGG.
const AMINO_ACIDS: &[u8; 64] = b"FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG";

/// A base's number, unless it is uncertain.
pub(crate) type Base = Option<u32>;

pub(crate) fn base(letter: char) -> Base {
    BASES.find(if letter == 'U' { 'T' } else { letter }).map(|number| number as u32)
}

pub(crate) fn partner(base: Base) -> Base {
    base.map(|number| number ^ 2)
}

/// The codon of three bases, which is missing if one is uncertain.
pub(crate) fn codon(bases: &[Base]) -> SymbolId {
    let number = bases.iter().try_fold(0, |number, &base| Some(4 * number + base?));
    number.map_or(SymbolId::MISSING, SymbolId)
}

pub(crate) fn codon_names() -> impl Iterator<Item = String> {
    (0..64).map(|number| [16, 4, 1].map(|place| &BASES[number / place % 4..][..1]).concat())
}

fn amino_acid(codon: SymbolId) -> char {
    AMINO_ACIDS.get(codon.index()).map_or('X', |&letter| letter.into())
}

pub(crate) fn is_start(found: SymbolId) -> bool {
    ['A', 'G', 'T'].into_iter().any(|first| found == codon(&[first, 'T', 'G'].map(base)))
}

pub(crate) fn is_stop(codon: SymbolId) -> bool {
    amino_acid(codon) == '*'
}

/// The protein of a gene's codons, from start to stop. Every start codon gives methionine.
pub(crate) fn translate(gene: &[SymbolId]) -> String {
    std::iter::once('M').chain(gene[1..gene.len() - 1].iter().copied().map(amino_acid)).collect()
}
