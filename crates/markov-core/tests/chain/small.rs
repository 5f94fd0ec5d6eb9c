use markov_core::chain::{Chain, ChainError, Counts, DMatrix};
use markov_core::handwritten::{Stored, Syntax};
use markov_core::model_file::{ModelReader, ModelWriter};
use markov_core::{StateId, generator};
use rand::RngExt;

use crate::{assert_close, stationary, walk};

const DNA: [f64; 16] =
    [0.25, 0.2, 0.25, 0.3, 0.3, 0.25, 0.2, 0.25, 0.3, 0.25, 0.1, 0.35, 0.5, 0.1, 0.2, 0.2];

fn dna() -> Chain {
    let matrix = DMatrix::from_row_slice(4, 4, &DNA);
    Chain::from_matrix(["A", "C", "G", "T"], &matrix).unwrap().starting_in("T").unwrap()
}

fn random_chain(seed: u64, len: usize, degree: usize) -> Chain {
    let mut rng = generator(seed);
    let mut link = |from| (from / degree, rng.random_range(0..len), rng.random_range(0.1..1.0));
    // One state in ten has no way out.
    walk(len, (0..(len - len / 10) * degree).map(&mut link))
}

#[test]
fn the_dna_chain_gives_the_worked_answers() {
    let dna = dna();
    assert_close([dna.log_prob(&dna.path(["T", "A", "C"]).unwrap()).prob()], &[0.1], 1e-14);
    assert_close(dna.distribution_after(2).unwrap(), &[0.315, 0.195, 0.205, 0.285], 1e-14);
    let long_run = [0.3377056, 0.1921716, 0.1971684, 0.2729544];
    assert_close(stationary(&dna), &long_run, 3e-7);
    assert_close(dna.distribution_after(usize::MAX).unwrap(), &long_run, 3e-7);
    assert_close([dna.stationary().unwrap()[0].entropy_rate_bits(&dna)], &[1.9040646], 1e-7);

    let codons = dna.likeliest(3, 100).unwrap();
    assert_eq!((codons.len(), &codons[0].states), (16, &dna.path(["T", "A", "T"]).unwrap()));
    let probs = codons.iter().map(|codon| codon.log_prob.prob());
    assert_close(probs.clone().take(3).chain([probs.sum()]), &[0.15, 0.125, 0.125, 1.0], 1e-14);
}

#[test]
fn tiny_rates_keep_their_ratios() {
    let sticky = walk(2, [(0, 0, 1.0), (0, 1, 1e-17), (1, 0, 2e-17), (1, 1, 1.0)]);
    assert_close(stationary(&sticky), &[2.0 / 3.0, 1.0 / 3.0], 1e-15);
    assert_close(sticky.hitting_times(&[StateId(1)]).unwrap(), &[1e17, 0.0], 1e-15);
    let bits = |p: f64| p * (1.0 - p.ln()) / 2_f64.ln();
    let entropy = sticky.stationary().unwrap()[0].entropy_rate_bits(&sticky);
    assert_close([entropy], &[(2.0 * bits(1e-17) + bits(2e-17)) / 3.0], 1e-14);
    let fork = walk(3, [(0, 0, 1.0), (0, 1, 1e-20), (0, 2, 3e-20)]).starting_in("0").unwrap();
    assert_close(fork.classes().absorption().unwrap(), &[0.25, 0.75], 1e-15);
}

#[test]
fn random_chains_agree_with_matrix_powers() {
    for (seed, len) in (0..60).zip([1, 2, 3, 5, 9, 14].into_iter().cycle()).chain([(0, 70)]) {
        let chain = random_chain(seed, len, 1 + seed as usize % 3 + len / 50);
        let (matrix, classes) = (chain.to_matrix().unwrap(), chain.classes());
        // Staying put half the time removes the periods, and changes no limit.
        let mut limit = (&matrix + DMatrix::identity(len, len)) / 2.0;
        (0..18).for_each(|_| limit = &limit * &limit);
        let near = |a: f64, b: f64| assert!((a - b).abs() < 1e-8, "seed {seed}: {a} is not {b}");
        for (i, j) in (0..len).flat_map(|i| (0..len).map(move |j| (i, j))) {
            let class = classes.of(StateId(i as u32));
            let together = class.states().contains(&StateId(j as u32));
            assert!(!class.is_closed() || together == (limit[(i, j)] > 1e-12));
        }
        let (by_state, overall) = (classes.absorption_by_state(), classes.absorption().unwrap());
        let closed = classes.stationary().unwrap().into_iter().zip(by_state.unwrap());
        for ((stationary, absorbed), overall) in closed.zip(overall) {
            near(overall, absorbed.iter().sum::<f64>() / len as f64);
            for (state, prob) in stationary.probs {
                (0..len).for_each(|from| near(limit[(from, state.index())], absorbed[from] * prob));
            }
        }
        let times = classes.absorption_times().unwrap();
        for state in chain.states().ids().filter(|&state| !classes.of(state).is_closed()) {
            let next = chain.transitions(state).map(|(to, prob)| prob * times[to.index()]);
            near(times[state.index()], 1.0 + next.sum::<f64>());
        }
        let stepped =
            (0..7).fold(DMatrix::from_element(1, len, 1.0 / len as f64), |x, _| x * &matrix);
        assert_close(chain.distribution_after(7).unwrap(), stepped.as_slice(), 1e-12);
        if len < 10 {
            let all = chain.likeliest(4, 10_000).unwrap();
            near(all.iter().map(|sequence| sequence.log_prob.prob()).sum(), 1.0);
            all.iter().for_each(|one| near(one.log_prob.ln(), chain.log_prob(&one.states).ln()));
        }
    }
}

#[test]
fn return_times_are_one_step_and_a_hitting_time() {
    let dna = dna();
    for (state, time) in dna.stationary().unwrap()[0].return_times() {
        let back = dna.hitting_times(&[state]).unwrap();
        let onward = dna.transitions(state).map(|(to, prob)| prob * back[to.index()]);
        assert_close([1.0 + onward.sum::<f64>()], &[time], 1e-14);
    }
}

#[test]
fn a_target_that_may_be_missed_takes_for_ever() {
    let chain = walk(5, [(0, 1, 1.0), (1, 0, 1.0), (1, 2, 1.0), (1, 3, 1.0), (4, 2, 1.0)]);
    let never = f64::INFINITY;
    assert_eq!(chain.hitting_times(&[StateId(2)]).unwrap(), [never, never, 0.0, never, 1.0]);
}

#[test]
fn the_period_divides_every_cycle() {
    let cycle = |states: &[usize]| Vec::from_iter(states.windows(2).map(|at| (at[0], at[1], 1.0)));
    let cycles = [cycle(&[0, 1, 2, 3, 0]), cycle(&[0, 4, 5, 6, 7, 8, 0]), cycle(&[9, 0])];
    let chain = walk(11, cycles.concat());
    let periods: Vec<_> = chain.classes().iter().map(|class| class.period()).collect();
    assert_eq!(periods, [Some(2), None, Some(1)]);
}

#[test]
fn fitting_recovers_the_chain_that_was_sampled() {
    let (dna, mut counts) = (dna(), Counts::default());
    dna.states().names().for_each(|name| _ = counts.add_state(name));
    let mut rng = generator(1);
    counts.add(dna.sampler().walk(&mut rng).take(40_000).map(|state| dna.states().name(state)));
    let fitted = counts.fit(0.0).unwrap();
    assert_eq!(fitted.start(), dna.start());
    for estimate in counts.intervals(0.9999).unwrap() {
        let truth = dna.transition(estimate.from, estimate.to);
        assert!(
            (estimate.low..estimate.high).contains(&truth) && estimate.high - estimate.low < 0.05
        );
    }
}

#[test]
fn intervals_and_pseudo_counts_follow_their_formulas() {
    let mut counts = Counts::default();
    (0..263).for_each(|trial| counts.add_letters(if trial < 81 { "ab" } else { "aé" }));
    let first = counts.intervals(0.95).unwrap()[0];
    assert_close([first.low, first.high], &[0.2553, 0.3662], 2e-4);
    let smoothed = counts.fit(1.0).unwrap();
    let row = smoothed.transitions(StateId(0)).map(|(_, prob)| prob * 266.0);
    assert_close(row, &[1.0, 82.0, 183.0], 1e-14);
}

#[test]
fn many_states_are_counted_like_few() {
    let mut counts = Counts::default();
    counts.add((0..900).map(|step| (step % 300).to_string()));
    let estimates = counts.intervals(0.5).unwrap();
    assert_eq!(estimates.len(), 300);
    assert!(estimates.iter().all(|seen| seen.count == 2 + u64::from(seen.to.0 == seen.from.0 + 1)));
}

#[test]
fn a_wrong_matrix_is_refused_with_its_cause() {
    let names = ["A", "C", "G", "T"];
    let error = |matrix| Chain::from_matrix(names, &matrix).unwrap_err();
    assert_eq!(error(DMatrix::from_column_slice(4, 4, &DNA)), ChainError::Transposed);
    assert_eq!(error(DMatrix::zeros(4, 3)), ChainError::NotSquare { rows: 4, columns: 3 });
    assert_eq!(error(DMatrix::zeros(4, 4)).to_string(), "the row of \"A\" sums to 0, not 1");
}

#[test]
fn a_saved_chain_comes_back_the_same() {
    let chain = random_chain(3, 12, 3);
    for syntax in [Syntax::Toml, Syntax::Json] {
        assert_eq!(Chain::parse(&chain.to_text(syntax)).unwrap(), chain);
    }
    let folder = tempfile::tempdir().unwrap();
    chain.save(folder.path().join("chain.bin")).unwrap();
    assert_eq!(Chain::load(folder.path().join("chain.bin")).unwrap(), chain);
}

#[test]
fn a_sound_envelope_around_a_wrong_chain_is_refused() {
    let load = |bounds: &[u64], targets: &[u32], probs: &[f64]| {
        let mut writer = ModelWriter::new(Vec::new(), Chain::FORMAT).unwrap();
        writer.value(&vec!["a", "b"]).and_then(|()| writer.array(&[1.0, 0.0])).unwrap();
        writer.array(bounds).and_then(|()| writer.array(targets)).unwrap();
        writer.array(probs).unwrap();
        Chain::read_sections(&mut ModelReader::from_bytes("x", &writer.finish().unwrap()).unwrap())
    };
    assert!(load(&[0, 2, 2], &[0, 1], &[0.5, 0.5]).is_ok());
    assert!(load(&[], &[], &[]).is_err());
    assert!(load(&[0, 9, 2], &[0, 1], &[0.5, 0.5]).is_err());
    assert!(load(&[0, 2, 2], &[0, 2], &[0.5, 0.5]).is_err());
    assert!(load(&[0, 2, 2], &[1, 1], &[0.5, 0.5]).is_err());
    assert!(load(&[0, 2, 2], &[0, 1], &[f64::NAN, 0.5]).is_err());
}

#[test]
fn a_sequence_stops_at_its_end_mark() {
    let moves = [("a", "</s>", 0.75), ("a", "a", 0.25), ("</s>", "a", 1.0)];
    let chain = Chain::from_transitions(moves).unwrap().starting_in("a").unwrap();
    let sequences = chain.likeliest(3, 9).unwrap();
    assert_eq!(sequences[0].states, chain.path(["a", "</s>"]).unwrap());
    assert_close(sequences.iter().map(|one| one.log_prob.prob()), &[0.75, 0.1875, 0.0625], 1e-15);
}
