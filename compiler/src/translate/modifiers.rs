//! Writes the steps of a term or a group as modifiers, for as long as `standard` has one for each.
//! It allows one of each kind, and its keeps rank dropped dice too. The steps that are left go to
//! [`Translator::with_functions`].

use super::expression::unbracketed;
use super::{Translator, Written};
use crate::DialectRules;
use crate::desugar::{Argument, Family, Scores, Steps};
use crate::ir::{
    Among, Compare, End, Explode, Modifier, Quota, Redraw, Select, Step, Target, Test, Window, Word,
};

/// A term or a group, before its steps.
pub(super) struct Pool {
    pub head: String,
    /// One die of a term.
    pub die: Option<String>,
    /// How many entries it starts with, if that is written out.
    pub len: Option<Word>,
    /// The face that a bare `!` would explode on, if that is known.
    pub top: Option<Word>,
    /// Whether its die has other faces than the one that was written.
    pub is_folded: bool,
}

/// The modifiers so far, each with its family.
type Modifiers = Vec<(Family, String)>;

impl Translator<'_> {
    pub(super) fn with_steps(
        &mut self,
        pool: Pool,
        steps: &Steps,
        scores: Option<&Scores>,
    ) -> Written {
        let is_last = |step: &Step<Argument>| {
            matches!(
                step.modifier,
                Modifier::Target(_) | Modifier::Critical(..) | Modifier::Sort(_)
            )
        };
        let (last, changes): (Vec<_>, Vec<_>) = steps.list.iter().copied().partition(is_last);
        let is_summed = scores.is_none_or(|scores| scores.each_die.is_empty())
            && !last.iter().any(Step::is_target);
        let (mut modifiers, mut done) = (Modifiers::new(), 0);
        loop {
            if steps.each_round == Some(done) {
                modifiers.push((Family::RollOver, "aro".into()));
            }
            let Some(taken) =
                self.next_modifiers(&pool, &changes, done, is_summed, &mut modifiers)?
            else {
                break;
            };
            done += taken;
        }
        self.needs_order |= pool.die.is_some()
            && !Family::are_in_usual_order(modifiers.iter().map(|(family, _)| *family));

        let needs_functions =
            done < changes.len() || scores.is_some_and(|scores| !scores.each_die.is_empty());
        for step in last.iter().filter(|step| !(needs_functions && step.is_target())) {
            self.last_modifier(&pool, step.modifier, &mut modifiers)?;
        }
        let text = modifiers.iter().fold(pool.head.clone(), |text, (_, modifier)| text + modifier);
        let text = self.with_functions(text, &pool, &changes[done..], is_summed)?;
        self.total(text, if needs_functions { &last } else { &[] }, scores)
    }

    /// Writes the step at `at`, or a run of keeps and drops. Gives how many steps that was, or `None`
    /// if there is no modifier for it.
    fn next_modifiers(
        &mut self,
        pool: &Pool,
        steps: &[Step<Argument>],
        at: usize,
        is_summed: bool,
        modifiers: &mut Modifiers,
    ) -> Written<Option<usize>> {
        let Some(step) = steps.get(at) else { return Ok(None) };
        let is_final_sum = is_summed && at + 1 == steps.len();
        let iterations = Argument::Default(self.options.limits.iterations.into());
        let is_free = |family| modifiers.iter().all(|(other, _)| *other != family);
        let has_drops = steps[..at].iter().any(|step| matches!(step.modifier, Modifier::Select(_)));
        if has_drops && self.ties_can_show() && !matches!(step.modifier, Modifier::Select(_)) {
            return self.refuse(step.span, "such rule for ties, which this modifier could show");
        }
        let (family, text) = match step.modifier {
            Modifier::Select(_) => return self.selects(pool, steps, at, modifiers),
            Modifier::Min(floor) if is_free(Family::Min) => {
                (Family::Min, format!("min{}", self.number(floor)?))
            }
            Modifier::Max(ceiling) if is_free(Family::Max) => {
                (Family::Max, format!("max{}", self.number(ceiling)?))
            }
            Modifier::Reroll(Redraw { test, cap })
                if is_free(Family::Reroll)
                    && (cap == iterations || cap == Argument::Default(1)) =>
            {
                (
                    Family::Reroll,
                    format!(
                        "{}{}",
                        if cap == iterations { "r" } else { "ro" },
                        self.face_or_point(test)?
                    ),
                )
            }
            Modifier::Unique(Redraw { test, cap }) => {
                let point = if let Argument::Written(_) = test.against {
                    self.face_or_point(test)?
                } else {
                    String::new()
                };
                (Family::Unique, format!("{}{point}", if cap == iterations { "u" } else { "uo" }))
            }
            Modifier::Implode(Redraw { test, cap }) => {
                let cap = if cap == iterations {
                    String::new()
                } else {
                    format!(",{}", self.number(cap)?)
                };
                (Family::Implode, format!("i{}{cap}", self.number(test.against)?))
            }
            Modifier::Explode(Explode { redraw, compound, penetrate, reroll: None })
                if is_free(Family::Explode) =>
            {
                let text = if redraw.cap == iterations {
                    let word = format!(
                        "{}{}",
                        if compound { "!!" } else { "!" },
                        if penetrate { "p" } else { "" }
                    );
                    Some(word + &self.point_unless_top(redraw.test, pool)?)
                } else if compound || is_final_sum {
                    self.capped_explosion(redraw, pool)?
                } else {
                    None
                };
                let Some(text) = text else { return Ok(None) };
                (Family::Explode, text)
            }
            // For one die, a quota is a cap.
            Modifier::Quota(Quota { redraw, adds_dice: true, draws })
                if is_final_sum
                    && is_free(Family::Explode)
                    && pool.len == Some(1)
                    && (redraw.cap == iterations || draws == Argument::Default(1)) =>
            {
                let Some(text) = self.capped_explosion(Redraw { cap: draws, ..redraw }, pool)?
                else {
                    return Ok(None);
                };
                (Family::Explode, text)
            }
            Modifier::Widen
            | Modifier::Min(_)
            | Modifier::Max(_)
            | Modifier::Explode(_)
            | Modifier::Reroll(_)
            | Modifier::Target(_)
            | Modifier::Critical(..)
            | Modifier::Sort(_)
            | Modifier::Adjust(..)
            | Modifier::Pick(_)
            | Modifier::Act(_)
            | Modifier::Quota(_) => return Ok(None),
        };
        modifiers.push((family, text));
        Ok(Some(1))
    }

    /// Dropped dice that are ranked again can tell which of some equal ones went.
    fn ties_can_show(&self) -> bool {
        let ranking = self.tree.rules.ranking;
        ranking.among == Among::All && ranking != DialectRules::USUAL.ranking
    }

    /// `e` is the only explosion with a cap. It compounds, from a face up.
    fn capped_explosion(
        &mut self,
        Redraw { test, cap }: Redraw<Argument>,
        pool: &Pool,
    ) -> Written<Option<String>> {
        let literal = test.against.literal(self.tree);
        let from = match test.compare {
            Compare::AtLeast if literal.is_none_or(|face| face >= 0) => {
                self.number(test.against)?
            }
            Compare::Equal if literal.is_some() && literal == pool.top => {
                self.number(test.against)?
            }
            Compare::Greater if literal.is_some_and(|face| (0..Word::MAX).contains(&face)) => {
                (literal.unwrap_or(0) + 1).to_string()
            }
            Compare::AtLeast
            | Compare::Equal
            | Compare::Greater
            | Compare::NotEqual
            | Compare::Less
            | Compare::AtMost => return Ok(None),
        };
        Ok(Some(format!("e{from},{}", self.number(cap)?)))
    }

    /// Writes the keeps and drops that start at `at`, or as many of them as it can.
    fn selects(
        &mut self,
        pool: &Pool,
        steps: &[Step<Argument>],
        at: usize,
        modifiers: &mut Modifiers,
    ) -> Written<Option<usize>> {
        let as_select = |step: &Step<Argument>| {
            if let Modifier::Select(rule) = step.modifier { Some(rule) } else { None }
        };
        let mut run: Vec<_> = steps[at..].iter().map_while(as_select).collect();
        let taken = run.len();
        if run[0].ranking.among == Among::Kept {
            let is_lone_total = pool.die.is_none() && pool.len == Some(1);
            let len =
                pool.len.filter(|_| steps[..at].iter().all(|step| !step.modifier.adds_dice()));
            let window = len
                .and_then(|len| self.as_window(len, &run))
                .filter(|_| run.len() > 1 || is_lone_total);
            let are_opposite_drops = matches!(run[..], [first, second] if !first.keep && !second.keep && first.end != second.end);
            match window {
                _ if steps[..at].iter().any(|step| as_select(step).is_some()) => return Ok(None),
                Some(drops) if drops.is_empty() || !is_lone_total => run = drops,
                _ if is_lone_total => return Ok(None),
                _ if are_opposite_drops => {}
                _ => return self.write_selects(&run[..1], modifiers).map(|()| Some(1)),
            }
        }
        self.write_selects(&run, modifiers).map(|()| Some(taken))
    }

    /// What a run leaves of `len` entries, as a drop from each end.
    fn as_window(&self, len: Word, run: &[Select<Argument>]) -> Option<Vec<Select<Argument>>> {
        let counted = |rule: &Select<Argument>| {
            rule.try_map(|count, _| count.literal(self.tree).ok_or(())).ok()
        };
        let window =
            Window::after(len as usize, run.iter().map(counted).collect::<Option<Vec<_>>>()?);
        let ends = [End::Lowest, End::Highest].into_iter().filter(|&end| window.dropped(end) > 0);
        Some(
            ends.map(|end| Select {
                keep: false,
                end,
                count: Argument::Default(window.dropped(end)),
                ..run[0]
            })
            .collect(),
        )
    }

    fn write_selects(
        &mut self,
        run: &[Select<Argument>],
        modifiers: &mut Modifiers,
    ) -> Written<()> {
        for &Select { keep, end, count, .. } in run {
            let (family, word) = match (keep, end) {
                (true, End::Highest) => (Family::KeepHighest, "kh"),
                (true, End::Lowest) => (Family::KeepLowest, "kl"),
                (false, End::Lowest) => (Family::DropLowest, "dl"),
                (false, End::Highest) => (Family::DropHighest, "dh"),
            };
            modifiers.push((family, format!("{word}{}", self.number(count)?)));
        }
        Ok(())
    }

    /// Writes a target, a mark or a sort. A second mark of one kind is left out.
    fn last_modifier(
        &mut self,
        pool: &Pool,
        modifier: Modifier<Argument>,
        modifiers: &mut Modifiers,
    ) -> Written<()> {
        let (family, text) = if let Modifier::Target(Target { success, failure }) = modifier {
            let failure = failure.map(|test| self.face_or_point(test)).transpose()?;
            (
                Family::Target,
                self.point(success)? + &failure.map_or(String::new(), |point| format!("f{point}")),
            )
        } else if let Modifier::Critical(End::Highest, test) = modifier {
            (Family::CriticalSuccess, format!("cs{}", self.point_unless_top(test, pool)?))
        } else if let Modifier::Critical(End::Lowest, test) = modifier {
            (Family::CriticalFailure, format!("cf{}", self.face_or_point(test)?))
        } else {
            (
                Family::Sort,
                if modifier == Modifier::Sort(End::Highest) { "sd" } else { "sa" }.into(),
            )
        };
        if modifiers.iter().all(|(other, _)| *other != family) {
            // A modifier that ends in no number would take a target for its own compare point.
            let is_open = modifiers
                .last()
                .is_some_and(|(_, last)| !last.ends_with(|c: char| c.is_ascii_digit() || c == ')'));
            let at = if family == Family::Target && is_open { 0 } else { modifiers.len() };
            modifiers.insert(at, (family, text));
        }
        Ok(())
    }

    /// A number in a modifier.
    fn number(&mut self, argument: Argument) -> Written {
        match (argument.literal(self.tree), argument) {
            (Some(literal), _) | (None, Argument::Default(literal)) => Ok(literal.to_string()),
            (None, Argument::Written(id)) => Ok(format!(
                "({})",
                unbracketed(&self.at(self.place_of_numbers(), |this| this.expr(id))?)
            )),
            (None, Argument::TopFace(id)) => {
                self.refuse(self.tree[id].span, "way to name the top face of this die")
            }
        }
    }

    fn point(&mut self, Test { compare, against }: Test<Argument>) -> Written {
        Ok(format!("{}{}", compare.symbol(), self.number(against)?))
    }

    /// A compare point, without the `=` before a plain face.
    fn face_or_point(&mut self, test: Test<Argument>) -> Written {
        let point = self.point(test)?;
        Ok(point
            .strip_prefix('=')
            .filter(|face| !face.starts_with('-'))
            .map_or(point.clone(), String::from))
    }

    fn point_unless_top(&mut self, test: Test<Argument>, pool: &Pool) -> Written {
        let is_default = matches!(test.against, Argument::TopFace(_)) && !pool.is_folded;
        let is_top = pool.top.is_some() && test.against.literal(self.tree) == pool.top;
        match test.compare {
            Compare::Equal if is_default || is_top => Ok(String::new()),
            Compare::AtLeast if is_default => Ok(String::new()),
            Compare::Equal
            | Compare::AtLeast
            | Compare::NotEqual
            | Compare::Less
            | Compare::AtMost
            | Compare::Greater => self.point(test),
        }
    }
}
