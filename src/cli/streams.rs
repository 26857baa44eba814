//! Standard input and output, which `-` stands for in place of a file.

use crate::error::{CommandError, Result, io_error};
use crate::files::write_atomically;
use crate::formats::Document;
use std::io::{IsTerminal, Write};
use std::path::Path;

const INPUT: &str = "standard input";
const OUTPUT: &str = "standard output";

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What a message calls a file that is read.
pub fn input_name(path: &Path) -> &Path {
    if is_standard(path) { INPUT.as_ref() } else { path }
}

pub fn read_document(path: &Path) -> Result<Document> {
    match is_standard(path) {
        true => Document::read_stream(std::io::stdin(), INPUT.as_ref()),
        false => Document::read(path),
    }
}

/// Unlike `println!`, it does not panic when the reader has gone or the disk is full.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    writeln!(std::io::stdout(), "{text}").map_err(io_error("write", OUTPUT.as_ref()))
}

/// Prints a result for people. It goes to standard error if standard output `is_taken` by a file.
pub fn announce(text: impl std::fmt::Display, is_taken: bool) -> Result<()> {
    if !is_taken {
        return print(text);
    }
    eprintln!("{text}");
    Ok(())
}

pub fn write_text(path: &Path, text: &str, overwrite: bool) -> Result<()> {
    match is_standard(path) {
        true => {
            std::io::stdout().write_all(text.as_bytes()).map_err(io_error("write", OUTPUT.as_ref()))
        }
        false => write_atomically(path, text.as_bytes(), overwrite),
    }
}

/// Refuses to send a picture's bytes to a terminal.
pub fn check_takes_picture() -> Result<()> {
    match std::io::stdout().is_terminal() {
        true => Err(CommandError::PictureToTerminal.into()),
        false => Ok(()),
    }
}

pub fn copy_to_output(path: &Path) -> Result<()> {
    let mut file = std::fs::File::open(path).map_err(io_error("read", path))?;
    let mut output = std::io::stdout().lock();
    let copied = std::io::copy(&mut file, &mut output).and_then(|_| output.flush());
    copied.map_err(io_error("write", OUTPUT.as_ref()))
}
