//! An order of elimination that keeps the fill small: trees from their leaves inwards, then nested
//! dissection of the rest, cut along the levels of a breadth-first search.

use std::ops::Range;

use prefetch_index::prefetch_index;

use crate::chain::model::MAX_DENSE_STATES;
use crate::chain::rows::Lists;
use crate::huge_pages;

/// A part this small is not cut further.
const LEAF_STATES: usize = 12;

/// How many states along a path or a thin part are eliminated together.
const RUN_STATES: usize = 4;

/// Lopsided cuts are made only until the searches have reached each state this often on average.
const MAX_VISITS: usize = 24;

/// The mark of a state that has its place in the order.
const PLACED: u32 = u32::MAX;

/// Groups of states, to be eliminated in this order, or `None` if the graph has no small cuts.
/// `last` is made the last state of all.
pub(super) fn dissect(neighbours: &Lists<u32>, last: Option<u32>) -> Option<Lists<u32>> {
    let mut search =
        Search { neighbours, marks: huge_pages::filled(0, neighbours.len()), mark: 0, visits: 0 };
    let mut groups = search.peel(last);

    // A hub is next to everything, so no cut would be small with it in the graph.
    let hub_degree = 10 * neighbours.items.len().div_ceil(neighbours.len()).max(4);
    let unplaced = (0..neighbours.len() as u32).filter(|&at| search.marks[at as usize] != PLACED);
    let (mut hubs, rest): (Vec<_>, Vec<_>) = unplaced
        .filter(|&state| Some(state) != last)
        .partition(|&state| neighbours.get(state as usize).len() > hub_degree);
    hubs.extend(last);

    // Cuts are found from the top down, and eliminated from the bottom up.
    let (mut cuts, mut parts) = (Lists::default(), Vec::new());
    search.place(&hubs, &mut cuts)?;
    search.split(&rest, &mut parts);
    while let Some(part) = parts.pop() {
        // A search ends far from where it began, which makes its end a good place to begin.
        let levels = (part.len() > LEAF_STATES).then(|| search.levels(part[part.len() - 1]));
        if let Some(levels) = levels.as_ref().filter(|_| cuts.items.len() <= LEAF_STATES)
            && is_thin(levels)
        {
            levels.items.chunks(RUN_STATES).try_for_each(|run| search.place(run, &mut cuts))?;
            continue;
        }
        match levels.as_ref().and_then(|levels| search.best_cut(levels)) {
            Some(cut) => search.place(&cut, &mut cuts)?,
            None => search.place(&part, &mut cuts)?,
        }
        search.split(levels.as_ref().map_or(&[], |levels| &levels.items), &mut parts);
    }
    (0..cuts.len()).rev().for_each(|cut| groups.push(cuts.get(cut).iter().copied()));
    Some(groups)
}

/// Whether a part is like a ring or a ladder. If it borders on few cuts, it is then best taken
/// from end to end, which needs no more searches.
fn is_thin(levels: &Lists<u32>) -> bool {
    let widest = (levels.len() / 4).min(LEAF_STATES);
    (0..levels.len()).all(|level| levels.range(level).len() <= widest)
}

struct Search<'a> {
    neighbours: &'a Lists<u32>,
    /// For each state, `PLACED` or the mark of the last search that reached it.
    marks: Vec<u32>,
    mark: u32,
    /// The states that all searches have reached.
    visits: usize,
}

impl Search<'_> {
    /// Takes states with one neighbour left for as long as there are any, which adds no fill.
    fn peel(&mut self, last: Option<u32>) -> Lists<u32> {
        let states = 0..self.neighbours.len();
        let degrees = states.clone().map(|at| self.neighbours.get(at).len() as u32);
        let mut degrees = huge_pages::collect(degrees);
        last.into_iter().for_each(|last| degrees[last as usize] = u32::MAX);
        let mut leaves: Vec<_> = states.filter(|&state| degrees[state] <= 1).collect();
        let mut groups = Lists::default();
        while let Some(leaf) = leaves.pop() {
            self.marks[leaf] = PLACED;
            groups.items.push(leaf as u32);
            let waiting = leaves.len();
            for next in self.neighbours.get(leaf).iter().map(|&next| next as usize) {
                degrees[next] -= 1;
                leaves.extend((degrees[next] == 1 && self.marks[next] != PLACED).then_some(next));
            }
            // A path is taken a few states at a time.
            let run = groups.items.len() - groups.bounds[groups.len()];
            if leaves.len() == waiting || run == RUN_STATES {
                groups.push([]);
            }
        }
        groups
    }

    fn place(&mut self, group: &[u32], groups: &mut Lists<u32>) -> Option<()> {
        group.iter().for_each(|&state| self.marks[state as usize] = PLACED);
        if !group.is_empty() {
            groups.push(group.iter().copied());
        }
        (group.len() <= MAX_DENSE_STATES).then_some(())
    }

    /// Adds the connected parts of the unplaced among `states`.
    fn split(&mut self, states: &[u32], parts: &mut Vec<Vec<u32>>) {
        let before = self.mark;
        for &state in states {
            if self.marks[state as usize] <= before {
                parts.push(self.levels(state).items);
            }
        }
    }

    /// The unplaced states that `root` reaches, by their distance from it.
    fn levels(&mut self, root: u32) -> Lists<u32> {
        self.mark += 1;
        self.marks[root as usize] = self.mark;
        let (mut levels, mut level) = (Lists { bounds: vec![0], items: vec![root] }, 0..1);
        while !Range::is_empty(&level) {
            levels.bounds.push(level.end);
            for at in level.clone() {
                if let Some(queue) = levels.items[at..].first_chunk::<32>() {
                    let Lists { bounds, items } = self.neighbours;
                    prefetch_index(bounds, queue[31] as usize);
                    prefetch_index(items, bounds[queue[15] as usize]);
                    prefetch_index(items, bounds[queue[15] as usize + 1]);
                }
                for &next in self.neighbours.get(levels.items[at] as usize) {
                    if self.marks[next as usize] < self.mark {
                        self.marks[next as usize] = self.mark;
                        levels.items.push(next);
                    }
                }
            }
            level = level.end..levels.items.len();
        }
        self.visits += levels.items.len();
        levels
    }

    /// The central level that is smallest for the sizes of the two sides, less its states that touch
    /// only the near side.
    fn best_cut(&mut self, levels: &Lists<u32>) -> Option<Vec<u32>> {
        let cost = |level: usize| {
            let Range { start, end } = levels.range(level);
            (end - start) as f64 / (start as f64 * (levels.items.len() - end) as f64)
        };
        // Shaving off a few states at a time would take a search for each shaving.
        let (size, inner) = (levels.items.len(), 1..levels.len() - 1);
        let is_central = |&level: &usize| {
            levels.range(level).end > size / 6 && levels.range(level).start < size - size / 6
        };
        let central = inner.clone().filter(is_central).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
        let best =
            central.or(inner.last().filter(|_| self.visits < MAX_VISITS * self.marks.len()))?;
        self.mark += 1;
        levels.get(best + 1).iter().for_each(|&state| self.marks[state as usize] = self.mark);
        let is_beyond = |next: &u32| self.marks[*next as usize] == self.mark;
        let touches_beyond = |at: &u32| self.neighbours.get(*at as usize).iter().any(is_beyond);
        Some(levels.get(best).iter().copied().filter(touches_beyond).collect())
    }
}
