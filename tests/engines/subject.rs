//! The engines under test, each on one device.

use crate::GPU;
use crate::common::test_gpu::hardware_on;
use crate::scene::Scene;
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::direct::RUNGS;
use hadal::unsupported::engine::{Device, EngineKind};
use hadal::unsupported::error::Result;
use hadal::unsupported::render::{
    Choices, DeviceChoice, EngineChoice, Hardware, Plan, Renderer, SampleRequest,
};

#[derive(Clone, Copy, Debug)]
pub struct Subject {
    pub engine: EngineKind,
    pub device: Device,
    pub shader_f64: bool,
}

impl Subject {
    pub const fn cpu(engine: EngineKind) -> Self {
        Self { engine, device: Device::Cpu, shader_f64: false }
    }

    pub const fn gpu(engine: EngineKind) -> Self {
        Self { engine, device: Device::Gpu, shader_f64: false }
    }

    pub const fn with_f64(self) -> Self {
        Self { shader_f64: true, ..self }
    }

    pub fn choices(self) -> Choices {
        let engine = clap::ValueEnum::from_str(&self.engine.to_string(), false).unwrap();
        choices(
            engine,
            if self.device == Device::Gpu { DeviceChoice::Gpu } else { DeviceChoice::Cpu },
        )
    }

    /// `fixed.rs` has the deeper views for fixed point on the GPU, which are slow to compile.
    pub fn suits(self, scene: &Scene) -> bool {
        let pitch = scene.frame.pitch();
        // No scene's Julia set is more sensitive than this.
        let resolution =
            if scene.frame.view.julia.is_some() { pitch * pitch * 2e-3 } else { pitch };
        let digits = match (self.engine, self.device) {
            (EngineKind::Fixed, Device::Gpu) => 100.0,
            (EngineKind::Fixed, Device::Cpu) => 1000.0,
            _ => f64::INFINITY,
        };
        let rung = RUNGS.iter().find(|rung| rung.kind == self.engine);
        -resolution.log10() < digits && rung.is_none_or(|rung| resolution >= rung.finest_pitch())
    }

    /// The CPU's engines can be tested where there is no adapter.
    pub fn hardware(self) -> Hardware {
        if self.device == Device::Gpu { hardware() } else { Hardware::default() }
    }

    pub fn renderer(self, scene: &Scene) -> Renderer {
        self.renderer_for(&scene.request(self.choices()), &self.hardware())
    }

    pub fn renderer_with_detail(self, scene: &Scene) -> Renderer {
        self.renderer_for(
            &SampleRequest { detail: true, ..scene.request(self.choices()) },
            &self.hardware(),
        )
    }

    pub fn renderer_for(self, request: &SampleRequest, hardware: &Hardware) -> Renderer {
        let renderer = plan(request, hardware).0.unwrap();
        assert_eq!(placement(&renderer), (self.engine, self.device));
        if !self.shader_f64 {
            return renderer;
        }
        // Left to itself, the planner takes f64 only where it is the faster.
        let plan = Plan { shader_f64: true, ..renderer.plan().clone() };
        Renderer::from_plan(plan, &renderer.job, &Control::default()).unwrap()
    }
}

pub fn hardware() -> Hardware {
    hardware_on(&GPU)
}

/// Without f64, so that no calibration is written to the user's folder.
pub fn choices(engine: EngineChoice, device: DeviceChoice) -> Choices {
    Choices { engine, device, no_f64: true, ..Choices::default() }
}

/// The renderer, and what the user was told on the way.
pub fn plan(request: &SampleRequest, hardware: &Hardware) -> (Result<Renderer>, String) {
    let control = Control::default();
    (Renderer::new(request, hardware, &control), control.take_notices().join("\n"))
}

pub fn placement(renderer: &Renderer) -> (EngineKind, Device) {
    (renderer.plan().engine, renderer.plan().device)
}
