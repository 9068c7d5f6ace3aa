//! A plan as text: one step a line, with `c0`, `c1` and so on for its columns.

use std::fmt;

use super::Plan;
use super::faces::{FaceMap, Mapping};
use super::loop_bound::LoopBound;
use super::step::{ColumnId, Guard, RerollPlan, Sink, Stage, Step, StepArg, TermPlan};
use crate::bytecode::Listed;
use crate::rules::Band;
use crate::word::Word;

impl Plan {
    /// How many steps there are, and how wide the lanes.
    pub fn summary(&self) -> String {
        format!("{} steps on columns of {}-bit lanes", self.steps.len(), self.width as u32)
    }

    fn describe(&self, step: &Step) -> String {
        match *step {
            Step::Unary { op, a, into, guard } => {
                format!("{into} = {} {a}{}", op.listed(), checked(guard))
            }
            Step::Binary { op, a, b, into, guard } => {
                format!("{into} = {} {a} {b}{}", op.listed(), checked(guard))
            }
            Step::Choose { condition, then, otherwise, into } => {
                format!("{into} = if {condition} then {then} else {otherwise}")
            }
            Step::Require { value, min, guard, .. } => {
                format!("require {value} >= {min}{}", only_where(guard.live))
            }
            Step::Open { pool } => {
                let sinks = self.pools[pool].iter().map(|(sink, into)| format!("{into} = {sink}"));
                format!("open p{pool} [{}]", sinks.collect::<Vec<_>>().join(", "))
            }
            Step::Feed { pool, value, live } => format!("feed p{pool} {value}{}", only_where(live)),
            Step::Roll { pool, ref term } => format!("roll p{pool} {term}"),
            Step::Close { pool } => format!("close p{pool}"),
            Step::Skip { live, .. } => format!("skip unless any {live}"),
            Step::Resume => "resume".into(),
            Step::Repeat { count, live: None, .. } => format!("repeat {count}"),
            Step::Repeat { count, live: Some(live), .. } => {
                format!("repeat {count}, {live} = live")
            }
            Step::EndRepeat => "end_repeat".into(),
            Step::Output { index, value } => format!("output {index} {value}"),
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut depth = 0;
        for step in &self.steps {
            depth -= usize::from(matches!(step, Step::Resume | Step::EndRepeat));
            writeln!(f, "{:indent$}{}", "", self.describe(step), indent = 2 * depth)?;
            depth += usize::from(matches!(step, Step::Skip { .. } | Step::Repeat { .. }));
        }
        Ok(())
    }
}

fn checked(guard: Option<Guard>) -> String {
    guard.map(|guard| format!(", checked{}", only_where(guard.live))).unwrap_or_default()
}

fn only_where(live: StepArg) -> String {
    if live == StepArg::Constant(1) { String::new() } else { format!(" where {live}") }
}

/// A band as the compare point that it came from.
fn compare_point(band: Band) -> String {
    match (band.low, band.high, band.outside) {
        (Word::MIN, Word::MAX, outside) => if outside { "none" } else { "any" }.into(),
        (Word::MIN, high, false) => format!("<={high}"),
        (Word::MIN, high, true) => format!(">{high}"),
        (low, Word::MAX, false) => format!(">={low}"),
        (low, Word::MAX, true) => format!("<{low}"),
        (only, _, false) => format!("={only}"),
        (only, _, true) => format!("<>{only}"),
    }
}

impl fmt::Display for ColumnId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c{}", self.0)
    }
}

impl fmt::Display for StepArg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(word) => word.fmt(f),
            Self::Column(column) => column.fmt(f),
        }
    }
}

impl fmt::Display for Sink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sum => f.write_str("sum"),
            Self::Size => f.write_str("size"),
            Self::CountAbove { threshold, or_equal: false } => write!(f, "count >{threshold}"),
            Self::CountAbove { threshold, or_equal: true } => write!(f, "count >={threshold}"),
            Self::Ranked(end) => write!(f, "next {}", end.listed()),
            Self::First => f.write_str("first"),
        }
    }
}

impl fmt::Display for TermPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.varying_sides {
            Some(sides) => write!(f, "{} of 1..={sides}", self.count)?,
            None => write!(f, "{} of {}", self.count, self.initial_die)?,
        }
        for stage in &self.stages {
            write!(f, "; {stage}")?;
        }
        match self.roll_over {
            Some(rounds) => write!(f, "; roll over, {rounds}"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for FaceMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.mapping {
            Mapping::Stairs { .. } if self.is_consecutive() => {
                write!(f, "{}..={}", self.base, self.base + i64::from(self.len - 1))
            }
            Mapping::Stairs { .. } => write!(f, "{} faces from {}", self.len, self.base),
            Mapping::Table(_) => write!(f, "{} faces in a table", self.len),
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, band, bound, penetrate, reroll) = match *self {
            Self::Clamp(range) => return write!(f, "clamp to {}..={}", range.low, range.high),
            Self::Reroll(ref reroll) => return reroll.fmt(f),
            Self::Unique { band, bound } => ("unique", band, bound, false, &None),
            Self::Implode { band, bound } => ("implode", band, bound, false, &None),
            Self::Explode { band, bound, penetrate, ref reroll } => {
                ("explode", band, bound, penetrate, reroll)
            }
            Self::Compound { band, bound, penetrate, ref reroll, .. } => {
                ("compound", band, bound, penetrate, reroll)
            }
        };
        let penetrate = if penetrate { " penetrate" } else { "" };
        write!(f, "{name} {}{penetrate}, {bound}", compare_point(band))?;
        match reroll {
            Some(reroll) => write!(f, " ({reroll})"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for RerollPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "reroll {} as {}, {}", compare_point(self.band), self.die, self.bound)
    }
}

impl fmt::Display for LoopBound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.is_cap { "cap" } else { "bound" }, self.max_turns)
    }
}
