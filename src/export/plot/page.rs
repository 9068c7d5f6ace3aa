//! Lays a plot out from the top down: its title, and then each panel under its heading and legend.

use dicevm_compiler::text::shortened;
use unicode_width::UnicodeWidthChar;

use super::draw::{self, Drawn, Font, Item, Picture};
use super::frame::Frame;
use super::palette::{FAINT_INK, INK, on_scale};
use super::panel::{Legend, Panel, Swatch};

// All lengths are in pixels.
pub(super) const SWATCH_WIDTH: f64 = 26.0;
const MAX_SCALE_WIDTH: f64 = 260.0;

pub(super) const LABEL_SIZE: f64 = 13.0;
pub(super) const SMALL_SIZE: f64 = 11.0;
const TITLE: Font = Font { size: 20.0, is_bold: true, colour: INK };
const HEADING: Font = Font { size: 15.0, is_bold: true, colour: INK };
const NOTE: Font = Font { size: LABEL_SIZE, is_bold: false, colour: FAINT_INK };
pub(super) const LABEL: Font = Font { size: LABEL_SIZE, is_bold: false, colour: INK };

const LINE_SPACING: f64 = 1.45;

/// A longer note, such as a list of hundreds of inputs, is cut short.
const MAX_LINES: usize = 4;

pub(super) struct Page {
    pub frame: Frame,
    pub title: String,
    pub notes: Vec<String>,
    pub panels: Vec<Panel>,
}

impl Page {
    pub fn draw(self) -> Drawn<Picture> {
        let frame = self.frame;
        let mut layout = Layout { items: Vec::new(), frame, y: 0.0 };
        if !frame.is_embedded {
            layout.y = frame.margin() - 6.0;
            layout.paragraph(&self.title, TITLE);
            layout.paragraph(&self.notes.join("; "), NOTE);
        }
        let is_alone = self.panels.len() == 1 && !frame.is_embedded;
        for panel in self.panels {
            layout.y += if is_alone { 4.0 } else { 14.0 };
            if !(is_alone && self.title.contains(&panel.heading)) {
                layout.paragraph(&panel.heading, HEADING);
            }
            layout.paragraph(&panel.notes.join("; "), NOTE);
            layout.legend(&panel.legend);
            let top = layout.y;
            layout.y += draw::height_with_axes(&panel, frame);
            layout.items.push(Item::Panel { top, panel: panel.into() });
        }
        draw::picture(&self.title, frame, layout.y + frame.margin() / 2.0, &layout.items)
    }
}

struct Layout {
    items: Vec<Item>,
    frame: Frame,
    /// The top of whatever comes next.
    y: f64,
}

impl Layout {
    fn paragraph(&mut self, text: &str, font: Font) {
        for line in wrapped(text, font, self.frame) {
            self.text(self.frame.margin(), &line, font);
            self.y += font.size * LINE_SPACING;
        }
    }

    /// Puts a text on the current line.
    fn text(&mut self, x: f64, text: &str, font: Font) {
        self.items.push(Item::Text { at: (x, self.middle_of_line(font)), text: text.into(), font });
    }

    fn middle_of_line(&self, font: Font) -> f64 {
        self.y + font.size * LINE_SPACING / 2.0
    }

    fn legend(&mut self, legend: &Legend) {
        match legend {
            Legend::None => return,
            Legend::Keys(keys) => self.keys(keys),
            Legend::Scale(least, most) => self.scale(least, most),
        }
        self.y += LABEL.size * LINE_SPACING;
    }

    fn keys(&mut self, keys: &[(Swatch, String)]) {
        self.y += 4.0;
        let margin = self.frame.margin();
        let mut x = margin;
        for (swatch, label) in keys {
            let label = &fitted(label, self.frame.width - 2.0 * margin - SWATCH_WIDTH - 6.0);
            let width = SWATCH_WIDTH + 6.0 + text_width(label, LABEL.size);
            if x > margin && x + width > self.frame.width - margin {
                x = margin;
                self.y += LABEL.size * LINE_SPACING;
            }
            self.items.push(Item::Swatch { at: (x, self.middle_of_line(LABEL)), swatch: *swatch });
            self.text(x + SWATCH_WIDTH + 6.0, label, LABEL);
            x += width + 14.0;
        }
    }

    fn scale(&mut self, least: &str, most: &str) {
        const SHADES: u32 = 52;
        let (margin, width) = (self.frame.margin(), MAX_SCALE_WIDTH.min(self.frame.width * 0.4));
        self.y += 4.0;
        self.text(margin, least, LABEL);
        let (left, y) = (margin + text_width(least, LABEL.size) + 8.0, self.middle_of_line(LABEL));
        for shade in 0..SHADES {
            // Each shade runs to the right end, and the next covers most of it, so no seams show.
            let x = left + width * f64::from(shade) / f64::from(SHADES);
            let colour = on_scale(f64::from(shade) / f64::from(SHADES - 1));
            self.items
                .push(Item::Block { corners: [(x, y - 6.0), (left + width, y + 6.0)], colour });
        }
        self.text(left + width + 8.0, most, LABEL);
    }
}

/// The most that a text is likely to take. The viewer picks the font, so this errs on the wide side.
pub(super) fn text_width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        ' ' | ',' | '.' | ':' | ';' | 'i' | 'j' | 'l' | '\'' => 0.33,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '!' | '/' => 0.41,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 1.0,
        'A'..='Z' | '+' | '<' | '=' | '>' | '#' | '±' => 0.82,
        _ if c.width() == Some(2) => 1.05,
        _ => 0.64,
    };
    text.chars().map(ems).sum::<f64>() * size
}

/// A label, cut short if it is wider than `room`.
fn fitted(label: &str, room: f64) -> String {
    let mut cuts = (0..=label.chars().count()).rev().map(|chars| shortened(label, chars));
    cuts.find(|cut| text_width(cut, LABEL.size) <= room).unwrap_or_default()
}

/// Breaks a text at spaces, or inside a word that is longer than a line.
fn wrapped(text: &str, font: Font, frame: Frame) -> Vec<String> {
    let room = (frame.width - 2.0 * frame.margin()) / if font.is_bold { 1.13 } else { 1.0 };
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let mut width = 0.0;
        let overflow = rest.char_indices().find(|&(at, c)| {
            width += text_width(&rest[at..at + c.len_utf8()], font.size);
            width > room
        });
        let end = overflow.map_or(rest.len(), |(at, _)| rest[..at].rfind(' ').unwrap_or(at));
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start();
        if lines.len() == MAX_LINES && !rest.is_empty() {
            lines[MAX_LINES - 1].push('…');
            break;
        }
    }
    lines
}
