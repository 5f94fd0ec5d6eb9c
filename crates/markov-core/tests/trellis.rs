//! The trellis against enumeration of all paths.

use markov_core::generator;
use markov_core::trellis::{Decoder, Score, Summer, Trellis};
use rand::RngExt;

/// Scores by column, source and target.
struct Tables<S>(Vec<Vec<Vec<S>>>);

impl<S: Score> Trellis for Tables<S> {
    type Score = S;

    fn columns(&self) -> usize {
        self.0.len()
    }

    fn width(&self, column: usize) -> usize {
        self.0[column][0].len()
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, S)) {
        for (from, row) in self.0[column].iter().enumerate().rev() {
            row.iter().enumerate().for_each(|(to, &score)| visit(from, to, score));
        }
    }
}

/// A third of the arcs are impossible, and the others score up to `spread` below 0.
fn random<S: Score>(seed: u64, spread: f64, convert: impl Fn(f64) -> S) -> Tables<S> {
    let (mut rng, mut sources) = (generator(seed), 1);
    let column = |_| {
        let width = rng.random_range(1..5);
        let mut score = || match rng.random_range(0..3) {
            0 => S::IMPOSSIBLE,
            _ => convert(-spread * rng.random::<f64>()),
        };
        let rows = 0..std::mem::replace(&mut sources, width);
        rows.map(|_| (0..width).map(|_| score()).collect()).collect()
    };
    Tables((0..seed % 7).map(column).collect())
}

/// Every possible path, best first, or the column in which the last of them ends.
fn all_paths<S: Score>(tables: &Tables<S>) -> Result<Vec<(Vec<u32>, f64)>, usize> {
    let mut paths = vec![(Vec::new(), 0.0)];
    for (column, rows) in tables.0.iter().enumerate() {
        let mut longer = Vec::new();
        for (path, total) in &paths {
            for (to, &score) in rows[path.last().map_or(0, |&at| at as usize)].iter().enumerate() {
                if score > S::IMPOSSIBLE {
                    longer.push(([&path[..], &[to as u32]].concat(), total + score.to_f64()));
                }
            }
        }
        paths = Some(longer).filter(|paths| !paths.is_empty()).ok_or(column)?;
    }
    paths.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.iter().rev().cmp(b.0.iter().rev())));
    Ok(paths)
}

fn check_best_paths<S: Score>(convert: fn(f64) -> S) {
    let mut decoder = Decoder::new();
    for seed in 0..300 {
        // Whole scores make ties, and add without rounding.
        let tables = random(seed, 6.0, |score| convert(score.round()));
        let paths = match all_paths(&tables) {
            Ok(paths) => paths,
            Err(column) => {
                assert_eq!(decoder.viterbi(&tables).unwrap_err().column, column);
                continue;
            }
        };
        let best = decoder.viterbi(&tables).unwrap();
        assert_eq!((best.states.to_vec(), best.score), paths[0]);
        for k in [0, 1, 3, 10, usize::MAX] {
            let found = decoder.k_best(&tables, k).unwrap();
            let found: Vec<_> = found.map(|path| (path.states.to_vec(), path.score)).collect();
            assert_eq!(found.len(), k.min(paths.len()));
            for (rank, path) in found.iter().enumerate() {
                assert_eq!(path.1, paths[rank].1);
                assert!(paths.contains(path) && !found[..rank].contains(path));
            }
        }
    }
}

#[test]
fn best_paths_equal_enumeration_for_every_score_type() {
    check_best_paths(|score| score);
    check_best_paths(|score| score as f32);
    check_best_paths(|score| score as i32);
    check_best_paths(|score| score as i16);
}

fn check_sums<F: markov_core::trellis::Real>(spread: f64, tolerance: f64) {
    let mut summer = Summer::<F>::new();
    let close = |a: f64, b: f64| assert!((a - b).abs() < tolerance, "{a} is not {b}");
    for seed in 0..300 {
        let tables = random(seed, spread, F::from_f64);
        let paths = match all_paths(&tables) {
            Ok(paths) => paths,
            Err(column) => {
                assert_eq!(summer.forward(&tables).unwrap_err().column, column);
                assert_eq!(summer.posteriors(&tables).unwrap_err().column, column);
                continue;
            }
        };
        let best = paths[0].1;
        let total = best + paths.iter().map(|path| (path.1 - best).exp()).sum::<f64>().ln();
        let share = |wanted: &dyn Fn(&[u32]) -> bool| {
            paths.iter().filter(|path| wanted(&path.0)).map(|path| (path.1 - total).exp()).sum()
        };
        close(summer.forward(&tables).unwrap(), total);
        let posteriors = summer.expectations(&tables, |flow| {
            let at = flow.column;
            flow.arcs(&tables, |from, to, prob| {
                let from = |path: &[u32]| at == 0 || path[at - 1] == from as u32;
                close(prob.to_f64(), share(&|path| from(path) && path[at] == to as u32));
            });
        });
        let posteriors = posteriors.unwrap();
        close(posteriors.total, total);
        for at in 0..tables.columns() {
            for (state, prob) in posteriors.column(at).iter().enumerate() {
                close(prob.to_f64(), share(&|path| path[at] == state as u32));
            }
        }
    }
}

#[test]
fn sums_equal_enumeration_however_far_apart_the_scores() {
    for spread in [3.0, 300.0, 900.0, 5000.0] {
        check_sums::<f64>(spread, 1e-10);
    }
    for spread in [3.0, 40.0, 200.0] {
        check_sums::<f32>(spread, 1e-3);
    }
}
