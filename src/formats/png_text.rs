//! The location that a PNG carries in a text chunk.

use super::MAX_TEXT_BYTES;
use crate::error::{Error, Result};
use png::{Decoder, DecodingError, Info};
use std::io::{BufRead, Seek};

/// The keyword of the chunk that holds our TOML.
pub const PNG_KEYWORD: &str = "Hadal";
/// Where Kalles Fraktaler and Fraktaler 3 put their parameters.
const THEIR_KEYWORD: &str = "Comment";

pub fn is_png(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG")
}

pub fn read(png: impl BufRead + Seek) -> Result<String> {
    let text = search(png).map_err(|error| Error::Input(format!("the PNG is damaged: {error}")))?;
    text.ok_or_else(|| Error::Input("the PNG holds no location".into()))
}

fn search(png: impl BufRead + Seek) -> Result<Option<String>, DecodingError> {
    let mut reader = Decoder::new(png).read_info()?;
    // Ours comes before the pixels, so a poster opens without being read to its end.
    if let Some(text) = chunk(reader.info(), PNG_KEYWORD)? {
        return Ok(Some(text));
    }
    reader.finish()?;
    Ok(chunk(reader.info(), PNG_KEYWORD)?.or(chunk(reader.info(), THEIR_KEYWORD)?))
}

fn chunk(info: &Info, keyword: &str) -> Result<Option<String>, DecodingError> {
    let is_wanted = |found: &str| found.eq_ignore_ascii_case(keyword);
    if let Some(chunk) = info.uncompressed_latin1_text.iter().find(|c| is_wanted(&c.keyword)) {
        return Ok(Some(chunk.text.clone()));
    }
    if let Some(mut chunk) = info.utf8_text.iter().find(|c| is_wanted(&c.keyword)).cloned() {
        chunk.decompress_text_with_limit(MAX_TEXT_BYTES)?;
        return chunk.get_text().map(Some);
    }
    let compressed = info.compressed_latin1_text.iter().find(|c| is_wanted(&c.keyword)).cloned();
    let inflated = compressed.map(|mut chunk| {
        chunk.decompress_text_with_limit(MAX_TEXT_BYTES)?;
        chunk.get_text()
    });
    inflated.transpose()
}
