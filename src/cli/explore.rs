//! `hadal [LOCATION]`, which opens the explorer.

use super::colour_flags::ColourFlags;
use super::engine_flags::EngineFlags;
use super::location::LocationArg;
use crate::error::{Error, Result, WindowError};
use crate::explorer::{Start, window};
use crate::library::Library;
use crate::view::View;
use std::io::IsTerminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    #[command(flatten)]
    colours: ColourFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let is_unheard = crate::platform::leave_own_console();
    open(args).inspect_err(|error| {
        // Started from a desktop, Hadal has no terminal in which to say that the window has failed.
        let is_the_windows =
            matches!(error, Error::Window(cause) if !matches!(cause, WindowError::NoDisplay));
        if is_unheard || is_the_windows && !std::io::stderr().is_terminal() {
            let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
            dialog.set_title("Hadal").set_description(error.to_string()).show();
        }
    })
}

fn open(args: Args) -> Result<()> {
    let location = match args.colours.is_given() {
        true => Some(args.colours.open_or(&args.location, || Ok(View::home().into()))?),
        false => args.location.open()?,
    };
    let start =
        Start { location, choices: args.engine.given_choices(), library: Library::of_user()? };
    let hardware = args.engine.hardware()?;
    window::run(start, hardware.options, hardware.cache)
}
