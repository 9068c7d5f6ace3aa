//! The iteration cap: generated stacks of modifiers, against faces that keep every loop going.

use std::cell::RefCell;

use dicevm::{Limits, Options};
use dicevm_vm::rules::{Arg, Band, Modifier, Redraw};
use dicevm_vm::word::{Word, encode};
use dicevm_vm::{
    FaceSource, Faces, Fault, History, Kind, Logged, Machine, Moment, Op, Recorder, Replay,
};

use crate::agreement::face_for_face_as_shown;
use crate::generate::{Generator, Size};

const CAP: usize = 1000;

pub fn check(choices: &[u8]) {
    let mut generator = Generator::new(choices, Size::Full);
    let (steps, first_face) = ([30_000, 4000, 500][generator.below(3)], generator.below(6));
    run(&(generator.settings() + &generator.looping_term()), steps, first_face);
}

/// Every initial die shows the face at index `first_face`, which keeps a roll-over going. Returns
/// the most iterations of any loop on any die.
pub fn run(source: &str, steps: u64, first_face: usize) -> usize {
    let mut limits = Limits::default();
    limits.steps = steps;
    let program = Options::new().limits(limits).compile(source).unwrap();
    let wish = RefCell::new(Wish::default());
    let mut adversary = Adversary { wish: &wish, first_face };
    let mut log = Logged::new(&mut adversary);
    let mut umpire = Umpire {
        source,
        ops: program.code().ops(),
        wish: &wish,
        before: vec![],
        rounds: 0,
        most: 0,
    };
    let ran = Machine::<History>::new(program.code()).run_recorded(&mut log, &mut umpire);

    assert!(log.faces.len() as u64 <= steps, "{source} drew {} faces", log.faces.len());
    assert!(matches!(ran.map_err(|error| error.fault), Ok(()) | Err(Fault::TooMuchWork { .. })));
    // The reference has its own count of 1000, which no compiler has had a hand in.
    face_for_face_as_shown(&program, Replay::new(log.faces));
    // A simulation has no adversary, so once for each program is enough.
    if first_face == 0 {
        let simulated = program.simulation().seed(1).threads(1).run(2);
        assert!(simulated.err().is_none_or(|error| error.to_string().contains("work limit")));
    }
    umpire.most
}

/// What a face has to be, to keep the running instruction's loops going.
#[derive(Default)]
struct Wish {
    /// The outermost loop first.
    bands: Vec<Band>,
    real: bool,
    /// Whether every face so far has kept the outermost loop going.
    granted: bool,
}

struct Adversary<'a> {
    wish: &'a RefCell<Wish>,
    first_face: usize,
}

impl FaceSource for Adversary<'_> {
    fn draw(&mut self, faces: Faces, count: usize, mut each: impl FnMut(i64)) -> Result<(), Fault> {
        let mut faces: Vec<i64> = match faces {
            Faces::Numbered(sides) => (1..=sides.into()).collect(),
            Faces::Listed(list) => list.into(),
        };
        let Wish { bands, real, granted } = &mut *self.wish.borrow_mut();
        for (depth, band) in bands.iter().enumerate() {
            let goes_on = |&face: &i64| band.contains(encode(face, *real));
            if faces.iter().any(goes_on) {
                faces.retain(goes_on);
            } else {
                *granted &= depth > 0;
            }
        }
        (0..count).for_each(|_| each(faces[self.first_face % faces.len()]));
        Ok(())
    }
}

/// Counts each loop's iterations, and tells the adversary what the next one wants.
struct Umpire<'a> {
    source: &'a str,
    ops: &'a [Op],
    wish: &'a RefCell<Wish>,
    /// How many faces each die had before the instruction.
    before: Vec<usize>,
    rounds: usize,
    most: usize,
}

impl Recorder<History> for Umpire<'_> {
    fn record(&mut self, moment: Moment<'_, History>) {
        let dice = moment.tray.entries();
        let faces = || dice.iter().map(|die| die.note.faces.len());
        let drawn: Vec<_> =
            faces().zip(&self.before).map(|(now, before)| now.abs_diff(*before)).collect();
        let cap = |rule: &Redraw| word(rule.cap, &moment) as usize;
        match modifier(self.ops.get(moment.at)) {
            Some(Modifier::Explode(rule)) if !rule.compound => {
                let chains = dice.chunk_by(|_, next| next.note.generation > 0);
                self.judge(chains.map(|chain| chain.len() - 1), cap(&rule.redraw));
                let mut extra = dice.iter().filter(|die| die.note.generation > 0);
                assert!(extra.all(|die| die.note.faces.len() <= 1 + CAP), "{}", self.source);
            }
            // The faces of a die's rerolls and of its explosions are mixed, and the reference parts them.
            Some(Modifier::Explode(rule)) if rule.reroll.is_some() => {}
            Some(Modifier::Explode(rule)) => self.judge(drawn, cap(&rule.redraw)),
            Some(Modifier::Implode(rule) | Modifier::Reroll(rule) | Modifier::Unique(rule)) => {
                self.judge(drawn, cap(rule))
            }
            _ if self.ops[moment.at] != Op::EndRounds => {}
            _ if moment.next <= moment.at => self.rounds += 1,
            _ => self.judge([self.rounds], CAP),
        }
        self.before = faces().collect();

        let band = |rule: &Redraw| Band::new(rule.test.compare, word(rule.test.against, &moment));
        let bands = match (modifier(self.ops.get(moment.next)), dice) {
            (Some(Modifier::Explode(rule)), _) => {
                [rule.redraw].iter().chain(&rule.reroll).map(band).collect()
            }
            (Some(Modifier::Implode(rule) | Modifier::Reroll(rule)), _) => vec![band(rule)],
            (Some(Modifier::Unique(rule)), [first, ..]) if band(rule).contains(first.value) => {
                vec![Band { low: first.value, high: first.value, outside: false }]
            }
            (Some(Modifier::Unique(rule)), _) => vec![Band::EMPTY, band(rule)],
            _ => Vec::new(),
        };
        self.wish.replace(Wish { bands, real: moment.tray.kind() == Kind::Real, granted: true });
    }
}

fn modifier(op: Option<&Op>) -> Option<&Modifier> {
    if let Op::Modify(modifier) = op? { Some(modifier) } else { None }
}

impl Umpire<'_> {
    /// A loop that starts, and is never given a face that ends it, runs to its cap exactly.
    fn judge(&mut self, iterations: impl IntoIterator<Item = usize>, cap: usize) {
        for done in iterations {
            let exact = !self.wish.borrow().granted || done == 0 || done == cap;
            assert!(done <= CAP && exact, "{} ran {done} iterations of {cap}", self.source);
            self.most = self.most.max(done);
        }
    }
}

fn word(arg: Arg, moment: &Moment<'_, History>) -> Word {
    match arg {
        Arg::Integer(word) | Arg::Real(word) => word,
        Arg::Local(local) => moment.locals[local.0 as usize],
    }
}
