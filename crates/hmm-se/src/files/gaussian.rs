//! The files of models that emit vectors.

use std::io::{self, Write};

use markov_core::handwritten::{Document, Draft, Field, Stored};
use markov_core::io::FileError;
use markov_core::model_file::{Format, ModelReader, ModelWriter};
use nalgebra::DMatrix;

use super::for_each_state;
use crate::{Emissions, Gaussian, GaussianHmm, ModelError, Transitions};

type Rows = Vec<Vec<f64>>;

/// One state's mean, and either one row of variances or the rows of its covariance matrix.
type Parameters = (Vec<f64>, Rows);

impl Stored for GaussianHmm {
    const FORMAT: Format = Format { kind: "gaussian-emissions", version: 1 };

    fn from_document(document: &Document) -> Result<Self, FileError> {
        let keys = ["means", "variances", "covariances"];
        let chain = Transitions::from_document(document, Self::FORMAT.kind, &keys)?;
        let means = for_each_state(document.require("means")?, chain.states())?;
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
        let mut states = Vec::new();
        for (mean, spread) in means.into_iter().zip(for_each_state(spreads, chain.states())?) {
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
            from_parameters(std::slice::from_ref(&state)).map_err(|_| spread.error(cause))?;
            states.push(state);
        }
        let model = from_parameters(&states).and_then(|emissions| Self::new(chain, emissions));
        model.map_err(|error| document.error(error.to_string()))
    }

    fn to_draft(&self) -> Draft {
        let mut draft = self.transitions().to_draft(Self::FORMAT.kind);
        for (name, (mean, rows)) in
            self.transitions().states().names().zip(parameters(self.emissions()))
        {
            draft.set(&["means", name], mean);
            match &*rows {
                [variances] => draft.set(&["variances", name], variances),
                _ => draft.set(&["covariances", name], rows),
            }
        }
        draft
    }

    fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        let (chain, states): (_, Vec<_>) = (Transitions::read_sections(reader)?, reader.value()?);
        let model = from_parameters(&states).and_then(|emissions| Self::new(chain, emissions));
        model.map_err(|error| reader.invalid(error))
    }

    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        self.transitions().write_sections(writer)?;
        writer.value(&parameters(self.emissions()))
    }
}

fn parameters(emissions: &Gaussian) -> Vec<Parameters> {
    let spread = |state| match emissions.is_diagonal() {
        true => vec![emissions.variances(state).as_slice().to_vec()],
        false => emissions
            .covariance(state)
            .row_iter()
            .map(|row| row.iter().copied().collect())
            .collect(),
    };
    (0..emissions.emitters())
        .map(|state| (emissions.mean(state).as_slice().to_vec(), spread(state)))
        .collect()
}

fn from_parameters(states: &[Parameters]) -> Result<Gaussian, ModelError> {
    let means = matrix(states.iter().map(|(mean, _)| mean))?;
    if states.iter().all(|(_, rows)| rows.len() == 1) {
        return Gaussian::diagonal(&means, &matrix(states.iter().map(|(_, rows)| &rows[0]))?);
    }
    let covariances = states.iter().map(|(_, rows)| matrix(rows.iter()));
    Gaussian::full(&means, &covariances.collect::<Result<Vec<_>, _>>()?)
}

fn matrix<'a>(
    rows: impl ExactSizeIterator<Item = &'a Vec<f64>> + Clone,
) -> Result<DMatrix<f64>, ModelError> {
    let columns = rows.clone().next().map_or(0, Vec::len);
    rows.clone().try_for_each(|row| ModelError::size("numbers in a row", columns, row.len()))?;
    Ok(DMatrix::from_row_iterator(rows.len(), columns, rows.flatten().copied()))
}
