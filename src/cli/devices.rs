//! `hadal devices`.

use crate::engine::direct::RUNGS;
use crate::error::Result;
use crate::gpu::{self, Gpu, GpuOptions};
use crate::render::AdapterRecords;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<()> {
    let instance = gpu::instance();
    let mut lines = Vec::new();
    for (number, adapter) in (1..).zip(gpu::adapters(&instance)) {
        let info = adapter.get_info();
        lines.push(format!("{number}: {}", info.name));
        let driver = format!("{} {}, through {}", info.driver, info.driver_info, info.backend);
        let mut facts = vec![("kind", kind(info.device_type).into()), ("driver", driver)];
        let options = GpuOptions { adapter: Some(number.to_string()), ..GpuOptions::default() };
        let tested = Gpu::open_for(instance.clone(), None, options).and_then(|gpu| abilities(&gpu));
        facts.extend(tested.unwrap_or_else(|error| vec![("unusable", error.to_string())]));
        if AdapterRecords::of_user().get(&info).gave_wrong_samples {
            facts.push(("record", "it has given wrong samples, so --device auto avoids it".into()));
        }
        lines.extend(facts.iter().map(|(label, fact)| format!("   {label:10} {}", fact.trim())));
    }
    if lines.is_empty() {
        lines.push("No graphics adapter was found, so everything runs on the CPU.".into());
    }
    lines.push(format!("CPU: {} threads", rayon::current_num_threads()));
    super::print(lines.join("\n"))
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

fn abilities(gpu: &Arc<Gpu>) -> Result<Vec<(&'static str, String)>> {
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
