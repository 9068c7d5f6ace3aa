//! Checking and formatting whole documents, without running them.

use dicevm_compiler::{Code, document, format};

use crate::{Diagnostic, Error, Options};

/// What a text holds. This needs the feature `documents`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DocumentKind {
    /// One program, as in a `.dice` file.
    Program,
    /// Markdown, with a program in each `dice` block and each inline roll.
    Markdown,
}

impl DocumentKind {
    /// Markdown if the name ends in `.md`, `.markdown` or the like, and otherwise a program.
    pub fn from_file_name(name: &str) -> Self {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_markdown = ["md", "markdown", "mdx", "mdown", "mkd"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension));
        if is_markdown { Self::Markdown } else { Self::Program }
    }
}

impl Options {
    /// Every error and warning of a document, in source order. [`SourceText`](crate::SourceText)
    /// shows them. This needs the feature `documents`.
    ///
    /// The same options may serve many documents. So an input or an output that they name, and that
    /// this document lacks, is not reported.
    ///
    /// ```
    /// use dicevm::{DocumentKind, Options};
    ///
    /// let text = "Roll `dice: d20 + @str` to hit, and `dice: 4d6 kh3` for a score.";
    /// let found = Options::new().input("str", 3).check(text, DocumentKind::Markdown);
    /// assert_eq!(found.len(), 1);
    /// assert_eq!(found[0].code(), "misplaced-modifier");
    /// assert!(found[0].fixes().next().unwrap().apply(text).contains("`dice: 4d6kh3`"));
    /// ```
    pub fn check(&self, text: &str, kind: DocumentKind) -> Vec<Diagnostic> {
        let (_, mut diagnostics) =
            document::analyse(text, kind == DocumentKind::Markdown, &self.for_compiler());
        // An unknown name that has no place in the text comes from the options.
        diagnostics
            .retain(|diagnostic| diagnostic.span.is_some() || diagnostic.code != Code::UnknownName);
        diagnostics.into_iter().map(Diagnostic).collect()
    }

    /// The document with even spacing in its programs. Comments, line breaks and the meaning are
    /// kept. A document that has errors cannot be formatted. This needs the feature `documents`.
    ///
    /// ```
    /// use dicevm::{DocumentKind, Options};
    ///
    /// assert_eq!(Options::new().format("3d6>=4+ 1", DocumentKind::Program)?, "3d6>=4 + 1\n");
    /// assert!(Options::new().format("3d6 +", DocumentKind::Program).is_err());
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn format(&self, text: &str, kind: DocumentKind) -> Result<String, Error> {
        format::formatted(text, kind == DocumentKind::Markdown, &self.for_compiler())
            .map_err(|errors| Error::new(&text.into(), errors))
    }
}
