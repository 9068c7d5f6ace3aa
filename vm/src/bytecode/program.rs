//! A verified program.

use std::sync::Arc;

use super::encoding::Operand;
use super::verify::{Flaw, Layout, VerifyError, verify};
use super::{Input, Op, Output};
use crate::Limits;

/// Code that has passed the verifier: it ends, stays within its stack and reads only what it has
/// stored. It is immutable, and cheap to clone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program(Arc<Verified>);

#[derive(Debug, PartialEq, Eq)]
struct Verified {
    inputs: Box<[Input]>,
    outputs: Box<[Output]>,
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
        let mut code = Vec::with_capacity(8 * ops.len());
        for (at, op) in ops.iter().enumerate() {
            op.encode(&mut code);
            if code.len() > limits.code_bytes {
                return Err(VerifyError { flaw: Flaw::TooLarge(limits.code_bytes), at });
            }
        }
        Self::verified(inputs, outputs, ops, limits)
    }

    /// As [`Program::new`], for instructions whose size is known to be within the limit.
    pub(super) fn verified(
        inputs: Box<[Input]>,
        outputs: Box<[Output]>,
        ops: Vec<Op>,
        limits: Limits,
    ) -> Result<Self, VerifyError> {
        let layout = verify(&ops, inputs.len(), &outputs, &limits)?;
        Ok(Self(Arc::new(Verified { inputs, outputs, ops, layout, limits })))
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

    /// The work that one turn of the `repeat` at `at` counts for. A long body counts for more, or
    /// a million turns of a million additions would stay under the limit.
    #[inline]
    pub(crate) fn turn_cost(&self, at: usize) -> usize {
        1 + (self.partner(at) - at) / 8
    }
}
