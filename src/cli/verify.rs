//! `hadal verify`.

use super::engine_flags::EngineFlags;
use super::location::LocationArg;
use super::watch::watch;
use crate::error::{Error, Result};
use crate::render::verify::{DEFAULT_BUDGET, Outcome, Verdict, verify};
use crate::render::{Renderer, Request};
use crate::view::{Frame, Size};
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "The exit code is 0 only if the picture passes.

Examples:
  hadal verify place.toml
  hadal verify place.kfr --size 3840x2160 --budget 300")]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// The size of the picture to check, in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080")]
    size: Size,
    /// The iteration limit, instead of the location's
    #[arg(long, value_name = "N")]
    iterations: Option<u64>,
    /// The most time to spend checking, after the render [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    budget: Option<Duration>,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.location.require()?;
    let request = Request {
        iterations: args.iterations.or(location.iterations),
        choices: args.engine.choices(),
        ..Request::new(Frame { view: location.view, size: args.size })
    };
    let verdict = watch(|control| {
        let renderer = Renderer::new(&request, &args.engine.hardware(), control)?;
        verify(&renderer, &request.frame, args.budget.unwrap_or(DEFAULT_BUDGET), control)
    })?;
    announce(&verdict)
}

/// Prints the verdict. Only a pass is success.
pub fn announce(verdict: &Verdict) -> Result<()> {
    super::print(verdict)?;
    let why = match verdict.outcome() {
        Outcome::Passed => return Ok(()),
        Outcome::Failed => "the picture disagrees with direct iteration",
        Outcome::Inconclusive if verdict.out_of_time => {
            "too few pixels were checked; allow more seconds with --budget"
        }
        Outcome::Inconclusive => "too few pixels could be checked; try a larger --size",
    };
    Err(Error::Failed(why.into()))
}

/// Parses a time budget.
pub fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.trim().parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| Error::Input("a budget is a number of seconds above 0, such as 60".into()))
}
