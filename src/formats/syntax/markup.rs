//! Removes what mail, forums and Markdown put around text. Each line keeps its number.

use crate::formats::labels::role_of;
use crate::formats::number::starts_as_number;
use crate::formats::text::plain_characters;

const TAGS: &str = "b blockquote br code div em font h1 h2 h3 i li ol p pre quote size span strong \
    table tbody td th thead tr tt u ul url";
const ENTITIES: [(&str, &str); 7] = [
    ("&minus;", "-"),
    ("&nbsp;", " "),
    ("&quot;", "\""),
    ("&times;", "×"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
];

/// Without a reply's `>` marks, code fences, BBCode or HTML tags, and a terminal's colour codes.
/// Safe for any file's text.
pub fn unquoted(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut continues_unquoted_line = false;
    for line in without_tags(&without_colour_codes(text)).lines() {
        // A Fractint palette may be wrapped just before a `>` of its own.
        let is_quoted = line.trim_start().starts_with('>') && !continues_unquoted_line;
        let is_mark = |c: char| c == '>' || c.is_whitespace();
        let content = if is_quoted { line.trim_start_matches(is_mark) } else { line };
        let fenced = ["```", "~~~"].iter().find_map(|fence| content.trim().strip_prefix(fence));
        let is_fence = fenced.is_some_and(|language| language.chars().all(char::is_alphanumeric));
        plain.extend([if is_fence { "" } else { content }, "\n"]);
        continues_unquoted_line = !is_quoted && line.trim_end().ends_with('\\');
    }
    plain
}

fn without_colour_codes(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let first = parts.next();
    let rest = parts.map(|part| {
        let after_numbers = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        after_numbers.strip_prefix('m').unwrap_or(part)
    });
    first.into_iter().chain(rest).collect()
}

fn without_tags(text: &str) -> String {
    const MAX_TAG_BYTES: usize = 200;
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['<', '[']) {
        plain.push_str(&rest[..start]);
        let (bracket, inside) = rest[start..].split_at(1);
        let close = if bracket == "<" { '>' } else { ']' };
        let nearby = &inside[..inside.floor_char_boundary(MAX_TAG_BYTES)];
        let tag = nearby.split_once(close).map(|(tag, _)| tag).filter(|tag| is_tag(tag));
        plain.push_str(if tag.is_some() { " " } else { bracket });
        rest = &inside[tag.map_or(0, |tag| tag.len() + 1)..];
    }
    plain.push_str(rest);
    ENTITIES.iter().fold(plain, |plain, (entity, character)| plain.replace(entity, character))
}

fn is_tag(tag: &str) -> bool {
    let name = tag.trim_matches('/').split([' ', '=']).next().unwrap_or_default();
    !tag.contains('\n') && TAGS.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

/// Without Markdown's bullets and emphasis, and with each row of a table as `label = value` pairs.
pub fn unstyled(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut heading: Option<(char, Vec<String>)> = None;
    for line in text.lines() {
        let is_rule =
            line.contains("--") && line.chars().all(|c| c.is_whitespace() || "|:-+=".contains(c));
        let labels = heading.as_ref().and_then(|(mark, labels)| {
            let values = cells(line, *mark);
            (values.len() == labels.len()).then(|| labels.iter().zip(values))
        });
        if is_rule {
        } else if let Some(pairs) = labels {
            for (label, value) in pairs.filter(|(_, value)| !value.is_empty()) {
                plain.extend([label, " = ", &value, "; "]);
            }
        } else if let Some(found) = column_labels(line) {
            heading = Some(found);
        } else if let Some(pair) = labelled_row(line) {
            plain.push_str(&pair);
        } else {
            plain.push_str(&without_emphasis(without_bullet(line)));
        }
        plain.push('\n');
    }
    plain
}

/// The separator and the labels, if the line heads the columns of a table of coordinates.
fn column_labels(line: &str) -> Option<(char, Vec<String>)> {
    const MAX_HEADING_BYTES: usize = 300;
    if line.len() > MAX_HEADING_BYTES || line.contains('=') {
        return None;
    }
    let mark = ['|', '\t', ';', ','].into_iter().find(|mark| line.contains(*mark))?;
    let labels = cells(line, mark);
    let known = labels.iter().filter(|label| role_of(label).is_some()).count();
    let has_values = labels.iter().any(|label| label.split(' ').any(starts_as_number));
    (known >= 2 && 2 * known >= labels.len() && !has_values).then_some((mark, labels))
}

/// A row as `label = value`, if its table has its labels in the first column.
fn labelled_row(line: &str) -> Option<String> {
    let cells = line.contains('|').then(|| cells(line, '|'))?;
    let label = cells[0].trim_end_matches([':', '=']);
    let values = &cells[1..];
    let is_label = !label.contains([':', '=']) && !label.split(' ').any(starts_as_number);
    (is_label && !values.is_empty()).then(|| format!("{label} = {}", values.join(" | ")))
}

fn cells(line: &str, mark: char) -> Vec<String> {
    let cells = line.trim().trim_matches('|').split(mark);
    cells.map(|cell| without_emphasis(cell).trim_matches([' ', '"']).to_owned()).collect()
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim_start();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_number =
        numbered.strip_prefix(['.', ')']).filter(|_| line.len() - numbered.len() <= 2);
    let after_bullet = line.strip_prefix(['-', '*', '+', '•']).or(after_number);
    // Before a number, the mark may be its sign or its whole part.
    after_bullet.filter(|rest| rest.starts_with(' ') && !starts_as_number(rest)).unwrap_or(line)
}

/// Without Markdown's emphasis. Stars between two digits are a power or a product, and stay.
fn without_emphasis(text: &str) -> String {
    let text =
        plain_characters(text).replace(['`', '$'], "").replace("__", "").replace("\\times", "×");
    let mut plain = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some(start) = rest.find('*') {
        let before = &rest[..start];
        let after = rest[start..].trim_start_matches('*');
        let is_operator = before.trim_end().ends_with(|c: char| c.is_ascii_digit() || c == 'z')
            && starts_as_number(after);
        plain.push_str(if is_operator { &rest[..rest.len() - after.len()] } else { before });
        rest = after;
    }
    plain + rest
}
