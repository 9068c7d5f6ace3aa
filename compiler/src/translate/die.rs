//! Writes kinds of die, and folds a reroll into a die's faces.
//!
//! `standard` has no reroll that stops after five tries, and none for the extra faces of an
//! explosion. But a die that is rerolled is just another die. With one reroll of 1s, a d4 shows 1 in
//! one of 16 ways, and each other face in five: `d{1, 2..4:5}`.

use crate::ir::{Band, Word};
use crate::syntax::Sides;

/// A die with more different faces is not listed.
const MAX_LISTED_FACES: usize = 1000;

/// Each different face in ascending order, and how many sides show it.
pub(super) type Faces = Vec<(Word, u64)>;

pub(super) fn faces(sides: &Sides, written: Option<Word>) -> Option<Faces> {
    let mut values = match (sides, written) {
        (_, Some(top)) => (1..=top).take(MAX_LISTED_FACES + 1).collect(),
        (Sides::Implied(top), _) => (1..=Word::from(*top)).collect(),
        (Sides::Listed(runs), _) => {
            runs.iter().flat_map(|run| run.expanded()).take(MAX_LISTED_FACES + 1).collect()
        }
        _ => sides.fixed_die()?.listed_values()?,
    };
    values.sort_unstable();
    let counted = values.chunk_by(|a, b| a == b).map(|equal| (equal[0], equal.len() as u64));
    (values.len() <= MAX_LISTED_FACES).then(|| counted.collect())
}

/// The die that is left if faces in any of the bands are rerolled, at most `cap` times. `None` if
/// it would have too many sides.
pub(super) fn rerolled(faces: &Faces, bands: &[Band], cap: u32, max_sides: u32) -> Option<Faces> {
    /// The chance of reaching the cap is left out below this, as it is in the odds.
    const NEGLIGIBLE: f64 = 1e-18;
    let is_rejected = |face| bands.iter().any(|band: &Band| band.contains(face));
    let sides: u64 = faces.iter().map(|&(_, copies)| copies).sum();
    let rejected: u64 =
        faces.iter().filter(|&&(face, _)| is_rejected(face)).map(|&(_, copies)| copies).sum();
    if rejected == 0 || rejected == sides {
        return Some(faces.clone());
    }
    // Of all the ways in which every draw can fall, these end on one side that is rejected, and on
    // one that is not.
    let (stays, is_accepted) = if (rejected as f64 / sides as f64).powf(cap.into()) < NEGLIGIBLE {
        (0, 1)
    } else {
        let (stays, all) = (rejected.checked_pow(cap)?, sides.checked_pow(cap.checked_add(1)?)?);
        (stays, (all - stays * rejected) / (sides - rejected))
    };
    let ways = |&(face, copies): &(Word, u64)| {
        (face, copies * if is_rejected(face) { stays } else { is_accepted })
    };
    let mut faces: Faces = faces.iter().map(ways).filter(|&(_, copies)| copies > 0).collect();
    let common = faces.iter().fold(0, |common, &(_, copies)| num_integer::gcd(common, copies));
    faces.iter_mut().for_each(|(_, copies)| *copies /= common);
    (faces.iter().map(|&(_, copies)| copies).sum::<u64>() <= max_sides.into()).then_some(faces)
}

/// Such as `{1, 2..4:5}`.
pub(super) fn listed(faces: &Faces) -> String {
    let runs = faces.chunk_by(|a, b| a.0.checked_add(1) == Some(b.0) && a.1 == b.1).map(|run| {
        let ((first, copies), (last, _)) = (run[0], run[run.len() - 1]);
        let range = if first == last { first.to_string() } else { format!("{first}..{last}") };
        if copies == 1 { range } else { format!("{range}:{copies}") }
    });
    format!("{{{}}}", runs.collect::<Vec<_>>().join(", "))
}
