//! Where the states go, in units of the least distance between two of them.
//!
//! Markov models are small and full of cycles, which layered layouts tangle. So a dense one goes on
//! a circle, and any other on a grid, by annealing (Davidson and Harel, 1996).

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use rand::RngExt;

use super::Figure;
use super::geometry::{Point, cross, direction, distance_to_segment};

/// About how many pairs of parts the search may compare, which bounds its time.
const EFFORT: usize = 40_000_000;
const MOVES_PER_STATE: usize = 1500;
const RESTARTS: usize = 4;

/// Two states that an arrow joins.
struct Link {
    ends: [usize; 2],
    one_way: bool,
}

struct Search {
    links: Vec<Link>,
    places: Vec<Point>,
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
    Search { links: links.into_values().collect(), places: circle(count), entry }.run()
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
        best.1
    }

    /// Columns by distance from the entry.
    fn by_depth(&self) -> Vec<Point> {
        let mut places = vec![None; self.places.len()];
        let mut heights = vec![0.0; places.len()];
        for root in self.entry.into_iter().chain(0..places.len()) {
            let mut queue = std::collections::VecDeque::from([(root, 0)]);
            while let Some((state, depth)) = queue.pop_front() {
                if places[state].is_none() {
                    places[state] = Some(Point::new(depth as f64, heights[depth]));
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
            let step = Point::from_fn(|_, _| f64::from(rng.random_range(-reach..=reach)) / 2.0);
            let (old, new) = (self.places[state], self.places[state] + step);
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
    fn shift(&mut self, state: usize, place: Point) -> f64 {
        let before = self.cost(state);
        self.places[state] = place;
        self.cost(state) - before
    }

    /// All the terms of the cost in which `state` has a part.
    fn cost(&self, state: usize) -> f64 {
        let segment = |link: &Link| link.ends.map(|end| self.places[end]);
        let grazing = |other: usize, link: &Link| match link.ends.contains(&other) {
            true => 0.0,
            false => 40.0 * (0.5 - distance_to_segment(self.places[other], segment(link))).max(0.0),
        };
        let mut cost = 0.0;
        for other in (0..self.places.len()).filter(|&other| other != state) {
            let apart = self.places[other] - self.places[state];
            cost += if apart.amax() < 1.0 { 100.0 } else { 0.3 / apart.norm_squared() };
            // Pages are wider than they are high.
            cost += (0.02 * apart.x.powi(2) + 0.2 * apart.y.powi(2)) / self.places.len() as f64;
            let lead = [(state, -apart.x), (other, apart.x)].into_iter();
            cost += lead.filter(|&(who, by)| Some(who) == self.entry && by >= 0.0).count() as f64;
        }
        for link in &self.links {
            cost += grazing(state, link);
            if link.ends.contains(&state) {
                let [from, to] = segment(link);
                let crossings = self.links.iter().filter(|other| cross([from, to], segment(other)));
                cost += 2.0 * crossings.count() as f64 + 0.5 * (to - from).norm_squared();
                cost += (0..self.places.len()).map(|other| grazing(other, link)).sum::<f64>();
                cost += if link.one_way && to.x <= from.x { 0.8 } else { 0.0 };
            }
        }
        cost
    }
}
