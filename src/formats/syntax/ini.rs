//! `[section]` headings and `key = value` lines, as fields with dotted keys.

use super::fields::{Field, Fields};
use super::wrapping::unwrap;

pub fn parse(text: &str) -> Fields {
    const LONGEST_SECTION: usize = 100;
    let (mut fields, mut section) = (Fields::default(), String::new());
    for (content, line) in unwrap(text).text.lines().zip(1..) {
        let (content, comment) = content.split_once(['#', ';']).unwrap_or((content, ""));
        fields.add_comment(comment);
        let heading = content.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        if let Some(name) = heading.filter(|name| name.len() <= LONGEST_SECTION) {
            section = format!("{}.", name.trim());
        } else if let Some((key, value)) = content.split_once('=') {
            let (key, value) = (format!("{section}{}", key.trim()), value.trim());
            let mut field = Field::new(&key, value.trim_matches(['"', '\'']), line);
            field.is_quoted = value.starts_with(['"', '\'']);
            fields.list.push(field);
        } else {
            fields.add_other_line(content, line);
        }
    }
    fields
}
