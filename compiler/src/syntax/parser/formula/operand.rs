//! The operands of a formula other than dice: numbers, brackets, groups, calls and inline rolls.

use super::lexer::{self, Piece, leading};
use super::{Read, Reader};
use crate::syntax::parser::operand::wrong_argument_count;
use crate::syntax::{Class, ExprId, ExprKind};
use crate::{Code, Diagnostic, Span};

/// The word at the start of a text, if a `(` touches it.
pub(super) fn called_word(text: &str) -> Option<&str> {
    let word = leading(text, |c| c.is_ascii_alphanumeric() || c == '_');
    (!word.is_empty() && text[word.len()..].starts_with('(')).then_some(word)
}

impl Reader<'_, '_> {
    pub fn operand(&mut self) -> Read<ExprId> {
        if let Some(refusal) = self.chat_only() {
            return Err(refusal.into());
        }
        let rest = self.rest();
        let value = match self.peek().0 {
            Piece::Number => self.number(),
            Piece::OpenParen if self.tool.sets => self.nested(Self::set)?,
            Piece::OpenParen => self.paren()?,
            Piece::OpenBrace if !self.tool.sets => return self.nested(Self::group),
            Piece::OpenInline if self.tool.inline_rolls => self.inline_roll()?,
            Piece::At | Piece::Attribute | Piece::Prompt => self.reference()?,
            Piece::Letter if self.starts_die(rest) => return self.term(None),
            Piece::Letter if called_word(rest).is_some() => self.nested(Self::call)?,
            _ => return Err(self.missing_operand().into()),
        };
        if self.rest().starts_with(['d', 'D']) && !self.at_modifier_of_set(value) {
            return self.term(Some(value));
        }
        self.ignored_criticals()?;
        Ok(value)
    }

    pub fn at_operand(&mut self) -> bool {
        let rest = self.rest();
        self.starts_operand(rest.trim_start_matches('('))
    }

    /// Whether a text starts with a number, a die or a call of a known function.
    pub fn starts_operand(&self, text: &str) -> bool {
        lexer::piece(text).0 == Piece::Number
            || (self.starts_die(text) && !text[1..].starts_with(char::is_alphabetic))
            || called_word(text).is_some_and(|word| self.tool.function(word).is_some())
    }

    fn number(&mut self) -> ExprId {
        let (rest, (_, mut len)) = (self.rest(), self.peek());
        let exponent = rest[len..].strip_prefix(['e', 'E']).filter(|_| self.tool.exponents);
        let exponent = exponent.map_or("", |digits| leading(digits, |c| c.is_ascii_digit()));
        if !exponent.is_empty() {
            len += "e".len() + exponent.len();
        }
        let span = self.eat(len, Class::Number);
        match rest[..len].parse::<f64>() {
            // Written out in full, it is whole if it can be, and out of range as any number is.
            Ok(real) if !exponent.is_empty() => self.parser.literal(&real.to_string(), false, span),
            _ => self.parser.literal(&rest[..len], false, span),
        }
    }

    pub fn paren(&mut self) -> Read<ExprId> {
        self.nested(|this| {
            let opener = this.take(Class::Open);
            let inner = this.expression()?;
            this.close(opener, Piece::CloseParen)?;
            Ok(this.add(opener, ExprKind::Paren(inner)))
        })
    }

    pub fn inline_roll(&mut self) -> Read<ExprId> {
        self.nested(|this| {
            let opener = this.take(Class::Open);
            let inner = this.expression()?;
            this.close_inline(opener, inner)?;
            let id = this.add(opener, ExprKind::Inline(inner));
            this.inline_rolls.push(id);
            Ok(id)
        })
    }

    pub fn close(&mut self, opener: Span, closer: Piece) -> Read<()> {
        if !self.at(closer) {
            return Err(self.not_closed(opener, closer).into());
        }
        self.take(Class::Close);
        Ok(())
    }

    /// Reads from an opening bracket through its closer. Also says whether there was any comma.
    pub fn list(&mut self, closer: Piece) -> Read<(Vec<ExprId>, bool)> {
        let opener = self.take(Class::Open);
        let (mut items, mut has_comma) = (Vec::new(), false);
        loop {
            self.skip_space();
            if self.at(closer) && (items.is_empty() || self.tool.sets) {
                break;
            }
            items.push(self.expression()?);
            if !self.at(Piece::Comma) {
                break;
            }
            self.take(Class::Comma);
            has_comma = true;
        }
        self.close(opener, closer)?;
        Ok((items, has_comma))
    }

    fn group(&mut self) -> Read<ExprId> {
        let start = self.ahead(0);
        let (members, _) = self.list(Piece::CloseBrace)?;
        if members.is_empty() {
            let empty = Diagnostic::new(
                Code::MissingOperand,
                start.to(self.previous()),
                "this group is empty",
            );
            return Err(empty
                .hint("a group holds one or more rolls, as in `{2d6, 1d12}kh1`")
                .into());
        }
        let modifiers = self.modifiers(None)?;
        let group = self.add(start, ExprKind::Group { members, modifiers });
        self.ignored_criticals()?;
        Ok(group)
    }

    /// Parentheses, in a tool where they are a group if they hold a comma.
    fn set(&mut self) -> Read<ExprId> {
        let start = self.ahead(0);
        let (mut members, has_comma) = self.list(Piece::CloseParen)?;
        if members.is_empty() {
            members.push(self.add(start, ExprKind::Integer(0)));
        }
        let is_plain = !has_comma && !self.at_modifier_of_set(members[0]);
        if is_plain {
            return Ok(self.add(start, ExprKind::Paren(members[0])));
        }
        // Modifiers reach through plain parentheses, to the dice or the members inside.
        let inner = self.parser.tree.unbracketed(members[0]);
        let has_entries = matches!(self.kind_of(inner), ExprKind::Dice(_) | ExprKind::Group { .. });
        let (first_expr, modifiers) = (self.parser.tree.exprs.len(), self.modifiers(None)?);
        if has_comma || !has_entries {
            return Ok(self.add(start, ExprKind::Group { members, modifiers }));
        }
        // It moves after the modifiers' numbers, since children come before their parents. The
        // parentheses that held it are left with no parent, as errors that no editor describes.
        let exprs = &mut self.parser.tree.exprs[inner.0 as usize..first_expr];
        let description = exprs[0].description;
        let mut kind = std::mem::replace(&mut exprs[0].kind, ExprKind::Error(Vec::new()));
        exprs.iter_mut().for_each(|expr| expr.kind = ExprKind::Error(Vec::new()));
        match &mut kind {
            ExprKind::Dice(dice) => self.append_modifiers(&mut dice.modifiers, modifiers)?,
            ExprKind::Group { modifiers: own, .. } => self.append_modifiers(own, modifiers)?,
            _ => unreachable!("it has entries"),
        }
        let id = self.add(start, kind);
        self.parser.tree.exprs[id.0 as usize].description = description;
        Ok(id)
    }

    /// After the `)` of a set, letters are its modifiers. Only `(@n)d6` starts a term.
    fn at_modifier_of_set(&mut self, inner: ExprId) -> bool {
        let is_name =
            matches!(self.kind_of(self.parser.tree.unbracketed(inner)), ExprKind::Name { .. });
        let rest = self.rest();
        self.tool.sets
            && self.text(self.previous()) == ")"
            && rest.starts_with(|c: char| c.is_alphabetic() || c == '!')
            && !rest.starts_with("!=")
            && !(is_name && rest.starts_with('d'))
    }

    fn call(&mut self) -> Read<ExprId> {
        let word = called_word(self.rest()).expect("the caller has looked");
        let function = self.tool.function(word).ok_or_else(|| self.unknown_function(word))?;
        let name = self.eat(word.len(), Class::Function);
        let (arguments, _) = self.list(Piece::CloseParen)?;
        if !function.arity().contains(&arguments.len()) {
            let call = name.to(self.previous());
            return Err(wrong_argument_count(function, arguments.len(), call).into());
        }
        Ok(self.add(name, ExprKind::Call { function, arguments }))
    }
}
