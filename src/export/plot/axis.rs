//! Axes: what range each covers, and where its ticks are.

use std::ops::Range;

use num_integer::Integer;

use super::frame::Frame;
use super::page::{LABEL_SIZE, text_width};
use crate::export::rows::{Key, ONE, key_text, round_numbers};

/// About how many steps an upright scale is cut into, at most.
pub(super) const STEPS_UP: f64 = 7.0;

/// Between two labels, in pixels.
const LABEL_GAP: f64 = 14.0;

#[derive(Clone)]
pub(super) struct Axis {
    pub name: String,
    pub range: Range<f64>,
    pub ticks: Vec<(f64, String)>,
    pub has_grid: bool,
}

impl Axis {
    /// From 0 to a round percentage.
    pub fn of_chances(name: &str, highest: f64, max_steps: f64) -> Self {
        let top = if highest > 1e-300 { highest.min(1.0) } else { 1.0 };
        Self::of_floats(name, 0.0..top, 100.0, "%", max_steps)
    }

    /// From a round number to a round number. It starts at 0 if that costs little room.
    pub fn of_numbers(name: &str, (least, most): (f64, f64), max_steps: f64) -> Self {
        let least = if (0.0..most * 0.4).contains(&least) { 0.0 } else { least };
        // A constant, however large, still needs a range that floats can divide.
        let room = if most - least > most.abs().max(1.0) * 1e-9 {
            0.0
        } else {
            (most.abs() * 1e-3).max(1.0)
        };
        Self::of_floats(name, least - room..most + room, 1.0, "", max_steps)
    }

    fn of_floats(name: &str, range: Range<f64>, scale: f64, unit: &str, max_steps: f64) -> Self {
        let least_step = (range.end - range.start) / max_steps;
        let power = 10f64.powf(least_step.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|digit| digit * power);
        let step = steps.into_iter().find(|&step| step >= least_step).unwrap_or(10.0 * power);
        let (first, last) = ((range.start / step + 1e-6).floor(), (range.end / step - 1e-6).ceil());
        let decimals = (-(step * scale * 1.001).log10().floor()).max(0.0) as usize;
        let ticks = (0..=(last - first) as u32).map(|index| {
            let at = (first + f64::from(index)) * step;
            let is_tiny = decimals > 6 && range.end.abs() * scale < 1e-3;
            let label = match at * scale + 0.0 {
                0.0 => "0".into(),
                shown if is_tiny => format!("{shown:.1e}"),
                shown => format!("{shown:.decimals$}"),
            };
            (at, label + unit)
        });
        Self {
            name: name.into(),
            range: first * step..last * step,
            ticks: ticks.collect(),
            has_grid: true,
        }
    }

    /// A place one unit wide for each label, from 0 on. Only every `step`th has a tick.
    pub fn of_categories(name: &str, labels: Vec<String>, step: usize) -> Self {
        let range = -0.5..labels.len() as f64 - 0.5;
        let ticks = labels.into_iter().enumerate().map(|(index, label)| (index as f64, label));
        Self { name: name.into(), range, ticks: ticks.step_by(step).collect(), has_grid: false }
    }

    /// An upright axis with a place for each label, from the top down.
    pub fn of_rows(labels: Vec<String>) -> Self {
        let upwards = Self::of_categories("", labels, 1);
        Self { range: upwards.range.end..upwards.range.start, ..upwards }
    }
}

/// The least and the most of some numbers.
pub(super) fn extremes(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    numbers.fold((f64::MAX, f64::MIN), |(least, most), one| (least.min(one), most.max(one)))
}

/// How many labels like these fit side by side under a panel.
pub(super) fn labels_that_fit<'a>(labels: impl Iterator<Item = &'a str>, frame: Frame) -> usize {
    let widest = labels.map(|label| text_width(label, LABEL_SIZE)).fold(0.0, f64::max);
    ((frame.data_width() / (widest + LABEL_GAP)) as usize).clamp(2, 30)
}

/// Evenly spaced values: `first`, `first + step`, and so on to `last`.
///
/// Places on an axis count from `first`. As floats, `10^18 + 1` and `10^18 + 2` would be one place.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub first: Key,
    pub last: Key,
    pub step: Key,
}

impl Lattice {
    /// The coarsest that holds all these values. There is at least one.
    pub fn through(keys: impl Iterator<Item = Key> + Clone) -> Self {
        let (first, last) = (keys.clone().min().unwrap_or(0), keys.clone().max().unwrap_or(0));
        let step = keys.fold(0, |step, key| (key - first).gcd(&step));
        Self { first, last, step: if step == 0 { ONE } else { step } }
    }

    /// The same, with every whole number in it too, if it has any.
    pub fn with_whole_numbers(self) -> Self {
        Self { step: self.step.gcd(&ONE), ..self }
    }

    pub fn len(self) -> Key {
        (self.last - self.first) / self.step + 1
    }

    pub fn place(self, key: Key) -> f64 {
        (key - self.first) as f64
    }

    /// An axis with this much room, in keys, beyond each end.
    pub fn axis(self, name: &str, room: f64, frame: Frame) -> Axis {
        let longest = [self.first, self.last, self.first + self.step].map(key_text);
        let fitting = labels_that_fit(longest.iter().map(String::as_str), frame) as Key;
        let (low, high) = (self.first - room as Key, self.last + room as Key);
        let (start, step) = if (high - low) / self.step < fitting {
            (self.first - (self.first - low) / self.step * self.step, self.step)
        } else {
            let least_step = ((high - low) / fitting.min(16)).max(self.step.min(ONE));
            let step = round_numbers().find(|&step| step >= least_step).unwrap_or(least_step);
            (Integer::next_multiple_of(&low, &step), step)
        };
        let keys = std::iter::successors(Some(start), |key| Some(key + step))
            .take_while(|&key| key <= high);
        Axis {
            name: name.into(),
            range: -room..self.place(self.last) + room,
            ticks: keys.map(|key| (self.place(key), key_text(key))).collect(),
            has_grid: false,
        }
    }

    /// Room that keeps the marks at each end off the frame.
    pub fn usual_room(self) -> f64 {
        if self.first == self.last { self.step as f64 } else { self.place(self.last) / 40.0 }
    }
}
