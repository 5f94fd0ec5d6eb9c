//! Where the states go, in units of the least distance between two of them.
//!
//! Markov models are small and full of cycles, which layered layouts tangle. So a dense one goes on
//! a circle, and any other on a grid, by annealing (Davidson and Harel, 1996).

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use rand::RngExt;

use super::Figure;
use super::geometry::{Point, direction};

/// About how many pairs of parts the search may compare, which bounds its time.
const EFFORT: usize = 12_000_000;
const MOVES_PER_STATE: usize = 600;
const RESTARTS: usize = 3;

/// Plain numbers, on which the search is many times faster than on vectors in a debug build.
type Place = (f64, f64);

/// Two states that an arrow joins.
struct Link {
    ends: [usize; 2],
    one_way: bool,
}

struct Search {
    links: Vec<Link>,
    places: Vec<Place>,
    /// The state where all sequences start, if there is one.
    entry: Option<usize>,
}

pub(super) fn place(figure: &Figure) -> Vec<Point> {
    let mut links = BTreeMap::<_, Link>::new();
    for arrow in figure.arrows.iter().filter(|arrow| arrow.from != arrow.to) {
        let link = links.entry((arrow.from.min(arrow.to), arrow.from.max(arrow.to)));
        let new = Link { ends: [arrow.from, arrow.to], one_way: true };
        link.and_modify(|link| link.one_way = false).or_insert(new);
    }
    let count = figure.states.len();
    if links.len() * 5 >= count * count.saturating_sub(1) * 2 {
        return circle(count);
    }
    let starts: Vec<_> = (0..count).filter(|&state| figure.states[state].start.is_some()).collect();
    let entry = (starts.len() == 1).then(|| starts[0]);
    Search { links: links.into_values().collect(), places: vec![(0.0, 0.0); count], entry }.run()
}

/// Clockwise from the left, with a level top.
fn circle(count: usize) -> Vec<Point> {
    let step = TAU / count.max(2) as f64;
    let radius = 0.5 / (step / 2.0).sin() * if count > 3 { 1.2 } else { 1.0 };
    let first = -PI / 2.0 - step / 2.0 - step * (count.saturating_sub(1) / 4) as f64;
    (0..count).map(|state| direction(first + step * state as f64) * radius).collect()
}

impl Search {
    fn run(mut self) -> Vec<Point> {
        let (count, links) = (self.places.len(), self.links.len());
        let work_of_a_move = 2 * (count + links) * (1 + 2 * links / count);
        let moves = (EFFORT / work_of_a_move).min(RESTARTS * MOVES_PER_STATE * count);
        let restarts = (moves / (MOVES_PER_STATE * count)).max(1);
        let mut rng = markov_core::generator(0);
        let (first, mut best) = (self.by_depth(), (f64::INFINITY, Vec::new()));
        for _ in 0..restarts {
            self.places.clone_from(&first);
            let cost = self.anneal(moves / restarts, &mut rng);
            if cost < best.0 {
                best = (cost, self.places.clone());
            }
        }
        best.1.into_iter().map(|(x, y)| Point::new(x, y)).collect()
    }

    /// Columns by distance from the entry.
    fn by_depth(&self) -> Vec<Place> {
        let mut places = vec![None; self.places.len()];
        let mut heights = vec![0.0; places.len()];
        for root in self.entry.into_iter().chain(0..places.len()) {
            let mut queue = std::collections::VecDeque::from([(root, 0)]);
            while let Some((state, depth)) = queue.pop_front() {
                if places[state].is_none() {
                    places[state] = Some((depth as f64, heights[depth]));
                    heights[depth] = f64::from(u8::from(heights[depth] <= 0.0)) - heights[depth];
                    let links = self.links.iter().filter(|link| link.ends.contains(&state));
                    queue
                        .extend(links.map(|link| (link.ends[0] + link.ends[1] - state, depth + 1)));
                }
            }
        }
        places.into_iter().flatten().collect()
    }

    /// Returns the change in cost.
    fn anneal(&mut self, moves: usize, rng: &mut markov_core::Generator) -> f64 {
        let mut change = 0.0;
        for done in 0..moves {
            let heat = 2.0 * 0.01_f64.powf(done as f64 / moves as f64);
            let state = rng.random_range(0..self.places.len());
            let reach = if rng.random_bool(0.3) { 5 } else { 1 };
            let mut step = || f64::from(rng.random_range(-reach..=reach)) / 2.0;
            let old = self.places[state];
            let new = (old.0 + step(), old.1 + step());
            // A state that stands in the way trades places with the one that moves.
            let other =
                self.places.iter().position(|&place| place == new).filter(|&other| other != state);
            let rise = self.shift(state, new) + other.map_or(0.0, |other| self.shift(other, old));
            if rise <= -heat * rng.random::<f64>().ln() {
                change += rise;
            } else {
                self.places[state] = old;
                other.into_iter().for_each(|other| self.places[other] = new);
            }
        }
        change
    }

    /// Moves a state and returns the change in cost.
    fn shift(&mut self, state: usize, place: Place) -> f64 {
        let before = self.cost(state);
        self.places[state] = place;
        self.cost(state) - before
    }

    /// All the terms of the cost in which `state` has a part.
    fn cost(&self, state: usize) -> f64 {
        let (places, mut cost) = (&self.places[..], 0.0);
        let here = places[state];
        for (other, there) in places.iter().enumerate().filter(|&(other, _)| other != state) {
            let (x, y) = (there.0 - here.0, there.1 - here.1);
            cost += if x.abs().max(y.abs()) < 1.0 { 100.0 } else { 0.3 / (x * x + y * y) };
            // Pages are wider than they are high, and are read from the left.
            cost += (0.08 * x * x + 0.2 * y * y) / places.len() as f64;
            let is_behind = |who, by: f64| self.entry == Some(who) && by >= 0.0;
            cost += f64::from(u8::from(is_behind(state, -x) || is_behind(other, x)));
        }
        for &Link { ends: [from, to], one_way } in &self.links {
            let (a, b) = (places[from], places[to]);
            if from != state && to != state {
                cost += grazing(here, a, b);
                continue;
            }
            cost += 0.5 * ((b.0 - a.0).powi(2) + (b.1 - a.1).powi(2));
            cost += if one_way && b.0 <= a.0 { 0.8 } else { 0.0 };
            for link in &self.links {
                let (c, d) = (places[link.ends[0]], places[link.ends[1]]);
                cost += if parts(a, b, c, d) && parts(c, d, a, b) { 2.0 } else { 0.0 };
            }
            for (other, &place) in places.iter().enumerate() {
                cost += if other == from || other == to { 0.0 } else { grazing(place, a, b) };
            }
        }
        cost
    }
}

/// The cost of an arrow from `a` to `b` passing close to `place`.
fn grazing(place: Place, a: Place, b: Place) -> f64 {
    let (along, to) = ((b.0 - a.0, b.1 - a.1), (place.0 - a.0, place.1 - a.1));
    let share = (to.0 * along.0 + to.1 * along.1) / (along.0 * along.0 + along.1 * along.1 + 1e-9);
    let share = share.clamp(0.0, 1.0);
    let (x, y) = (to.0 - share * along.0, to.1 - share * along.1);
    40.0 * (0.5 - (x * x + y * y).sqrt()).max(0.0)
}

/// Whether the line through `a` and `b` has `c` and `d` on its two sides.
fn parts(a: Place, b: Place, c: Place, d: Place) -> bool {
    let side = |p: Place| (b.0 - a.0) * (p.1 - a.1) - (b.1 - a.1) * (p.0 - a.0);
    side(c) * side(d) < 0.0
}
