//! Makes a view of labelled numbers, and names every number that it did not use.

use super::parts::Parts;
use super::scanner::{AFTER_CENTRE, IN_PROSE, scan};
use crate::error::Result;
use crate::formats::formula;
use crate::formats::labels::{Role, exact_role, is_in, role_of};
use crate::formats::location::Opened;
use crate::formats::number::{parse_decimal, parse_degrees, starts_as_number};
use crate::formats::syntax::fields::{Field, Fields, UNLABELLED};
use crate::formats::syntax::wrapping::unwrap;
use crate::formats::text::{excerpt, plain_characters, short_list};
use crate::view::View;

pub const FORMAT: &str = "plain coordinates";

pub struct Paste {
    /// The whole text is its prose.
    pub fields: Fields,
    warnings: Vec<String>,
}

impl Paste {
    pub fn of_text(text: &str) -> Result<Self> {
        let unwrapped = unwrap(text);
        let (code, comments) = split_comments(&unwrapped.text);
        let mut found = scan(&code)?;
        let is_coordinate =
            |field: &Field| field.key == UNLABELLED || role_of(&field.key) == Some(Role::Re);
        if found.fields.iter().any(is_coordinate) {
            // A setting that was commented out is named, and not used.
            let numbers =
                scan(&comments)?.fields.into_iter().filter(|it| starts_as_number(&it.value));
            found
                .fields
                .extend(numbers.map(|field| Field::new(IN_PROSE, &field.value, field.line)));
        } else if code != unwrapped.text {
            found = scan(&unwrapped.text)?;
        }
        if !unwrapped.doubtful_lines.is_empty() {
            let lines = unwrapped.doubtful_lines.iter().map(|&line| {
                format!(
                    "line {line} ({})",
                    excerpt(text.lines().nth(line - 1).unwrap_or_default().trim())
                )
            });
            let lines = short_list(lines.take(5));
            found.warnings.push(format!("taken for more digits of the line above: {lines}"));
        }
        if text.matches('{').count() > text.matches('}').count() {
            found.warnings.push("a } is missing, so it may have been cut short".into());
        }
        let fields = Fields { prose: unwrapped.text, ..found.fields.into() };
        Ok(Self { fields, warnings: found.warnings }.with_letters_resolved())
    }

    /// From JSON or a link, where a value may hold a whole centre.
    pub fn of_fields(given: Fields) -> Result<Self> {
        let mut fields = Fields::default();
        for field in given.list {
            let parts = match role_of(&field.key) {
                Some(Role::Centre) => {
                    scan(&format!("centre: {}", plain_characters(&field.value)))?.fields
                }
                _ => Vec::new(),
            };
            if parts.is_empty() {
                // A switch names a formula only when it is on, as in `"burningShip": true`.
                let words = if is_in("true yes", &field.value) { &field.key } else { &field.value };
                fields.prose.extend([words, "\n"]);
                fields.list.push(field);
            } else {
                fields.list.extend(
                    parts.iter().map(|part| Field::new(&part.key, &part.value, field.line)),
                );
            }
        }
        Ok(Self { fields, warnings: Vec::new() }.with_letters_resolved())
    }

    /// With no other centre, `r` and `i` or `a` and `b` are its parts, and `r` is no radius.
    fn with_letters_resolved(mut self) -> Self {
        let pair = [["r", "i"], ["a", "b"]].into_iter().find(|pair| self.fields.has_all(pair));
        for (letter, label) in
            pair.filter(|_| !self.has_centre()).into_iter().flatten().zip(["re", "im"])
        {
            let fields = self.fields.list.iter_mut().filter(|field| field.is(letter));
            fields.for_each(|field| field.key = label.into());
        }
        self
    }

    /// Whether it gives a centre in some form.
    pub fn has_centre(&self) -> bool {
        let is_centre = |field: &Field| matches!(role_of(&field.key), Some(Role::Re | Role::Left));
        self.fields.list.iter().any(|field| is_centre(field) && starts_as_number(&field.value))
    }

    /// `Re:`, `Im:` and `Zoom:` are how Kalles Fraktaler copies a location.
    pub fn is_from_kalles_fraktaler(&self) -> bool {
        let text = self.fields.prose.to_lowercase().replace(" :", ":");
        let has = |label: &str| {
            text.match_indices(label)
                .any(|(at, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_'))
        };
        ["re:", "im:", "zoom:"].into_iter().all(has) && !text.contains('{') && self.has_centre()
    }

    pub fn read(&self, is_axis_down: bool) -> Result<Opened> {
        let stated = self.check_formula_keys()?;
        let positional = self.positional()?;
        let parts = Parts::of(self.fields.list.iter().chain(&positional));
        let mut opened = Opened::new(FORMAT, View::home(), None);
        opened.warnings.extend(self.warnings.iter().cloned());
        formula::check_text(&self.fields.prose, stated, &mut opened.warnings)?;

        let mut view = parts.view(&self.fields, &mut opened)?;
        view.rotation = parts.get(Role::Rotation)?.map_or(Ok(0.0), |it| it.parse(parse_degrees))?;
        view.flip = parts.get(Role::Flip)?.map_or(Ok(is_axis_down), Field::flag)?;
        opened.location.view = view;
        opened.location.iterations = parts.limit(&mut opened.warnings)?;
        opened.warnings.extend(parts.loose_labels());
        opened.warnings.extend(not_used(self.fields.list.iter().chain(&positional)));
        Ok(opened)
    }

    /// Returns whether one of them gives z² + c.
    pub fn check_formula_keys(&self) -> Result<bool> {
        // In a sentence, words such as "fractal" and "power" need not be labels.
        formula::check_fields(self.fields.list.iter().map(|field| (field, exact_role(&field.key))))
    }

    /// Without a labelled centre, bare numbers are the real part, the imaginary part and the scale.
    fn positional(&self) -> Result<Vec<Field>> {
        let bare: Vec<_> =
            self.fields.list.iter().filter(|field| field.key == UNLABELLED).collect();
        if self.has_centre() {
            return Ok(Vec::new());
        }
        if let Some(with_comma) = bare.iter().find(|field| field.value.contains(',')) {
            with_comma.parse(parse_decimal)?;
        }
        let keys = ["re", "im", AFTER_CENTRE];
        let is_location =
            bare.len() <= keys.len() || bare.len() == 4 && bare[0].value.contains('.');
        let named = keys.iter().zip(bare).filter(|_| is_location);
        Ok(named
            .map(|(key, field)| Field::new(key, &field.mark_read().value, field.line))
            .collect())
    }
}

/// The warning that names the numbers and switches among `fields` that were not read.
pub fn not_used<'a>(fields: impl Iterator<Item = &'a Field>) -> Option<String> {
    let unread = fields.filter(|field| !field.is_read());
    let is_relevant = |field: &&Field| {
        let is_setting = matches!(role_of(&field.key), Some(Role::Distortion));
        is_setting || starts_as_number(field.value.trim_start_matches(['[', '"']))
    };
    let quoted =
        |field: &Field| if field.key == IN_PROSE { excerpt(&field.value) } else { field.quoted() };
    let list = short_list(unread.filter(is_relevant).map(quoted));
    (!list.is_empty()).then(|| format!("not used: {list}"))
}

/// The text without its `#` and `//` comments, and the comments alone. Both keep the line numbers.
fn split_comments(text: &str) -> (String, String) {
    let (mut code, mut comments) = (String::new(), String::new());
    for line in text.lines() {
        let is_after_space = |(at, _): &(usize, &str)| *at == 0 || line[..*at].ends_with(' ');
        let starts = ["#", "//"]
            .into_iter()
            .filter_map(|mark| line.match_indices(mark).find(is_after_space));
        let (before, comment) = line.split_at(starts.map(|(at, _)| at).min().unwrap_or(line.len()));
        code.extend([before, "\n"]);
        comments.extend([comment, "\n"]);
    }
    (code, comments)
}
