//! Each question as that of a stationary distribution, for classes too large to eliminate.

use super::{Columns, Question, System, balance};
use crate::chain::ChainError;
use crate::chain::rows::Rows;
use crate::huge_pages::{collect, filled};

/// `incoming` holds the moves into each member of the class.
pub(super) fn answer(
    system: &System,
    incoming: &Rows,
    question: Question,
) -> Result<Columns, ChainError> {
    let leaks = || collect((0..system.len()).map(|from| system.leak(from)));
    let (len, sources) = (system.len(), |to| incoming.row(to));
    let room = || Rows::with_capacity(len + 1, system.arc_count() + 2 * len);
    match question {
        Question::Stationary => Ok(vec![balance::solve(incoming)?]),
        Question::Visits(entering) => Ok(vec![visits(&mut room(), sources, &leaks(), entering)?]),
        Question::Totals(gains) => {
            let mut closed = room();
            let weights = visits(&mut closed, sources, &leaks(), &filled(1.0, len))?;
            totals(system, &mut closed, &weights, gains)
        }
    }
}

/// Sending whatever leaves back in, through one more state, makes the class closed. It is
/// built in `closed`, since fresh pages for each use would cost as much as filling them.
fn visits<Sources: Iterator<Item = (u32, f64)>>(
    closed: &mut Rows,
    incoming: impl Fn(usize) -> Sources,
    leaks: &[f64],
    entering: &[f64],
) -> Result<Vec<f64>, ChainError> {
    let (outside, total) = (leaks.len(), entering.iter().sum::<f64>());
    if total == 0.0 {
        return Ok(entering.to_vec());
    }
    closed.columns.clear();
    closed.values.clear();
    for (to, mass) in entering.iter().enumerate() {
        closed.push(incoming(to).chain([(outside as u32, mass / total)]));
    }
    closed.push((0..).zip(leaks.iter().copied()));
    let shares = balance::solve(closed)?;
    if shares[outside] <= balance::FLOOR {
        return Err(ChainError::OutOfRange);
    }
    Ok(collect(shares[..outside].iter().map(|share| share / shares[outside] * total)))
}

/// Running the flows of a walk backwards turns the totals into visits: what a state earns enters
/// there, and leaves where the walk came in. `weights` are the visits of a walk from each state.
fn totals(
    system: &System,
    closed: &mut Rows,
    weights: &[f64],
    gains: &[Vec<f64>],
) -> Result<Columns, ChainError> {
    // Each reversed row is scaled by its state's visits, which makes it a row of probabilities.
    let reversed = |to: usize| {
        system.foresee(to, weights);
        system.moves(to).map(move |(from, p)| (from, p * (weights[to] / weights[from as usize])))
    };
    let leaks = collect(weights.iter().map(|weight| weight.recip()));
    let solve = |gains: &Vec<f64>| {
        let earned = collect(gains.iter().zip(weights).map(|(gain, x)| gain * x));
        let mut totals = visits(closed, reversed, &leaks, &earned)?;
        totals.iter_mut().zip(weights).for_each(|(total, weight)| *total /= weight);
        Ok(totals)
    };
    gains.iter().map(solve).collect()
}
