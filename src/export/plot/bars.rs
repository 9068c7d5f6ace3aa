//! A panel with a bar for each text of one output. The bars lie flat, so that each text can be read
//! beside its own.

use dicevm_compiler::text::{percent, title};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use super::curves::{Scale, tick_label};
use super::{Area, Drawn, LABEL_FONT, colour, frame};
use crate::export::results::Output;
use crate::export::texts;

const MAX_BARS: usize = 100;

/// A longer text is cut short.
const MAX_TEXT_CHARS: usize = 32;

// These are in pixels.
const BAR_HEIGHT: u32 = 26;
const FRAME_HEIGHT: u32 = 110;
const CHAR_WIDTH: u32 = 10;
const GAP: i32 = 8;

#[derive(Debug, Clone)]
pub(super) struct Bars {
    x_name: String,
    /// Each label and its chance, from the top.
    bars: Vec<(String, f64)>,
}

impl Bars {
    pub fn new(output: &Output) -> Self {
        let rows = output.summary.pmf();
        let mut x_name = format!("{}: chance", title(&output.title));
        if rows.len() > MAX_BARS {
            x_name += &format!(" of the first {MAX_BARS} texts");
        }
        let bars = rows.iter().map(|(text, chance)| (texts::label(text, MAX_TEXT_CHARS), *chance));
        Self { x_name, bars: bars.take(MAX_BARS).collect() }
    }

    pub fn height(&self) -> u32 {
        FRAME_HEIGHT + BAR_HEIGHT * self.bars.len() as u32
    }

    pub fn draw(&self, area: &Area<'_>, caption: &str) -> Drawn {
        let longest_bar = self.bars.iter().map(|&(_, chance)| chance).fold(0.0, f64::max);
        let longest_label = self.bars.iter().map(|(label, _)| label.width()).fold(0, usize::max);
        // The chance is written after each bar, and needs room.
        let (xs, ys) = (0.0..longest_bar * 1.25, -(self.bars.len() as f64)..0.0);
        let mut chart = frame(area, caption)
            .y_label_area_size(
                CHAR_WIDTH * longest_label.min(MAX_TEXT_CHARS + 8) as u32 + GAP as u32,
            )
            .build_cartesian_2d(xs, ys)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .disable_y_axis()
            .x_desc(&self.x_name)
            .x_labels(8)
            .x_label_formatter(&|&x| tick_label(x, Scale::Percent))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(LABEL_FONT)
            .draw()?;
        let font = |side| TextStyle::from(LABEL_FONT).pos(Pos::new(side, VPos::Center));
        for (index, (label, chance)) in self.bars.iter().enumerate() {
            let middle = -0.5 - index as f64;
            let corners = [(0.0, middle + 0.35), (*chance, middle - 0.35)];
            chart.draw_series([Rectangle::new(corners, colour(0).filled())])?;
            let [(left, y), (right, _)] = [0.0, *chance].map(|x| chart.backend_coord(&(x, middle)));
            // The chart gives places on the page, and the area takes them from its own corner.
            let y = y - area.get_base_pixel().1;
            area.draw_text(label, &font(HPos::Right), (left - GAP, y))?;
            area.draw_text(&percent(*chance), &font(HPos::Left), (right + GAP, y))?;
        }
        Ok(())
    }
}
