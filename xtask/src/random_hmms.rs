//! Seeded random HMMs, and their description for the peers' drivers.

use anyhow::Result;
use hmm_se::prelude::*;
use hmm_se::{
    Categorical, CategoricalHmm, DMatrix, Emissions, Estimable, Frozen, Gaussian, GaussianHmm,
    StateHmm, StateId, TransitionHmm, Transitions, generator,
};
use rand::RngExt;
use serde_json::{Value, json};

fn names<T: FromIterator<String>>(count: usize) -> T {
    (0..count).map(|number| number.to_string()).collect()
}

fn with_symbols(chain: Transitions, symbols: usize) -> Result<CategoricalHmm> {
    let states = chain.states().len();
    let model = StateHmm::new(chain, Categorical::uniform(names(symbols), states)?)?;
    Ok(model.randomized(&[], Frozen::default(), &mut generator(states as u64)))
}

/// A dense model whose rows are drawn from the flat Dirichlet distribution.
pub(crate) fn categorical(states: usize, symbols: usize) -> Result<CategoricalHmm> {
    with_symbols(Transitions::uniform(names(states))?, symbols)
}

/// A ring on which each state leads to the next `degree` states.
pub(crate) fn sparse(states: usize, degree: usize) -> Result<CategoricalHmm> {
    let row = |from: usize, count: usize| {
        (1..=count)
            .map(|step| (StateId(((from + step) % states) as u32), 1.0 / count as f64))
            .collect()
    };
    let rows = (0..states).map(|from| row(from, degree)).collect();
    with_symbols(Transitions::from_rows(names(states), row(0, states), rows)?, 32)
}

/// The same emissions on a chain that starts in its first state, and stays or moves on by one or two.
pub(crate) fn left_to_right<E: Emissions + Clone>(model: &StateHmm<E>) -> Result<StateHmm<E>> {
    let states = model.states().len();
    let mut chain = DMatrix::zeros(states, states);
    for from in 0..states {
        for (step, prob) in [0.85, 0.1, 0.05].into_iter().enumerate() {
            chain[(from, (from + step).min(states - 1))] += prob;
        }
    }
    let start: Vec<_> = (0..states).map(|state| f64::from(state == 0)).collect();
    let chain = Transitions::from_matrix(names(states), &start, &chain)?;
    Ok(StateHmm::new(chain, model.emissions().clone())?)
}

/// A dense model whose transitions emit.
pub(crate) fn on_transitions(states: usize, symbols: usize) -> Result<TransitionHmm> {
    let emissions = Categorical::uniform(names(symbols), states * states)?;
    let chain = categorical(states, 1)?.transitions().clone();
    Ok(TransitionHmm::new(chain, emissions.randomized(&[], &mut generator(0)))?)
}

/// A dense model whose means lie about `spacing` standard deviations apart.
pub(crate) fn gaussian(
    states: usize,
    size: usize,
    spacing: f64,
    full: bool,
) -> Result<GaussianHmm> {
    let mut rng = generator(states as u64);
    let mut random = |rows| DMatrix::from_fn(rows, size, |_, _| rng.random_range(0.5..1.5));
    let means = random(states) * spacing * 3.0;
    let emissions = if full {
        let roots = (0..states).map(|_| random(size));
        let covariances =
            roots.map(|root| root.tr_mul(&root) / size as f64 + DMatrix::identity(size, size));
        Gaussian::full(&means, &covariances.collect::<Vec<_>>())?
    } else {
        Gaussian::diagonal(&means, &random(states))?
    };
    Ok(StateHmm::new(categorical(states, 1)?.transitions().clone(), emissions)?)
}

/// Emissions that hmmlearn has too.
pub(crate) trait Described: Emissions {
    fn describe(&self) -> Value;
}

impl Described for Categorical {
    fn describe(&self) -> Value {
        json!({ "family": "categorical", "emissions": rows(&self.to_matrix()) })
    }
}

impl Described for Gaussian {
    fn describe(&self) -> Value {
        let states = || 0..self.emitters();
        json!({
            "family": if self.is_diagonal() { "diag" } else { "full" },
            "means": states().map(|state| self.mean(state).as_slice()).collect::<Vec<_>>(),
            "covariances": states().map(|state| rows(&self.covariance(state))).collect::<Vec<_>>(),
        })
    }
}

pub(crate) fn describe(model: &StateHmm<impl Described>) -> Value {
    let (chain, mut description) = (model.transitions(), model.emissions().describe());
    (description["start"], description["transitions"]) =
        (json!(chain.start()), rows(&chain.to_matrix()));
    description
}

fn rows(matrix: &DMatrix<f64>) -> Value {
    matrix.row_iter().map(|row| row.iter().copied().collect::<Value>()).collect()
}
