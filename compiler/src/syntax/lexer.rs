//! The two logos modes: tokens in general, and the modifiers that touch a term.

use dicevm_vm::arithmetic::Compare;
use dicevm_vm::rules::End;
use logos::{Lexer, Logos};

use crate::DialectRules;

#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    #[regex(r"[ \t\x0B\x0C\u{85}\u{A0}\u{1680}\u{2000}-\u{200A}\u{2028}\u{2029}\u{202F}\u{205F}\u{3000}]+")]
    Space,
    /// Zero-width characters. They end a token, but the next one still counts as touching it.
    #[regex(r"[\u{AD}\u{200B}-\u{200F}\u{2060}\u{FEFF}]+")]
    Invisible,
    #[regex(r"[\r\n]+")]
    LineBreak,
    #[token("#", to_line_end)]
    #[token("//", to_line_end)]
    LineComment,
    /// Says whether it is closed.
    #[token("/*", |lexer| through(lexer, "*/"))]
    BlockComment(bool),
    /// Says whether it is closed.
    #[token("[", |lexer| through(lexer, "]"))]
    Description(bool),

    #[regex(r"[0-9]+(\.[0-9]+)?")]
    Number,
    #[token("@", name)]
    Name,
    /// A word has no digits, since `d6kh3` would then be one word.
    #[regex("[a-zA-Z_]", word)]
    Word,
    /// Says whether it is closed. The cursor finds its end, in the source as it was written.
    #[token("\"", |_| false)]
    Text(bool),

    #[token("+")]
    Plus,
    #[regex("[-−–]")]
    Minus,
    #[regex("[*×]")]
    Times,
    #[regex("[/÷]")]
    Slash,
    #[token("/^")]
    SlashCaret,
    #[token("%")]
    Percent,
    #[regex(r"\^|\*\*")]
    Caret,
    #[token("=", |_| Compare::Equal)]
    #[regex("!=|<>|≠", |_| Compare::NotEqual)]
    #[token("<", |_| Compare::Less)]
    #[regex("<=|≤", |_| Compare::AtMost)]
    #[token(">", |_| Compare::Greater)]
    #[regex(">=|≥", |_| Compare::AtLeast)]
    Compare(Compare),
    /// Unlike `=`, never a compare point.
    #[token("==")]
    DoubleEqual,
    #[token(">>", |_| Compare::AtLeast)]
    #[token("<<", |_| Compare::AtMost)]
    Tally(Compare),

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token("..")]
    Dots,

    /// A label and its colon. The cursor finds these where a statement can start.
    Label,
    Stray,
    End,
}

/// The standard spellings. A dialect's own are translated to these.
#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ModifierWord {
    #[regex("(?i-u)min?")]
    Min,
    #[regex("(?i-u)max")]
    Max,
    #[regex("(?i-u)!!?p?", explosion)]
    Explode(Explosion),
    #[regex("(?i-u)e")]
    Threshold,
    #[regex("(?i-u)i")]
    Implode,
    #[regex("(?i-u)[dt]?aro")]
    RollOver,
    /// Says whether it is once only.
    #[regex("(?i-u)rr?", |_| false)]
    #[regex("(?i-u)ro", |_| true)]
    Reroll(bool),
    #[regex("(?i-u)u", |_| false)]
    #[regex("(?i-u)uo", |_| true)]
    Unique(bool),
    #[regex("(?i-u)kh?", |_| End::Highest)]
    #[regex("(?i-u)kl", |_| End::Lowest)]
    Keep(End),
    #[regex("(?i-u)dl", |_| End::Lowest)]
    #[regex("(?i-u)dh", |_| End::Highest)]
    Drop(End),
    /// A lone `d`, which needs a count to be told from a die.
    #[regex("(?i-u)d")]
    DropCounted,
    #[regex("(?i-u)f")]
    Failure,
    /// A lone `c`, after which a bare number is the least critical face.
    #[regex("(?i-u)c")]
    CriticalFrom,
    #[regex("(?i-u)cs", |_| End::Highest)]
    #[regex("(?i-u)cf", |_| End::Lowest)]
    Critical(End),
    /// The end that comes first.
    #[regex("(?i-u)sa?", |_| End::Lowest)]
    #[regex("(?i-u)sd", |_| End::Highest)]
    Sort(End),
    #[regex("(?i-u)ns")]
    NoSort,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Explosion {
    pub compound: bool,
    pub penetrate: bool,
}

fn explosion(lexer: &mut Lexer<'_, ModifierWord>) -> Explosion {
    let word = lexer.slice();
    Explosion { compound: word.starts_with("!!"), penetrate: !word.ends_with('!') }
}

/// The token at the start of `text`, and its length.
pub(super) fn token(text: &str) -> (Token, usize) {
    let mut lexer = Token::lexer(text);
    match lexer.next() {
        None => (Token::End, 0),
        Some(Ok(token)) => (token, lexer.span().end),
        Some(Err(())) => match name_length(text) {
            0 => (Token::Stray, text.chars().next().map_or(0, char::len_utf8)),
            len => (Token::Word, len),
        },
    }
}

/// The modifier word at the start of `text`, and its length.
pub(super) fn modifier_word(text: &str, rules: &DialectRules) -> Option<(ModifierWord, usize)> {
    let mut longest = standard_word(text);
    for (own, standard) in rules.respellings {
        let fits = text.get(..own.len()).is_some_and(|start| start.eq_ignore_ascii_case(own));
        if fits && longest.is_none_or(|(_, len)| len <= own.len()) {
            let (word, _) = standard_word(standard).expect("a respelling is of a standard word");
            longest = Some((word, own.len()));
        }
    }
    longest
}

fn standard_word(text: &str) -> Option<(ModifierWord, usize)> {
    let mut lexer = ModifierWord::lexer(text);
    Some((lexer.next()?.ok()?, lexer.span().end))
}

/// The length of the modifier words at the start of `text`, such as `khsd`. `None` if some other
/// letter follows them, unless that is the `x` of a product.
pub(super) fn modifier_run(text: &str, rules: &DialectRules) -> Option<usize> {
    let mut len = 0;
    while text[len..].starts_with(char::is_alphabetic) {
        match modifier_word(&text[len..], rules) {
            Some((_, word)) => len += word,
            None => return text[len..].starts_with(['x', 'X']).then_some(len),
        }
    }
    Some(len)
}

/// The zero-width joiners are left out, since two names that look alike would differ by them.
pub(super) fn continues_name(c: char) -> bool {
    unicode_ident::is_xid_continue(c) && !matches!(c, '\u{200c}' | '\u{200d}')
}

fn starts_name(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

/// The length of the name at the start of `text`, which has no `@`. It is 0 if there is none.
pub(super) fn name_length(text: &str) -> usize {
    if text.starts_with(starts_name) {
        text.find(|c| !continues_name(c)).unwrap_or(text.len())
    } else {
        0
    }
}

/// The length of the label and colon at the start of `text`.
pub(super) fn label_length(text: &str) -> Option<usize> {
    if !text.starts_with(starts_name) {
        return None;
    }
    let in_label =
        |c: char| continues_name(c) || c == '-' || (c.is_whitespace() && !matches!(c, '\n' | '\r'));
    let end = text.find(|c| !in_label(c))?;
    (text[end..].starts_with(':') && !text[end..].starts_with(":=")).then_some(end + 1)
}

/// The length of the text in quotes at the start of `source`, and whether it is closed. A
/// full-width quote closes only a text that one opens.
pub(super) fn quoted_length(source: &str) -> (usize, bool) {
    let mut chars = source.char_indices();
    let opener = chars.next().map(|(_, c)| c);
    let mut is_escaped = false;
    for (at, c) in chars {
        match c {
            '\n' | '\r' => return (at, false),
            _ if !is_escaped && (c == '"' || Some(c) == opener) => {
                return (at + c.len_utf8(), true);
            }
            _ => is_escaped = !is_escaped && c == '\\',
        }
    }
    (source.len(), false)
}

pub(super) fn starts_macro(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|name| name.starts_with(char::is_alphanumeric))
}

pub(super) fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// A term takes its letters a few at a time. With no limit, the rest of a long word would be read
/// again each time, and parsing would take quadratic time.
const MAX_WORD_BYTES: usize = 64;

fn word(lexer: &mut Lexer<'_, Token>) {
    let letters = lexer.remainder().bytes().take(MAX_WORD_BYTES - 1);
    lexer.bump(letters.take_while(|&byte| byte.is_ascii_alphabetic() || byte == b'_').count());
}

fn name(lexer: &mut Lexer<'_, Token>) -> bool {
    lexer.bump(name_length(lexer.remainder()));
    lexer.slice().len() > 1
}

fn to_line_end(lexer: &mut Lexer<'_, Token>) {
    lexer.bump(line_length(lexer.remainder()));
}

/// Takes in the text through `closer`, or else all of it. Returns whether `closer` was found.
fn through(lexer: &mut Lexer<'_, Token>, closer: &str) -> bool {
    let found = lexer.remainder().find(closer);
    lexer.bump(found.map_or(lexer.remainder().len(), |at| at + closer.len()));
    found.is_some()
}
