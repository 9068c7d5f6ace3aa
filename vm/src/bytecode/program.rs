//! A verified program.

use std::sync::Arc;

use super::encoding::Operand;
use super::verify::{Flaw, Layout, VerifyError, verify};
use super::{Container, LoadError, Op};
use crate::{Kind, Limits};

/// A whole number that is given at run time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    /// Without the `@`.
    pub name: String,
    pub default: i64,
}

/// One result of a trial.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub name: Option<String>,
    /// The kind of the value, or of each entry of a list.
    pub kind: Kind,
    pub list: bool,
}

/// Code that has passed the verifier: it ends, stays within its stack and reads only what it has
/// stored. It is immutable, and cheap to clone.
#[derive(Debug, Clone)]
pub struct Program(Arc<Verified>);

#[derive(Debug)]
struct Verified {
    inputs: Box<[Input]>,
    outputs: Box<[Output]>,
    /// Decoded once, so that the interpreters never parse an operand.
    ops: Vec<Op>,
    code: Vec<u8>,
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
        let layout = verify(&ops, inputs.len(), &outputs, &limits)?;
        Ok(Self(Arc::new(Verified { inputs, outputs, ops, code, layout, limits })))
    }

    /// Loads and verifies a `.dicec` file.
    pub fn load(bytes: &[u8], limits: Limits) -> Result<Self, LoadError> {
        Container::open(bytes, &limits)?.program(limits)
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
    pub fn code(&self) -> &[u8] {
        &self.0.code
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
