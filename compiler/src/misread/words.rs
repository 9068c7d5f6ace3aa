//! Rules that are written out in English after a roll.

use super::scan::{Site, is_digit, number, skip_word, word};
use crate::Diagnostic;
use crate::diagnostic::quote;

/// `1d20+5 adv`, `1d20dis` and `advantage 1d20`.
pub(super) fn advantage(site: &Site<'_>) -> Option<Diagnostic> {
    const WORDS: [&str; 5] = ["adv", "advantage", "dis", "disadv", "disadvantage"];
    // In `1d20dis`, the error may lie inside the word.
    let before = site.before().trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let words = &site.line[before.len()..];
    let unbracketed = words.strip_prefix('(');
    let (found, mut after) =
        word(skip_word(unbracketed.unwrap_or(words), &["with", "at"]), &WORDS)?;
    if unbracketed.is_some() {
        after = after.strip_prefix(')')?;
    }
    let is_alone = |&(at, _): &(usize, &str)| {
        let count = site.line[..at].strip_suffix('1').unwrap_or(&site.line[..at]);
        !count.ends_with(|c: char| c.is_alphanumeric() || c == ')')
            && !site.line[at + "d20".len()..].starts_with(is_digit)
    };
    let (at, _) =
        site.line.match_indices("d20").chain(site.line.match_indices("D20")).find(is_alone)?;
    let d20 = site.span(at - usize::from(site.line[..at].ends_with('1')), at + "d20".len());
    let two = if found.starts_with("adv") { "2d20kh1" } else { "2d20kl1" };
    let span = site.between(words, after);
    let edits = match d20.end <= span.start {
        true => [(d20, two), (site.between(&site.line[before.trim_end().len()..], after), "")],
        false => [(site.between(words, after.trim_start()), ""), (d20, two)],
    };
    let message = format!("{} is written as two dice, of which one is kept", quote(found));
    Some(site.explained(span, message).fix("keep one of two", &edits))
}

/// `1d20+5 vs 15`, `1d20+5 DC15` and `1d20 against AC 12`.
pub(super) fn target(site: &Site<'_>) -> Option<Diagnostic> {
    let versus = skip_word(site.rest(), &["vs", "versus", "against"]);
    let after_dot = versus.strip_prefix('.').filter(|_| versus.len() < site.rest().len());
    let named = skip_word(after_dot.unwrap_or(versus), &["dc", "ac", "tn", "target"]);
    let figure = named.trim_start_matches([' ', ':']);
    if named.len() == site.rest().len() || !figure.starts_with(|c: char| is_digit(c) || c == '@') {
        return None;
    }
    let words = site.between(&site.line[site.before().trim_end().len()..], figure);
    let mut tests = [("to meet or beat it", " >= "), ("to roll under it", " <= ")];
    // Games that use percentile dice roll under their target.
    if ["d100", "D100", "d%"].iter().any(|die| site.before().contains(die)) {
        tests.reverse();
    }
    let explained =
        site.explained(site.between(site.rest(), named), "a target is written as a comparison");
    Some(
        tests
            .iter()
            .fold(explained, |explained, (title, test)| explained.fix(*title, &[(words, test)])),
    )
}

/// `4d6 drop lowest`, `4d6, keep the best 3`, `2d6 reroll 1s` and `3d6 exploding`.
pub(super) fn modifier(site: &Site<'_>) -> Option<Diagnostic> {
    let words = site.rest().trim_start_matches([',', ' ']);
    let (mut modifiers, mut after) = one_modifier(words)?;
    while let Some((more, rest)) =
        one_modifier(skip_word(after.trim_start_matches(','), &["and", "then"]))
    {
        (modifiers, after) = (modifiers + &more, rest);
    }
    let term = site.before().trim_end();
    let explained = site.explained(
        site.between(words, after),
        "a modifier is written in letters that touch its dice",
    );
    let replaced = site.between(&site.line[term.len()..], after);
    Some(explained.fix(format!("use `{modifiers}`"), &[(replaced, &modifiers)]))
}

/// The modifier that some words stand for, and the text after them.
fn one_modifier(text: &str) -> Option<(String, &str)> {
    const VERBS: [&str; 10] = [
        "keep",
        "keeping",
        "take",
        "drop",
        "dropping",
        "discard",
        "reroll",
        "rerolling",
        "explode",
        "exploding",
    ];
    let (verb, rest) = word(text, &VERBS)?;
    let rest = skip_word(rest, &["the", "on", "any", "all"]);
    if verb.starts_with("explod") {
        let (point, rest) =
            face(rest).map_or((String::new(), rest), |(face, rest)| (format!("={face}"), rest));
        return Some((format!("!{point}"), rest));
    }
    if verb.starts_with("reroll") {
        let (face, rest) = face(rest)?;
        let once = word(rest, &["once"]);
        return Some(
            once.map_or((format!("r{face}"), rest), |(_, rest)| (format!("ro{face}"), rest)),
        );
    }
    let (early, rest) = count(rest).map_or((None, rest), |(count, rest)| (Some(count), rest));
    let (end, rest) = word(rest, &["highest", "high", "best", "top", "lowest", "low", "worst"])?;
    let (late, rest) = count(rest).map_or((None, rest), |(count, rest)| (Some(count), rest));
    let verb = if verb.starts_with('d') { 'd' } else { 'k' };
    let end = if end.starts_with(['l', 'w']) { 'l' } else { 'h' };
    let rest = skip_word(rest, &["die", "dice", "roll", "rolls", "result", "results"]);
    Some((format!("{verb}{end}{}", early.or(late).unwrap_or(1)), rest))
}

/// A number in digits or as a small word, and the text after it.
fn count(text: &str) -> Option<(i64, &str)> {
    const WORDS: [&str; 5] = ["one", "two", "three", "four", "five"];
    number(text.trim_start()).or_else(|| {
        let (found, rest) = word(text, &WORDS)?;
        Some(((1..).zip(WORDS).find(|&(_, word)| word == found)?.0, rest))
    })
}

/// `1`, `1s` or `ones`, and the text after it.
fn face(text: &str) -> Option<(i64, &str)> {
    let in_digits =
        number(text.trim_start()).map(|(face, rest)| (face, rest.trim_start_matches(['\'', 's'])));
    in_digits.or_else(|| word(text, &["ones"]).map(|(_, rest)| (1, rest)))
}
