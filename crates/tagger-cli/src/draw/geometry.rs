//! Points, boxes and curves in the plane, with y pointing down as in SVG.

pub(crate) type Point = nalgebra::Vector2<f64>;

pub(crate) fn direction(angle: f64) -> Point {
    Point::new(angle.cos(), angle.sin())
}

/// `vector` turned a quarter, to its left on the page.
pub(crate) fn left_of(vector: Point) -> Point {
    Point::new(vector.y, -vector.x)
}

/// A box with rounded corners, which may be a circle.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) centre: Point,
    pub(crate) size: Point,
    pub(crate) radius: f64,
}

impl Shape {
    /// How far `point` is from the outline; negative inside.
    pub(crate) fn distance(&self, point: Point) -> f64 {
        let beyond = ((point - self.centre).abs() - self.size / 2.0).add_scalar(self.radius);
        beyond.sup(&Point::zeros()).norm() + beyond.max().min(0.0) - self.radius
    }

    /// The area that the two boxes share.
    pub(crate) fn overlap(&self, other: &Self) -> f64 {
        let depth = (self.size + other.size) / 2.0 - (self.centre - other.centre).abs();
        depth.sup(&Point::zeros()).product()
    }

    /// Where a ray from the centre meets the outline.
    pub(crate) fn rim(&self, heading: Point) -> Point {
        let along = |share: f64| self.centre + heading * share * self.size.norm();
        along(boundary(0.0, 1.0, |share| self.distance(along(share)) < 0.0))
    }
}

/// A cubic Bézier curve.
#[derive(Clone, Copy)]
pub(crate) struct Curve(pub(crate) [Point; 4]);

impl Curve {
    /// A curve that bows to its left by `bend` times its length.
    pub(crate) fn bowed(from: Point, to: Point, bend: f64) -> Self {
        let aside = left_of(to - from) * bend * 4.0 / 3.0;
        Self([from, from.lerp(&to, 1.0 / 3.0) + aside, from.lerp(&to, 2.0 / 3.0) + aside, to])
    }

    pub(crate) fn at(&self, t: f64) -> Point {
        self.blossom([t; 3])
    }

    /// Points close enough together that no label fits between them.
    pub(crate) fn samples(&self) -> impl Iterator<Item = Point> {
        let length: f64 = self.0.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum();
        let count = (length / 10.0).clamp(4.0, 80.0) as u32;
        (0..=count).map(move |step| self.at(f64::from(step) / f64::from(count)))
    }

    /// The part from where the curve leaves one shape to where it enters the other.
    pub(crate) fn between(&self, from: &Shape, to: &Shape) -> Self {
        let start = boundary(0.0, 0.5, |t| from.distance(self.at(t)) < 0.0);
        self.part(start, boundary(1.0, 0.5, |t| to.distance(self.at(t)) < 1.0))
    }

    /// The curve without its last `length`.
    pub(crate) fn shortened(&self, length: f64) -> Self {
        self.part(0.0, boundary(1.0, 0.5, |t| (self.at(t) - self.0[3]).norm() < length))
    }

    fn part(&self, a: f64, b: f64) -> Self {
        Self([[a, a, a], [a, a, b], [a, b, b], [b, b, b]].map(|steps| self.blossom(steps)))
    }

    /// De Casteljau's construction, with a parameter of its own for each level.
    fn blossom(&self, steps: [f64; 3]) -> Point {
        let mut points = self.0;
        for (level, t) in steps.into_iter().enumerate() {
            (0..3 - level)
                .for_each(|index| points[index] = points[index].lerp(&points[index + 1], t));
        }
        points[0]
    }
}

/// Where `holds` stops being true, on the way from `inside` to `outside`.
fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..12 {
        let middle = inside.midpoint(outside);
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    outside
}
