//! Generated stacks of modifiers, against faces that keep every loop going.
//!
//! An *adversary* supplies the faces, and a *monitor* watches the scalar VM. Before the reroll of
//! `2d6r<3`, the monitor asks the adversary for faces below 3. Afterwards it checks that each die
//! was rerolled either not at all or exactly 1000 times.

use std::cell::RefCell;

use dicevm_vm::rules::{Arg, Band, Explode, Modifier, Redraw};
use dicevm_vm::sim::Job;
use dicevm_vm::word::{Word, encode};
use dicevm_vm::{
    Entry, FaceSource, Faces, Fault, History, Kind, Logged, Machine, Moment, Op, Recorder, Replay,
};

use super::{CAP, assert_ended_or_ran_out_of_work, options};
use crate::Subject;
use crate::agreement::{face_for_face, face_for_face_as_shown};
use crate::generate::{Generator, Size};

/// Returns the most iterations of any loop on any die.
pub fn check(choices: &[u8]) -> usize {
    let mut generator = Generator::in_any_rules(choices, Size::Full);
    let (steps, first_face) = ([30_000, 4000, 500][generator.below(3)], generator.below(6));
    let source = generator.settings() + &generator.looping_term();
    let subject = Subject::under(generator.free_rules(), &source, options(steps));
    run(&subject.expect(&source), first_face)
}

/// The same for a term of a chat tool.
pub fn check_formula(choices: &[u8]) -> usize {
    let mut generator = Generator::in_chat_dialect(choices, Size::Tiny);
    let first_face = generator.below(3);
    let subject = Subject::compile(&generator.formula_term(), options(30_000));
    subject.map_or(0, |subject| run(&subject, first_face))
}

/// Every initial die shows the face at index `first_face`, which keeps a roll-over going. Returns
/// the most iterations of any loop on any die.
pub fn run(subject: &Subject, first_face: usize) -> usize {
    let (code, limits) = (&subject.code, subject.options.limits);
    let request = &RefCell::new(Request::default());
    let mut adversary = Adversary { request, first_face };
    let mut log = Logged::new(&mut adversary);
    let mut monitor = Monitor { subject, request, before: Vec::new(), rounds: 0, longest_loop: 0 };
    let ran = Machine::<History>::new(code).run_recorded(&mut log, &mut monitor);
    assert!(log.faces.len() as u64 <= limits.steps, "{subject}\ndrew {} faces", log.faces.len());
    assert_ended_or_ran_out_of_work(subject, ran);

    // The reference counts its iterations itself, so it also checks the caps in the bytecode.
    let faces = Replay::new(log.faces);
    if subject.free_rules.is_some() {
        face_for_face(subject, faces);
    } else {
        let program = dicevm::Options::new().limits(limits).compile(&subject.source).unwrap();
        face_for_face_as_shown(&program, faces);
    }
    // A simulation has no adversary, so once for each program is enough.
    if first_face == 0 {
        let inputs = code.default_inputs();
        let simulated = Job { threads: 1, ..Job::new(code, &inputs, 1, 2) }.run();
        assert_ended_or_ran_out_of_work(subject, simulated.map(drop));
    }
    monitor.longest_loop
}

/// What a face has to be, to keep the running instruction's loops going.
#[derive(Default)]
struct Request {
    /// One for each loop, the outermost first.
    bands: Vec<Band>,
    real: bool,
    /// Set if the die had no face that would keep the outermost loop going.
    denied: bool,
}

struct Adversary<'a> {
    request: &'a RefCell<Request>,
    first_face: usize,
}

impl FaceSource for Adversary<'_> {
    fn draw(&mut self, faces: Faces, count: usize, mut each: impl FnMut(i64)) -> Result<(), Fault> {
        let mut faces: Vec<i64> = (0..faces.len()).map(|index| faces.face(index)).collect();
        let Request { bands, real, denied } = &mut *self.request.borrow_mut();
        for (depth, band) in bands.iter().enumerate() {
            let goes_on = |&face: &i64| band.contains(encode(face, *real));
            if faces.iter().any(goes_on) {
                faces.retain(goes_on);
            } else if depth == 0 {
                *denied = true;
            }
        }
        for _ in 0..count {
            each(faces[self.first_face % faces.len()]);
        }
        Ok(())
    }
}

/// Counts each loop's iterations, and tells the adversary what the next loop needs.
struct Monitor<'a> {
    subject: &'a Subject,
    request: &'a RefCell<Request>,
    /// The dice before the instruction.
    before: Vec<Snapshot>,
    /// The extra rounds of the roll-over so far.
    rounds: usize,
    longest_loop: usize,
}

struct Snapshot {
    value: Word,
    dropped: bool,
    faces: usize,
    /// How many explosions led to it.
    generation: usize,
}

impl Snapshot {
    fn of(die: &Entry<History>) -> Self {
        let (faces, generation) = (die.note.faces.len(), die.note.generation as usize);
        Self { value: die.value, dropped: die.dropped, faces, generation }
    }
}

impl Recorder<History> for Monitor<'_> {
    fn record(&mut self, moment: Moment<'_, History>) {
        let (ops, dice) = (self.subject.code.ops(), moment.tray.entries());
        match &ops[moment.at] {
            Op::Modify(modifier) => self.check_modifier(resolve(modifier, &moment), dice),
            Op::EndRounds if moment.next <= moment.at => self.rounds += 1,
            Op::EndRounds => self.check_loop(self.rounds, CAP),
            _ => {}
        }
        self.before = dice.iter().map(Snapshot::of).collect();

        let bands = match ops.get(moment.next) {
            Some(Op::Modify(modifier)) => bands_that_go_on(resolve(modifier, &moment), dice),
            _ => Vec::new(),
        };
        let real = moment.tray.kind() == Kind::Real;
        self.request.replace(Request { bands, real, denied: false });
    }
}

impl Monitor<'_> {
    fn check_modifier(&mut self, modifier: Modifier<Word>, dice: &[Entry<History>]) {
        let redraw = match modifier {
            Modifier::Explode(rule) if !rule.compound => return self.check_extra_dice(rule, dice),
            // A die's history mixes these faces with their rerolls, so only the reference can count.
            Modifier::Explode(Explode { reroll: Some(_), .. }) => return,
            Modifier::Explode(Explode { redraw, .. }) => redraw,
            Modifier::Implode(redraw) | Modifier::Reroll(redraw) | Modifier::Unique(redraw) => {
                redraw
            }
            Modifier::Act(_) | Modifier::Quota(_) => return self.check_growth(dice),
            Modifier::Widen
            | Modifier::Pick(_)
            | Modifier::Min(_)
            | Modifier::Max(_)
            | Modifier::Select(_)
            | Modifier::Target(_)
            | Modifier::Critical(..)
            | Modifier::Sort(_)
            | Modifier::Adjust(..) => return,
        };
        for (index, die) in dice.iter().enumerate() {
            self.check_loop(die.note.faces.len() - self.before[index].faces, redraw.cap as usize);
        }
    }

    /// The new dice may lie among those of an earlier explosion, so they are counted together.
    fn check_extra_dice(&mut self, rule: Explode<Word>, dice: &[Entry<History>]) {
        let (subject, (band, cap)) = (self.subject, rule.redraw.band_and_cap());
        let exploded = self.before.iter().filter(|die| !die.dropped && band.contains(die.value));
        let (added, at_cap) = (dice.len() - self.before.len(), exploded.count() * cap as usize);
        let is_right = if self.request.borrow().denied { added <= at_cap } else { added == at_cap };
        assert!(is_right, "{subject}\nadded {added} dice of {at_cap}");

        let faces_now: usize = dice.iter().map(|die| die.note.faces.len()).sum();
        let drawn = faces_now - self.before.iter().map(|die| die.faces).sum::<usize>();
        let rerolls = rule.reroll.map_or(0, |reroll| CAP.min(reroll.cap as usize));
        assert!(drawn <= added * (1 + rerolls), "{subject}\ndrew {drawn} faces for {added} dice");

        let longest = dice.iter().map(|die| die.note.generation as usize).max().unwrap_or(0);
        assert!(longest <= CAP, "{subject}\nexploded {longest} times in a row");
        self.longest_loop = self.longest_loop.max(longest);
    }

    /// A quota or a rank may end such a loop early, so only its bound is known.
    fn check_growth(&mut self, dice: &[Entry<History>]) {
        let longest = |dice: &[Snapshot]| {
            dice.iter().map(|die| die.faces + die.generation).max().unwrap_or(0)
        };
        let now: Vec<_> = dice.iter().map(Snapshot::of).collect();
        let (iterations, added) =
            (longest(&now) - longest(&self.before), now.len() - self.before.len());
        let is_right = iterations <= CAP && added <= CAP * self.before.len();
        assert!(is_right, "{}\nran {iterations} times, and added {added} dice", self.subject);
        self.longest_loop = self.longest_loop.max(iterations);
    }

    /// A loop that starts, and is never given a face that ends it, runs exactly to its cap.
    fn check_loop(&mut self, iterations: usize, cap: usize) {
        let is_right = self.request.borrow().denied || iterations == 0 || iterations == cap;
        assert!(iterations <= CAP && is_right, "{}\nran {iterations} times of {cap}", self.subject);
        self.longest_loop = self.longest_loop.max(iterations);
    }
}

/// The faces that keep each of a modifier's loops going, the outermost first.
fn bands_that_go_on(modifier: Modifier<Word>, dice: &[Entry<History>]) -> Vec<Band> {
    let band = |redraw: Redraw<Word>| redraw.test.band();
    match (modifier, dice.first()) {
        (Modifier::Explode(rule), _) => {
            [rule.redraw].into_iter().chain(rule.reroll).map(band).collect()
        }
        (Modifier::Implode(redraw) | Modifier::Reroll(redraw), _) => vec![band(redraw)],
        // Every other die repeats the first one, if it is given that value.
        (Modifier::Unique(redraw), Some(first)) if band(redraw).contains(first.value) => {
            vec![Band { low: first.value, high: first.value, outside: false }]
        }
        // No face is sure to be a repeat. The empty band denies the request, and the other tries.
        (Modifier::Unique(redraw), _) => vec![Band::EMPTY, band(redraw)],
        _ => Vec::new(),
    }
}

fn resolve(modifier: &Modifier, moment: &Moment<'_, History>) -> Modifier<Word> {
    modifier.map(|arg, _| match arg {
        Arg::Integer(word) | Arg::Real(word) => word,
        Arg::Local(local) => moment.locals[local.0 as usize],
    })
}
