//! `[section]` headings and `key = value` lines, as fields with dotted keys.

use super::fields::{Field, Fields};
use super::wrapping::unwrap;

pub fn parse(text: &str) -> Fields {
    const MAX_SECTION_BYTES: usize = 100;
    let mut fields = Fields::default();
    let mut section = String::new();
    for (content, line) in unwrap(text).text.lines().zip(1..) {
        let (content, comment) = content.split_once(['#', ';']).unwrap_or((content, ""));
        fields.add_comment(comment);
        let heading = content.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        if let Some(name) = heading.filter(|name| name.len() <= MAX_SECTION_BYTES) {
            section = format!("{}.", name.trim());
        } else if let Some((key, value)) = content.split_once('=') {
            let key = format!("{section}{}", key.trim());
            let value = value.trim();
            let mut field = Field::new(&key, value.trim_matches(['"', '\'']), line);
            field.is_quoted = value.starts_with(['"', '\'']);
            fields.list.push(field);
        } else {
            fields.add_other_line(content, line);
        }
    }
    fields
}
