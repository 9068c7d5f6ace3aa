//! A text, and what the front end makes of each program in it.

use std::sync::atomic::AtomicBool;

use dicevm_compiler::document::analyse_unless_cancelled;
use dicevm_compiler::render::Renderer;
use dicevm_compiler::{Diagnostic, Dialect, Edit, Lines, Options, Span};

use crate::program::Program;

#[derive(Debug)]
pub struct Document {
    pub name: String,
    pub text: String,
    pub lines: Lines,
    pub is_markdown: bool,
    /// With their places in the document, in order.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) options: Options,
    pub(crate) programs: Vec<Program>,
}

impl Document {
    pub fn new(name: &str, text: String, is_markdown: bool, options: &Options) -> Self {
        Self::unless_cancelled(name, text, is_markdown, options, &AtomicBool::new(false))
            .expect("nothing sets the flag")
    }

    /// Gives up soon after the flag is set.
    pub fn unless_cancelled(
        name: &str,
        text: String,
        is_markdown: bool,
        options: &Options,
        cancel: &AtomicBool,
    ) -> Option<Self> {
        let options = Options { for_editor: true, ..options.clone() };
        let (programs, diagnostics) =
            analyse_unless_cancelled(&text, is_markdown, &options, cancel)?;
        let programs =
            programs.into_iter().map(|(snippet, analysis)| Program { snippet, analysis }).collect();
        Some(Self {
            name: name.into(),
            lines: Lines::new(&text),
            text,
            is_markdown,
            diagnostics,
            options,
            programs,
        })
    }

    /// A diagnostic as the command line draws it.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        Renderer::new(&self.name, &self.text, &self.lines, false).render(diagnostic)
    }

    /// The dialect of the first program, which a `dialect` line may have chosen.
    pub fn dialect(&self) -> Dialect {
        self.programs.first().map_or(self.options.dialect, |first| first.analysis.tree.dialect)
    }

    /// The edits as they are, or if there are `too_many`, one that replaces the whole text.
    pub fn list_or_merge(
        &self,
        mut edits: impl Iterator<Item = Edit>,
        too_many: usize,
    ) -> Vec<Edit> {
        let listed: Vec<Edit> = edits.by_ref().take(too_many).collect();
        if listed.len() < too_many {
            return listed;
        }
        let text = Edit::apply_all(&self.text, listed.into_iter().chain(edits));
        vec![Edit { span: Span::new(0, self.text.len()), text }]
    }

    /// The diagnostics that touch a span.
    pub fn diagnostics_at(&self, span: Span) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics
            .iter()
            .filter(move |diagnostic| diagnostic.span.is_some_and(|own| own.touches(span)))
    }

    /// How large its programs are with every `def` expanded, which is what analysing them costs.
    pub fn expanded_nodes(&self) -> usize {
        let irs = self.programs.iter().map(|program| &program.analysis.ir);
        irs.map(|ir| ir.nodes.len() + ir.expanded_exprs).sum()
    }

    /// The program at an offset, and the offset within it.
    pub(crate) fn program_at(&self, offset: usize) -> Option<(&Program, usize)> {
        self.programs
            .iter()
            .find_map(|program| Some((program, program.snippet.from_document(offset)?)))
    }
}
