//! Multifrontal elimination: each front of a [`Plan`] is gathered, reduced densely and handed on,
//! and then the answers are substituted back in reverse.

use super::System;
use super::front::Front;
use super::plan::Plan;
use super::wide::Wide;

/// A state whose chance of reaching any later one, or of leaving the class, underflowed.
#[derive(Clone, Copy)]
pub(super) struct Stuck {
    pub(super) state: u32,
}

pub(super) struct Elimination<'a> {
    system: &'a System<'a>,
    plan: &'a Plan,
}

/// What eliminating a front's group leaves among its later states.
#[derive(Clone)]
struct Remainder<'a> {
    states: &'a [u32],
    cells: Vec<f64>,
}

impl<'a> Elimination<'a> {
    pub(super) fn new(system: &'a System, plan: &'a Plan) -> Self {
        Self { system, plan }
    }

    /// Numbers in proportion to the stationary distribution.
    pub(super) fn stationary(&self) -> Result<Vec<f64>, Stuck> {
        Ok(Wide::proportions(&self.flow(None)?))
    }

    /// See [`System::visits`].
    pub(super) fn visits(&self, entering: &[f64]) -> Result<Vec<f64>, Stuck> {
        Ok(self.flow(Some(entering))?.into_iter().map(|visits| visits.at_scale(0)).collect())
    }

    /// Balances each state's outflow with its inflow, from the others and from outside.
    fn flow(&self, entering: Option<&[f64]>) -> Result<Vec<Wide>, Stuck> {
        let (len, closed) = (self.system.len(), entering.is_none());
        let mut arriving = entering.map_or_else(|| vec![0.0; len], <[f64]>::to_vec);
        let mut kept = Vec::with_capacity(self.plan.entries + len);
        self.reduce(closed, |states, front| {
            for (state, &pivot) in front.pivots.iter().enumerate() {
                let mass = arriving[states[state] as usize];
                if mass > 0.0 {
                    let onward = states[state + 1..].iter().zip(front.onward(state));
                    onward.for_each(|(&to, prob)| arriving[to as usize] += mass * prob);
                }
                kept.extend(front.rates_into(state));
                kept.push(pivot);
            }
        })?;
        let mut flows = vec![Wide::MIDDLE; len];
        self.substitute(closed, &kept, 1, &mut flows, |state, later, kept| {
            let inflow = Wide::dot(later, kept).plus(Wide::new(arriving[state], 0));
            inflow.over(kept[later.len()])
        });
        Ok(flows)
    }

    /// See [`System::totals`].
    pub(super) fn totals(&self, gains: &[Vec<f64>]) -> Result<Vec<Vec<f64>>, Stuck> {
        let (mut gains, mut kept) = (gains.to_vec(), Vec::with_capacity(self.plan.entries));
        let mut rates = Vec::new();
        self.reduce(false, |states, front| {
            for (state, &pivot) in front.pivots.iter().enumerate() {
                rates.clear();
                rates.extend(front.rates_into(state));
                for gains in &mut gains {
                    gains[states[state] as usize] /= pivot;
                    let gain = gains[states[state] as usize];
                    let sources = states[state + 1..].iter().zip(&rates);
                    sources.for_each(|(&from, rate)| gains[from as usize] += rate * gain);
                }
                kept.extend_from_slice(front.onward(state));
            }
        })?;
        let solve = |gains: Vec<f64>| {
            let mut totals = vec![0.0; gains.len()];
            self.substitute(false, &kept, 0, &mut totals, |state, later, onward| {
                gains[state] + later.iter().zip(onward).map(|(x, prob)| x * prob).sum::<f64>()
            });
            totals
        };
        Ok(gains.into_iter().map(solve).collect())
    }

    /// How many states a front eliminates. The last state of a closed class has nowhere to go.
    fn count(&self, front: usize, closed: bool) -> usize {
        self.plan.counts[front] - usize::from(closed && front + 1 == self.plan.counts.len())
    }

    /// Eliminates each front in turn, and shows it to `keep` with its states.
    fn reduce(&self, closed: bool, mut keep: impl FnMut(&[u32], &Front)) -> Result<(), Stuck> {
        let mut waiting = vec![Vec::new(); self.plan.counts.len()];
        let (mut front, mut slots) = (Front::default(), vec![0; self.system.len()]);
        for (number, &parent) in self.plan.parents.iter().enumerate() {
            let (states, count) = (self.plan.fronts.get(number), self.count(number, closed));
            front.clear(states.len());
            states.iter().enumerate().for_each(|(slot, &state)| slots[state as usize] = slot);
            self.gather(number, &slots, &mut front);
            for remainder in std::mem::take(&mut waiting[number]) {
                Remainder::add_to(&remainder, &slots, &mut front);
            }
            front.eliminate(count).map_err(|slot| Stuck { state: states[slot] })?;
            keep(states, &front);
            if let Some(parent) = parent {
                let mut cells = Vec::with_capacity((front.width - count).pow(2));
                (count..states.len()).for_each(|at| cells.extend(&front.row(at)[count..]));
                waiting[parent as usize].push(Remainder { states: &states[count..], cells });
            }
        }
        Ok(())
    }

    /// Enters the transitions from and to a front's group that no earlier front has taken.
    fn gather(&self, number: usize, slots: &[usize], front: &mut Front) {
        let (states, count) = (self.plan.fronts.get(number), self.plan.counts[number]);
        let slot_of =
            |state: usize| Some(slots[state]).filter(|&at| states.get(at) == Some(&(state as u32)));
        for (slot, &state) in states[..count].iter().enumerate() {
            let row = front.row_mut(slot);
            for (to, prob) in self.system.arcs(state as usize) {
                if let Some(column) = to.map_or(Some(states.len()), slot_of) {
                    row[column] += prob;
                }
            }
            if count < states.len() {
                for (from, prob) in self.plan.incoming.row(state as usize) {
                    if let Some(row) = slot_of(from as usize).filter(|&row| row >= count) {
                        front.row_mut(row)[slot] += prob;
                    }
                }
            }
        }
    }

    /// From the last eliminated state to the first, sets its value by `solve(state, the values of
    /// the later states of its front, its part of kept)`. Each part has `extra` more numbers than
    /// there are such states.
    fn substitute<T: Copy>(
        &self,
        closed: bool,
        mut kept: &[f64],
        extra: usize,
        values: &mut [T],
        solve: impl Fn(usize, &[T], &[f64]) -> T,
    ) {
        let mut local = Vec::new();
        for number in (0..self.plan.counts.len()).rev() {
            let states = self.plan.fronts.get(number);
            local.clear();
            local.extend(states.iter().map(|&state| values[state as usize]));
            for slot in (0..self.count(number, closed)).rev() {
                let (state, later, part) = (states[slot] as usize, &local[slot + 1..], kept.len());
                let (earlier, part) = kept.split_at(part - later.len() - extra);
                values[state] = solve(state, later, part);
                (kept, local[slot]) = (earlier, values[state]);
            }
        }
    }
}

impl Remainder<'_> {
    fn add_to(&self, slots: &[usize], front: &mut Front) {
        let (len, leak) = (self.states.len(), front.width - 1);
        for (&from, cells) in self.states.iter().zip(self.cells.chunks_exact(len + 1)) {
            let row = front.row_mut(slots[from as usize]);
            self.states.iter().zip(cells).for_each(|(&to, rate)| row[slots[to as usize]] += rate);
            row[leak] += cells[len];
        }
    }
}
