//! `hadal devices`.

use super::facts::JsonFlag;
use super::machine_report;
use super::streams::{is_standard, print, write_text};
use super::watch::watch;
use crate::control::Control;
use crate::engine::direct::RUNGS;
use crate::error::{CommandError, Result};
use crate::files::{Preflight, Role};
use crate::gpu::{self, Gpu, GpuOptions};
use crate::render::{AdapterRecord, AdapterRecords, adapter_speeds};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;

type Facts = Vec<(&'static str, String)>;

#[derive(clap::Args)]
pub struct Args {
    /// Forget what is known of each adapter, and time it again for --device auto
    #[arg(long)]
    measure: bool,
    /// Write what a bug report needs: versions, adapters, a short accuracy run and timings
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Replace the report's file if it exists
    #[arg(long, requires = "report")]
    force: bool,
    #[command(flatten)]
    output: JsonFlag,
}

/// One adapter or all, in words and for scripts.
struct Described {
    lines: Vec<String>,
    json: Value,
}

pub fn run(args: Args) -> Result<()> {
    let is_piped = args.report.as_deref().is_some_and(is_standard);
    if is_piped && args.output.json {
        return Err(CommandError::OutputTaken("--json").into());
    } else if let Some(path) = args.report.as_ref().filter(|_| !is_piped) {
        Preflight::default().writes(Role::Output, path, args.force).check()?;
    }
    let Described { lines, json } = watch(|control| describe(&args, control))?;
    let text = lines.join("\n");
    if let Some(path) = &args.report {
        write_text(path, &format!("{}\n\n{text}\n", machine_report::versions()), args.force)?;
    }
    match args.output.json {
        true => print(format!("{json:#}")),
        false if is_piped => Ok(()),
        false => print(text),
    }
}

fn describe(args: &Args, control: &Control) -> Result<Described> {
    let mut lines = Vec::new();
    let mut adapters = Vec::new();
    for (number, adapter) in (1..).zip(gpu::adapters(&gpu::instance())) {
        let described = describe_adapter(number, &adapter.get_info(), args, control)?;
        lines.extend(described.lines);
        adapters.push(described.json);
    }
    if lines.is_empty() {
        lines.push("No graphics adapter was found, so everything runs on the CPU.".into());
    }
    let threads = rayon::current_num_threads();
    lines.push(format!("CPU: {threads} threads"));
    if args.report.is_some() {
        lines.extend(machine_report::trials(None, control).iter().map(line));
    }
    control.check()?;
    Ok(Described { lines, json: json!({ "adapters": adapters, "cpu_threads": threads }) })
}

fn describe_adapter(
    number: u32,
    info: &wgpu::AdapterInfo,
    args: &Args,
    control: &Control,
) -> Result<Described> {
    let records = AdapterRecords::of_user();
    let driver = format!("{} {}, through {}", info.driver, info.driver_info, info.backend);
    let mut json = json!({
        "number": number,
        "name": info.name,
        "kind": kind(info.device_type).split(',').next(),
        "driver": driver.trim(),
    });
    let mut facts = vec![("kind", kind(info.device_type).into()), ("driver", driver)];
    if args.measure {
        records.update(info, control, |record| *record = AdapterRecord::default())?;
    }
    let adapter = (number > 1).then(|| number.to_string());
    let tested = Gpu::open(GpuOptions { adapter, ..GpuOptions::default() }).and_then(|gpu| {
        facts.extend(abilities(&gpu)?);
        json["f64"] = gpu.has_f64().into();
        json["i64"] = gpu.has_i64().into();
        json["passes_self_test"] = gpu.limb_variant()?.is_some().into();
        if (args.measure || args.report.is_some()) && gpu.abilities.outruns_cpu.is_none() {
            adapter_speeds(&gpu, &records, control)?;
        }
        facts.extend(args.report.iter().flat_map(|_| machine_report::trials(Some(&gpu), control)));
        Ok(())
    });
    control.check()?;
    let fault = tested.err().map(|error| error.to_string());
    let record = records.get(info);
    json["unusable"] = fault.clone().into();
    json["gave_wrong_samples"] = record.gave_wrong_samples.into();
    facts.extend(fault.map(|fault| ("unusable", fault)));
    facts.extend(remembered(record));
    let heading = format!("{number}: {}", info.name);
    Ok(Described { lines: [heading].into_iter().chain(facts.iter().map(line)).collect(), json })
}

fn line((label, fact): &(&str, String)) -> String {
    format!("   {label:10} {}", fact.trim())
}

fn remembered(record: AdapterRecord) -> Facts {
    let speed = record.speeds.map(|it| {
        let f64 = it.threads_in_f64;
        let limbs = it.threads_in_limbs;
        let opening = it.opening_seconds;
        format!("worth {f64:.0} CPU threads in f64 and {limbs:.0} without; opens in {opening:.2} s")
    });
    let lost = |ms| format!("it has been lost, so its submissions are held to {ms} ms");
    let wrong = || "it has given wrong samples, so --device auto avoids it".into();
    let faults = [record.longest_submission_ms.map(lost), record.gave_wrong_samples.then(wrong)];
    let faults = faults.into_iter().flatten().map(|fault| ("record", fault));
    speed.map(|speed| ("speed", speed)).into_iter().chain(faults).collect()
}

fn kind(device_type: wgpu::DeviceType) -> &'static str {
    match device_type {
        wgpu::DeviceType::DiscreteGpu => "discrete GPU",
        wgpu::DeviceType::IntegratedGpu => "integrated GPU",
        wgpu::DeviceType::VirtualGpu => "virtual GPU",
        wgpu::DeviceType::Cpu => "software, so --device auto prefers the CPU",
        wgpu::DeviceType::Other => "unknown",
    }
}

fn abilities(gpu: &Arc<Gpu>) -> Result<Facts> {
    let offered = |present: bool| if present { "yes" } else { "no" };
    let types = format!("f64 {}, i64 {}", offered(gpu.has_f64()), offered(gpu.has_i64()));
    let (verdict, ladder) = match gpu.limb_variant()? {
        Some(variant) => {
            let reach = RUNGS
                .iter()
                .map(|rung| format!("{} to {:.1e}", rung.kind, rung.deepest_zoom(1080)));
            let ladder = reach.collect::<Vec<_>>().join(", ") + " (zoom at 1080 rows)";
            (format!("passed, with {variant}"), ladder)
        }
        None => ("FAILED: the driver spoils exact sums or products".into(), "fixed point".into()),
    };
    Ok(vec![("shaders", types), ("self-test", verdict), ("direct", ladder)])
}
