//! Joining the reports of shards.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use dicevm_compiler::Code;
use dicevm_vm::sim::Counts;

use super::report::Report;
use crate::Error;

impl Report {
    /// Joins all the shards of one run, in any order, into the report of the unsplit run. Shards
    /// that are repeated, missing or partial, or are from another run, are an error.
    pub fn merge(shards: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        let mut merger = Merger::default();
        shards.into_iter().try_for_each(|shard| merger.add(shard))?;
        merger.finish()
    }
}

/// [`Report::merge`] in steps, so that a host can drop each shard as soon as it arrives.
#[derive(Debug, Default)]
pub struct Merger {
    /// The first shard, with the counts of all the later ones added to it.
    merged: Option<Report>,
    indices: BTreeSet<u64>,
}

impl Merger {
    /// Refuses a shard that is repeated or partial, or is from another run than the first.
    pub fn add(&mut self, shard: Report) -> Result<(), Error> {
        check_belongs_with(&shard, self.merged.as_ref().unwrap_or(&shard))?;
        let (index, count) = position(&shard);
        if !self.indices.insert(index) {
            return Err(refusal(format!("shard {index}/{count} is repeated")));
        }
        let Some(merged) = &mut self.merged else {
            self.merged = Some(shard);
            return Ok(());
        };
        merged.attempts = merged.attempts.map(|attempts| attempts + shard.attempts());
        merged.capped = merged.capped.map(|capped| capped + shard.capped());
        for (output, other) in merged.outputs.iter_mut().zip(shard.outputs) {
            output.counts = Counts::merge([take(&mut output.counts), other.counts]);
        }
        Ok(())
    }

    /// The report of the unsplit run. It is an error if a shard is missing.
    pub fn finish(self) -> Result<Report, Error> {
        let merged = self.merged.ok_or_else(no_shards)?;
        let (_, count) = position(&merged);
        match (1..=count).find(|index| !self.indices.contains(index)) {
            Some(missing) => Err(refusal(format!("shard {missing}/{count} is missing"))),
            None => Ok(Report { shard: None, ..merged }),
        }
    }
}

/// The shards of a [sweep](crate::Sweep), sorted by setting.
///
/// ```
/// use dicevm::{Report, Sweep, SweepShards};
///
/// let program = dicevm::compile("input @dice = 1; (@dice)d6")?;
/// let mut reports = Vec::new();
/// for index in [2, 1] {
///     for (program, _) in Sweep::new([("dice", [2, 3])])?.programs(&program)? {
///         reports.push(program.simulation().seed(7).shard(index, 2).run(50_000)?);
///     }
/// }
///
/// let shards = SweepShards::new(reports)?;
/// assert!(shards.swept().eq(["dice"]));
/// let merged: Vec<Report> = shards.into_settings().map(Report::merge).collect::<Result<_, _>>()?;
/// assert_eq!(merged[1], program.with_input("dice", 3)?.simulation().seed(7).run(50_000)?);
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SweepShards {
    /// The shards of each setting. Neither this list nor any of those is empty.
    settings: Vec<Vec<Report>>,
}

impl SweepShards {
    /// Sorts reports by the values of their inputs. It is an error if there are none, or if the
    /// settings differ in their program, their seed, their release or their split into shards.
    pub fn new(reports: impl IntoIterator<Item = Report>) -> Result<Self, Error> {
        let mut settings: Vec<Vec<Report>> = Vec::new();
        let mut index_by_inputs = HashMap::new();
        for report in reports {
            let index = *index_by_inputs.entry(report.inputs.clone()).or_insert_with(|| {
                settings.push(Vec::new());
                settings.len() - 1
            });
            settings[index].push(report);
        }
        let first = &settings.first().ok_or_else(no_shards)?[0];
        if let Some(problem) = settings.iter().find_map(|shards| difference(&shards[0], first)) {
            return Err(refusal(format!("cannot be merged with a shard that {problem}")));
        }
        Ok(Self { settings })
    }

    /// The names of the inputs whose values differ between the settings.
    pub fn swept(&self) -> impl Iterator<Item = &str> {
        let inputs = self.settings[0][0].inputs().enumerate();
        inputs.filter_map(|(index, (name, value))| {
            let varies = self.settings.iter().any(|shards| shards[0].inputs[index].1 != value);
            varies.then_some(name)
        })
    }

    /// The shards of each setting, for [`Report::merge`], in the order in which the settings first
    /// came. No list is empty.
    pub fn into_settings(self) -> impl ExactSizeIterator<Item = Vec<Report>> {
        self.settings.into_iter()
    }
}

/// A shard's index and the number of shards. A whole run is shard 1 of 1.
fn position(report: &Report) -> (u64, u64) {
    report.shard().unwrap_or((1, 1))
}

fn check_belongs_with(shard: &Report, first: &Report) -> Result<(), Error> {
    let problem = match difference(shard, first) {
        Some(problem) => problem,
        None if shard.inputs != first.inputs => "has other inputs".into(),
        None if shard.partial => "is partial".into(),
        None => return Ok(()),
    };
    let (index, count) = position(shard);
    Err(refusal(format!("shard {index}/{count} {problem}")))
}

/// Why a report cannot belong to the same sweep as `first`, if there is a reason.
fn difference(report: &Report, first: &Report) -> Option<String> {
    let split = |report: &Report| report.shard.map(|shard| (shard.count, shard.total_trials));
    if report.release != first.release {
        Some(format!("is from another release: {}, not {}", report.release, first.release))
    } else if !is_same_program(report, first) {
        Some("is from another program".into())
    } else if report.seed != first.seed {
        Some(format!("has another seed: {}, not {}", report.seed, first.seed))
    } else if split(report) != split(first) {
        Some("is from another split, or another number of trials".into())
    } else {
        None
    }
}

/// The fingerprint covers the code but not the names or the texts, so those are compared too.
fn is_same_program(a: &Report, b: &Report) -> bool {
    let [a_inputs, b_inputs] = [a, b].map(|report| report.inputs().map(|(name, _)| name));
    let [a_outputs, b_outputs] =
        [a, b].map(|report| report.outputs.iter().map(|output| (output.name(), output.kind)));
    let has_given_and_while =
        |report: &Report| (report.attempts.is_some(), report.capped.is_some());
    a.fingerprint == b.fingerprint
        && a_inputs.eq(b_inputs)
        && a_outputs.eq(b_outputs)
        && a.texts == b.texts
        && has_given_and_while(a) == has_given_and_while(b)
}

fn no_shards() -> Error {
    refusal("there are no shards to merge".into())
}

fn refusal(message: String) -> Error {
    let hint =
        "run each of the shards once, to its end, with the same program, options, trials and seed";
    Error::placeless(Code::BadFile, message, hint)
}
