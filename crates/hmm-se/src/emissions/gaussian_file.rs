//! Gaussians in a file.

use markov_core::handwritten::{Document, Draft, Field};
use markov_core::io::FileError;
use markov_core::model_file::Format;
use markov_core::{Alphabet, StateId};
use nalgebra::DMatrix;

use crate::{Emissions, Gaussian, ModelError, StoredEmissions};

type Rows = Vec<Vec<f64>>;

/// One state's mean, and either one row of variances or the rows of its covariance matrix.
type Parameters = (Vec<f64>, Rows);

impl StoredEmissions for Gaussian {
    const FORMAT: Format = Format { kind: "gaussian-emissions", version: 1 };
    const KEYS: &[&str] = &["means", "variances", "covariances"];
    type Parameters = Parameters;

    fn read_text(
        document: &Document,
        states: &Alphabet<StateId>,
    ) -> Result<Vec<Parameters>, FileError> {
        let means = document.require("means")?.for_each_state(states)?;
        let (spreads, is_full) = match (document.get("variances"), document.get("covariances")) {
            (Some(_), Some(both)) => return Err(both.error("cannot stand beside variances")),
            (_, Some(covariances)) => (covariances, true),
            _ => (document.require("variances")?, false),
        };
        let dimension = means[0].numbers()?.len();
        let vector = |field: Field| match field.numbers()? {
            numbers if numbers.len() == dimension && dimension > 0 => Ok(numbers),
            numbers => {
                Err(field.error(format!("has {} numbers, not {}", numbers.len(), dimension.max(1))))
            }
        };
        let mut all = Vec::new();
        for (mean, spread) in means.into_iter().zip(spreads.for_each_state(states)?) {
            let rows = if is_full { spread.items()?.collect() } else { vec![spread] };
            if is_full && rows.len() != dimension {
                return Err(spread.error(format!("has {} rows, not {dimension}", rows.len())));
            }
            let state = (vector(mean)?, rows.into_iter().map(vector).collect::<Result<_, _>>()?);
            let cause = if is_full {
                "must be symmetric and positive definite"
            } else {
                "must be positive"
            };
            Self::from_parameters(std::slice::from_ref(&state)).map_err(|_| spread.error(cause))?;
            all.push(state);
        }
        Ok(all)
    }

    fn write_text(state: &str, (mean, rows): Parameters, draft: &mut Draft) {
        draft.set(&["means", state], mean);
        match &*rows {
            [variances] => draft.set(&["variances", state], variances),
            _ => draft.set(&["covariances", state], rows),
        }
    }

    fn parameters(&self) -> Vec<Parameters> {
        let spread = |state| match self.is_diagonal() {
            true => vec![self.variances(state).as_slice().to_vec()],
            false => {
                self.covariance(state).row_iter().map(|row| row.iter().copied().collect()).collect()
            }
        };
        (0..self.emitters())
            .map(|state| (self.mean(state).as_slice().to_vec(), spread(state)))
            .collect()
    }

    fn from_parameters(states: &[Parameters]) -> Result<Self, ModelError> {
        let means = matrix(states.iter().map(|(mean, _)| mean))?;
        if states.iter().all(|(_, rows)| rows.len() == 1) {
            return Self::diagonal(&means, &matrix(states.iter().map(|(_, rows)| &rows[0]))?);
        }
        let covariances = states.iter().map(|(_, rows)| matrix(rows.iter()));
        Self::full(&means, &covariances.collect::<Result<Vec<_>, _>>()?)
    }
}

fn matrix<'a>(
    rows: impl ExactSizeIterator<Item = &'a Vec<f64>> + Clone,
) -> Result<DMatrix<f64>, ModelError> {
    let columns = rows.clone().next().map_or(0, Vec::len);
    rows.clone().try_for_each(|row| ModelError::size("numbers in a row", columns, row.len()))?;
    Ok(DMatrix::from_row_iterator(rows.len(), columns, rows.flatten().copied()))
}
