//! Writes steps and scores as the functions of `standard`, where it has no modifier for them.

use super::modifiers::Pool;
use super::{Translator, Written};
use crate::desugar::{Argument, Scores, Worth};
use crate::ir::{Act, Cap, Compare, End, Modifier, Redraw, Select, Selector, Step, Target, Test};

impl Translator<'_> {
    /// Applies some steps to the pool that `text` gives. If only its sum is wanted, the result may
    /// be that number.
    pub(super) fn with_functions(
        &mut self,
        mut text: String,
        pool: &Pool,
        steps: &[Step<Argument>],
        is_summed: bool,
    ) -> Written {
        let mut picks = Vec::new();
        for (at, &Step { modifier, span }) in steps.iter().enumerate() {
            text = match (modifier, &pool.die) {
                (Modifier::Pick(Selector::Value(test)), _) => {
                    picks.push(test);
                    continue;
                }
                (Modifier::Min(floor), _) => {
                    self.mapped(&text, |this, x| Ok(format!("max({x}, {})", this.operand(floor)?)))?
                }
                (Modifier::Max(ceiling), _) => self
                    .mapped(&text, |this, x| Ok(format!("min({x}, {})", this.operand(ceiling)?)))?,
                (Modifier::Select(rule), _) if is_summed && at + 1 == steps.len() => {
                    self.selected(text, rule)?
                }
                (Modifier::Select(_), _) => {
                    return self.refuse(span, "keep or drop among the dice that are left");
                }
                (Modifier::Act(act @ (Act::Keep | Act::Drop)), _) => {
                    self.filtered(text, &std::mem::take(&mut picks), act == Act::Keep)?
                }
                (Modifier::Reroll(Redraw { test, cap: Argument::Default(1) }), Some(die)) => {
                    self.replaced(&text, &[test], die)?
                }
                (Modifier::Act(Act::Reroll(Cap(1))), Some(die)) => {
                    self.replaced(&text, &std::mem::take(&mut picks), die)?
                }
                (Modifier::Reroll(Redraw { test, cap }), Some(die))
                    if cap == Argument::Default(self.options.limits.iterations.into()) =>
                {
                    let test = self.once_rolled(test)?;
                    let die = format!("{die}r{}({})", test.compare.symbol(), test.against);
                    self.mapped(&text, |_, x| {
                        Ok(format!("if {} then {die} else {x}", comparison(x, &test)))
                    })?
                }
                (Modifier::Pick(Selector::Rank(..)), _) => {
                    return self.refuse(span, "such way to pick dice by rank");
                }
                (Modifier::Quota(_) | Modifier::Act(Act::AddOne), _) => {
                    return self.refuse(span, "limit on the draws of a whole term");
                }
                (Modifier::Explode(_) | Modifier::Act(Act::Explode(_)), _) => {
                    return self.refuse(span, "such explosion, at this place in a term");
                }
                _ => return self.refuse(span, "such reroll"),
            };
        }
        Ok(text)
    }

    /// The total of a pool. `steps` may hold its target, if that is not among its modifiers.
    pub(super) fn total(
        &mut self,
        pool: String,
        steps: &[Step<Argument>],
        scores: Option<&Scores>,
    ) -> Written {
        let target = steps.iter().find_map(|step| {
            if let Modifier::Target(target) = step.modifier { Some(target) } else { None }
        });
        let mut worths: Vec<_> =
            scores.iter().flat_map(|scores| &scores.each_die).map(|&(worth, _)| worth).collect();
        if let (Some(Target { success, failure }), []) = (target, &worths[..]) {
            worths =
                [Worth::Count(success)].into_iter().chain(failure.map(Worth::Cancel)).collect();
        }
        let mut total = match (&worths[..], scores.and_then(|scores| scores.matches)) {
            (_, Some(matches)) => {
                let pool = self.filtered(pool, matches.test.as_slice(), true)?;
                format!("sets({pool}, {})", self.operand(matches.size)?)
            }
            ([], None) => pool,
            (&[Worth::Count(test)], None) => {
                format!("count({pool}, {})", comparison("", &self.once_rolled(test)?).trim_start())
            }
            (worths, None) => {
                let body = |this: &mut Self, x: &str| {
                    worths
                        .iter()
                        .try_fold(x.to_owned(), |so_far, &worth| this.worth(x, so_far, worth))
                };
                format!("sum({})", self.mapped(&pool, body)?)
            }
        };
        if let Some(margin) = scores.and_then(|scores| scores.margin) {
            let number = self.operand(margin.number)?;
            total = if margin.is_under {
                format!("({number} - {total})")
            } else {
                format!("({total} - {number})")
            };
        }
        Ok(total)
    }

    /// What the die `x` is worth after one more rule.
    fn worth(&mut self, x: &str, so_far: String, worth: Worth) -> Written {
        let mut passes = |test| Ok::<_, Box<_>>(comparison(x, &self.once_rolled(test)?));
        Ok(match worth {
            Worth::Count(test) => passes(test)?,
            Worth::Parity { odd } => format!("{x} % 2 == {}", u8::from(odd)),
            Worth::Cancel(test) => format!("({so_far}) - ({})", passes(test)?),
            Worth::Deduct(test) => format!("if {} then -1 else {so_far}", passes(test)?),
            Worth::SubtractFace(test) => format!("if {} then -{x} else {so_far}", passes(test)?),
            Worth::AtLeast(floor) => format!("max({so_far}, {})", self.operand(floor)?),
            Worth::AtMost(ceiling) => format!("min({so_far}, {})", self.operand(ceiling)?),
        })
    }

    /// `body` is given the name of the entry.
    fn mapped(&mut self, pool: &str, body: impl FnOnce(&mut Self, &str) -> Written) -> Written {
        let entry = self.names.fresh("x");
        Ok(format!("map({pool}, {entry} => {})", body(self, &entry)?))
    }

    /// The sum of what a keep or a drop leaves.
    fn selected(
        &mut self,
        pool: String,
        Select { keep, end, count, .. }: Select<Argument>,
    ) -> Written {
        let (word, count) =
            (if end == End::Highest { "highest" } else { "lowest" }, self.operand(count)?);
        if keep {
            return Ok(format!("{word}({pool}, {count})"));
        }
        let name = self.named("pool", pool);
        Ok(format!("(sum({name}) - {word}({name}, {count}))"))
    }

    /// The entries that pass any of the tests, or with `keep` unset, those that pass none.
    fn filtered(&mut self, mut pool: String, tests: &[Test<Argument>], keep: bool) -> Written {
        if keep && tests.len() > 1 {
            let name = self.named("pool", pool);
            return Ok(format!("without({name}, {})", self.filtered(name.clone(), tests, false)?));
        }
        for &test in tests {
            let compare = if keep { test.compare } else { test.compare.opposite() };
            pool = format!(
                "filter({pool},{})",
                comparison("", &self.once_rolled(Test { compare, ..test })?)
            );
        }
        Ok(pool)
    }

    /// Rerolls, once, the dice that pass any of the tests.
    fn replaced(&mut self, pool: &str, tests: &[Test<Argument>], die: &str) -> Written {
        self.mapped(pool, |this, x| {
            let passes = tests.iter().map(|&test| Ok(comparison(x, &this.once_rolled(test)?)));
            Ok(format!(
                "if {} then {die} else {x}",
                passes.collect::<Written<Vec<_>>>()?.join(" or ")
            ))
        })
    }

    fn once_rolled(&mut self, Test { compare, against }: Test<Argument>) -> Written<Test<String>> {
        Ok(Test { compare, against: self.operand(against)? })
    }

    /// A number of a step, as an operand that may be read for each die.
    fn operand(&mut self, argument: Argument) -> Written {
        match argument {
            Argument::Written(id) | Argument::TopFace(id) => self.reused(id),
            Argument::Default(number) => Ok(number.to_string()),
        }
    }
}

fn comparison(left: &str, Test { compare, against }: &Test<String>) -> String {
    let symbol = match compare {
        Compare::Equal => "==",
        Compare::NotEqual => "!=",
        Compare::Less | Compare::AtMost | Compare::Greater | Compare::AtLeast => compare.symbol(),
    };
    format!("{left} {symbol} {against}")
}
