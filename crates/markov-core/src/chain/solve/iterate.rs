//! Each question as that of a stationary distribution, for classes too large to eliminate.

use super::{Columns, Question, System, balance};
use crate::chain::ChainError;
use crate::chain::rows::Rows;

pub(super) fn answer(system: &System, question: Question) -> Result<Columns, ChainError> {
    let moves = system.all_moves();
    let leaks = || (0..system.len()).map(|from| system.leak(from)).collect::<Vec<_>>();
    match question {
        Question::Stationary => Ok(vec![balance::solve(&moves)?]),
        Question::Visits(entering) => Ok(vec![visits(&moves, &leaks(), entering)?]),
        Question::Totals(gains) => totals(moves, &leaks(), gains),
    }
}

/// Sending whatever leaves back in, through one more state, makes the class closed.
fn visits(moves: &Rows, leaks: &[f64], entering: &[f64]) -> Result<Vec<f64>, ChainError> {
    let (mut closed, outside, total) = (Rows::default(), leaks.len(), entering.iter().sum::<f64>());
    if total == 0.0 {
        return Ok(entering.to_vec());
    }
    for (from, &leak) in leaks.iter().enumerate() {
        closed.push(moves.row(from).chain([(outside as u32, leak)]));
    }
    closed.push((0..).zip(entering.iter().map(|mass| mass / total)));
    let shares = balance::solve(&closed)?;
    if shares[outside] <= balance::FLOOR {
        return Err(ChainError::OutOfRange);
    }
    Ok(shares[..outside].iter().map(|share| share / shares[outside] * total).collect())
}

/// Running the flows of a walk backwards turns the totals into visits: what a state earns enters
/// there, and leaves where the walk came in.
fn totals(mut moves: Rows, leaks: &[f64], gains: &[Vec<f64>]) -> Result<Columns, ChainError> {
    let entering = vec![1.0; leaks.len()];
    let weights = visits(&moves, leaks, &entering)?;
    // Each reversed row is scaled by its state's visits, which makes it a row of probabilities.
    moves = moves.transposed();
    for (to, weight) in weights.iter().enumerate() {
        for arc in moves.columns.range(to) {
            moves.values[arc] *= weights[moves.columns.items[arc] as usize] / weight;
        }
    }
    let leaks: Vec<_> = weights.iter().map(|weight| weight.recip()).collect();
    let solve = |gains: &Vec<f64>| {
        let earned: Vec<_> = gains.iter().zip(&weights).map(|(gain, x)| gain * x).collect();
        let visits = visits(&moves, &leaks, &earned)?;
        Ok(visits.iter().zip(&weights).map(|(visits, weight)| visits / weight).collect())
    };
    gains.iter().map(solve).collect()
}
