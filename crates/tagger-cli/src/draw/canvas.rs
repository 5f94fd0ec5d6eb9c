//! An SVG page that grows to hold what is drawn on it.

use super::geometry::{Curve, Point, Shape, left_of};

pub(crate) const INK: &str = "#1f2933";
const MARGIN: f64 = 18.0;

#[derive(Clone, Copy)]
pub(crate) struct Font {
    pub(crate) size: f64,
    pub(crate) bold: bool,
}

impl Font {
    pub(crate) fn line_height(self) -> f64 {
        self.size * 1.25
    }

    /// The room that lines need. The viewer picks the typeface, so this allows for a wide one.
    pub(crate) fn measure(self, lines: &[impl AsRef<str>]) -> Point {
        let ems = |letter: char| match letter {
            ' ' | '.' | ',' | '/' | '(' | ')' | 'i' | 'l' | 'j' | 't' | 'f' | 'I' => 0.36,
            'm' | 'w' | 'M' | 'W' | '\u{2e80}'.. => 1.0,
            'A'..='Z' | '<' | '>' => 0.75,
            _ => 0.62,
        };
        let widths = lines.iter().map(|line| line.as_ref().chars().map(ems).sum::<f64>());
        let width = widths.fold(0.0, f64::max) * self.size * if self.bold { 1.1 } else { 1.0 };
        Point::new(width, lines.len() as f64 * self.line_height())
    }
}

#[derive(Default)]
pub(crate) struct Canvas {
    body: String,
    corners: Option<(Point, Point)>,
}

impl Canvas {
    pub(crate) fn shape(&mut self, shape: &Shape, fill: &str, outline: &str) {
        let (corner, size, radius) = (shape.centre - shape.size / 2.0, shape.size, shape.radius);
        self.cover([corner, corner + size]);
        self.body += &format!(
            "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\" rx=\"{radius:.1}\" \
             fill=\"{fill}\" stroke=\"{outline}\" stroke-width=\"1.6\"/>\n",
            corner.x, corner.y, size.x, size.y
        );
    }

    /// Lines of text, centred on a point.
    pub(crate) fn text(&mut self, centre: Point, lines: &[impl AsRef<str>], font: Font, ink: &str) {
        let size = font.measure(lines);
        self.cover([centre - size / 2.0, centre + size / 2.0]);
        let weight = if font.bold { " font-weight=\"bold\"" } else { "" };
        for (row, line) in lines.iter().enumerate() {
            let baseline = centre.y - size.y / 2.0 + (row as f64 + 0.78) * font.line_height();
            self.body += &format!(
                "<text x=\"{:.1}\" y=\"{baseline:.1}\" font-size=\"{}\" fill=\"{ink}\"{weight}>{}</text>\n",
                centre.x,
                font.size,
                escaped(line.as_ref())
            );
        }
    }

    /// A curve with an arrowhead at its end.
    pub(crate) fn arrow(&mut self, curve: &Curve, width: f64, ink: &str) {
        self.cover(curve.samples());
        let head = 7.0 + 2.0 * width;
        let (tip, shaft) = (curve.0[3], curve.shortened(head).0);
        let barb = left_of(tip - shaft[3]) * 0.38;
        let [a, b, c, d] = shaft.map(coordinates);
        let [left, tip, right] = [shaft[3] + barb, tip, shaft[3] - barb].map(coordinates);
        self.body += &format!(
            "<path d=\"M{a}C{b} {c} {d}\" fill=\"none\" stroke=\"{ink}\" stroke-width=\"{width:.1}\"/>\
             <path d=\"M{left}L{tip} {right}Z\" fill=\"{ink}\"/>\n"
        );
    }

    pub(crate) fn finish(self) -> String {
        let (low, high) = self.corners.unwrap_or_default();
        let (corner, size) = (low.add_scalar(-MARGIN), (high - low).add_scalar(2.0 * MARGIN));
        let [x, y, width, height] = [corner.x, corner.y, size.x, size.y].map(f64::round);
        let extent = format!("width=\"{width}\" height=\"{height}\"");
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {extent} viewBox=\"{x} {y} {width} {height}\" \
             font-family=\"Helvetica, Arial, sans-serif\" text-anchor=\"middle\">\n\
             <rect x=\"{x}\" y=\"{y}\" {extent} fill=\"white\"/>\n{}</svg>\n",
            self.body
        )
    }

    fn cover(&mut self, points: impl IntoIterator<Item = Point>) {
        for point in points {
            let (low, high) = self.corners.unwrap_or((point, point));
            self.corners = Some((low.inf(&point), high.sup(&point)));
        }
    }
}

fn coordinates(point: Point) -> String {
    format!("{:.1},{:.1}", point.x, point.y)
}

/// XML has no way to write control characters, or the last two of the basic plane.
fn escaped(text: &str) -> String {
    let text = crate::output::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
