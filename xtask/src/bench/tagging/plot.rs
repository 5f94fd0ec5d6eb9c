//! Accuracy against speed, as SVG.

use super::peers::Results;

/// The edges of the area inside the axes.
const FRAME: Area = Area { left: 60.0, right: 700.0, top: 40.0, bottom: 360.0 };

/// Middle tones, which read on light and on dark pages.
const GREY: &str = "#737b85";
const BLUE: &str = "#1f7ae0";

/// A generous size for a letter of a label.
const LETTER: (f64, f64) = (8.0, 16.0);

pub(super) struct Point {
    pub(super) name: &'static str,
    pub(super) is_ours: bool,
    pub(super) results: Results,
}

#[derive(Clone, Copy)]
struct Area {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Area {
    fn around((x, y): (f64, f64), (width, height): (f64, f64)) -> Self {
        let (across, up) = (width / 2.0, height / 2.0);
        Self { left: x - across, right: x + across, top: y - up, bottom: y + up }
    }

    fn overlap(self, other: Self) -> f64 {
        let width = self.right.min(other.right) - self.left.max(other.left);
        width.max(0.0) * (self.bottom.min(other.bottom) - self.top.max(other.top)).max(0.0)
    }
}

/// The whole numbers between which an axis runs.
struct Axis(i32, i32);

impl Axis {
    fn over(values: impl Iterator<Item = f64> + Clone, margin: f64) -> Self {
        let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(0.0, f64::max));
        Self((low - margin).floor() as i32, (high + margin).ceil() as i32)
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        (from + (to - from) * (value - f64::from(self.0)) / f64::from(self.1 - self.0)).round()
    }
}

pub(super) fn svg(points: &[Point]) -> String {
    let Area { left, right, top, bottom } = FRAME;
    let values =
        points.iter().map(|it| (it.results.tokens_per_second.log10(), it.results.accuracy));
    let speeds = Axis::over(values.clone().map(|value| value.0), 0.05);
    let accuracies = Axis::over(values.clone().map(|value| value.1), 0.4);
    let x_of = |power| speeds.place(power, left, right);
    let y_of = |percent| accuracies.place(percent, bottom, top);
    let rule = |path: String| format!(r#"<path d="{path}" stroke="{GREY}" opacity=".25"/>"#);

    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="740" height="410" viewBox="0 0 740 410" font-family="sans-serif" font-size="13" fill="{GREY}">"#
        ),
        "<title>Accuracy against speed, for each method and each peer</title>".into(),
        text((left - 32.0, 16.0), "start", "accuracy on EWT, universal tags, %"),
        text(((left + right) / 2.0, 398.0), "middle", "tokens a second on one thread, log scale"),
        marker((500.0, 16.0), true) + &text((511.0, 16.0), "start", "tagger-cli"),
        marker((605.0, 16.0), false) + &text((616.0, 16.0), "start", "other taggers"),
    ];
    for power in speeds.0..=speeds.1 {
        let (x, unit) = (x_of(power.into()), ["", "k", "M", "G"][power as usize / 3]);
        let name = format!("{}{unit}", 10_u32.pow(power as u32 % 3));
        lines.push(
            rule(format!("M{x} {top}V{bottom}")) + &text((x, bottom + 14.0), "middle", &name),
        );
    }
    for percent in (accuracies.0..=accuracies.1).filter(|percent| percent % 2 == 0) {
        let (y, name) = (y_of(percent.into()), percent.to_string());
        lines.push(rule(format!("M{left} {y}H{right}")) + &text((left - 8.0, y), "end", &name));
    }
    let places: Vec<_> = values.map(|(power, percent)| (x_of(power), y_of(percent))).collect();
    let mut taken: Vec<_> = places.iter().map(|&at| Area::around(at, (12.0, 12.0))).collect();
    for (point, &at) in points.iter().zip(&places) {
        let (label, style) = (label(point.name, at, &mut taken), marker(at, point.is_ours));
        let ink =
            if point.is_ours { format!(r#" fill="{BLUE}" font-weight="bold""#) } else { "".into() };
        lines.push(format!("<g{ink}>{style}{label}</g>"));
    }
    lines.join("\n") + "\n</svg>\n"
}

/// Writes `name` on the side of its point where it covers the least, and takes that room.
fn label(name: &str, (x, y): (f64, f64), taken: &mut Vec<Area>) -> String {
    let size = (LETTER.0 * name.len() as f64, LETTER.1);
    let sides =
        [0.0, -10.0, 10.0].into_iter().flat_map(|dy| [(10.0, dy, "start"), (-10.0, dy, "end")]);
    let choices =
        sides.chain([(0.0, -16.0, "middle"), (0.0, 16.0, "middle")]).map(|(dx, dy, anchor)| {
            let area = Area::around((x + dx + dx / 10.0 * size.0 / 2.0, y + dy), size);
            let covered: f64 = taken.iter().map(|&other| area.overlap(other)).sum();
            (covered - area.overlap(FRAME), area, text((x + dx, y + dy), anchor, name))
        });
    let (_, area, label) = choices.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are choices");
    taken.push(area);
    label
}

fn marker((x, y): (f64, f64), is_ours: bool) -> String {
    let (fill, stroke) = if is_ours { (BLUE, BLUE) } else { ("none", GREY) };
    format!(
        r#"<circle cx="{x}" cy="{y}" r="4.5" fill="{fill}" stroke="{stroke}" stroke-width="2"/>"#
    )
}

/// Text whose middle is at height `y`.
fn text((x, y): (f64, f64), anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x}" y="{}" text-anchor="{anchor}">{words}</text>"#, y + 4.5)
}
