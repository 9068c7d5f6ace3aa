//! The line editor. Its completions and its colours are those of the language server.

use std::borrow::Cow;
use std::io;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use dicevm::unstable::Sitting;
use dicevm_lsp::Document;
use dicevm_lsp::features::{self, Colour, CompletionKind};
use etcetera::BaseStrategy;
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{ColorMode, CompletionType, Config, Context, Helper};

use super::request::{self, COMMANDS};
use crate::failure::{Failure, Result};

const PROMPT: &str = "dice> ";
const MAX_HISTORY_LINES: usize = 1000;

/// A line is read again at every key, so a longer one is left plain.
const MAX_COLOURED_BYTES: usize = 4096;

pub struct Editor {
    inner: rustyline::Editor<Assistant, FileHistory>,
    /// History is a convenience, so a file that cannot be read or written is no error.
    history: Option<PathBuf>,
}

impl Editor {
    pub fn new(has_colour: bool) -> Result<Self> {
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .color_mode(if has_colour { ColorMode::Forced } else { ColorMode::Disabled })
            .auto_add_history(true)
            .max_history_size(MAX_HISTORY_LINES);
        let mut inner = config
            .and_then(|config| rustyline::Editor::with_config(config.build()))
            .map_err(failure)?;
        let history = history_file();
        if let Some(path) = &history {
            _ = inner.load_history(path);
        }
        Ok(Self { inner, history })
    }

    /// `None` at the end of the input. Ctrl-C gives an empty line.
    pub fn read_line(&mut self, sitting: &Sitting) -> Result<Option<String>> {
        self.inner.set_helper(Some(Assistant(sitting.clone())));
        let line = match self.inner.readline(PROMPT) {
            Ok(line) => line,
            Err(ReadlineError::Eof) => return Ok(None),
            Err(ReadlineError::Interrupted) => String::new(),
            // A key that is not UTF-8 spoils only its own line.
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                String::new()
            }
            Err(error) => return Err(failure(error)),
        };
        if let Some(path) = &self.history {
            _ = self.inner.append_history(path);
        }
        Ok(Some(line))
    }
}

fn failure(error: ReadlineError) -> Failure {
    Failure::Message(format!("the prompt cannot use this terminal: {error}"))
}

fn history_file() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    let folder = folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("dicevm");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}

/// Knows the sitting as it was when the line began.
struct Assistant(Sitting);

impl Assistant {
    fn document(&self, text: String) -> Document {
        Document::new("", text, false, self.0.options())
    }

    /// Each completion at the end of a line, and the offset at which it starts.
    fn completions(&self, line: &str) -> Vec<(usize, String)> {
        let (words, start) = request::split(line);
        let (notation, typed) = (&line[start..], line.trim_start());
        let mut found = Vec::new();
        let commands =
            COMMANDS.into_iter().chain(["help", "quit"]).filter(|one| one.starts_with(typed));
        found.extend(commands.map(|command| (line.len() - typed.len(), format!("{command} "))));
        // The cursor is still in a command or a flag.
        if !words.is_empty() && notation.is_empty() && !line.ends_with(char::is_whitespace) {
            return found;
        }
        // A setting is valid only at the very top, where the preamble would be.
        let preamble = if notation.contains('@') { self.0.preamble() } else { String::new() };
        let document = self.document(format!("{preamble}{notation}"));
        for completion in features::complete(&document, document.text.len()) {
            // An editor narrows the list to what has been typed, and fills in snippets. Rustyline does not.
            let start = line.len() - completion.replaces.range().len();
            let fits = completion.text.to_lowercase().starts_with(&line[start..].to_lowercase());
            if fits && !matches!(completion.kind, CompletionKind::Snippet(_)) {
                found.push((start, completion.text));
            }
        }
        found
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let found = self.completions(&line[..cursor]);
        // Rustyline replaces one stretch of the line, whichever is chosen.
        let start = found.iter().map(|&(start, _)| start).min().unwrap_or(cursor);
        let pairs = found.into_iter().map(|(own_start, text)| Pair {
            replacement: format!("{}{text}", &line[start..own_start]),
            display: crate::terminal::one_line(&text),
        });
        Ok((start, pairs.collect()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if line.len() > MAX_COLOURED_BYTES {
            return line.into();
        }
        let (command, notation) = line.split_at(request::split(line).1);
        let bold = Style::new().bold();
        let (mut painted, mut done) = (format!("{bold}{command}{bold:#}"), 0);
        for token in features::highlights(&self.document(notation.into())) {
            let (range, style) =
                (token.span.range(), Colour::of(token.class).map(style).unwrap_or_default());
            painted += &format!(
                "{}{style}{}{style:#}",
                &notation[done..range.start],
                &notation[range.clone()]
            );
            done = range.end;
        }
        (painted + &notation[done..]).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        let dim = Style::new().dimmed();
        format!("{dim}{prompt}{dim:#}").into()
    }

    /// Any edit may change the colours of the whole line.
    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

fn style(colour: Colour) -> Style {
    match colour {
        Colour::Comment => Style::new().dimmed(),
        Colour::Quoted => AnsiColor::Green.on_default(),
        Colour::Keyword | Colour::Function => AnsiColor::Magenta.on_default(),
        Colour::Label => Style::new().bold(),
        Colour::Name => AnsiColor::Blue.on_default().bold(),
        Colour::Die => AnsiColor::Cyan.on_default().bold(),
        Colour::Modifier => AnsiColor::Yellow.on_default(),
        Colour::Number | Colour::Operator => Style::new(),
    }
}

impl Hinter for Assistant {
    type Hint = String;
}

impl Validator for Assistant {}

impl Helper for Assistant {}
