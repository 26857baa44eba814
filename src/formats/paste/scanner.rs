//! Pairs each number and setting in free text with its label. None is passed over.

use super::groups::GROUP_DIGITS;
use super::tokens::{Token, TokenKind, Tokens};
use crate::error::{Error, FormatError, Result};
use crate::formats::labels::{
    Role, clear_role, exact_role, is_about_something_else, is_in, is_plain_word, is_remark, role_of,
};
use crate::formats::number::MULTIPLIERS;
use crate::formats::syntax::fields::{Field, IN_PROSE, UNLABELLED, line_error};
use crate::formats::text::{excerpt, words};

/// The key of an unlabelled number after a centre, as in `a + bi @ r`.
pub const AFTER_CENTRE: &str = "scale";

const SEPARATORS: &str = ":=≈→∈";
/// These end a label.
const CLAUSE_ENDS: &str = ",;|/!?{}&#\n";
/// These may stand between a label and its value.
const PADDING: &str = "\"'([~≈=>";
const UNITS: &str = "° % rad radians deg degrees";
const MAX_GROUP_DIGITS: usize = *GROUP_DIGITS.end();

#[derive(Default)]
pub struct Scan {
    pub fields: Vec<Field>,
    /// The first place that can be read in two ways.
    pub doubt: Option<Ambiguity>,
}

/// Text that can be read in two ways. It is an error only if the text is taken for a paste.
pub struct Ambiguity {
    line: usize,
    text: String,
    cause: fn(String) -> FormatError,
}

impl Ambiguity {
    pub fn new(line: usize, text: &str, cause: fn(String) -> FormatError) -> Self {
        Self { line, text: excerpt(text), cause }
    }

    pub fn error(&self) -> Error {
        line_error(self.line, (self.cause)(self.text.clone()))
    }
}

/// Finds the fields of a text, which must be in plain characters.
pub fn scan(text: &str) -> Result<Scan> {
    let tokens = Tokens::of(text)?;
    let mut scanner = Scanner { text, tokens, at: 0, label: None, found: Scan::default() };
    while let Some(&token) = scanner.tokens.get(scanner.at) {
        scanner.step(token);
    }
    Ok(scanner.found)
}

/// The words before a value.
#[derive(Clone, Copy)]
struct Label<'a> {
    text: &'a str,
    start: usize,
    separator: Option<char>,
}

struct Scanner<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    /// The index of the current token.
    at: usize,
    label: Option<Label<'a>>,
    found: Scan,
}

impl<'a> Scanner<'a> {
    fn step(&mut self, token: Token<'a>) {
        if token.kind == TokenKind::Number {
            return self.number(token);
        }
        self.at += 1;
        if token.kind == TokenKind::Word {
            self.word(token);
        } else if token.is_one_of(SEPARATORS) {
            self.separator(token);
        } else if token.is_one_of("@") {
            self.expect_scale(token.end());
        } else if token.is_one_of("\n") {
            // Text copied from a dialog has each value under its label.
            let is_above_number = self.tokens.number_from(self.at, "\n").is_some();
            self.label =
                self.label.filter(|label| is_above_number && exact_role(label.text).is_some());
        } else if token.is_one_of(CLAUSE_ENDS) || self.text[token.start..].starts_with(". ") {
            self.label = None;
        }
    }

    fn expect_scale(&mut self, start: usize) {
        self.label = Some(Label { text: AFTER_CENTRE, start, separator: Some('@') });
    }

    fn word(&mut self, token: Token) {
        let start = self.label.map_or(token.start, |label| label.start);
        self.label = Some(Label { text: &self.text[start..token.end()], start, separator: None });
        // People write no such words as `F075` or `fractal_gen`. One that is a key is kept as that.
        let is_identifier = token.text.contains(|c: char| c == '_' || c.is_ascii_digit());
        let is_key = self.tokens.is_mark(self.tokens.skip(self.at, "\"'"), SEPARATORS);
        if is_identifier && !is_key && exact_role(token.text).is_none() {
            self.push(IN_PROSE, token.text, token.line);
        }
    }

    fn separator(&mut self, token: Token) {
        let Some(label) = self.label.take() else { return };
        let mut next = self.tokens.skip(self.at, PADDING);
        next += usize::from(self.tokens.is_word(next, "about approx approximately around"));
        let is_signed = self.tokens.is_mark(next, "+-×");
        if self.tokens.number_from(next + usize::from(is_signed), "\n[(\"").is_some() {
            self.at = next;
            self.label = Some(Label { separator: token.text.chars().next(), ..label });
            return;
        }
        let role = role_of(label.text);
        if role == Some(Role::Formula) {
            next = self.tokens.skip(next, "\n");
        }
        let end = self.end_of_words(next);
        let is_setting = match role {
            Some(role) => role != Role::Centre && end > next,
            None if is_remark(label.text) => {
                end > next && self.tokens[next..end].iter().all(|word| role_of(word.text).is_none())
            }
            None => token.is_one_of("=") || self.is_terse(label, next..end),
        };
        if is_setting {
            let value = if end > next { self.tokens.between(next, end - 1) } else { "" };
            self.push(label.text, value.trim_end_matches([' ', '"', '\'', '.', '}']), token.line);
            self.at = end;
        }
    }

    /// Where a value in words ends: at the end of its clause, or at the next label or coordinate.
    fn end_of_words(&self, start: usize) -> usize {
        let is_in_value = |at: &usize| {
            let token = self.tokens[*at];
            let is_coordinate = token.kind == TokenKind::Number && token.text.contains('.');
            // A formula may be written `z = z^2 + c`.
            let is_label = self.tokens.is_mark(at + 1, SEPARATORS) && token.text != "z";
            token.is_one_of("=") || !(token.is_one_of(",;\n") || is_coordinate || is_label)
        };
        (start..self.tokens.len()).find(|at| !is_in_value(at)).unwrap_or(self.tokens.len())
    }

    /// Whether a colon joins a key to its value, as in `Folding: both axes`. In a sentence it has
    /// more words before it, or leads up to the coordinates or to a full stop.
    fn is_terse(&self, label: Label, value: std::ops::Range<usize>) -> bool {
        const MAX_KEY_WORDS: usize = 3;
        let ends_clause = value.end == self.tokens.len() || self.tokens.is_mark(value.end, ",;\n");
        let value = &self.tokens[value];
        ends_clause
            && label.text.split(' ').nth(MAX_KEY_WORDS).is_none()
            && value.iter().any(|token| token.kind == TokenKind::Word)
            && !value.iter().any(|token| token.kind == TokenKind::Number)
            && !value.last().is_some_and(|token| token.is_one_of(".!?"))
    }

    fn number(&mut self, token: Token<'a>) {
        let first = self.at;
        let label = self.label.take();
        let name = label.map_or("", |label| label.text);
        let has_separator = label.is_some_and(|label| label.separator.is_some());
        if token.text == "2" && self.text[..token.start].ends_with("z^") {
            self.at += 1;
            return;
        }
        // A single letter is a label only before a separator, except the x and y of a centre.
        let is_axis = is_in("x y X Y", name) && token.text.contains('.');
        let is_letter = name.rsplit(' ').next().is_some_and(|word| word.len() == 1);
        let role = clear_role(name).filter(|_| has_separator || is_axis || !is_letter);
        if let Some(axis @ (Role::Re | Role::Im)) = role
            && self.range(axis)
        {
            return;
        }
        if role.is_none_or(|role| role == Role::Centre) || name == AFTER_CENTRE {
            self.doubt_groups(token);
        }
        let may_be_centre = match role {
            Some(role) => matches!(role, Role::Centre | Role::Kind) || name.ends_with('z'),
            None => label.is_none_or(|label| !self.is_unknown_key(label)),
        };
        if may_be_centre
            && !is_about_something_else(name)
            && self.centre(role == Some(Role::Centre), has_separator)
        {
            return;
        }
        let is_bare = role.is_none() && self.tokens.is_on_line_of_numbers(first);
        let is_coordinate = is_bare || matches!(role, Some(Role::Re | Role::Im));
        let sign = self.detached_sign(first, has_separator, is_coordinate);
        let last = if role.is_some() { self.last_of_groups(first) } else { first };
        let last = last + usize::from(self.is_unit(last + 1));
        self.at = last + 1;
        let value = format!("{sign}{}", self.tokens.between(first, last));
        let key = if role.is_some() || has_separator {
            name
        } else if name.to_ascii_lowercase().ends_with("period") {
            "period"
        } else if self.is_label_after(self.at) {
            self.at += 1;
            self.tokens[last + 1].text
        } else if value.ends_with(['x', '×']) {
            "zoom"
        } else if is_bare {
            UNLABELLED
        } else {
            IN_PROSE
        };
        self.push(key, &value, token.line);
    }

    /// Whether words with no known meaning are a key or a function, rather than a title or prose.
    fn is_unknown_key(&self, label: Label) -> bool {
        let last = words(label.text.rsplit(' ').next().unwrap_or_default());
        let is_call = self.text[label.start + label.text.len()..].starts_with('(');
        let is_symbol = |word: &String| word.len() == 1 || word.contains(char::is_numeric);
        let is_identifier = last.len() > 1 || last.iter().any(is_symbol);
        label.separator == Some('=')
            || label.separator.is_some() && is_identifier
            || is_call && !last.iter().all(|word| is_plain_word(word))
    }

    /// Without a label of its own, `0.745 310` may be one number or two.
    fn doubt_groups(&mut self, token: Token) {
        let places = token.text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let is_group = |next: &Token| {
            next.text.len() == places && next.text.bytes().all(|byte| byte.is_ascii_digit())
        };
        if GROUP_DIGITS.contains(&places)
            && self.tokens.get(self.at + 1).is_some_and(is_group)
            && !self.is_label_after(self.at + 2)
        {
            let text = self.tokens.between(self.at, self.at + 1);
            self.doubt(token.line, text, FormatError::GroupedDigits);
        }
    }

    fn doubt(&mut self, line: usize, text: &str, cause: fn(String) -> FormatError) {
        self.found.doubt.get_or_insert_with(|| Ambiguity::new(line, text, cause));
    }

    /// Reads the `[a, b]` or `a to b` of one axis.
    fn range(&mut self, axis: Role) -> bool {
        let is_bracketed = self.at > 0
            && self.tokens.is_mark(self.at - 1, "[")
            && self.tokens.is_mark(self.at + 1, ",");
        let has_end = is_bracketed || self.tokens.is_word(self.at + 1, "to");
        let Some(end) = self.tokens.number_from(self.at + 2, "").filter(|_| has_end) else {
            return false;
        };
        let keys = if axis == Role::Re { ["xmin", "xmax"] } else { ["ymin", "ymax"] };
        for (key, at) in keys.into_iter().zip([self.at, end]) {
            self.push(key, self.tokens[at].text, self.tokens[at].line);
        }
        self.at = end + 1;
        true
    }

    /// Reads `a + bi` or a pair of numbers, and the scale that may follow.
    fn centre(&mut self, is_labelled: bool, has_separator: bool) -> bool {
        let re = self.tokens[self.at];
        let complex = self.imaginary_part();
        // A word and three numbers are a program's command, whose scale is its own.
        let may_have_scale = complex.is_some()
            || is_labelled
            || has_separator
            || self.at > 0 && self.tokens.is_mark(self.at - 1, "(");
        let Some((im, end)) = complex.or_else(|| self.second_of_pair(is_labelled)) else {
            return false;
        };
        let sign = self.detached_sign(self.at, has_separator, true);
        self.push("re", &format!("{sign}{}", re.text), re.line);
        self.push("im", &im, re.line);
        self.at = end;
        if may_have_scale
            && self
                .tokens
                .number_from(end, ",;/|)]\n")
                .is_some_and(|at| !self.is_label_after(at + 1))
        {
            self.at = self.tokens.skip(end, ",;/|)]\n");
            self.expect_scale(self.tokens[self.at].start);
        }
        true
    }

    /// The `+ bi`, `+ b*i` or `+ ib` after the current number, and the index of the next token.
    fn imaginary_part(&self) -> Option<(String, usize)> {
        let after = self.tokens.skip(self.at + 1, "\n");
        let sign = self
            .tokens
            .get(after)
            .filter(|token| token.is_one_of("+-"))
            .map_or("", |token| token.text);
        let start = self.tokens.skip(after + sign.len(), "\n");
        let is_prefixed = self.tokens.is_word(start, "i j");
        let at = self.tokens.number_from(start + usize::from(is_prefixed), "*·")?;
        let number = self.tokens[at].text;
        let unit = self.tokens.skip(at + 1, "*·");
        let (digits, end) = match number.strip_suffix(['i', 'j', 'I']) {
            Some(digits) => (digits, at + 1),
            None if is_prefixed => (number, at + 1),
            None => self.tokens.is_word(unit, "i j I").then_some((number, unit + 1))?,
        };
        let unsigned = digits.trim_start_matches(['+', '-']);
        let is_negative = (sign == "-") != digits.starts_with('-');
        let is_sum = !sign.is_empty()
            || unsigned.len() < digits.len()
            || self.tokens[at].line == self.tokens[self.at].line;
        is_sum.then(|| (format!("{}{unsigned}", if is_negative { "-" } else { "" }), end))
    }

    /// With no label, two numbers are a centre only if both have a point and stand among words.
    fn second_of_pair(&self, is_labelled: bool) -> Option<(String, usize)> {
        let at =
            self.tokens.number_from(self.at + 1, if is_labelled { ",;/|\"'\n" } else { ",;" })?;
        let have_points = [self.at, at].iter().all(|&at| self.tokens[at].text.contains('.'));
        let is_bracketed = self.at > 0
            && self.tokens.is_mark(self.at - 1, "(")
            && self.tokens.is_mark(at + 1, ")");
        let is_pair =
            is_labelled || is_bracketed || have_points && !self.tokens.is_on_line_of_numbers(at);
        is_pair.then(|| (self.tokens[at].text.trim_end_matches('i').to_owned(), at + 1))
    }

    /// The minus of `Re: - 0.75`. In `Re - 0.75` the dash may only separate.
    fn detached_sign(
        &mut self,
        at: usize,
        has_separator: bool,
        is_coordinate: bool,
    ) -> &'static str {
        let token = self.tokens[at];
        if at == 0 || !self.tokens.is_mark(at - 1, "-") || token.text.starts_with('-') {
            return "";
        }
        if !has_separator && is_coordinate {
            self.doubt(token.line, token.text, FormatError::DashOrMinus);
        }
        if has_separator { "-" } else { "" }
    }

    /// The index of a number's last token. Its digits may be set in groups, as in `0.745 310 691`
    /// and `1 000 000`.
    fn last_of_groups(&mut self, first: usize) -> usize {
        let has_point = self.tokens[first].text.contains('.');
        let mut last = first;
        while let Some(next) =
            self.tokens.number_from(last + 1, "").filter(|at| !self.is_label_after(at + 1))
        {
            let group = self.tokens[last].text.rsplit(['.', '-']).next().unwrap_or_default();
            let text = self.tokens[next].text;
            let digits = text.bytes().take_while(u8::is_ascii_digit).count();
            let is_open = !self.tokens[last].text.contains(['e', 'E', '^']);
            let is_group =
                digits > 0 && !text.contains('.') && (digits == text.len() || digits > 2);
            if !is_open || !is_group || if has_point { group.len() < 3 } else { digits != 3 } {
                break;
            }
            if group.len() > MAX_GROUP_DIGITS && digits <= MAX_GROUP_DIGITS {
                self.doubt(self.tokens[next].line, text, FormatError::DigitsOrNumber);
            }
            last = next;
        }
        last
    }

    fn is_unit(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| {
            let is_multiplier = MULTIPLIERS.iter().any(|(word, _)| *word == token.text);
            (is_multiplier || is_in(UNITS, token.text)) && !self.tokens.is_mark(at + 1, SEPARATORS)
        })
    }

    /// Whether this token labels the number before it, as in "5000 iterations".
    fn is_label_after(&self, at: usize) -> bool {
        let word = self.tokens.get(at).filter(|token| token.kind == TokenKind::Word);
        word.is_some_and(|word| matches!(role_of(word.text), Some(Role::Limit | Role::Zoom)))
            && !self.tokens.is_mark(self.tokens.skip(at + 1, "\"'"), SEPARATORS)
            && self.tokens.number_from(at + 1, "").is_none()
            && !self.tokens.is_word(at + 1, "of is")
    }

    fn push(&mut self, key: &str, value: &str, line: usize) {
        self.found.fields.push(Field::new(key, value, line));
    }
}
