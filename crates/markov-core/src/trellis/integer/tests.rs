use fearless_simd::{Level, dispatch};
use rand::RngExt;

use super::*;
use crate::trellis::{Trellis, levels};

const PADDING: i16 = -20_000;

/// The whole chain in exact arithmetic, with only the plain steps. A column may be held to a state.
struct Plain<'a> {
    scores: &'a [i16],
    moves: &'a Moves,
    states: usize,
    held: Vec<Option<usize>>,
}

impl Trellis for Plain<'_> {
    type Score = f64;

    fn columns(&self) -> usize {
        self.held.len()
    }

    fn width(&self, _column: usize) -> usize {
        self.states
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        for to in (0..self.states).filter(|&to| self.held[column].is_none_or(|held| held == to)) {
            for from in 0..self.sources(column) {
                let moved = if column == 0 { 0 } else { self.moves.out_of(from)[to] };
                visit(from, to, (self.scores[column * self.moves.width + to] + moved).into());
            }
        }
    }
}

/// Scores of sizes up to `range`. A small one makes many ties.
fn random_chain(seed: u64, states: usize, columns: usize, range: i16) -> (Vec<i16>, Moves) {
    let (mut rng, width) = (crate::generator(seed), states.next_multiple_of(LANES));
    let mut draw = || rng.random_range(-range..=range);
    let scores = (0..columns * width).map(|at| if at % width < states { draw() } else { PADDING });
    let scores = scores.collect();
    let moves: Vec<_> = (0..states * states).map(|_| draw() / 2).collect();
    (scores, Moves::new(states, |from, to| moves[from * states + to]))
}

fn decode(level: Level, scores: &[i16], moves: &Moves, beam: i16) -> Vec<u32> {
    let mut decoder = IntegerDecoder::default();
    dispatch!(level, simd => {
        decoder.settle(simd, scores, moves.width, beam, []);
        decoder.finish(simd, scores, moves.width, moves).to_vec()
    })
}

#[test]
fn every_kernel_finds_the_plain_path_through_the_settled_states() {
    for (seed, states) in (0..).zip([1, 2, 5, 17, 32, 33, 70].repeat(3)) {
        let range = [3, 100, 15_000][seed as usize / 7];
        let (scores, moves) = random_chain(seed, states, seed as usize % 12, range);
        for beam in [0, range / 16, range / 2, i16::MAX] {
            let settled = |column: &[i16]| {
                let floor = column.iter().max()?.saturating_sub(beam);
                let near: Vec<_> = (0..states).filter(|&state| column[state] >= floor).collect();
                (near.len() == 1).then(|| near[0])
            };
            let held = scores.chunks(moves.width).map(settled).collect();
            let plain = Plain { scores: &scores, moves: &moves, states, held };
            let expected = Decoder::new().viterbi(&plain).unwrap().states.to_vec();
            for level in levels() {
                assert_eq!(
                    decode(level, &scores, &moves, beam),
                    expected,
                    "{seed} {beam} {level:?}"
                );
            }
        }
    }
}

#[test]
fn beams_as_wide_as_the_moves_lose_nothing() {
    for (seed, states) in (0..).zip([2, 17, 64, 70]) {
        let (scores, moves) =
            (random_chain(seed, states, 40, 3000).0, random_chain(seed, states, 0, 60).1);
        let plain = Plain { scores: &scores, moves: &moves, states, held: vec![None; 40] };
        let expected = Decoder::new().viterbi(&plain).unwrap().states.to_vec();
        let (width, spread, mut decoder) = (moves.width, moves.spread(), IntegerDecoder::default());
        for level in levels() {
            dispatch!(level, simd => {
                let open = decoder.settle(simd, &scores, width, 20 * spread, []).len();
                assert!(decoder.narrow(simd, &scores, width, &moves, |_, open| 2 * open as i16 * spread).len() < open);
                assert_eq!(decoder.finish(simd, &scores, width, &moves), expected);
            });
        }
    }
}

#[test]
fn sequences_between_gaps_are_decoded_as_if_alone() {
    let ((scores, moves), mut decoder) = (random_chain(2, 32, 21, 40), IntegerDecoder::default());
    dispatch!(Level::new(), simd => {
        decoder.settle(simd, &scores, LANES, 1000, (1..7).map(|gap| 3 * gap));
        let path = decoder.finish(simd, &scores, LANES, &moves);
        for start in (4..21).step_by(3) {
            let alone = decode(Level::new(), &scores[start * LANES..][..2 * LANES], &moves, 1000);
            assert_eq!(path[start..start + 2], alone);
        }
    });
}

#[test]
fn the_kernel_agrees_with_its_own_arcs() {
    struct ArcsOnly<T>(T);

    impl<T: Trellis> Trellis for ArcsOnly<T> {
        type Score = T::Score;

        fn columns(&self) -> usize {
            self.0.columns()
        }

        fn width(&self, column: usize) -> usize {
            self.0.width(column)
        }

        fn arcs(&self, column: usize, visit: impl FnMut(usize, usize, T::Score)) {
            self.0.arcs(column, visit);
        }
    }

    let ((scores, moves), mut decoder) = (random_chain(1, 40, 30, 300), IntegerDecoder::default());
    dispatch!(Level::new(), simd => {
        assert!((5..25).contains(&decoder.settle(simd, &scores, 64, 10, []).len()));
        let open = Open::new(simd, &scores, 64, &moves, &decoder.marks, &decoder.open);
        let path = Decoder::new().viterbi(&open).unwrap().states.to_vec();
        assert_eq!(Decoder::new().viterbi(&ArcsOnly(open)).unwrap().states, path);
    });
}

#[test]
fn the_largest_scores_do_not_overflow_on_a_long_chain() {
    let moves = Moves::new(2, |from, to| if from == to { -MAX_MOVE } else { MAX_MOVE });
    let mut column = [PADDING; LANES];
    column[..2].fill(20_000);
    let path = decode(Level::new(), &column.repeat(3000), &moves, i16::MAX);
    assert_eq!(path, [1, 0].repeat(1500));
}
