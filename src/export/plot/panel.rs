//! One chart of a plot, as plain data.

use plotters::style::{RGBAColor, RGBColor};

use super::axis::Axis;
use super::palette::Pen;

/// The height of the data in most panels, in pixels.
pub(super) const USUAL_HEIGHT: f64 = 300.0;

/// About how wide the data is, in pixels. The labels on its left decide the rest.
pub(super) const USUAL_WIDTH: f64 = 740.0;

/// In the units of the axes.
pub(super) type Point = (f64, f64);

pub(super) struct Panel {
    pub heading: String,
    /// What has to be known to read it.
    pub notes: Vec<String>,
    pub legend: Legend,
    pub x: Axis,
    pub y: Axis,
    /// Of the data alone, in pixels.
    pub height: f64,
    /// From the back to the front.
    pub marks: Vec<Mark>,
}

impl Panel {
    pub fn new(heading: String, x: Axis, y: Axis, marks: Vec<Mark>) -> Self {
        Self { heading, notes: Vec::new(), legend: Legend::None, x, y, height: USUAL_HEIGHT, marks }
    }
}

/// It stands above the axes, where it can hide nothing.
pub(super) enum Legend {
    None,
    Keys(Vec<(Swatch, String)>),
    /// The colours of a heat map, and the labels of their two ends.
    Scale(String, String),
}

#[derive(Clone, Copy)]
pub(super) enum Swatch {
    /// A line with a marker on it.
    Curve(Pen),
    Marker(Pen),
    /// An upright line.
    Upright(RGBColor),
    Area(RGBAColor),
}

pub(super) enum Mark {
    /// By two opposite corners.
    Rectangle([Point; 2], RGBAColor),
    Area(Vec<Point>, RGBAColor),
    Line(Vec<Point>, RGBColor),
    Markers(Vec<Point>, Pen),
    Label(Point, Side, String, RGBColor),
}

/// Where a label stands in relation to its point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Above,
    Over,
    /// The point has to be on the right edge of the data. The panel makes room there.
    RightOfData,
}

impl Mark {
    /// Markers tell curves apart without their colours. On a dense curve a few are enough for that.
    pub fn markers(points: Vec<Point>, pen: Pen) -> Self {
        const MAX_ON_EVERY_POINT: usize = 45;
        let step = if points.len() <= MAX_ON_EVERY_POINT { 1 } else { points.len() / 12 };
        Self::Markers(points.into_iter().skip(step / 2).step_by(step).collect(), pen)
    }
}
