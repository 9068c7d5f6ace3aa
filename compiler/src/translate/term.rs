//! Writes a term: its count, its die, and then its steps.

use super::expression::unbracketed;
use super::modifiers::Pool;
use super::{Place, Translator, Written, die};
use crate::ZeroSides;
use crate::desugar::{Argument, Scores, Steps};
use crate::ir::{Act, Band, Cap, Modifier, Redraw, Selector, Step, Word};
use crate::syntax::{Dice, ExprId, ExprKind, Sides};

impl Translator<'_> {
    /// `more` and `scores` are those of a group that has this term as its only member.
    pub(super) fn term(
        &mut self,
        dice: &Dice,
        more: &[Step<Argument>],
        scores: Option<Box<Scores>>,
    ) -> Written {
        let mut steps = Steps::of_term(dice, self.tree, self.options);
        // A sort that nobody wrote is only the dialect's way of showing dice.
        steps.list.retain(|step| !(step.is_sort() && step.span == dice.head));
        steps.list.extend(more);
        let scores = steps.scores.take().or(scores);
        let literal =
            if let Sides::Written(sides) = dice.sides { self.tree.literal(sides) } else { None };
        if literal == Some(0) && scores.is_none() && self.place == Place::Plain {
            return Ok("0".into());
        }
        let folded = self.fold_reroll(dice, literal, &mut steps)?;
        let (mut count, is_folded) = (self.count(dice)?, folded.is_some());
        let (sides, may_be_zero) = match folded {
            Some(faces) => (die::listed(&faces), false),
            None if literal == Some(0) => {
                count = "0".into();
                ("1".into(), false)
            }
            None => self.sides(&dice.sides)?,
        };
        if may_be_zero {
            count = format!(
                "(if {} == 0 then 0 else {})",
                unbracketed(&sides),
                if count.is_empty() { "1" } else { unbracketed(&count) }
            );
        }
        let sides = if may_be_zero {
            format!("(if {0} == 0 then 1 else {0})", unbracketed(&sides))
        } else {
            sides
        };
        let len = dice
            .count
            .map_or(Some(1), |count| self.tree.literal(count))
            .filter(|_| !may_be_zero && literal != Some(0));
        let top = literal
            .or_else(|| dice.sides.extreme_faces().map(|(_, top)| top))
            .filter(|_| !is_folded);
        let pool = Pool {
            head: format!("{count}d{sides}"),
            die: Some(format!("d{sides}")),
            len,
            top,
            is_folded,
        };
        self.with_steps(pool, &steps, scores.as_deref())
    }

    fn count(&mut self, dice: &Dice) -> Written {
        match dice.count {
            Some(count) if !self.tree[count].span.range().is_empty() => self.size(count),
            Some(count) if self.tree.literal(count) != Some(1) => self.size(count),
            Some(_) | None => Ok(String::new()),
        }
    }

    /// A count or a number of sides, as digits or in brackets.
    fn size(&mut self, id: ExprId) -> Written {
        let text = self.at(self.place_of_numbers(), |this| this.expr(id))?;
        Ok(match self.tree.literal(id) {
            Some(literal) => literal.to_string(),
            None if self.tree.rules.rounds_terms && self.may_be_real(id) => {
                format!("(floor({} + 0.5))", unbracketed(&text))
            }
            None => format!("({})", unbracketed(&text)),
        })
    }

    /// The numbers of a term that is pooled are pooled too, and those of any other are not repeated.
    pub(super) fn place_of_numbers(&self) -> Place {
        if self.place == Place::Pooled { Place::Pooled } else { Place::Plain }
    }

    /// Also says whether the sides may turn out to be 0, in a dialect that then rolls nothing.
    fn sides(&mut self, sides: &Sides) -> Written<(String, bool)> {
        let text = match *sides {
            // Bare, these get a warning.
            Sides::Written(id) if matches!(self.tree[id].kind, ExprKind::Integer(66 | 666)) => {
                format!("({})", self.size(id)?)
            }
            Sides::Written(id)
                if self.tree.literal(id).is_none() && self.tree.rules.formulas.is_some() =>
            {
                // A step may name the die again, and so may the test for 0.
                let text = self.size(id)?;
                let text = if self.may_roll(id) {
                    format!("({})", self.named("sides", text))
                } else {
                    text
                };
                let constant = self.analysis.ir.lowered[id.0 as usize]
                    .and_then(|node| self.analysis.ir.constant(node));
                let has_sides = constant.is_some_and(|word| word > 0) && !self.may_be_real(id);
                return Ok((text, self.tree.rules.zero_sides != ZeroSides::Error && !has_sides));
            }
            Sides::Written(id) => self.size(id)?,
            Sides::Implied(sides) => sides.to_string(),
            Sides::Fudge(1) => "F.1".into(),
            Sides::Fudge(_) => "F".into(),
            Sides::Listed(ref runs) => {
                let runs: Vec<_> = runs.iter().map(|run| run.span.text(self.source)).collect();
                format!("{{{}}}", runs.join(", "))
            }
            Sides::Digits | Sides::WithCheckDigit | Sides::Coin | Sides::Tens => {
                die::listed(&die::faces(sides, None).expect("these have few faces"))
            }
        };
        Ok((text, false))
    }

    /// If the term starts with a reroll that `standard` has no word for, takes that out of its steps,
    /// and gives the faces that it leaves.
    fn fold_reroll(
        &self,
        dice: &Dice,
        literal: Option<Word>,
        steps: &mut Steps,
    ) -> Written<Option<die::Faces>> {
        let picks =
            steps.list.iter().take_while(|step| matches!(step.modifier, Modifier::Pick(_))).count();
        let Some(&Step { modifier, span }) = steps.list.get(picks) else { return Ok(None) };
        let later = &steps.list[picks + 1..];
        let rerolls_extra = |step: &Step<Argument>| matches!(step.modifier, Modifier::Explode(rule) if rule.reroll.is_some());
        let (tests, cap) =
            if let Modifier::Reroll(Redraw { test, cap: Argument::Default(cap) }) = modifier {
                let has_word = cap == 1 || cap == self.options.limits.iterations.into();
                if has_word && !later.iter().any(rerolls_extra) {
                    return Ok(None);
                }
                (vec![Some(test)], cap as u32)
            } else if let Modifier::Act(Act::Reroll(Cap(cap))) = modifier {
                let test = |step: &Step<Argument>| {
                    if let Modifier::Pick(Selector::Value(test)) = step.modifier {
                        Some(test)
                    } else {
                        None
                    }
                };
                (steps.list[..picks].iter().map(test).collect(), cap)
            } else {
                return Ok(None);
            };
        // Any other draw would be from the die as it was.
        let draws_alike = later.iter().all(|step| !step.modifier.draws() || rerolls_extra(step))
            && steps.each_round.is_none();
        let bands = tests.iter().map(|test| {
            Some(Band::new(test.as_ref()?.compare, test.as_ref()?.against.literal(self.tree)?))
        });
        let folded =
            (bands.collect::<Option<Vec<_>>>().filter(|_| draws_alike)).and_then(|bands| {
                die::rerolled(
                    &die::faces(&dice.sides, literal)?,
                    &bands,
                    cap,
                    self.options.limits.sides,
                )
            });
        let Some(faces) = folded else {
            return if picks > 0 {
                Ok(None)
            } else {
                self.refuse(span, "such reroll, and it cannot be made a part of this die")
            };
        };
        steps.list.drain(..=picks);
        for step in &mut steps.list {
            if let Modifier::Explode(rule) = &mut step.modifier {
                rule.reroll = None;
            }
        }
        Ok(Some(faces))
    }
}
