//! Works out the tree. Given the `let`s above them, the children of a node are independent.

use std::rc::Rc;

use dicevm_compiler::ir::{Arg, Fault, NodeKind, Select, Shelf, Word};
use dicevm_compiler::recurse;
use foldhash::HashMap;
use smallvec::SmallVec;

use crate::context::{Context, Result};
use crate::dist::{Dist, Mixture};
use crate::pool::{self, Answers, Bag, Reply, Roll};
use crate::tree::{Expr, Id, Node, Question, Questions, Source, Tree, Var};
use crate::{Refusal, Weight};

/// How many words of results are remembered at once.
const MOST_REMEMBERED: usize = 16 << 20;

pub(crate) fn solve<W: Weight>(cx: &mut Context<'_>, tree: &Tree) -> Result<Dist<Word, W>> {
    let values = tree.inputs.iter().map(|(&local, &word)| (Var::Number(local), word)).collect();
    let mut solver = Solver {
        cx,
        tree,
        values,
        memo: HashMap::default(),
        remembered: 0,
        replies: Replies::default(),
    };
    solver.eval(tree.root, 0).map(Rc::unwrap_or_clone)
}

type Words<W> = Rc<Dist<Word, W>>;

struct Solver<'a, 'c, W> {
    cx: &'a mut Context<'c>,
    tree: &'a Tree,
    /// The value that each enclosing `let` is taken to have.
    values: HashMap<Var, Word>,
    memo: HashMap<(Id, SmallVec<[Word; 2]>), Words<W>>,
    remembered: usize,
    replies: Replies,
}

/// Gives each reply a word, so that every variable is one word. A lone answer is its own.
#[derive(Default)]
struct Replies {
    words: HashMap<Rc<Reply>, Word>,
    all: Vec<Rc<Reply>>,
    size: usize,
}

impl Replies {
    fn word(&mut self, reply: &Reply) -> Word {
        match (reply, self.words.get(reply)) {
            (Reply::Answers(answers), _) if answers.len() == 1 => answers[0],
            (_, Some(&word)) => word,
            _ => {
                let (reply, word) = (Rc::new(reply.clone()), self.all.len() as Word);
                self.size += reply.words();
                self.all.push(reply.clone());
                self.words.insert(reply, word);
                word
            }
        }
    }

    fn answers(&self, word: Word, count: usize) -> Answers {
        match self.all.get(word as usize).map(|reply| &**reply) {
            Some(Reply::Answers(answers)) if count != 1 => answers.clone(),
            _ => [word].into_iter().collect(),
        }
    }

    fn bag(&self, word: Word) -> Result<&Bag> {
        if let Reply::Whole(bag) = &*self.all[word as usize] {
            Ok(bag)
        } else {
            Err(Refusal::Invalid)
        }
    }
}

impl<W: Weight> Solver<'_, '_, W> {
    /// `varying`: how many variables the caller's own result depends on, or is going through. A node
    /// that depends on fewer will be asked for again, and is worth remembering.
    fn eval(&mut self, id: Id, varying: usize) -> Result<Words<W>> {
        let node = &self.tree.nodes[id];
        self.cx.spend(3 + node.free.len())?;
        if node.free.len() >= varying || matches!(node.expr, Expr::Constant(_) | Expr::Load(_)) {
            return recurse(|| self.compute(node)).map(Rc::new);
        }
        let key = (id, node.free.iter().map(|var| self.values[var]).collect());
        if let Some(known) = self.memo.get(&key) {
            return Ok(known.clone());
        }
        let dist = Rc::new(recurse(|| self.compute(node))?);
        self.remembered += 16 + node.free.len() + dist.len() * (1 + dist.words());
        if self.remembered > MOST_REMEMBERED {
            (self.remembered, self.memo) = (0, HashMap::default());
        }
        self.memo.insert(key, dist.clone());
        Ok(dist)
    }

    fn child(&mut self, node: &Node, at: usize) -> Result<Words<W>> {
        let dist = self.eval(node.children[at], node.free.len())?;
        self.cx.span = node.span;
        Ok(dist)
    }

    fn compute(&mut self, node: &Node) -> Result<Dist<Word, W>> {
        self.cx.span = node.span;
        match node.expr {
            Expr::Constant(word) => Ok(Dist::certain(word)),
            Expr::Load(local) => Ok(Dist::certain(self.values[&Var::Number(local)])),
            Expr::Unary(op) => {
                self.child(node, 0)?.try_map(self.cx, node.span, |word| op.apply(word))
            }
            Expr::Binary(op) => {
                let (left, right) = (self.child(node, 0)?, self.child(node, 1)?);
                left.combine(self.cx, op, &right, node.span)
            }
            Expr::If => {
                let condition = self.child(node, 0)?.map(|&word| Word::from(word != 0));
                self.given(&condition, |this, holds| this.child(node, 2 - holds as usize))
            }
            Expr::Let(var) => {
                let value = self.child(node, 0)?;
                self.given(&value, |this, word| {
                    this.values.insert(var, word);
                    this.eval(node.children[1], node.free.len() + 1)
                })
            }
            Expr::Across { ref shelves, ref rules } => self.select_across(shelves, rules, node),
            Expr::Ask { source, ref steps, ref questions } => {
                let resolved = pool::Asking::new(steps, questions, &|arg| self.word(arg));
                self.or_fail(resolved, node, |this, asking| {
                    this.ask(source, &asking, questions, node)
                })
            }
        }
    }

    /// Mixes the results for each value of something.
    fn given(
        &mut self,
        cases: &Dist<Word, W>,
        mut result: impl FnMut(&mut Self, Word) -> Result<Words<W>>,
    ) -> Result<Dist<Word, W>> {
        let mut mixture = Mixture::new(1);
        mixture.failed = cases.failed;
        for (word, weight) in &cases.items {
            let result = result(self, *word)?;
            mixture.add_all(self.cx, &result, weight)?;
        }
        Ok(mixture.finish())
    }

    fn or_fail<T>(
        &mut self,
        checked: std::result::Result<T, Fault>,
        node: &Node,
        then: impl FnOnce(&mut Self, T) -> Result<Dist<Word, W>>,
    ) -> Result<Dist<Word, W>> {
        match checked {
            Ok(value) => then(self, value),
            Err(fault) => {
                self.cx.note_fault(fault, node.span);
                Ok(Dist::failing(1.0))
            }
        }
    }

    fn word(&self, arg: Arg) -> Word {
        match arg {
            Arg::Integer(word) | Arg::Real(word) => word,
            Arg::Local(local) => self.values[&Var::Number(local)],
        }
    }

    fn intern(&mut self, replies: pool::Replies<W>) -> Result<Dist<Word, W>> {
        let replies = match replies {
            pool::Replies::Lone(answers) => return Ok(answers),
            pool::Replies::Other(replies) => replies,
        };
        self.cx.spend(4 * replies.cost())?;
        self.cx.has_room(self.replies.size / 2)?;
        Ok(replies.map(|reply| self.replies.word(reply)))
    }

    fn ask(
        &mut self,
        source: Source,
        asking: &pool::Asking,
        questions: &Questions,
        node: &Node,
    ) -> Result<Dist<Word, W>> {
        let ir = self.cx.ir;
        let bag = match source {
            Source::Dice(id) => {
                let NodeKind::Dice(term) = &ir[id].kind else { return Err(Refusal::Invalid) };
                let roll = Roll::new(term, &ir.limits, &|arg| self.word(arg));
                return self.or_fail(roll, node, |this, roll| {
                    let replies = roll.ask(this.cx, asking)?;
                    this.intern(replies)
                });
            }
            Source::Members { real } => {
                let members = (0..node.children.len())
                    .map(|at| self.child(node, at))
                    .collect::<Result<Vec<_>>>()?;
                let members: Vec<_> = members.iter().map(|member| (&**member, 1)).collect();
                return self.entries(&members, real, asking);
            }
            Source::Repeat { real } => return self.repeat(node, real, asking),
            Source::Shelf(shelf) => {
                match (&self.tree.asked[&shelf], self.values[&Var::Pool(shelf)]) {
                    (Some(asked), word) => return Ok(self.pick(asked, word, questions)),
                    (None, word) => word,
                }
            }
            Source::Selected(first, at) => {
                self.replies.answers(self.values[&Var::Across(first)], usize::MAX)[at]
            }
        };
        let replies = asking.of_bag(self.cx, self.replies.bag(bag)?.clone())?;
        if replies.is_none() {
            self.cx.note_fault(Fault::EmptyList, node.span);
        }
        replies.map_or(Ok(Dist::failing(1.0)), |replies| self.intern(replies))
    }

    /// Some of the answers that a shelf was asked for.
    fn pick(&mut self, asked: &[Question], word: Word, wanted: &Questions) -> Dist<Word, W> {
        let answers = self.replies.answers(word, asked.len());
        let answer =
            |question| asked.iter().position(|other| other == question).map(|at| answers[at]);
        Dist::certain(
            self.replies
                .word(&Reply::Answers(wanted.iter().flatten().filter_map(answer).collect())),
        )
    }

    /// A pool of independent entries: so many from each of these distributions.
    fn entries(
        &mut self,
        parts: &[(&Dist<Word, W>, usize)],
        real: bool,
        asking: &pool::Asking,
    ) -> Result<Dist<Word, W>> {
        let log_sound: f64 = parts
            .iter()
            .filter(|part| part.1 > 0)
            .map(|(dist, count)| (-dist.failed.min(1.0)).ln_1p() * *count as f64)
            .sum();
        let replies = pool::of_entries(self.cx, parts, real, asking)?;
        Ok(Dist { failed: 0.0 - log_sound.exp_m1(), ..self.intern(replies)? })
    }

    fn repeat(&mut self, node: &Node, real: bool, asking: &pool::Asking) -> Result<Dist<Word, W>> {
        let (counts, limits) = (self.child(node, 0)?, self.cx.ir.limits);
        let (most, outer) = (counts.ends().map_or(0, |(_, most)| most), self.cx.repeats);
        self.cx.repeats *= most.max(1) as f64;
        let body = if most > 0 { self.child(node, 1)? } else { Rc::new(Dist::empty()) };
        self.cx.repeats = outer;
        self.given(&counts, |this, count| {
            let checked = limits.check_count(count).and_then(|count| {
                if count == 0 && asking.wants_first() { Err(Fault::EmptyList) } else { Ok(count) }
            });
            this.or_fail(checked, node, |this, count| this.entries(&[(&body, count)], real, asking))
                .map(Rc::new)
        })
    }

    fn select_across(
        &mut self,
        shelves: &[Shelf],
        rules: &[Select],
        node: &Node,
    ) -> Result<Dist<Word, W>> {
        let selection = pool::Selection::new(rules.iter().copied(), &|arg| self.word(arg));
        self.or_fail(selection, node, |this, selection| {
            let bags = shelves
                .iter()
                .map(|&shelf| this.replies.bag(this.values[&Var::Pool(shelf)]).cloned());
            let mut bags = bags.collect::<Result<Vec<_>>>()?;
            this.cx.spend(bags.iter().map(|bag| 8 + bag.len()).sum())?;
            this.cx.has_room(this.replies.size / 2)?;
            selection.apply_across(&mut bags);
            // With one more word, so that a single pool is interned like any other number of them.
            let words = bags
                .into_iter()
                .map(|bag| this.replies.word(&Reply::Whole(bag)))
                .chain([0])
                .collect();
            Ok(Dist::certain(this.replies.word(&Reply::Answers(words))))
        })
    }
}
