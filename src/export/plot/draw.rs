//! Draws a page that has been laid out, with plotters.

use std::error::Error;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use super::frame::Frame;
use super::page::{LABEL, SMALL_SIZE, SWATCH_WIDTH, text_width};
use super::palette::{FAINT_INK, GRID, Pen, Shape, THEMED};
use super::panel::{Mark, Panel, Point, Readout, Side, Swatch};

/// Plotters rounds every place to a whole unit, which makes equal bars unequal. So a pixel is
/// several of its units.
const UNITS_PER_PIXEL: f64 = 4.0;

/// Plotters divides each size of font by this.
const FONT_DIVISOR: f64 = 1.24;

// These are in pixels.
const ROOM_ABOVE_DATA: f64 = 20.0;
const ROOM_BELOW_DATA: f64 = 48.0;
const LINE_WIDTH: f64 = 2.0;
const MARKER_RADIUS: f64 = 3.5;

pub(super) type Drawn<T = ()> = Result<T, Box<dyn Error>>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

#[derive(Clone, Copy)]
pub(super) struct Font {
    pub size: f64,
    pub is_bold: bool,
    pub colour: RGBColor,
}

/// Something at a place on the page, in pixels. A text or a swatch has the middle of its left end there.
pub(super) enum Item {
    Text { at: Point, text: String, font: Font },
    Swatch { at: Point, swatch: Swatch },
    Block { corners: [Point; 2], colour: RGBColor },
    Panel { top: f64, panel: Box<Panel> },
}

/// A plot as it has been drawn.
#[derive(Debug, Clone)]
pub struct Picture {
    /// The document.
    pub svg: String,
    /// For each panel, from its top to its bottom in pixels, what to show under the pointer.
    pub readouts: Vec<(Range<f64>, Vec<Readout>)>,
}

pub(super) fn height_with_axes(panel: &Panel, frame: Frame) -> f64 {
    ROOM_ABOVE_DATA + panel.height.unwrap_or(frame.data_height()) + ROOM_BELOW_DATA
}

pub(super) fn picture(title: &str, frame: Frame, height: f64, items: &[Item]) -> Drawn<Picture> {
    let (mut svg, mut readouts) = (String::new(), Vec::new());
    let (width, height) = (frame.width, height.ceil());
    let size = (units(width) as u32, units(height) as u32);
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    if !frame.is_embedded {
        page.fill(&WHITE)?;
    }
    for item in items {
        match item {
            Item::Text { at, text, font } => write(&page, text, place(*at), *font, HPos::Left)?,
            Item::Swatch { at, swatch } => draw_swatch(&page, *at, *swatch)?,
            Item::Block { corners, colour } => {
                page.draw(&Rectangle::new(corners.map(place), colour.filled()))?
            }
            Item::Panel { top, panel } => {
                let bottom = top + height_with_axes(panel, frame);
                readouts.push((*top..bottom, draw_panel(&page, *top, panel, frame)?));
            }
        }
    }
    page.present()?;
    drop(page);

    // The first tag is replaced, to give the size in pixels, and a name that screen readers use.
    let (_, body) = svg.split_once('>').ok_or("plotters wrote no tag")?;
    let title = title
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;");
    let svg = format!(
        "<svg width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {} {}\" stroke-linejoin=\"round\" \
         role=\"img\" xmlns=\"http://www.w3.org/2000/svg\">\n<title>{title}</title>{body}",
        size.0, size.1
    );
    let svg = if frame.is_embedded { themed(svg) } else { svg };
    // XML does not allow these two characters, even escaped.
    Ok(Picture { svg: svg.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"), readouts })
}

/// The quotes in every text are escaped, so only attributes can match.
fn themed(svg: String) -> String {
    THEMED.into_iter().fold(svg, |svg, (RGBColor(red, green, blue), name)| {
        svg.replace(
            &format!("=\"#{red:02X}{green:02X}{blue:02X}\""),
            &format!("=\"var(--{name})\""),
        )
    })
}

fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

fn place((x, y): Point) -> (i32, i32) {
    (units(x), units(y))
}

fn text_style(font: Font) -> TextStyle<'static> {
    let weight = if font.is_bold { FontStyle::Bold } else { FontStyle::Normal };
    let size = font.size * UNITS_PER_PIXEL * FONT_DIVISOR;
    FontDesc::new(FontFamily::SansSerif, size, weight).color(&font.colour)
}

fn stroke(colour: RGBColor, pixels: f64) -> ShapeStyle {
    colour.stroke_width(units(pixels) as u32)
}

fn write(page: &Area<'_>, text: &str, at: (i32, i32), font: Font, anchor: HPos) -> Drawn {
    Ok(page.draw_text(text, &text_style(font).pos(Pos::new(anchor, VPos::Center)), at)?)
}

fn draw_swatch(page: &Area<'_>, (x, y): Point, swatch: Swatch) -> Drawn {
    let (middle, right) = (x + SWATCH_WIDTH / 2.0, x + SWATCH_WIDTH);
    let line = |ends: [Point; 2], colour| {
        page.draw(&PathElement::new(ends.map(place), stroke(colour, LINE_WIDTH)))
    };
    match swatch {
        Swatch::Curve(pen) => {
            line([(x, y), (right, y)], pen.colour)?;
            draw_marker(page, place((middle, y)), pen)?;
        }
        Swatch::Marker(pen) => draw_marker(page, place((middle, y)), pen)?,
        Swatch::Upright(colour) => line([(middle, y - 7.0), (middle, y + 7.0)], colour)?,
        Swatch::Area(colour) => {
            page.draw(&Rectangle::new(
                [(x, y - 6.0), (right, y + 6.0)].map(place),
                colour.filled(),
            ))?;
        }
    }
    Ok(())
}

fn draw_marker(page: &Area<'_>, (x, y): (i32, i32), Pen { colour, shape }: Pen) -> Drawn {
    // In radii. The shapes have about the same area.
    let corners: &[Point] = match shape {
        Shape::Circle => {
            return Ok(page.draw(&Circle::new((x, y), units(MARKER_RADIUS), colour.filled()))?);
        }
        Shape::Square => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
        Shape::Triangle => &[(0.0, -1.4), (1.3, 0.9), (-1.3, 0.9)],
        Shape::Diamond => &[(0.0, -1.35), (1.35, 0.0), (0.0, 1.35), (-1.35, 0.0)],
        Shape::InvertedTriangle => &[(0.0, 1.4), (1.3, -0.9), (-1.3, -0.9)],
    };
    let corner = |&(dx, dy): &Point| (x + units(dx * MARKER_RADIUS), y + units(dy * MARKER_RADIUS));
    Ok(page.draw(&Polygon::new(corners.iter().map(corner).collect::<Vec<_>>(), colour.filled()))?)
}

/// Returns its readouts, at their places on the page.
fn draw_panel(page: &Area<'_>, top: f64, panel: &Panel, frame: Frame) -> Drawn<Vec<Readout>> {
    let Panel { x, y, marks, .. } = panel;
    let widest = |labels: &mut dyn Iterator<Item = &String>| {
        labels.map(|label| text_width(label, LABEL.size)).fold(0.0, f64::max)
    };
    let room_for_name = if y.name.is_empty() { 0.0 } else { 24.0 };
    let overhang = widest(&mut x.ticks.iter().map(|tick| &tick.1)) / 2.0;
    let left =
        (widest(&mut y.ticks.iter().map(|tick| &tick.1)) + 12.0 + room_for_name).max(overhang);
    let mut labels_on_right = marks.iter().filter_map(|mark| match mark {
        Mark::Label(_, Side::RightOfData, label, _) => Some(label),
        _ => None,
    });
    let right = (widest(&mut labels_on_right) + 10.0).max(overhang);

    let size = (units(frame.width - 2.0 * frame.margin()), units(height_with_axes(panel, frame)));
    let area = page.clone().shrink(place((frame.margin(), top)), size);
    let mut chart = ChartBuilder::on(&area)
        .margin_top(units(ROOM_ABOVE_DATA))
        .margin_right(units(right))
        .x_label_area_size(units(ROOM_BELOW_DATA))
        .y_label_area_size(units(left))
        .build_cartesian_2d(x.clone(), y.clone())?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(&x.name)
        .y_desc(&y.name)
        .max_light_lines(0)
        .bold_line_style(stroke(GRID, 1.0))
        .axis_style(stroke(FAINT_INK, 1.0))
        .set_all_tick_mark_size(units(4.0))
        .label_style(text_style(LABEL))
        .axis_desc_style(text_style(Font { colour: FAINT_INK, ..LABEL }));
    if !x.has_grid {
        mesh.disable_x_mesh();
    }
    if !y.has_grid {
        mesh.disable_y_mesh();
    }
    mesh.draw()?;
    let on_page = |point: &Point| chart.backend_coord(point);
    marks.iter().try_for_each(|mark| draw_mark(page, mark, on_page))?;
    let placed = |readout: &Readout| {
        let (x, y) = on_page(&readout.at);
        Readout {
            at: (f64::from(x) / UNITS_PER_PIXEL, f64::from(y) / UNITS_PER_PIXEL),
            ..readout.clone()
        }
    };
    Ok(panel.readouts.iter().map(placed).collect())
}

fn draw_mark(page: &Area<'_>, mark: &Mark, on_page: impl Fn(&Point) -> (i32, i32)) -> Drawn {
    let path = |points: &[Point]| {
        let mut path: Vec<_> = points.iter().map(&on_page).collect();
        path.dedup();
        path
    };
    match mark {
        Mark::Rectangle([from, to], colour) => {
            page.draw(&Rectangle::new([on_page(from), on_page(to)], colour.filled()))?;
        }
        Mark::Area(points, colour) => page.draw(&Polygon::new(path(points), colour.filled()))?,
        Mark::Line(points, colour) => {
            page.draw(&PathElement::new(path(points), stroke(*colour, LINE_WIDTH)))?
        }
        Mark::Markers(points, pen) => {
            points.iter().try_for_each(|point| draw_marker(page, on_page(point), *pen))?;
        }
        Mark::Label(point, side, text, colour) => {
            let (offset, size, anchor) = match side {
                Side::Above => ((0.0, -9.0), SMALL_SIZE, HPos::Center),
                Side::Over => ((0.0, 0.0), SMALL_SIZE, HPos::Center),
                Side::RightOfData => ((10.0, 0.0), LABEL.size, HPos::Left),
            };
            let ((x, y), (dx, dy)) = (on_page(point), place(offset));
            write(
                page,
                text,
                (x + dx, y + dy),
                Font { size, is_bold: false, colour: *colour },
                anchor,
            )?;
        }
    }
    Ok(())
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let share = (value - self.range.start) / (self.range.end - self.range.start);
        start + (share.clamp(0.0, 1.0) * f64::from(end - start)).round() as i32
    }

    /// Plotters asks for no points when it wants the faint lines between ticks.
    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.max_num_points() == 0 {
            return Vec::new();
        }
        self.ticks.iter().map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|tick| tick.0 == *value);
        tick.map(|tick| tick.1.clone()).unwrap_or_default()
    }
}
