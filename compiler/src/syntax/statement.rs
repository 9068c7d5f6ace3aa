//! Statements. Those that a block may hold are its *actions*.

use super::{ExprId, Name};
use crate::Span;

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// With any descriptions at its end.
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    /// A `dialect` or `order` line.
    Setting,
    Input {
        name: Name,
        default: i64,
    },
    Let {
        name: Name,
        value: ExprId,
    },
    Def {
        name: Name,
        parameters: Vec<Name>,
        body: ExprId,
    },
    Output {
        label: Option<Name>,
        value: ExprId,
    },
    Var {
        name: Name,
        value: ExprId,
    },
    Assign {
        name: Name,
        operator: Assignment,
        operator_span: Span,
        value: ExprId,
    },
    While {
        condition: ExprId,
        body: Body,
    },
    For {
        counter: Name,
        first: ExprId,
        last: ExprId,
        body: Body,
    },
    /// `if … do`, with an arm for it and for each `else if`.
    If {
        arms: Vec<(ExprId, Body)>,
        otherwise: Option<Body>,
    },
    Given(ExprId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Assignment {
    Set,
    Add,
    Subtract,
}

impl Assignment {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Set => ":=",
            Self::Add => "+=",
            Self::Subtract => "-=",
        }
    }
}

/// The actions of a block: `let`, `var`, assignments, `while`, `for` and `if`. After an error it may
/// hold other statements too, so that an editor knows their names.
#[derive(Debug)]
pub struct Body {
    pub statements: Vec<Statement>,
    /// All that lies between its two keywords, such as `do` and `end`.
    pub span: Span,
}

impl Statement {
    /// The name that it defines for the statements after it.
    pub fn defined_name(&self) -> Option<&Name> {
        use StatementKind::*;
        match &self.kind {
            Input { name, .. } | Let { name, .. } | Def { name, .. } | Var { name, .. } => {
                Some(name)
            }
            Setting | Output { .. } | Assign { .. } | Given(_) => None,
            While { .. } | For { .. } | If { .. } => None,
        }
    }

    /// The expression that it ends with. A block has none.
    pub fn expr(&self) -> Option<ExprId> {
        use StatementKind::*;
        match self.kind {
            Let { value, .. } | Output { value, .. } | Def { body: value, .. } => Some(value),
            Var { value, .. } | Assign { value, .. } | Given(value) => Some(value),
            Setting | Input { .. } | While { .. } | For { .. } | If { .. } => None,
        }
    }

    /// The bodies of a loop or an `if`, in source order.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        let (arms, last) = match &self.kind {
            StatementKind::While { body, .. } | StatementKind::For { body, .. } => {
                (&[][..], Some(body))
            }
            StatementKind::If { arms, otherwise } => (&arms[..], otherwise.as_ref()),
            _ => (&[][..], None),
        };
        arms.iter().map(|(_, body)| body).chain(last)
    }

    /// Calls `visit` on each of its expressions and of those of its bodies, in source order.
    pub fn for_each_expr(&self, visit: &mut dyn FnMut(ExprId)) {
        match &self.kind {
            StatementKind::While { condition, body } => {
                visit(*condition);
                body.for_each_expr(visit);
            }
            StatementKind::For { first, last, body, .. } => {
                visit(*first);
                visit(*last);
                body.for_each_expr(visit);
            }
            StatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    visit(*condition);
                    body.for_each_expr(visit);
                }
                otherwise.iter().for_each(|body| body.for_each_expr(visit));
            }
            _ => self.expr().into_iter().for_each(visit),
        }
    }
}

impl Body {
    /// Calls `visit` on each expression of its statements, in source order.
    pub fn for_each_expr(&self, visit: &mut dyn FnMut(ExprId)) {
        crate::recurse(|| self.statements.iter().for_each(|one| one.for_each_expr(visit)));
    }
}
