//! The course of each arrow around the states, and the place of its label.

use std::f64::consts::{PI, TAU};

use super::Figure;
use super::geometry::{Curve, Point, Shape, direction};

const LOOP_REACH: f64 = 62.0;
const START_REACH: f64 = 44.0;

/// An arrow and the box of its label.
pub(super) struct Route {
    pub(super) curve: Curve,
    pub(super) label: Shape,
}

/// Routes the figure's arrows and then one for each start state, given the sizes of their labels.
pub(super) fn route(figure: &Figure, shapes: &[Shape], sizes: &[Point]) -> Vec<Route> {
    let mut routes: Vec<Option<Route>> = sizes.iter().map(|_| None).collect();
    // The headings in which something leaves or enters each state.
    let mut taken = vec![Vec::new(); shapes.len()];
    let label = |index: usize, centre| Shape { centre, size: sizes[index], radius: 4.0 };
    let arrows = figure.arrows.iter().enumerate();
    let (loops, links): (Vec<_>, Vec<_>) = arrows.partition(|(_, arrow)| arrow.from == arrow.to);
    for &(index, arrow) in &links {
        let two_way = links.iter().any(|(_, back)| (back.to, back.from) == (arrow.from, arrow.to));
        let curve = link(shapes, arrow.from, arrow.to, two_way.then_some(sizes[index]));
        taken[arrow.from].push((curve.at(0.15) - shapes[arrow.from].centre).normalize());
        taken[arrow.to].push((curve.at(0.85) - shapes[arrow.to].centre).normalize());
        routes[index] = Some(Route { curve, label: label(index, curve.at(0.5)) });
    }
    let beyond = |index: usize, point: Point, heading: Point| {
        label(index, label(index, point).rim(heading) + heading * 3.0)
    };
    for (index, arrow) in loops {
        let (shape, angle) = (shapes[arrow.from], freest(&taken[arrow.from], -PI / 2.0));
        let spread = (22.0 / (shape.rim(direction(angle)) - shape.centre).norm()).atan() * 0.6;
        let [(a, b), (d, c)] = [-1.0, 1.0].map(|side| {
            let rim = shape.rim(direction(angle + side * spread));
            taken[arrow.from].push(direction(angle + side * spread));
            (rim, rim + direction(angle + side * 0.5) * LOOP_REACH)
        });
        let curve = Curve([a, b, c, d]);
        routes[index] =
            Some(Route { curve, label: beyond(index, curve.at(0.5), direction(angle)) });
    }
    let starts = (0..shapes.len()).filter(|&state| figure.states[state].start.is_some());
    for (index, state) in (figure.arrows.len()..).zip(starts) {
        let heading = direction(freest(&taken[state], PI));
        let tip = shapes[state].rim(heading);
        let curve = Curve::bowed(tip + heading * START_REACH, tip, 0.0);
        routes[index] = Some(Route { curve, label: beyond(index, curve.0[0], heading) });
    }
    let mut routes: Vec<_> = routes.into_iter().flatten().collect();
    let samples: Vec<Vec<_>> = routes.iter().map(|route| route.curve.samples().collect()).collect();
    for &(index, _) in links.iter().cycle().take(3 * links.len()) {
        routes[index].label = clearest_label(index, &routes, &samples, shapes);
    }
    routes
}

/// The straightest curve that clears the other states. An arrow with a twin that goes back bows
/// far enough for their two labels to pass.
fn link(shapes: &[Shape], from: usize, to: usize, twin_label: Option<Point>) -> Curve {
    let (a, b) = (shapes[from].centre, shapes[to].centre);
    let least = twin_label.map_or(0.0, |size| {
        let across = size.dot(&(b - a).normalize().yx().abs());
        ((across / 2.0 + 8.0) / (b - a).norm()).clamp(0.06, 0.2)
    });
    let bends = [0.0, 0.08, -0.08, 0.16, -0.16, 0.26, -0.26].into_iter();
    let curves = bends.filter(|&bend| least == 0.0 || bend >= 0.0).map(|bend: f64| {
        let curve = Curve::bowed(a, b, least + bend).between(&shapes[from], &shapes[to]);
        let others = || (0..shapes.len()).filter(|&state| state != from && state != to);
        let graze = |point| others().map(move |state| 16.0 - shapes[state].distance(point));
        (curve.samples().flat_map(graze).fold(0.0, f64::max) + bend.abs(), curve)
    });
    cheapest(curves)
}

/// The angle with the most room among the `taken` headings; `wished`, if that has enough.
fn freest(taken: &[Point], wished: f64) -> f64 {
    cheapest((0..24).map(|step| {
        let angle = wished + f64::from(step) * TAU / 24.0;
        let room = taken.iter().map(|other| other.angle(&direction(angle))).fold(1.15, f64::min);
        let slant = if step % 6 == 0 { 0.0 } else { 0.06 };
        (slant - room - 0.03 * (angle - wished).cos(), angle)
    }))
}

/// The place along an arrow where its label hides the least.
fn clearest_label(
    index: usize,
    routes: &[Route],
    samples: &[Vec<Point>],
    shapes: &[Shape],
) -> Shape {
    let Route { curve, label } = routes[index];
    cheapest((-8..=7).map(|step| {
        let label = Shape { centre: curve.at(0.5 + f64::from(step) * 0.04), ..label };
        let padded = Shape { size: label.size.add_scalar(8.0), ..label };
        let others = || (0..routes.len()).filter(|&other| other != index);
        let boxes = shapes.iter().chain(others().map(|other| &routes[other].label));
        let covers =
            |&&point: &&Point| ((point - label.centre).abs() - padded.size / 2.0).max() < 0.0;
        let lines = others().flat_map(|other| &samples[other]).filter(covers).count();
        let head = (14.0 - label.distance(curve.0[3])).max(0.0);
        let hidden = boxes.map(|other| other.overlap(&padded)).sum::<f64>() + 30.0 * lines as f64;
        (hidden + 20.0 * head + f64::from(step).abs(), label)
    }))
}

fn cheapest<T>(choices: impl Iterator<Item = (f64, T)>) -> T {
    choices.min_by(|a, b| a.0.total_cmp(&b.0)).expect("every list of choices is a constant").1
}
