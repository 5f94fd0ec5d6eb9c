//! Multifrontal elimination: each front of a [`Plan`] is gathered, reduced densely and handed on,
//! and then the answers are substituted back in reverse.

use super::front::Front;
use super::plan::Plan;
use super::rate::Rate;
use super::wide::Wide;
use super::{Columns, Question, System};
use crate::chain::rows::normalized;
use crate::huge_pages;

/// A state whose chance of reaching any later one, or of leaving the class, underflowed.
#[derive(Clone, Copy)]
pub(super) struct Stuck(pub(super) u32);

pub(super) struct Elimination<'a, T> {
    system: &'a System<'a>,
    plan: &'a Plan<'a>,
    /// What is added to every rate of every front.
    floor: T,
    /// Whether any product may have underflowed.
    pub(super) met_tiny_rates: bool,
}

/// What eliminating a front's group leaves among its later states.
#[derive(Clone)]
struct Remainder<'a, T> {
    states: &'a [u32],
    cells: Vec<T>,
}

impl<'a, T: Rate> Elimination<'a, T> {
    pub(super) fn new(system: &'a System, plan: &'a Plan, floor: T) -> Self {
        Self { system, plan, floor, met_tiny_rates: false }
    }

    pub(super) fn answer(&mut self, question: Question) -> Result<Columns, Stuck> {
        Ok(match question {
            Question::Stationary => vec![normalized(Wide::proportions(&self.flow(None)?))],
            Question::Visits(entering) => vec![narrowed(self.flow(Some(entering))?)],
            Question::Totals(gains) => self.totals(gains)?,
        })
    }

    /// Balances each state's outflow with its inflow, from the others and from outside.
    fn flow(&mut self, entering: Option<&[f64]>) -> Result<Vec<Wide>, Stuck> {
        let (len, closed) = (self.system.len(), entering.is_none());
        let mut arriving = entering.map_or_else(|| huge_pages::filled(T::default(), len), widened);
        let mut kept = huge_pages::with_capacity(self.plan.entries + len);
        self.reduce(closed, |states, front| {
            for (state, &pivot) in front.pivots.iter().enumerate() {
                if !closed {
                    spread(&mut arriving, &states[state..], front.onward(state));
                }
                kept.extend(front.rates_into(state));
                kept.push(pivot);
            }
        })?;
        let mut flows = huge_pages::filled(Wide::MIDDLE, len);
        self.substitute(closed, &kept, 1, &mut flows, |state, later, kept| {
            (T::dot(later, kept) + arriving[state].into()) / kept[later.len()].into()
        });
        Ok(flows)
    }

    fn totals(&mut self, gains: &[Vec<f64>]) -> Result<Columns, Stuck> {
        let mut gains: Vec<Vec<T>> = gains.iter().map(|column| widened(column)).collect();
        let (mut kept, mut rates) = (huge_pages::with_capacity(self.plan.entries), Vec::new());
        self.reduce(false, |states, front| {
            for (state, &pivot) in front.pivots.iter().enumerate() {
                rates.clear();
                rates.extend(front.rates_into(state));
                for gains in &mut gains {
                    gains[states[state] as usize] = gains[states[state] as usize] / pivot;
                    spread(gains, &states[state..], &rates);
                }
                kept.extend_from_slice(front.onward(state));
            }
        })?;
        let solve = |gains: Vec<T>| {
            let mut totals = huge_pages::filled(T::default(), gains.len());
            self.substitute(false, &kept, 0, &mut totals, |state, later, onward| {
                later.iter().zip(onward).fold(gains[state], |sum, (&x, &prob)| sum + x * prob)
            });
            narrowed(totals)
        };
        Ok(gains.into_iter().map(solve).collect())
    }

    /// How many states a front eliminates. The last state of a closed class has nowhere to go.
    fn count(&self, front: usize, closed: bool) -> usize {
        self.plan.counts[front] - usize::from(closed && front + 1 == self.plan.counts.len())
    }

    /// Eliminates each front in turn, and shows it to `keep` with its states.
    fn reduce(
        &mut self,
        closed: bool,
        mut keep: impl FnMut(&[u32], &Front<T>),
    ) -> Result<(), Stuck> {
        let mut waiting = vec![Vec::<Remainder<T>>::new(); self.plan.counts.len()];
        let (mut front, mut slots) = (Front::default(), huge_pages::filled(0, self.system.len()));
        for (number, &parent) in self.plan.parents.iter().enumerate() {
            let (states, count) = (self.plan.fronts.get(number), self.count(number, closed));
            front.reset(states.len(), self.floor);
            states.iter().enumerate().for_each(|(slot, &state)| slots[state as usize] = slot);
            self.gather(number, &slots, &mut front);
            for remainder in std::mem::take(&mut waiting[number]) {
                remainder.add_to(&slots, &mut front);
            }
            front.eliminate(count).map_err(|slot| Stuck(states[slot]))?;
            self.met_tiny_rates |= front.has_tiny_rates();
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
    fn gather(&self, number: usize, slots: &[usize], front: &mut Front<T>) {
        let (states, count) = (self.plan.fronts.get(number), self.plan.counts[number]);
        let slot_of =
            |state: usize| Some(slots[state]).filter(|&at| states.get(at) == Some(&(state as u32)));
        for (slot, &state) in states[..count].iter().enumerate() {
            let row = front.row_mut(slot);
            for (to, prob) in self.system.arcs(state as usize) {
                if let Some(column) = to.map_or(Some(states.len()), slot_of) {
                    add(&mut row[column], prob.into());
                }
            }
            if let Some(incoming) = self.plan.incoming.filter(|_| count < states.len()) {
                for (from, prob) in incoming.row(state as usize) {
                    if let Some(row) = slot_of(from as usize).filter(|&row| row >= count) {
                        add(&mut front.row_mut(row)[slot], prob.into());
                    }
                }
            }
        }
    }

    /// From the last eliminated state to the first, sets its value by `solve(state, the values of
    /// the later states of its front, its part of kept)`. Each part has `extra` more numbers than
    /// there are such states.
    fn substitute<Value: Copy>(
        &self,
        closed: bool,
        mut kept: &[T],
        extra: usize,
        values: &mut [Value],
        solve: impl Fn(usize, &[Value], &[T]) -> Value,
    ) {
        let mut local = Vec::new();
        for number in (0..self.plan.counts.len()).rev() {
            let states = self.plan.fronts.get(number);
            local.clear();
            local.extend(states.iter().map(|&state| values[state as usize]));
            for slot in (0..self.count(number, closed)).rev() {
                let (state, later) = (states[slot] as usize, &local[slot + 1..]);
                let (earlier, part) = kept.split_at(kept.len() - later.len() - extra);
                values[state] = solve(state, later, part);
                (kept, local[slot]) = (earlier, values[state]);
            }
        }
    }
}

impl<T: Rate> Remainder<'_, T> {
    fn add_to(&self, slots: &[usize], front: &mut Front<T>) {
        let (len, leak) = (self.states.len(), front.width - 1);
        for (&from, cells) in self.states.iter().zip(self.cells.chunks_exact(len + 1)) {
            let row = front.row_mut(slots[from as usize]);
            self.states
                .iter()
                .zip(cells)
                .for_each(|(&to, &x)| add(&mut row[slots[to as usize]], x));
            add(&mut row[leak], cells[len]);
        }
    }
}

#[inline]
fn add<T: Rate>(sum: &mut T, term: T) {
    *sum = *sum + term;
}

/// Adds the value of the first of `states` to that of each other, times its factor.
fn spread<T: Rate>(values: &mut [T], states: &[u32], factors: &[T]) {
    let value = values[states[0] as usize];
    states[1..].iter().zip(factors).for_each(|(&at, &x)| add(&mut values[at as usize], value * x));
}

fn widened<T: Rate>(numbers: &[f64]) -> Vec<T> {
    huge_pages::collect(numbers.iter().map(|&number| number.into()))
}

fn narrowed(numbers: Vec<impl Into<Wide>>) -> Vec<f64> {
    numbers.into_iter().map(|number| number.into().narrow()).collect()
}
