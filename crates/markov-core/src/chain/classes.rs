//! Communicating classes and their periods.

use super::rows::{Lists, Rows};
use super::solve::System;
use crate::StateId;
use crate::huge_pages::{filled, reserve};

const UNSEEN: u32 = u32::MAX;

/// The strongly connected parts of a chain. Transitions lead only to the same class or to an
/// earlier one.
#[derive(Clone, Debug)]
pub(super) struct Partition {
    /// Each class's states, in ascending order.
    pub(super) members: Lists<StateId>,
    /// Where each state stands among all the members.
    places: Vec<u32>,
    pub(super) class_of: Vec<u32>,
    /// Whether each class is never left.
    pub(super) closed: Vec<bool>,
}

/// A state on the path of the depth-first search.
struct Visit {
    state: u32,
    /// The state's number in the order of discovery.
    number: u32,
    /// How many of its successors have been seen to.
    next: u32,
    leaves_class: bool,
}

impl Partition {
    /// Tarjan's algorithm, with the path on the heap so that its length does not matter.
    pub(super) fn new<'a>(len: usize, successors: impl Fn(usize) -> &'a [u32]) -> Self {
        const FINISHED: u32 = UNSEEN - 1;
        let (mut lowest, mut class_of) = (filled(UNSEEN, len), filled(0, len));
        let (mut path, mut open, mut closed) = (Vec::<Visit>::new(), Vec::new(), Vec::new());
        let (mut roots, mut numbers) = (0..len, 0..);
        let mut entering = roots.next();
        while let Some(state) =
            entering.take().or_else(|| path.last().map(|visit| visit.state as usize))
        {
            if lowest[state] == UNSEEN {
                lowest[state] = numbers.next().unwrap_or_default();
                reserve(&mut path, 1);
                path.push(Visit {
                    state: state as u32,
                    number: lowest[state],
                    next: 0,
                    leaves_class: false,
                });
                open.push(state as u32);
            }
            let Some(visit) = path.last_mut() else { break };
            let (mut low, rest) = (lowest[state], &successors(state)[visit.next as usize..]);
            // A successor that is entered now is looked at again on the way back.
            let unseen = rest.iter().position(|&next| {
                let theirs = lowest[next as usize];
                visit.leaves_class |= theirs == FINISHED;
                low = low.min(theirs);
                theirs == UNSEEN
            });
            lowest[state] = low;
            if let Some(at) = unseen {
                visit.next += at as u32;
                entering = Some(rest[at] as usize);
                continue;
            }
            let (is_first, leaves_class) = (low == visit.number, visit.leaves_class);
            path.pop();
            if is_first {
                let first =
                    open.iter().rposition(|&member| member == state as u32).unwrap_or_default();
                for member in open.drain(first..).map(|member| member as usize) {
                    (lowest[member], class_of[member]) = (FINISHED, closed.len() as u32);
                }
                closed.push(!leaves_class);
            }
            match path.last_mut() {
                Some(parent) => parent.leaves_class |= leaves_class,
                None => entering = roots.find(|&root| lowest[root] == UNSEEN),
            }
        }
        let keyed = class_of.iter().copied().zip((0..).map(StateId));
        let (members, mut places) = (Lists::grouped(closed.len(), keyed), lowest);
        members.items.iter().zip(0..).for_each(|(state, place)| places[state.index()] = place);
        Self { members, places, class_of, closed }
    }

    pub(super) fn len(&self) -> usize {
        self.closed.len()
    }

    /// The classes in the order of their first states.
    pub(super) fn in_state_order(&self) -> impl Iterator<Item = usize> + Clone {
        let classes = self.class_of.iter().map(|&class| class as usize).zip(0..);
        classes.filter(|&(class, state)| self.members.get(class)[0].0 == state).map(|pair| pair.0)
    }

    pub(super) fn system<'a>(&'a self, rows: &'a Rows, class: usize) -> System<'a> {
        let first = self.members.bounds[class] as u32;
        System { rows, members: self.members.get(class), places: &self.places, first }
    }
}

/// The greatest common divisor of the lengths of a class's cycles, if it has any.
pub(super) fn period(class: &System) -> Option<usize> {
    let mut depths = filled(UNSEEN, class.len());
    let (mut queue, mut period) = (std::collections::VecDeque::from([0]), 0);
    depths[0] = 0;
    while let Some(from) = queue.pop_front().filter(|_| period != 1) {
        for to in class.arcs(from).filter_map(|(to, _)| to) {
            if depths[to] == UNSEEN {
                depths[to] = depths[from] + 1;
                queue.push_back(to);
            }
            let mut slack = depths[from] + 1 - depths[to];
            while slack > 0 {
                (period, slack) = (slack, period % slack);
            }
        }
    }
    (period > 0).then_some(period as usize)
}
