//! A state diagram as SVG.

use super::canvas::{Canvas, Font, INK};
use super::geometry::{Point, Shape};
use super::{Arrow, Figure, State, placement, routes};

const NAME: Font = Font { size: 17.0, bold: true };
const LABEL: Font = Font { size: 14.0, bold: false };

/// From this many arrows, each takes the colour of its source, so that the eye can follow it.
const CROWDED: usize = 14;
const COLOURS: [&str; 8] =
    ["#0b5fa5", "#c2410c", "#15803d", "#a21caf", "#0e7490", "#b91c1c", "#854d0e", "#4338ca"];

/// From this many arrows into a state that nothing leaves, they are written in their sources.
const POPULAR: usize = 7;

pub(super) fn svg(mut figure: Figure) -> String {
    fold_popular_ends(&mut figure);
    let figure = &figure;
    let starts = figure.states.iter().filter_map(|state| state.start.as_deref());
    let starts =
        starts.map(|prob| [if prob == "1" { "start".into() } else { format!("start {prob}") }]);
    let arrows = figure.arrows.iter().map(|arrow| arrow.lines.clone());
    let labels: Vec<Vec<String>> = arrows.chain(starts.map(Vec::from)).collect();
    let sizes: Vec<_> =
        labels.iter().map(|lines| LABEL.measure(lines) + Point::new(6.0, 2.0)).collect();

    let mut shapes: Vec<_> = figure.states.iter().map(shape_of).collect();
    let largest =
        |sizes: &mut dyn Iterator<Item = Point>| sizes.fold(Point::zeros(), |a, b| a.sup(&b));
    let pitch = largest(&mut shapes.iter().map(|shape| shape.size))
        + largest(&mut sizes[..figure.arrows.len()].iter().copied()) * 1.3;
    let crowding = (figure.arrows.len() as f64 / shapes.len() as f64).clamp(1.5, 6.0);
    let pitch = pitch.add_scalar(40.0 + 12.0 * crowding) + Point::new(30.0, 0.0);
    let pitch = Point::new(pitch.x.max(pitch.y), pitch.y.max(0.65 * pitch.x));
    for (shape, place) in shapes.iter_mut().zip(placement::place(figure)) {
        shape.centre = place.component_mul(&pitch);
    }

    let crowded = figure.arrows.len() >= CROWDED;
    let colour = |state: usize| if crowded { COLOURS[state % COLOURS.len()] } else { INK };
    let ink = |index: usize| figure.arrows.get(index).map_or(INK, |arrow| colour(arrow.from));
    let (mut canvas, routes) = (Canvas::default(), routes::route(figure, &shapes, &sizes));
    for (index, route) in routes.iter().enumerate() {
        let prob = figure.arrows.get(index).map_or(0.4, |arrow| arrow.prob.min(1.0));
        canvas.arrow(&route.curve, 1.0 + 1.2 * prob, ink(index));
    }
    for (index, (state, shape)) in figure.states.iter().zip(&shapes).enumerate() {
        canvas.shape(shape, "#eef4fb", colour(index));
        let below = LABEL.measure(&state.lines).y;
        canvas.text(shape.centre - Point::y() * below / 2.0, &[&state.name], NAME, colour(index));
        canvas.text(shape.centre + Point::y() * NAME.line_height() / 2.0, &state.lines, LABEL, INK);
    }
    for (index, (route, lines)) in routes.iter().zip(&labels).enumerate() {
        canvas.shape(&route.label, "white", "none");
        canvas.text(route.label.centre, lines, LABEL, ink(index));
    }
    canvas.finish()
}

/// An end that most states lead to, such as `</s>`, would put arrows across the whole page.
fn fold_popular_ends(Figure { states, arrows }: &mut Figure) {
    for end in 0..states.len() {
        let enters = |arrow: &Arrow| arrow.to == end && arrow.from != end;
        let is_end = arrows.iter().all(|arrow| arrow.from != end || arrow.to == end);
        if is_end && arrows.iter().filter(|arrow| enters(arrow)).count() >= POPULAR {
            for Arrow { from, lines, .. } in arrows.extract_if(.., |arrow| enters(arrow)) {
                let (text, name) = (lines.join(", "), &states[end].name);
                let is_named = text.starts_with(&format!("{name} / "));
                let line =
                    if is_named { format!("→ {text}") } else { format!("→ {name}: {text}") };
                states[from].lines.push(line);
            }
        }
    }
}

fn shape_of(state: &State) -> Shape {
    let (name, lines) = (NAME.measure(&[&state.name]), LABEL.measure(&state.lines));
    let size = Point::new(name.x.max(lines.x) + 22.0, name.y + lines.y + 16.0);
    let radius = if state.lines.is_empty() { 26.0 } else { 12.0 };
    Shape { centre: Point::zeros(), size: size.sup(&Point::repeat(52.0)), radius }
}
