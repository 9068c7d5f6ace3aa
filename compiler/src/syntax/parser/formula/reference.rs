//! A character's attributes and a player's prompts. Each becomes the name of an input.

use super::lexer::{Piece, unpaired};
use super::{Read, Reader};
use crate::formulas::References;
use crate::syntax::lexer::{continues_name, name_length};
use crate::syntax::{Class, ExprId, ExprKind, Name, narrow};
use crate::{Code, Diagnostic, Span};

/// The length of a path such as `scale.monk.ki-points`. A `-` needs a letter after it, so that
/// `prof-1` subtracts.
fn path_length(text: &str) -> usize {
    let continues = |(at, c): &(usize, char)| {
        let after = &text[at + c.len_utf8()..];
        match c {
            '-' => after.starts_with(char::is_alphabetic),
            '.' => after.starts_with(continues_name),
            _ => continues_name(*c),
        }
    };
    text.char_indices().find(|one| !continues(one)).map_or(text.len(), |(at, _)| at)
}

/// A whole number, with any sign and spaces.
fn whole_number(text: &str) -> Option<i64> {
    text.chars().map(narrow).collect::<String>().trim().parse().ok()
}

impl<'a> Reader<'_, 'a> {
    pub fn reference(&mut self) -> Read<ExprId> {
        let name = match (self.peek().0, self.tool.references) {
            (Piece::Attribute, References::Braces) => {
                let (inside, span) = self.braces("attribute")?;
                input_name(&inside.replace('|', "."), span)?
            }
            (Piece::Prompt, References::Braces) => self.prompt()?,
            (Piece::At, references) => return self.name(references),
            _ => {
                return Err(self
                    .respelt("@{".len(), None)
                    .hint("an input is written `@name`")
                    .into());
            }
        };
        Ok(self.add(name.span, ExprKind::Name { name, arguments: None }))
    }

    fn name(&mut self, references: References) -> Read<ExprId> {
        let after = &self.rest()["@".len()..];
        let len =
            if references == References::Paths { path_length(after) } else { name_length(after) };
        let span = self.eat("@".len() + len, Class::Name);
        let name = input_name(&after[..len], span)?;
        let arguments = match self.at(Piece::OpenParen) {
            true => Some(self.nested(|this| this.list(Piece::CloseParen))?.0),
            false => None,
        };
        Ok(self.add(span, ExprKind::Name { name, arguments }))
    }

    /// Takes `@{…}` or `?{…}`, and gives what is inside, exactly as the source has it.
    fn braces(&mut self, what: &str) -> Read<(&'a str, Span)> {
        const OPENER_LEN: usize = "@{".len();
        let len = unpaired(&self.rest()[OPENER_LEN..], '{', '}');
        let len = len.ok_or_else(|| self.unclosed(what, OPENER_LEN, "}"))?;
        let inside = self.parser.cursor.span_ahead(OPENER_LEN, len).text(self.parser.source);
        Ok((inside, self.eat(OPENER_LEN + len + "}".len(), Class::Name)))
    }

    /// `?{Bonus}`, `?{Bonus|1}`, or `?{Cover|None,0|Half,2}`, whose first option is its default.
    fn prompt(&mut self) -> Read<Name> {
        let (inside, span) = self.braces("prompt")?;
        let mut depth = 0;
        // The bar in an attribute, as in `?{How much of @{target|name}?|1}`, parts no options.
        let mut parts = inside.split(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == '|' && depth == 0
        });
        let name = input_name(parts.next().unwrap_or_default(), span)?;
        let options = parts.filter(|option| !option.trim().is_empty());
        let values: Option<Vec<i64>> = options
            .map(|option| whole_number(option.split_once(',').map_or(option, |(_, value)| value)))
            .collect();
        let Some(values) = values else {
            let message = "the answers to this prompt are not all whole numbers";
            let hint = "a prompt becomes an input, which holds a whole number; write the chosen answer in its place";
            return Err(Diagnostic::new(Code::ChatSyntax, span, message).hint(hint).into());
        };
        self.parser.tree.prompts.extend(values.first().map(|&default| (name.clone(), default)));
        Ok(name)
    }
}

fn input_name(text: &str, span: Span) -> Read<Name> {
    match text.trim() {
        "" => Err(Diagnostic::new(Code::StrayCharacter, span, "this reference has no name").into()),
        name => Ok(Name { text: format!("@{name}").into(), span }),
    }
}
