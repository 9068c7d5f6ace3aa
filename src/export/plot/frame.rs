//! How much room a plot has, and what fits in it. All lengths are in pixels.

const USUAL_WIDTH: f64 = 860.0;
const MIN_WIDTH: f64 = 280.0;

/// About what the margins and the labels of an upright axis take.
const BESIDE_DATA: f64 = 120.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    pub width: f64,
    /// Whether it stands in a host's page, which shows its notes and its readouts.
    pub is_embedded: bool,
}

impl Frame {
    pub const USUAL: Self = Self { width: USUAL_WIDTH, is_embedded: false };

    pub fn embedded(width: u16) -> Self {
        Self { width: f64::from(width).max(MIN_WIDTH), is_embedded: true }
    }

    /// At each side.
    pub fn margin(self) -> f64 {
        if self.is_embedded { 16.0 } else { 24.0 }
    }

    /// About how wide the data of a panel is. The labels on its left decide the rest.
    pub fn data_width(self) -> f64 {
        self.width - BESIDE_DATA
    }

    /// How high the data of most panels is.
    pub fn data_height(self) -> f64 {
        if self.is_embedded { (self.data_width() * 0.4).clamp(190.0, 240.0).round() } else { 300.0 }
    }

    /// As on a phone, where flat bars have no room for long labels on both sides.
    pub fn is_narrow(self) -> bool {
        self.width < 600.0
    }

    /// How many things fit side by side, if `usual` do at the usual width.
    pub fn fitting(self, usual: f64) -> f64 {
        (usual * self.data_width() / Self::USUAL.data_width()).min(usual)
    }

    /// A longer label of a flat bar is cut short.
    pub fn max_label_chars(self) -> usize {
        self.fitting(32.0).max(14.0) as usize
    }

    /// About how many steps the scale under flat bars is cut into, at most.
    pub fn steps_across(self) -> f64 {
        self.fitting(7.0).floor().max(2.0)
    }
}
