//! Joins digits that are set in groups, as in `0.745 310 691`, where they can be nothing else.

use crate::formats::labels::{Role, role_of};
use crate::formats::number::starts_as_number;

/// People set digits in groups of three to ten.
pub const GROUP_DIGITS: std::ops::RangeInclusive<usize> = 3..=10;

/// Two groups might be two numbers. But a writer who surely groups one number groups them all
/// alike, so the first sure one gives the size of the groups that are joined.
pub fn join_groups(text: &str) -> String {
    let words = Vec::from_iter(text.split_inclusive([' ', '\n']).filter(|word| *word != " "));
    let Some(size) = (0..words.len()).find_map(|at| sure_size(&words[at..])) else {
        return text.into();
    };
    let mut joined = String::with_capacity(text.len());
    let mut is_open = false;
    for (at, word) in words.iter().enumerate() {
        let digits = leading_digits(word);
        let is_group = is_open
            && (1..=size).contains(&digits)
            && !is_fraction(&word[digits..])
            && !(is_whole_group(word, digits) && is_label_after(&words[at + 1..]));
        if is_group {
            joined.pop();
        }
        joined.push_str(word);
        is_open = is_group && is_whole_group(word, size) || open_places(word) == Some(size);
    }
    joined
}

/// The size of the groups of the number that these words start with, if they surely are groups: a
/// third follows, or the second is no number of its own.
fn sure_size(words: &[&str]) -> Option<usize> {
    let size = open_places(words[0]).filter(|size| GROUP_DIGITS.contains(size))?;
    let second = words.get(1).filter(|word| leading_digits(word) == size)?;
    let third = words.get(2).copied().filter(|_| is_whole_group(second, size)).unwrap_or_default();
    let is_unit = |text: &str| text.split(|c: char| !c.is_alphabetic()).next() == Some("i");
    let has_third = leading_digits(third) == size && !is_fraction(&third[size..]);
    let is_sure =
        has_third || second.starts_with('0') || is_unit(&second[size..]) || is_unit(third);
    (is_sure && !is_fraction(&second[size..])).then_some(size)
}

/// The number of digits between a point and the space that the word ends in.
fn open_places(word: &str) -> Option<usize> {
    let (_, fraction) = word.rsplit_once('.')?;
    Some(leading_digits(fraction)).filter(|&digits| is_whole_group(fraction, digits))
}

fn is_whole_group(word: &str, size: usize) -> bool {
    leading_digits(word) == size && &word[size..] == " "
}

fn leading_digits(word: &str) -> usize {
    word.bytes().take_while(u8::is_ascii_digit).count()
}

fn is_fraction(text: &str) -> bool {
    text.strip_prefix('.').is_some_and(|rest| leading_digits(rest) > 0)
}

/// Whether these words start with a label of the number before them, as in "500 iterations".
fn is_label_after(words: &[&str]) -> bool {
    let has_value = |word: &&str| word.starts_with([':', '=']) || starts_as_number(word);
    words.first().is_some_and(|word| {
        !word.contains([':', '=']) && matches!(role_of(word), Some(Role::Limit | Role::Zoom))
    }) && !words.get(1).is_some_and(has_value)
}
