//! One chart of a plot, as plain data.

use plotters::style::{RGBAColor, RGBColor};

use super::axis::Axis;
use super::palette::Pen;

/// In the units of the axes.
pub(super) type Point = (f64, f64);

pub(super) struct Panel {
    pub heading: String,
    /// What has to be known to read it.
    pub notes: Vec<String>,
    pub legend: Legend,
    pub x: Axis,
    pub y: Axis,
    /// Of the data alone, in pixels. `None` for the usual height.
    pub height: Option<f64>,
    /// From the back to the front.
    pub marks: Vec<Mark>,
    /// Only for a plot that is embedded.
    pub readouts: Vec<Readout>,
}

/// The figures at one place in a panel, for a host to show when the pointer is near it.
#[derive(Debug, Clone)]
pub struct Readout {
    /// In the units of the axes, until the panel is drawn, and then in pixels.
    pub at: (f64, f64),
    /// What the place stands for, such as `at least 7`.
    pub heading: String,
    /// Each figure there, after its label.
    pub figures: Vec<(String, String)>,
}

impl Panel {
    pub fn new(heading: String, x: Axis, y: Axis, marks: Vec<Mark>) -> Self {
        let (notes, readouts) = (Vec::new(), Vec::new());
        Self { heading, notes, legend: Legend::None, x, y, height: None, marks, readouts }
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
