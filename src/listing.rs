//! A program's stages as text, and how a simulation would run it.

use std::collections::HashSet;

use dicevm_compiler::Span;
use dicevm_compiler::text::title;
use dicevm_vm::batch::{Plan, Unplanned};

use crate::{Error, Program, SourceText};

impl Program {
    /// The bytecode, and how a simulation would run it. The text is for people, and may change.
    pub fn disassemble(&self) -> String {
        let (code, plan) = (self.code(), self.plan());
        format!("{code}; {} bytes\n{}", code.code().len(), self.comments_on(&plan))
    }

    /// The typed IR that the bytecode was made from. The text is for people, and may change.
    pub fn disassemble_ir(&self) -> Result<String, Error> {
        Ok(self.compilation()?.analysis.ir.to_string())
    }

    /// The steps that a simulation would run on columns of trials, or why it has none. The text is
    /// for people, and may change.
    pub fn disassemble_plan(&self) -> String {
        let plan = self.plan();
        plan.as_ref().map(Plan::to_string).unwrap_or_default() + &self.comments_on(&plan)
    }

    /// For tests.
    #[doc(hidden)]
    pub fn engine(&self) -> String {
        self.describe(&self.plan()).join("\n")
    }

    fn plan(&self) -> Result<Plan, Unplanned> {
        Plan::new(self.code(), &self.inputs)
    }

    fn comments_on(&self, plan: &Result<Plan, Unplanned>) -> String {
        self.describe(plan).iter().map(|line| format!("; sim: {line}\n")).collect()
    }

    /// A line about the whole plan, and one for each part that it leaves to the scalar VM.
    fn describe(&self, plan: &Result<Plan, Unplanned>) -> Vec<String> {
        let plan = match plan {
            Ok(plan) => plan,
            Err(reason) => return vec![format!("scalar, because {reason}")],
        };
        let (offsets, source) = (self.code().offsets(), SourceText::new("", self.source()));
        // A plan can hold the same code twice, as it does the condition of a `while`.
        let mut seen = HashSet::new();
        let spans = plan.scalar_spans().filter(|span| seen.insert(span.ops.start)).map(|span| {
            // A file whose code is not that of its source has no places to point at.
            let place = self.compilation().map_or(String::new(), |compilation| {
                let sites = compilation.compiled.sites[span.ops.clone()].iter();
                let site = sites.map(|site| site.span).reduce(Span::to).unwrap_or_default();
                let (line, column) = source.locate(site.range().start);
                format!(" (`{}` at {line}:{column})", title(site.text(self.source())))
            });
            let (first, last) = (offsets[span.ops.start], offsets[span.ops.end - 1]);
            format!("lane by lane from {first:04} to {last:04}{place}, because {}", span.reason)
        });
        [format!("vectorised, {}", plan.summary())].into_iter().chain(spans).collect()
    }
}
