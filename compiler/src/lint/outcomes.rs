//! The values that an expression can have, where its text shows that.
//!
//! The walk follows names to their definitions. After `let @r = 2d6`, the key `@r + 1` can be 3 to
//! 13, and each of those does happen. A text counts as its index, and a `var` of texts can be any
//! that is ever assigned to it. Nothing is known of inputs, parameters or `var`s of numbers.
//!
//! Nor is anything known of a name with only one value. `let @weapon = "axe"` is a setting that its
//! author means to change, so the rows for other weapons are no mistake.

use foldhash::HashMap;

use super::runs::Runs;
use crate::catalog::Builtin;
use crate::desugar::{Argument, Steps};
use crate::ir::{Band, Binary, End, Modifier, Select, Test, Window, Word};
use crate::syntax::{
    Dice, ExprId, ExprKind, Link, Name, Operator, Prefix, Sides, Statement, StatementKind, Tree,
};
use crate::{Names, Options, SymbolId, SymbolKind};

/// How many steps one expression may take, and all of a program's together.
const STEPS_PER_WALK: usize = 5_000;
const STEPS_IN_ALL: usize = 2_000_000;

pub(crate) struct Outcomes {
    /// Every value that can happen, and perhaps others.
    pub(super) values: Runs,
    /// Whether there are no others.
    pub(super) is_exact: bool,
}

/// What the walks of one program share.
pub(crate) struct Survey<'a> {
    tree: &'a Tree,
    names: &'a Names,
    options: &'a Options,
    /// What is assigned to each `var`, and the pool of each `map`'s name.
    sources: HashMap<SymbolId, Vec<ExprId>>,
    steps: usize,
}

impl<'a> Survey<'a> {
    pub fn new(tree: &'a Tree, names: &'a Names, options: &'a Options) -> Self {
        let mut sources = HashMap::<_, Vec<_>>::default();
        let mut add = |name: &Name, source| {
            if let Some(symbol) = names.symbol_of(name) {
                sources.entry(symbol).or_default().push(source);
            }
        };
        for statement in tree.all_statements() {
            if let StatementKind::Var { name, value } | StatementKind::Assign { name, value, .. } =
                &statement.kind
            {
                add(name, *value);
            }
        }
        for expr in &tree.exprs {
            if let ExprKind::Map { pool, name, .. } = &expr.kind {
                add(name, *pool);
            }
        }
        Self { tree, names, options, sources, steps: STEPS_IN_ALL }
    }

    /// The texts or else the whole numbers that an expression can be. `is_guarded` says whether a
    /// condition that lies between a name's definition and here may have ruled some of them out.
    pub fn outcomes(
        &mut self,
        id: ExprId,
        of_texts: bool,
        is_guarded: &dyn Fn(SymbolId) -> bool,
    ) -> Option<Outcomes> {
        let steps = self.steps.min(STEPS_PER_WALK);
        let mut walk = Walk {
            survey: self,
            of_texts,
            is_guarded,
            steps,
            read: Vec::new(),
            in_arm: false,
            is_exact: true,
        };
        let (values, is_exact, spent) = (walk.values(id), walk.is_exact, steps - walk.steps);
        self.steps -= spent;
        Some(Outcomes { values: values?, is_exact })
    }
}

struct Walk<'w, 'a> {
    survey: &'w Survey<'a>,
    of_texts: bool,
    is_guarded: &'w dyn Fn(SymbolId) -> bool,
    steps: usize,
    /// The names so far. Two reads of one are not independent: `@r + @r` is never odd.
    read: Vec<SymbolId>,
    /// Whether this is a branch or a row, whose condition may rule out values of a name.
    in_arm: bool,
    is_exact: bool,
}

/// The kept dice of a term whose modifiers change no value.
struct PlainDice {
    count: Word,
    faces: Runs,
    /// A target that has no failure.
    target: Option<Band>,
}

impl Walk<'_, '_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.checked_sub(steps)?;
        Some(())
    }

    fn values(&mut self, id: ExprId) -> Option<Runs> {
        self.spend(1)?;
        crate::recurse(|| self.values_here(id))
    }

    fn values_here(&mut self, id: ExprId) -> Option<Runs> {
        match self.survey.tree[id].kind {
            ExprKind::Text(index) => self.of_texts.then(|| Runs::of([index.into()])),
            ExprKind::Name { ref name, .. } => self.name(name).filter(|values| values.len() != 1),
            ExprKind::Paren(value)
            | ExprKind::Let { body: value, .. }
            | ExprKind::Do { value, .. } => self.values(value),
            ExprKind::If { then, otherwise, .. } => self.any_of([then, otherwise].into_iter()),
            ExprKind::Table { ref rows, .. } => self.any_of(rows.iter().map(|row| row.value)),
            _ if self.of_texts => None,
            ExprKind::Integer(integer) => Some(Runs::of([integer])),
            ExprKind::Prefix(Prefix::Minus, operand) => {
                let values = self.values(operand)?;
                self.spend(values.runs().len())?;
                values.negated()
            }
            ExprKind::Chain(first, ref links) => {
                let first = self.values(first)?;
                links.iter().try_fold(first, |left, link| self.link(&left, link))
            }
            ExprKind::Dice(ref dice) => {
                let dice = self.term(dice)?;
                dice.target.map_or_else(|| self.total(&dice), |band| Some(dice.passing(band)))
            }
            ExprKind::Call { function, ref arguments } => self.call(function.builtin, arguments),
            ExprKind::Error(_)
            | ExprKind::Real(_)
            | ExprKind::Boolean(_)
            | ExprKind::Prefix(..)
            | ExprKind::Extreme(_)
            | ExprKind::Group { .. }
            | ExprKind::Test(..)
            | ExprKind::Repeat { .. }
            | ExprKind::Formula { .. }
            | ExprKind::Inline(_)
            | ExprKind::Map { .. } => None,
        }
    }

    fn any_of(&mut self, alternatives: impl Iterator<Item = ExprId>) -> Option<Runs> {
        let (outer, mut all) = (std::mem::replace(&mut self.in_arm, true), Vec::new());
        for alternative in alternatives {
            let values = self.values(alternative)?;
            self.spend(values.runs().len())?;
            all.extend(values.runs());
        }
        self.in_arm = outer;
        Some(Runs::new(all))
    }

    fn name(&mut self, name: &Name) -> Option<Runs> {
        let survey = self.survey;
        let symbol = survey.names.symbol_of(name)?;
        match survey.names[symbol].kind {
            SymbolKind::Let { .. } | SymbolKind::Def { .. } => {
                let definition = self.definition(symbol)?;
                self.values(definition)
            }
            SymbolKind::Var { .. } if self.of_texts => {
                self.is_exact = false;
                self.spend(self.read.len())?;
                // Its texts are being gathered already.
                if self.read.contains(&symbol) {
                    return Some(Runs::default());
                }
                self.read.push(symbol);
                self.any_of(survey.sources.get(&symbol)?.iter().copied())
            }
            SymbolKind::Entry if !self.of_texts => {
                self.note_read(symbol)?;
                Some(self.pool(*survey.sources.get(&symbol)?.first()?)?.faces)
            }
            SymbolKind::Var { .. }
            | SymbolKind::Entry
            | SymbolKind::Input { .. }
            | SymbolKind::Parameter
            | SymbolKind::Counter => None,
        }
    }

    /// The value of a `let` or the body of a `def`.
    fn definition(&mut self, symbol: SymbolId) -> Option<ExprId> {
        let kind = self.survey.names[symbol].kind;
        if let SymbolKind::Let { value } = kind {
            return self.note_read(symbol).map(|()| value);
        }
        let SymbolKind::Def { statement } = kind else { return None };
        self.survey.tree.statements.get(statement).and_then(Statement::expr)
    }

    fn note_read(&mut self, symbol: SymbolId) -> Option<()> {
        self.spend(self.read.len())?;
        if self.in_arm || (self.is_guarded)(symbol) || self.read.contains(&symbol) {
            self.is_exact = false;
        }
        self.read.push(symbol);
        Some(())
    }

    fn link(&mut self, left: &Runs, link: &Link) -> Option<Runs> {
        let right = self.values(link.operand)?;
        match link.operator {
            Operator::Add => self.sum(left, &right),
            Operator::Subtract => self.sum(left, &right.negated()?),
            Operator::Multiply => self.each_pair(Binary::Multiply, left, &right),
            Operator::Remainder => self.each_pair(Binary::Remainder, left, &right),
            Operator::Compare(compare) => self.each_pair(Binary::Compare(compare), left, &right),
            Operator::Divide
            | Operator::DivideUp
            | Operator::DivideDown
            | Operator::Power
            | Operator::AddToEach
            | Operator::SubtractFromEach
            | Operator::Tally(_)
            | Operator::And
            | Operator::Or => None,
        }
    }

    fn sum(&mut self, left: &Runs, right: &Runs) -> Option<Runs> {
        self.spend(left.runs().len().saturating_mul(right.runs().len()))?;
        left.plus(right)
    }

    fn each_pair(&mut self, op: Binary, left: &Runs, right: &Runs) -> Option<Runs> {
        self.spend(left.len().max(1).saturating_mul(right.len().max(1)))?;
        let results = left.values().flat_map(|a| right.values().map(move |b| op.apply(a, b).ok()));
        Some(Runs::of(results.collect::<Option<Vec<_>>>()?))
    }

    fn call(&mut self, builtin: Builtin, arguments: &[ExprId]) -> Option<Runs> {
        match (builtin, arguments) {
            (Builtin::Extreme(end), &[first, ref others @ ..]) => {
                let op = if end == End::Highest { Binary::Max } else { Binary::Min };
                let first = self.values(first)?;
                others.iter().try_fold(first, |left, &other| {
                    let right = self.values(other)?;
                    self.each_pair(op, &left, &right)
                })
            }
            (Builtin::Sum, &[pool]) => self.pool(pool).and_then(|dice| self.total(&dice)),
            (Builtin::Best(_), &[pool]) => Some(self.pool(pool)?.faces),
            (Builtin::Count, &[pool, test]) => {
                let ExprKind::Test(compare, against) = self.survey.tree[test].kind else {
                    return None;
                };
                Some(self.pool(pool)?.passing(Band::new(compare, self.literal(against)?)))
            }
            _ => None,
        }
    }

    fn total(&mut self, dice: &PlainDice) -> Option<Runs> {
        if let &[(low, high)] = dice.faces.runs() {
            return Some(Runs::new([(
                low.checked_mul(dice.count)?,
                high.checked_mul(dice.count)?,
            )]));
        }
        (1..dice.count).try_fold(dice.faces.clone(), |sum, _| self.sum(&sum, &dice.faces))
    }

    /// A term, or a name for one.
    fn pool(&mut self, mut id: ExprId) -> Option<PlainDice> {
        let Survey { tree, names, .. } = *self.survey;
        loop {
            self.spend(1)?;
            let kind = &tree[tree.unbracketed(id)].kind;
            if let ExprKind::Dice(dice) = kind {
                return self.term(dice);
            }
            let ExprKind::Name { name, .. } = kind else { return None };
            id = self.definition(names.symbol_of(name)?)?;
        }
    }

    /// `None` if no die is kept.
    fn term(&mut self, dice: &Dice) -> Option<PlainDice> {
        self.spend(dice.modifiers.len())?;
        let count = dice.count.map_or(Some(1), |count| self.literal(count))?;
        let count = self.survey.options.limits.check_count(count).ok()?;
        let steps = Steps::of_term(dice, self.survey.tree, self.survey.options);
        let (mut selections, mut target) = (Vec::new(), None);
        for step in steps.list {
            match step.modifier {
                Modifier::Select(Select { keep, end, count, ranking }) => {
                    let count = self.argument(count).filter(|&count| count >= 0)?;
                    selections.push(Select { keep, end, count, ranking });
                }
                Modifier::Target(rule) if rule.failure.is_none() => {
                    let Test { compare, against } = rule.success;
                    target = Some(Band::new(compare, self.argument(against)?));
                }
                Modifier::Sort(_) | Modifier::Critical(..) => {}
                Modifier::Target(_)
                | Modifier::Min(_)
                | Modifier::Max(_)
                | Modifier::Explode(_)
                | Modifier::Implode(_)
                | Modifier::Reroll(_)
                | Modifier::Unique(_)
                | Modifier::Pick(_)
                | Modifier::Act(_)
                | Modifier::Quota(_)
                | Modifier::Widen
                | Modifier::Adjust(..) => return None,
            }
        }
        // Between two keeps a sort or a target may change the ranking, and so what is left.
        let kept = Window::after(count, selections.iter().copied()).ranks().len();
        let is_plain = steps.each_round.is_none() && selections.len() <= 1 && kept > 0;
        let faces = self.faces(&dice.sides)?;
        is_plain.then_some(PlainDice { count: kept as Word, faces, target })
    }

    fn faces(&mut self, sides: &Sides) -> Option<Runs> {
        let faces = match *sides {
            Sides::Written(sides) => Runs::new([(1, self.literal(sides)?)]),
            Sides::Implied(sides) => Runs::new([(1, sides.into())]),
            Sides::Listed(ref runs) => {
                self.spend(runs.len())?;
                Runs::new(runs.iter().map(|run| (run.first, run.last)))
            }
            Sides::Fudge(_) | Sides::Digits | Sides::WithCheckDigit | Sides::Coin | Sides::Tens => {
                Runs::of(sides.fixed_die()?.listed_values()?)
            }
        };
        (faces.len() > 0).then_some(faces)
    }

    fn argument(&self, argument: Argument) -> Option<Word> {
        argument.literal(self.survey.tree)
    }

    fn literal(&self, id: ExprId) -> Option<Word> {
        self.survey.tree.literal(id)
    }
}

impl PlainDice {
    /// How many of the dice can be in a band.
    fn passing(&self, band: Band) -> Runs {
        let runs = self.faces.runs().iter();
        let inside: u64 = runs.map(|&(low, high)| band.count_within(low, high)).sum();
        let fewest = if inside == self.faces.len() as u64 { self.count } else { 0 };
        Runs::new([(fewest, if inside == 0 { 0 } else { self.count })])
    }
}
