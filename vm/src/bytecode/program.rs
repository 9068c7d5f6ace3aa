//! A verified program.

use std::sync::Arc;

use super::encoding::Operand;
use super::verify::{Flaw, Layout, VerifyError, verify};
use super::{Input, Op, Output};
use crate::word::Word;
use crate::{Fault, Kind, Limits, Value};

/// Code that has passed the verifier: it ends, stays within its stack and reads only what it has
/// stored. It is immutable, and cheap to clone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program(Arc<Verified>);

#[derive(Debug, PartialEq, Eq)]
struct Verified {
    inputs: Box<[Input]>,
    outputs: Box<[Output]>,
    texts: Box<[Arc<str>]>,
    /// Decoded once, so that the interpreters never parse an operand.
    ops: Vec<Op>,
    layout: Layout,
    limits: Limits,
}

impl Program {
    /// Verifies instructions, to be run under `limits`.
    pub fn new(
        inputs: Box<[Input]>,
        outputs: Box<[Output]>,
        ops: Vec<Op>,
        limits: Limits,
    ) -> Result<Self, VerifyError> {
        Self::with_texts(inputs, outputs, [].into(), ops, limits)
    }

    /// As [`Program::new`], for code whose words of [`Kind::Text`] index these distinct texts.
    pub fn with_texts(
        inputs: Box<[Input]>,
        outputs: Box<[Output]>,
        texts: Box<[Arc<str>]>,
        ops: Vec<Op>,
        limits: Limits,
    ) -> Result<Self, VerifyError> {
        let mut code = Vec::with_capacity(8 * ops.len());
        for (at, op) in ops.iter().enumerate() {
            op.encode(&mut code);
            if code.len() > limits.code_bytes {
                return Err(VerifyError { flaw: Flaw::TooLarge(limits.code_bytes), at });
            }
        }
        Self::verified(inputs, outputs, texts, ops, limits)
    }

    /// As [`Program::new`], for instructions whose size is known to be within the limit.
    pub(super) fn verified(
        inputs: Box<[Input]>,
        outputs: Box<[Output]>,
        texts: Box<[Arc<str>]>,
        ops: Vec<Op>,
        limits: Limits,
    ) -> Result<Self, VerifyError> {
        let layout = verify(&ops, inputs.len(), &outputs, &texts, &limits)?;
        Ok(Self(Arc::new(Verified { inputs, outputs, texts, ops, layout, limits })))
    }

    pub fn inputs(&self) -> &[Input] {
        &self.0.inputs
    }

    /// The position of the input with this name.
    pub fn input_index(&self, name: &str) -> Option<usize> {
        self.inputs().iter().position(|input| input.name == name)
    }

    /// The default value of each input.
    pub fn default_inputs(&self) -> Vec<i64> {
        self.inputs().iter().map(|input| input.default).collect()
    }

    #[inline]
    pub fn outputs(&self) -> &[Output] {
        &self.0.outputs
    }

    /// The texts of the source, each once, in order of first appearance.
    #[inline]
    pub fn texts(&self) -> &[Arc<str>] {
        &self.0.texts
    }

    /// The text that a word stands for. The verifier knows no types, so any word can get here.
    #[inline]
    pub fn text(&self, word: Word) -> Result<&Arc<str>, Fault> {
        let text = usize::try_from(word).ok().and_then(|index| self.texts().get(index));
        text.ok_or(Fault::NoSuchText)
    }

    /// [`Kind::total`], with a text looked up.
    pub fn total(&self, kind: Kind, word: Word) -> Value {
        match (kind, self.text(word)) {
            (Kind::Text, Ok(text)) => Value::Text(text.clone()),
            _ => kind.total(word),
        }
    }

    /// Whether some attempts may be thrown away.
    #[inline]
    pub fn has_given(&self) -> bool {
        self.0.layout.has_given
    }

    #[inline]
    pub fn has_while(&self) -> bool {
        self.0.layout.has_while
    }

    #[inline]
    pub fn ops(&self) -> &[Op] {
        &self.0.ops
    }

    /// The instructions, encoded.
    pub fn code(&self) -> Vec<u8> {
        let mut code = Vec::new();
        self.ops().iter().for_each(|op| op.encode(&mut code));
        code
    }

    /// The byte offset of each instruction in [`Program::code`].
    pub fn offsets(&self) -> Vec<usize> {
        let mut code = Vec::new();
        let offset = |op: &Op| {
            let offset = code.len();
            op.encode(&mut code);
            offset
        };
        self.ops().iter().map(offset).collect()
    }

    #[inline]
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// The bracket that pairs with the one at `at`; see [`Layout::partners`].
    #[inline]
    pub(crate) fn partner(&self, at: usize) -> usize {
        self.0.layout.partners[at] as usize
    }

    /// The work that one turn of the loop that opens at `at` counts for.
    #[inline]
    pub(crate) fn turn_cost(&self, at: usize) -> usize {
        rerun_cost(self.partner(at) - at)
    }

    /// The work that starting again after the `given` at `at` counts for.
    #[inline]
    pub(crate) fn restart_cost(&self, at: usize) -> usize {
        rerun_cost(at)
    }
}

/// The work of running some instructions once more. Long code counts for more, or a million turns
/// of a million additions would stay under the limit.
#[inline]
fn rerun_cost(instructions: usize) -> usize {
    1 + instructions / 8
}
