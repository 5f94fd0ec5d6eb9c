//! Which strings are worth extending.

use super::pair::Vector;

/// A longer string must beat a record by this factor, which bounds the number of leaders.
const MARGIN: f64 = 8.0;

/// For each of some coordinates, its largest value so far and the string that has it.
///
/// The first string to reach a direction may do so too faintly for a difference there to show. So
/// the strongest is extended too, as in pivoting.
pub(super) struct Leaders(Vec<(f64, usize)>);

impl Leaders {
    pub(super) fn new(coordinates: usize) -> Self {
        Self(vec![(0.0, 0); coordinates])
    }

    /// Enters a string, and gives the coordinates in which it now leads.
    pub(super) fn challenge(
        &mut self,
        string: usize,
        values: &Vector,
        offset: usize,
    ) -> impl Iterator<Item = usize> {
        values.iter().filter_map(move |&(index, value)| {
            let record = &mut self.0[offset + index as usize];
            (value > record.0).then(|| *record = (value, string)).map(|()| offset + index as usize)
        })
    }

    /// Whether a string still leads in any of `coordinates`, once all of its length are entered.
    pub(super) fn confirm(&mut self, string: usize, coordinates: &[usize]) -> bool {
        let mut leads = false;
        for &index in coordinates {
            let (value, holder) = &mut self.0[index];
            if *holder == string {
                (*value, leads) = (*value * MARGIN, true);
            }
        }
        leads
    }
}
