//! A hidden Markov model of one reading frame, which learns from the genome alone.
//!
//! Each codon of a frame is a gene's start, body or stop, or lies between genes, or is the shadow
//! of a gene in one of the other five frames. Each of these has its own use of codons. As the six
//! frames are decoded apart, genes may overlap, as they often do.
//!
//! The long open reading frames are the first guess at the genes, from which the model is
//! estimated. It is not estimated again from its own finds, which drifts away from the genes whose
//! codons are unusual.

use hmm_se::{Categorical, StateHmm, Transitions};
use markov_core::handwritten::Row;
use markov_core::hmm::{FitOptions, Hmm, Sequence, Trainable};
use markov_core::{Alphabet, StateId, SymbolId};

use crate::frames::{Contig, Gene};
use crate::{Result, code};

const STATES: [&str; 9] = [
    "start",
    "body",
    "stop",
    "between",
    "ahead 1",
    "ahead 2",
    "opposite 0",
    "opposite 1",
    "opposite 2",
];
const START: StateId = StateId(0);
const BODY: StateId = StateId(1);
const STOP: StateId = StateId(2);
const BETWEEN: StateId = StateId(3);

/// Too few codons say too little to tell a gene from chance.
const MIN_CODONS: usize = 30;

type Model = StateHmm<Categorical>;

/// The genes of each contig, in order.
pub(crate) fn find(genome: &[Contig]) -> Result<Vec<Vec<Gene>>> {
    let guess: Vec<_> = genome.iter().map(|dna| dna.without_shadows(dna.long_orfs())).collect();
    if guess.iter().all(Vec::is_empty) {
        return Ok(guess);
    }
    let model = train(genome, &guess)?;
    genome.iter().map(|contig| decode(&model, contig)).collect()
}

/// What may happen at all, with no preference yet.
fn structure() -> Result<Model> {
    fn alike<Id: From<u32>>(count: u32, allowed: impl Fn(Id) -> bool) -> Row<Id> {
        let ids = (0..count).filter(|&id| allowed(id.into()));
        ids.clone().map(|id| (id.into(), 1.0 / ids.clone().count() as f64)).collect()
    }
    let states = Alphabet::<StateId>::from_iter(STATES);
    let next_states = |from| {
        alike(STATES.len() as u32, |to: StateId| match from {
            START => to == BODY,
            BODY => to == BODY || to == STOP,
            _ => to != BODY && to != STOP,
        })
    };
    let codons = |state| {
        alike(64, |codon: SymbolId| match state {
            START => code::is_start(codon),
            BODY => !code::is_stop(codon),
            STOP => code::is_stop(codon),
            _ => true,
        })
    };
    let (rows, emitted) = states.ids().map(|state| (next_states(state), codons(state))).unzip();
    let emissions =
        Categorical::from_rows(Alphabet::from_iter(code::codon_names()).into(), emitted)?;
    Ok(StateHmm::new(Transitions::from_rows(states, next_states(BETWEEN), rows)?, emissions)?)
}

fn train(genome: &[Contig], genes: &[Vec<Gene>]) -> Result<Model> {
    let mut labelled = Vec::new();
    for (contig, genes) in genome.iter().zip(genes) {
        labelled.extend((0..6).map(|frame| (&contig.frames[frame], labels(contig, genes, frame))));
    }
    let data = labelled.iter().map(|(codons, labels)| Sequence::pinned(codons, labels));
    // With every state given, one step is plain counting.
    let options = FitOptions { pseudo_count: 1.0, ..FitOptions::default() };
    Ok(structure()?.baum_welch_step(data, &options)?.0)
}

/// The state of each codon of a frame, if these are the genes.
fn labels(contig: &Contig, genes: &[Gene], frame: usize) -> Vec<Option<StateId>> {
    let mut labels = vec![Some(BETWEEN); contig.frames[frame].len()];
    for gene in genes.iter().filter(|gene| gene.frame != frame) {
        let bases = contig.seen_from(frame, contig.bases(gene));
        let shift = (frame % 3 + 3 - bases.start % 3) % 3;
        let shadow = shift + if gene.frame / 3 == frame / 3 { 0 } else { 3 };
        let [first, end] = [bases.start + 2, bases.end].map(|base| (base - frame % 3) / 3);
        labels[first..end].fill(Some(StateId(BETWEEN.0 + shadow as u32)));
    }
    for Gene { codons, .. } in genes.iter().filter(|gene| gene.frame == frame) {
        labels[codons.clone()].fill(Some(BODY));
        (labels[codons.start], labels[codons.end - 1]) = (Some(START), Some(STOP));
    }
    labels
}

/// Takes each stop codon that more likely than not ends a gene, with its likeliest start. The one
/// best path would miss a gene whose probability is spread over several starts.
fn decode(model: &Model, contig: &Contig) -> Result<Vec<Gene>> {
    let mut genes = Vec::new();
    for (frame, codons) in contig.frames.iter().enumerate() {
        let (posteriors, mut start) = (model.posteriors(codons)?, None);
        for (at, (&codon, probs)) in codons.iter().zip(posteriors.rows()).enumerate() {
            if code::is_start(codon) && start.is_none_or(|(_, best)| probs[START.index()] > best) {
                start = Some((at, probs[START.index()]));
            } else if code::is_stop(codon)
                && let Some((first, _)) = start.take()
                && probs[STOP.index()] > 0.5
            {
                genes.push(Gene { frame, codons: first..at + 1 });
            }
        }
    }
    genes.retain(|gene| gene.codons.len() >= MIN_CODONS);
    Ok(contig.without_shadows(genes))
}
