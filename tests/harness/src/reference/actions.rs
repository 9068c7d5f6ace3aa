//! Statements: names, `var`s, loops, and the `given` that starts a trial again.

use dicevm_compiler::syntax::{Assignment, Body, ExprId, Statement, StatementKind};
use dicevm_vm::FaceSource;

use super::{Meaning, Result, Shape, Stop, Walker, number};

impl<'a, S: FaceSource> Walker<'a, '_, S> {
    /// Returns false at a `given` that does not hold.
    pub(super) fn statements(&mut self, statements: &'a [Statement]) -> Result<bool> {
        for statement in statements {
            match statement.kind {
                StatementKind::Given(condition) if !self.holds(condition)? => return Ok(false),
                _ => dicevm_compiler::recurse(|| self.statement(statement))?,
            }
        }
        Ok(true)
    }

    pub(super) fn holds(&mut self, condition: ExprId) -> Result<bool> {
        Ok(self.total(condition)? > 0.0)
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        match &statement.kind {
            StatementKind::Setting | StatementKind::Given(_) => {}
            StatementKind::Input { name, default } => {
                self.define(name, number(*default as f64)?);
            }
            StatementKind::Let { name, value } => {
                let value = self.value(*value)?;
                self.define(name, value);
            }
            StatementKind::Var { name, value } => {
                let value = number(self.total(*value)?)?;
                self.define(name, value);
            }
            StatementKind::Def { name, parameters, body } => {
                self.scope.push((&name.text, Meaning::Def(parameters, *body)));
            }
            StatementKind::Output { value, .. } => {
                let value = self.value(*value)?;
                let is_list = value.shape == Shape::List;
                self.trial.outputs.push(if is_list { value.entries } else { vec![value.total] });
            }
            StatementKind::Assign { name, operator, value, .. } => {
                let (old, operand) = (self.name(name, &[])?.total, self.total(*value)?);
                let place = self.place_of(name);
                self.scope[place].1 = Meaning::Value(number(match operator {
                    Assignment::Set => operand,
                    Assignment::Add => old + operand,
                    Assignment::Subtract => old - operand,
                })?);
            }
            StatementKind::While { condition, body } => {
                let mut turns = 0;
                while self.holds(*condition)? {
                    if turns == self.cap {
                        self.trial.loop_capped = true;
                        break;
                    }
                    turns += 1;
                    self.block(body)?;
                }
            }
            StatementKind::For { counter, first, last, body } => {
                for turn in self.whole(*first)?..=self.whole(*last)? {
                    self.define(counter, number(turn as f64)?);
                    self.block(body)?;
                    self.scope.pop();
                }
            }
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    if self.holds(*condition)? {
                        return self.block(body);
                    }
                }
                otherwise.iter().try_for_each(|body| self.block(body))?;
            }
        }
        Ok(())
    }

    fn whole(&mut self, id: ExprId) -> Result<i64> {
        let number = self.total(id)?;
        if number.fract() == 0.0 { Ok(number as i64) } else { Err(Stop::Fails) }
    }

    /// Its names end with it, and what it assigns to outer ones stays.
    fn block(&mut self, body: &'a Body) -> Result<()> {
        let outer = self.scope.len();
        self.statements(&body.statements)?;
        self.scope.truncate(outer);
        Ok(())
    }
}
