//! From typed IR to bytecode, with a map back to the source.

#![deny(clippy::wildcard_enum_match_arm)]

mod emitter;
pub mod outline;
mod source_map;

use std::sync::OnceLock;

use dicevm_vm::{Flaw, Program, VerifyError};

use self::emitter::Emitter;
use self::outline::Outline;
pub use self::source_map::{Arm, Cue, Event, Mark, Role, Site};
use crate::ir::Ir;
use crate::syntax::{ExprKind, StatementKind, Tree};
use crate::{Analysis, Code, Diagnostic, Span};

/// A program, and where its instructions came from.
#[derive(Debug)]
pub struct Compiled {
    pub program: Program,
    /// One for each instruction.
    pub sites: Vec<Site>,
    /// In the order of their instructions. On one instruction, inner expressions come first.
    pub marks: Vec<Mark>,
    /// In the order of their instructions. Only a game has any.
    pub cues: Vec<Cue>,
    outline: OnceLock<Outline>,
}

impl Compiled {
    /// Whether it has a `var`, a loop, an `if … do`, a `do … end` or a `given`.
    #[inline]
    pub fn is_game(&self) -> bool {
        !self.cues.is_empty()
    }

    /// The outline of the source that this was emitted from. Only a detailed roll needs it, so it
    /// is made on first use.
    pub fn outline(&self, source: &str, analysis: &Analysis) -> &Outline {
        self.outline.get_or_init(|| outline::build(source, analysis, self.is_game()))
    }
}

/// Emits an analysis that has no errors.
pub fn emit(analysis: &Analysis) -> Result<Compiled, Box<Diagnostic>> {
    let ir = &analysis.ir;
    if ir.outputs().next().is_none() {
        let message = match analysis.tree.statements[..] {
            [] => "the input is empty, so there is nothing to roll",
            _ => "the program has no output, so there is nothing to roll",
        };
        return Err(Diagnostic::new(Code::NothingToRoll, None, message)
            .hint("write a roll on a line of its own, such as `2d6+3`")
            .into());
    }
    assemble(ir, Some(&analysis.tree).filter(|tree| is_game(tree))).map_err(|(error, span)| {
        let Flaw::TooLarge(limit) = error.flaw else {
            unreachable!("the emitter made invalid code: {error}")
        };
        too_much_code(limit, span).into()
    })
}

fn is_game(tree: &Tree) -> bool {
    use StatementKind::*;
    let is_played = |kind: &StatementKind| match kind {
        Setting | Input { .. } | Let { .. } | Def { .. } | Output { .. } => false,
        Var { .. } | Assign { .. } | While { .. } | For { .. } | If { .. } | Given(_) => true,
    };
    tree.statements.iter().any(|statement| is_played(&statement.kind))
        || tree.exprs.iter().any(|expr| matches!(expr.kind, ExprKind::Do { .. }))
}

/// The one error that only the emitter finds. Unlike [`emit`], this takes the IR of an editor, in
/// which `def`s that are checked on their own have left slots unused.
#[cfg(feature = "markdown")]
pub(crate) fn check_size(ir: &Ir) -> Option<Diagnostic> {
    let Err((VerifyError { flaw: Flaw::TooLarge(limit), .. }, span)) = assemble(ir, None) else {
        return None;
    };
    Some(too_much_code(limit, span))
}

/// Emits the code and verifies it. An error comes with the place of the instruction at fault.
/// `game` is the syntax tree, if its statements are to have cues.
fn assemble(ir: &Ir, game: Option<&Tree>) -> Result<Compiled, (VerifyError, Span)> {
    let emitter::Emitted { ops, outputs, sites, marks, cues } = Emitter::emit(ir, game);
    let (inputs, texts) = (ir.inputs[..].into(), ir.texts[..].into());
    match Program::with_texts(inputs, outputs.into(), texts, ops, ir.limits) {
        Ok(program) => Ok(Compiled { program, sites, marks, cues, outline: OnceLock::new() }),
        Err(error) => Err((error, sites.get(error.at).map_or(Span::default(), |site| site.span))),
    }
}

pub(crate) fn too_much_code(limit: usize, span: Span) -> Diagnostic {
    Diagnostic::new(
        Code::Limit,
        span,
        format!("the code grows larger than the limit of {limit} bytes"),
    )
    .hint("each use of a `def` is a copy of it; `repeat` and `let` make no copies")
}
