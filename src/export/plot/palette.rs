//! Colours and markers that people with any colour vision can tell apart.

use plotters::style::RGBColor;
use plotters::style::colors::colormaps::ViridisRGB;

use super::frame::Frame;

/// The most curves in one panel.
pub(super) const MAX_PENS: usize = 12;

pub(super) const INK: RGBColor = RGBColor(33, 37, 41);
pub(super) const FAINT_INK: RGBColor = RGBColor(95, 102, 110);
pub(super) const GRID: RGBColor = RGBColor(228, 231, 234);

/// For a label on a light cell. Unlike [`INK`], it stays dark in a dark page.
pub(super) const CELL_INK: RGBColor = RGBColor(20, 20, 20);

/// An embedded plot takes these colours from the CSS variables of its page, and so follows its theme.
pub(super) const THEMED: [(RGBColor, &str); 5] =
    [(INK, "ink"), (DISTINCT[6], "ink"), (FAINT_INK, "faint"), (GRID, "line"), (MAIN, "accent")];

/// Okabe and Ito's, without their yellow, which is lost on white.
const DISTINCT: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// For a panel that needs only one.
pub(super) const MAIN: RGBColor = DISTINCT[0];
/// For a mark that has to stand out on that one.
pub(super) const ACCENT: RGBColor = DISTINCT[1];

/// How one curve is drawn.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub colour: RGBColor,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Circle,
    Square,
    Triangle,
    Diamond,
    InvertedTriangle,
}

impl Pen {
    /// For curves that have no order. If there are too many for that, they get ordered colours.
    pub fn distinct(count: usize, frame: Frame) -> Vec<Self> {
        if count > DISTINCT.len() {
            return Self::ordered(count, frame);
        }
        Self::with_shapes(DISTINCT.into_iter().take(count))
    }

    /// From dark to light.
    pub fn ordered(count: usize, frame: Frame) -> Vec<Self> {
        // The scale ends in yellow, which is lost on white. Its start would be lost in a dark page.
        let (start, end) = (if frame.is_embedded { 0.25 } else { 0.0 }, 0.85);
        let place = |index: usize| start + (end - start) * index as f64 / (count - 1).max(1) as f64;
        Self::with_shapes((0..count).map(|index| on_scale(place(index))))
    }

    fn with_shapes(colours: impl Iterator<Item = RGBColor>) -> Vec<Self> {
        use Shape::*;
        let shapes = [Circle, Square, Triangle, Diamond, InvertedTriangle].into_iter().cycle();
        colours.zip(shapes).map(|(colour, shape)| Self { colour, shape }).collect()
    }
}

/// Viridis, from 0 to 1. It grows steadily lighter, so it can be read without its hues.
pub(super) fn on_scale(place: f64) -> RGBColor {
    ViridisRGB::get_color(place.clamp(0.0, 1.0))
}
