//! Joins numbers that were wrapped over several lines.

use crate::formats::text::plain_characters;

/// A line shorter than this was probably ended on purpose.
const SHORT_LINE: usize = 40;
/// A number with fewer characters than this fits on any line.
const SHORT_NUMBER: usize = 16;

pub struct Unwrapped {
    /// In plain characters. An empty line stands in for each joined one, so line numbers hold.
    pub text: String,
    pub doubtful_joins: Vec<DoubtfulJoin>,
}

/// A line that was joined to a short line, and so may have been a number of its own.
pub struct DoubtfulJoin {
    pub line: usize,
    pub text: String,
    /// It changed the number's magnitude, where more decimal places would only have refined it.
    pub is_significant: bool,
}

pub fn unwrap(text: &str) -> Unwrapped {
    let plain = plain_characters(text);
    let mut lines =
        plain.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()).peekable();
    let mut joined = Unwrapped { text: String::with_capacity(plain.len()), doubtful_joins: vec![] };
    let mut end = LineEnd::default();
    let mut previous = "";
    let mut current_line = 1;
    while let Some((line, number)) = lines.next() {
        if end.is_continued_by(line, previous, lines.peek().is_none()) {
            if end.length > 0 && previous.len() < SHORT_LINE && !previous.ends_with('\\') {
                let is_whole = !end.has_point && !line.contains('.');
                let is_significant = is_whole || end.has_exponent || line.contains(['e', 'E']);
                let text = line.to_owned();
                joined.doubtful_joins.push(DoubtfulJoin { line: number, text, is_significant });
            }
            joined.text.truncate(joined.text.trim_end_matches(['\\', ' ']).len());
            end = if is_digits(line) { end.extended(line) } else { LineEnd::of(line) };
        } else {
            joined.text.extend(std::iter::repeat_n('\n', number - current_line));
            end = LineEnd::of(line);
            current_line = number;
        }
        joined.text.push_str(line);
        previous = line;
    }
    joined
}

/// The value that a line ends in.
#[derive(Default)]
struct LineEnd {
    is_labelled: bool,
    is_number: bool,
    has_point: bool,
    has_exponent: bool,
    length: usize,
}

impl LineEnd {
    fn of(line: &str) -> Self {
        let label_end = line.rfind([':', '=']);
        let start = label_end.or(line.rfind([' ', ','])).map_or(0, |at| at + 1);
        let value = line[start..].trim_start_matches([' ', '"', '\'']);
        let is_labelled = label_end.is_some() && !value.contains(['#', '@']);
        Self { is_labelled, is_number: is_digits(value), ..Self::default() }.extended(value)
    }

    fn extended(self, digits: &str) -> Self {
        let has_exponent = digits.contains(['e', 'E']) && digits.ends_with(char::is_numeric);
        Self {
            has_point: self.has_point || digits.contains('.'),
            has_exponent: self.has_exponent || has_exponent,
            length: self.length + digits.len(),
            ..self
        }
    }

    fn is_continued_by(&self, line: &str, previous: &str, is_last: bool) -> bool {
        let head = line.split([' ', ',', ';', 'i', '&', '"']).next().unwrap_or_default();
        let is_rule = line.len() > 1 && line.bytes().all(|byte| byte == b'-');
        if is_rule || self.has_point && head.contains('.') {
            return false;
        }
        let is_long = previous.len() >= SHORT_LINE;
        // Such as 1e6, which is more likely a zoom than the last digits of a coordinate.
        let is_power = head.find(['e', 'E']).is_some_and(|at| (1..=2).contains(&at));
        if self.is_labelled && is_digits(line) {
            let is_unfinished =
                self.length == 0 || previous.ends_with(['\\', ',', '-', '+', 'e', 'E']);
            let is_zoom = is_power && !head.contains('-') && !head.ends_with("00");
            let is_finished = !is_long && (self.has_exponent || is_zoom);
            return is_unfinished && (self.is_number || previous.ends_with([',', '\\']))
                || self.is_number && !is_finished && self.length + line.len() >= SHORT_NUMBER;
        }
        // The rest of a one-line location: more digits, and then another label or number.
        let rest = &line[head.len()..];
        let has_more = rest.contains([':', '='])
            || !rest.contains(|c: char| c.is_alphabetic() && !"eEi".contains(c));
        let is_open = is_long && self.is_number && self.has_point && !self.has_exponent;
        let starts_with_digits = head.starts_with(|c: char| c.is_ascii_digit()) && is_digits(head);
        is_open
            && previous.ends_with(|c: char| c.is_ascii_digit())
            && starts_with_digits
            && has_more
            && !is_power
            && (!rest.is_empty() || !is_last && previous.len() >= 3 * SHORT_LINE / 2)
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| b"0123456789.eE+-, \"'\\".contains(&byte))
}
