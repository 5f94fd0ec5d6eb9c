//! The six ways to read DNA as codons, and the genes in them.

use std::ops::Range;

use markov_core::SymbolId;

use crate::code;

/// The usual threshold for an open reading frame that is too long to be chance.
const LONG_CODONS: usize = 100;

/// A stretch of DNA.
pub(crate) struct Contig {
    length: usize,
    /// The codons from the first, second and third base; then the same on the other strand.
    pub(crate) frames: [Vec<SymbolId>; 6],
}

/// The codons of one frame, from a start to a stop.
pub(crate) struct Gene {
    pub(crate) frame: usize,
    pub(crate) codons: Range<usize>,
}

impl Gene {
    pub(crate) fn is_reverse(&self) -> bool {
        self.frame >= 3
    }
}

impl Contig {
    pub(crate) fn new(letters: &str) -> Self {
        let forward: Vec<_> = letters.chars().map(code::base).collect();
        let reverse: Vec<_> = forward.iter().rev().copied().map(code::partner).collect();
        let frames = std::array::from_fn(|frame| {
            let bases = [&forward, &reverse][frame / 3].get(frame % 3..).unwrap_or_default();
            bases.chunks_exact(3).map(code::codon).collect()
        });
        Self { length: forward.len(), frames }
    }

    pub(crate) fn codons(&self, gene: &Gene) -> &[SymbolId] {
        &self.frames[gene.frame][gene.codons.clone()]
    }

    /// Where a gene lies on the forward strand.
    pub(crate) fn bases(&self, gene: &Gene) -> Range<usize> {
        let on_its_strand = |codon| 3 * codon + gene.frame % 3;
        self.seen_from(gene.frame, on_its_strand(gene.codons.start)..on_its_strand(gene.codons.end))
    }

    /// Turns bases of the forward strand into those of `frame`'s strand, or back.
    pub(crate) fn seen_from(&self, frame: usize, bases: Range<usize>) -> Range<usize> {
        if frame < 3 { bases } else { self.length - bases.end..self.length - bases.start }
    }

    /// The plain rule: every long run from the first start after a stop to the next stop.
    pub(crate) fn long_orfs(&self) -> Vec<Gene> {
        let mut genes = Vec::new();
        for (frame, codons) in self.frames.iter().enumerate() {
            let mut start = None;
            for (at, &codon) in codons.iter().enumerate() {
                if code::is_stop(codon) {
                    genes.extend(start.take().map(|start| Gene { frame, codons: start..at + 1 }));
                } else if code::is_start(codon) {
                    start = start.or(Some(at));
                }
            }
        }
        genes.retain(|gene| gene.codons.len() >= LONG_CODONS);
        genes.sort_by_key(|gene| self.bases(gene).start);
        genes
    }

    /// The genes in order, less those that lie mostly under longer ones.
    pub(crate) fn without_shadows(&self, mut genes: Vec<Gene>) -> Vec<Gene> {
        let mut taken = vec![false; self.length];
        genes.sort_by_key(|gene| std::cmp::Reverse(gene.codons.len()));
        genes.retain(|gene| {
            let bases = &mut taken[self.bases(gene)];
            let is_free = 2 * bases.iter().filter(|&&taken| taken).count() < bases.len();
            if is_free {
                bases.fill(true);
            }
            is_free
        });
        genes.sort_by_key(|gene| self.bases(gene).start);
        genes
    }
}
