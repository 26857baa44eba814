//! Makes a view of labelled numbers, and refuses text with a number or a setting left over.

use super::appearance::check_is_paste;
use super::groups::join_groups;
use super::parts::PasteParts;
use super::scanner::{AFTER_CENTRE, Ambiguity, scan};
use crate::error::{FormatError, Result};
use crate::formats::formula;
use crate::formats::labels::{Role, clear_role, exact_role, is_remark, role_of};
use crate::formats::location::Opened;
use crate::formats::number::{parse_decimal, parse_degrees, starts_as_number};
use crate::formats::syntax::fields::{Field, Fields, IN_PROSE, UNLABELLED, not_understood};
use crate::formats::syntax::wrapping::unwrap;
use crate::formats::text::{excerpt, plain_characters};

const FORMAT: &str = "plain coordinates";

pub struct Paste {
    /// Its prose is the whole text.
    pub fields: Fields,
    /// It is JSON or a link, which a program wrote in its own sense of each word.
    is_from_program: bool,
    doubt: Option<Ambiguity>,
    warnings: Vec<String>,
}

impl Paste {
    pub fn of_text(text: &str) -> Result<Self> {
        let unwrapped = unwrap(text);
        let body = without_addresses_or_dates(&join_groups(&unwrapped.text));
        let (code, comments) = split_comments(&body);
        let mut found = scan(&code)?;
        let is_coordinate =
            |field: &Field| field.key == UNLABELLED || role_of(&field.key) == Some(Role::Re);
        if found.fields.iter().any(is_coordinate) {
            for field in scan(&comments)?.fields {
                // A number in a comment must not be used, but it must still be accounted for.
                if starts_as_number(&field.value) && !is_remark(&field.key) {
                    found.fields.push(Field::new(IN_PROSE, &field.value, field.line));
                } else if matches!(exact_role(&field.key), Some(Role::Formula | Role::Kind)) {
                    found.fields.push(field);
                }
            }
        } else if !comments.trim().is_empty() {
            found = scan(&body)?;
        }
        let mut doubt = found.doubt;
        let mut warnings = Vec::new();
        let joins = &unwrapped.doubtful_joins;
        if let Some(join) = joins.iter().find(|join| join.is_significant) {
            doubt = Some(Ambiguity::new(join.line, &join.text, FormatError::DigitsOrNumber));
        } else if let Some(join) = joins.first() {
            let digits = format!("line {} ({})", join.line, excerpt(&join.text));
            warnings.push(format!("taken for more digits of the line above: {digits}"));
        }
        let fields = Fields { prose: unwrapped.text, ..found.fields.into() };
        Ok(Self { fields, is_from_program: false, doubt, warnings }.with_letters_resolved())
    }

    /// From JSON or a link, where a value may hold a whole centre.
    pub fn of_fields(given: Fields) -> Result<Self> {
        let mut fields = Fields { prose: given.comments, ..Fields::default() };
        for field in given.list {
            let parts = match clear_role(&field.key) {
                Some(Role::Centre) => {
                    scan(&format!("centre: {}", plain_characters(&field.value)))?.fields
                }
                _ => Vec::new(),
            };
            if parts.is_empty() {
                fields.prose.extend([field.name_given(), "\n"]);
                fields.list.push(field);
            } else {
                let parts = parts.iter().map(|part| Field::new(&part.key, &part.value, field.line));
                fields.list.extend(parts);
            }
        }
        let paste = Self { fields, is_from_program: true, doubt: None, warnings: Vec::new() };
        Ok(paste.with_letters_resolved())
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

    /// Whether it has `Re:`, `Im:` and `Zoom:`, which is how Kalles Fraktaler copies a location.
    pub fn is_from_kalles_fraktaler(&self) -> bool {
        let text = self.fields.prose.to_lowercase().replace(" :", ":");
        let has = |label: &str| {
            text.match_indices(label)
                .any(|(at, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_'))
        };
        ["re:", "im:", "zoom:"].into_iter().all(has) && !text.contains('{') && self.has_centre()
    }

    pub fn read(&self, is_axis_down: bool) -> Result<Opened> {
        self.check_formula()?;
        self.check_form()?;
        let positional = self.positional()?;
        let all = || self.fields.list.iter().chain(&positional);
        let left_over = || all().filter(|field| !field.is_read() && !self.is_harmless(field));
        // An unknown key is the likeliest cause of whatever else is amiss, so it is named first.
        let has_coordinates = self.has_centre() || positional.len() > 1;
        not_understood(left_over().filter(|field| match field.key.as_str() {
            UNLABELLED => false,
            IN_PROSE => has_coordinates,
            key => clear_role(key).is_none(),
        }))?;

        let parts = PasteParts::of(all());
        let (mut view, guess) = parts.view(&self.fields)?;
        let rotation = parts.get(Role::Rotation)?;
        view.rotation = rotation.map_or(Ok(0.0), |field| field.parse(parse_degrees))?;
        view.flip = parts.get(Role::Flip)?.map_or(Ok(is_axis_down), Field::flag)?;
        let mut warnings = self.warnings.clone();
        let iterations = parts.limit(&mut warnings)?;
        not_understood(left_over())?;

        let mut opened = Opened { warnings, ..Opened::new(FORMAT, view, iterations) };
        if let Some((field, reading)) = guess {
            if self.is_from_program {
                return Err(FormatError::UnknownScale(field.quoted()).into());
            }
            let scale = excerpt(&field.value);
            opened.warn_of_scale(format_args!("{scale} was taken for {}", reading.description()));
        }
        Ok(opened)
    }

    /// Refuses a key or prose that names another formula.
    pub fn check_formula(&self) -> Result<()> {
        // In a sentence, words such as "fractal" and "power" need not be labels.
        formula::check_fields(
            self.fields.list.iter().map(|field| (field, exact_role(&field.key))),
        )?;
        formula::check_text(&self.fields.prose)
    }

    /// Refuses text that is a program's file, is cut short, or can be read in two ways.
    fn check_form(&self) -> Result<()> {
        if self.is_from_program {
            return Ok(());
        }
        let text = &self.fields.prose;
        check_is_paste(text)?;
        if text.matches('{').count() > text.matches('}').count() {
            return Err(FormatError::Unclosed { what: "it".into(), bracket: '}' }.into());
        }
        self.doubt.as_ref().map_or(Ok(()), |doubt| Err(doubt.error()))
    }

    /// Whether a field that was not read is known to bear on neither the view nor the formula.
    fn is_harmless(&self, field: &Field) -> bool {
        let is_words =
            field.value.starts_with(char::is_alphabetic) && !starts_as_number(&field.value);
        is_remark(&field.key)
            || match clear_role(&field.key) {
                // These are a reply's subject and the name of a place.
                Some(Role::Re | Role::Centre) => is_words && !self.is_from_program,
                _ => field.value.contains("z^2") && formula::is_mandelbrot(&field.value),
            }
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
        let named = keys.iter().zip(bare);
        Ok(named
            .map(|(key, field)| Field::new(key, &field.mark_read().value, field.line))
            .collect())
    }
}

/// Without web addresses, dates such as 2024-01-02, and the lines of a mail that say when it was
/// sent. Each line keeps its number.
fn without_addresses_or_dates(text: &str) -> String {
    let is_date = |word: &str| {
        let parts = word.trim_matches(['(', ')', ',', '.']).split('-');
        parts.map(|part| part.parse::<u16>().map_or(0, |_| part.len())).eq([4, 2, 2])
    };
    let mut kept = String::with_capacity(text.len());
    for line in text.lines() {
        if !(line.ends_with(" wrote:") || line.starts_with("Date:") || line.starts_with("Sent:")) {
            let words = line.split_inclusive(' ');
            kept.extend(words.filter(|word| !word.contains("://") && !is_date(word.trim_end())));
        }
        kept.push('\n');
    }
    kept
}

/// The text without its `#` and `//` comments, and the comments alone. Both keep the line numbers.
fn split_comments(text: &str) -> (String, String) {
    let mut code = String::new();
    let mut comments = String::new();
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
