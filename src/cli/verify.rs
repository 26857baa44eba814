//! `hadal verify`.

use super::engine_flags::EngineFlags;
use super::facts::{Facts, JsonFlag};
use super::frame_flags::FrameFlags;
use super::location::LocationArg;
use super::streams::print;
use super::watch::watch;
use crate::api::Control;
use crate::error::{CommandError, Result};
use crate::render::limit;
use crate::render::verify::{DEFAULT_BUDGET, Doubt, Outcome, Verdict};
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "The exit code is 0 only if the picture passes.

Examples:
  hadal verify place.toml
  hadal verify place.kfr --size 3840x2160 --budget 300"
)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    #[command(flatten)]
    frame: FrameFlags,
    #[command(flatten)]
    budget: BudgetFlag,
    #[command(flatten)]
    output: JsonFlag,
    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(clap::Args)]
pub struct BudgetFlag {
    /// The most time to spend verifying, after the render [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
}

impl BudgetFlag {
    pub fn or_default(&self) -> Duration {
        self.budget.unwrap_or(DEFAULT_BUDGET)
    }
}

pub fn run(args: Args) -> Result<()> {
    let location = args.frame.require(&args.location)?;
    let request = args.engine.request(location, args.frame.size());
    let context = args.engine.context()?;
    let budget = args.budget.or_default();
    let verdict = watch(|control| context.verify(&request, budget, &Control(control.clone())))?.0;
    match args.output.json {
        true => print(format!("{:#}", facts_of(&verdict).into_json()))?,
        false => print(&verdict)?,
    }
    require_pass(&verdict)
}

fn facts_of(verdict: &Verdict) -> Facts {
    Facts::default()
        .with("verdict", verdict.outcome().to_string())
        .with("checked", verdict.tally.checked)
        .with("off", verdict.tally.off)
        .with("worst_shift", verdict.tally.worst_shift)
        .with("undecided", verdict.undecided_share())
        .with("iterations", verdict.limit)
        .with("checking_engine", verdict.engine)
        .with("checking_device", verdict.device)
        .with("summary", verdict.to_string())
}

pub fn require_pass(verdict: &Verdict) -> Result<()> {
    let cause = match verdict.outcome() {
        Outcome::Passed => return Ok(()),
        Outcome::Failed => CommandError::Disagrees,
        Outcome::Inconclusive(Doubt::Undecided) => {
            CommandError::UndecidedUnverified { higher_limit: limit::raised(verdict.limit, 10) }
        }
        Outcome::Inconclusive(Doubt::OutOfTime) => CommandError::CheckOutOfTime,
        Outcome::Inconclusive(Doubt::TooFewPixels) => CommandError::TooFewToCheck,
    };
    Err(cause.into())
}

/// Parses a time budget.
fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.trim().parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| CommandError::BadBudget.into())
}
