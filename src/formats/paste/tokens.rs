//! Splits free text into words, numbers and punctuation.

use crate::error::Result;
use crate::formats::labels::is_in;
use crate::formats::text::{MAX_ITEMS, too_many_items};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// A number keeps whatever is attached to it, so that `1e6x` stays whole and `1.2.3` fails to
    /// parse.
    Number,
    /// Punctuation, or the end of a line.
    Mark(char),
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// Its offset in the text, in bytes.
    pub start: usize,
    pub line: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_one_of(&self, marks: &str) -> bool {
        matches!(self.kind, TokenKind::Mark(mark) if marks.contains(mark))
    }
}

/// The tokens of a text, with ways to look ahead by index.
pub struct Tokens<'a> {
    text: &'a str,
    list: Vec<Token<'a>>,
}

impl<'a> std::ops::Deref for Tokens<'a> {
    type Target = [Token<'a>];

    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

impl<'a> Tokens<'a> {
    /// The text must be in plain characters.
    pub fn of(text: &'a str) -> Result<Self> {
        Ok(Self { text, list: split(text)? })
    }

    pub fn is_on_line_of_numbers(&self, at: usize) -> bool {
        const REACH: usize = 16;
        let nearby = &self.list[at.saturating_sub(REACH)..self.list.len().min(at + REACH)];
        nearby.iter().all(|token| token.line != self.list[at].line || token.kind != TokenKind::Word)
    }

    /// The index of the next token that is not one of `marks`, within a few tokens.
    pub fn skip(&self, from: usize, marks: &str) -> usize {
        const REACH: usize = 8;
        (from..from + REACH)
            .find(|&at| !self.is_mark(at, marks))
            .unwrap_or(from + REACH)
            .min(self.list.len())
    }

    /// The index of the next token, if after any of `marks` it is a number.
    pub fn number_from(&self, from: usize, marks: &str) -> Option<usize> {
        let at = self.skip(from, marks);
        self.list.get(at).filter(|token| token.kind == TokenKind::Number).map(|_| at)
    }

    pub fn is_mark(&self, at: usize, marks: &str) -> bool {
        self.list.get(at).is_some_and(|token| token.is_one_of(marks))
    }

    pub fn is_word(&self, at: usize, words: &str) -> bool {
        self.list.get(at).is_some_and(|token| is_in(words, token.text))
    }

    pub fn between(&self, first: usize, last: usize) -> &'a str {
        &self.text[self.list[first].start..self.list[last].end()]
    }
}

fn split(text: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut line = 1;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let (kind, after) = match after_number(rest) {
            Some(after) => (TokenKind::Number, after),
            // The i of `i0.5` stands alone.
            None if first == 'i' && starts_with_digit(&rest[1..]) => (TokenKind::Word, &rest[1..]),
            None if first.is_alphabetic() => (TokenKind::Word, rest.trim_start_matches(is_in_word)),
            None => (TokenKind::Mark(first), &rest[first.len_utf8()..]),
        };
        let length = rest.len() - after.len();
        if first != ' ' {
            tokens.push(Token { kind, text: &rest[..length], start, line });
        }
        if tokens.len() > MAX_ITEMS {
            return Err(too_many_items());
        }
        start += length;
        line += usize::from(first == '\n');
    }
    Ok(tokens)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn after_digits(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_')
}

/// The text after the number that it starts with, if it does.
fn after_number(text: &str) -> Option<&str> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let rest = match starts_with_digit(unsigned.strip_prefix('.').unwrap_or(unsigned)) {
        true => after_mantissa(unsigned),
        // A zoom may be only an exponent, as in `e214`.
        false => text
            .starts_with(['e', 'E'])
            .then_some(text)
            .filter(|text| after_exponent(text).is_some())?,
    };
    let rest = after_exponent(rest).unwrap_or(rest);
    let mut rest = rest.trim_start_matches(|c| is_in_word(c) || "×°%".contains(c));
    while let Some(more) = rest.strip_prefix(['.', '^']).filter(|more| starts_with_digit(more)) {
        rest = more.trim_start_matches(is_in_word);
    }
    // A sign after the digits must not be lost.
    Some(
        rest.strip_prefix('-')
            .filter(|tail| tail.is_empty() || tail.starts_with('\n'))
            .unwrap_or(rest),
    )
}

fn after_mantissa(text: &str) -> &str {
    let mut rest = after_digits(text);
    // Thousands, decimal commas, fractions, dates and times stay whole. `0,0.5` and `0-1i` do not.
    while let Some(next) =
        rest.strip_prefix([',', '\'', '/', ':', '-']).filter(|tail| starts_with_digit(tail))
    {
        let after = after_digits(next);
        let has_point = after.strip_prefix('.').is_some_and(starts_with_digit);
        let is_group = rest.starts_with(',') && next.len() - after.len() == 3;
        if has_point && !is_group || rest.starts_with('-') && after.starts_with(['i', 'j']) {
            return rest;
        }
        rest = after;
    }
    let is_fraction = |tail: &&str| {
        starts_with_digit(tail) || tail.starts_with(['e', 'E']) && after_exponent(tail).is_some()
    };
    rest.strip_prefix('.').filter(is_fraction).map_or(rest, after_digits)
}

/// The text after the exponent that it starts with: `e-5`, ` E5`, `e.5`, ` × 10^5` and `^5`.
fn after_exponent(text: &str) -> Option<&str> {
    let trimmed = text.trim_start_matches(' ');
    if let Some(power) = trimmed.strip_prefix(['e', 'E']) {
        let power = power.strip_prefix(['.', '+', '-', ' ']).unwrap_or(power);
        return starts_with_digit(power).then(|| after_digits(power));
    }
    let times_ten =
        trimmed.strip_prefix(['x', '×', '*', '·']).map(|tail| tail.trim_start_matches(' '));
    let base = times_ten.and_then(|tail| tail.strip_prefix("10")).unwrap_or(text);
    let power = base.strip_prefix('^').or_else(|| base.strip_prefix("**"))?;
    let bracketed = power.strip_prefix(['(', '{']);
    let power = bracketed.unwrap_or(power);
    let digits = power.strip_prefix(['+', '-']).unwrap_or(power);
    let rest = starts_with_digit(digits).then(|| after_mantissa(digits))?;
    Some(bracketed.and_then(|_| rest.strip_prefix([')', '}'])).unwrap_or(rest))
}
