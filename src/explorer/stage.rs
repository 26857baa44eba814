//! Runs the explorer a frame at a time, and draws it into any texture.

use super::canvas::Shown;
use super::panels::theme;
use super::{Explorer, Start, Wake};
use crate::error::Result;
use crate::gpu::Gpu;
use egui::epaint::ImageDelta;
use std::sync::Arc;

pub struct Stage {
    pub explorer: Explorer,
    pub context: egui::Context,
    pub gpu: Arc<Gpu>,
    panels: egui_wgpu::Renderer,
    /// The panels of the latest frame.
    meshes: Vec<egui::ClippedPrimitive>,
}

impl Stage {
    /// `format` must do no sRGB encoding of its own.
    pub fn new(
        start: Start,
        gpu: Arc<Gpu>,
        format: wgpu::TextureFormat,
        wake: Wake,
    ) -> Result<Self> {
        let context = egui::Context::default();
        theme::install(&context);
        Ok(Self {
            explorer: Explorer::new(start, gpu.clone(), format, wake)?,
            panels: panel_renderer(&gpu, format)?,
            meshes: Vec::new(),
            context,
            gpu,
        })
    }

    /// Handles one frame's input, and returns what that asks of the window.
    pub fn update(
        &mut self,
        input: egui::RawInput,
    ) -> (egui::PlatformOutput, Option<egui::ViewportOutput>) {
        let mut output = self.context.run_ui(input, |ui| self.explorer.ui(ui));
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes {
                self.panels.update_texture(&self.gpu.device, &self.gpu.queue, id, &change);
            }
        }
        output.textures_delta.free.drain().for_each(|id| self.panels.free_texture(&id));
        self.meshes = self.context.tessellate(output.shapes, output.pixels_per_point);
        (output.platform_output, output.viewport_output.remove(&egui::ViewportId::ROOT))
    }

    /// Submits the drawing of the latest frame. It fails only if the device is lost.
    pub fn draw(&mut self, target: &wgpu::Texture) -> Result<(wgpu::SubmissionIndex, Vec<Shown>)> {
        self.gpu.clone().unless_lost(|| self.submit(target))
    }

    fn submit(&mut self, target: &wgpu::Texture) -> (wgpu::SubmissionIndex, Vec<Shown>) {
        let Gpu { device, queue, .. } = &*self.gpu;
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: self.context.pixels_per_point(),
        };
        let [r, g, b, a] = theme::BACKDROP.to_array().map(|byte| f64::from(byte) / 255.0);
        let mut shown = Vec::new();
        let submission = self.gpu.submit(|encoder| {
            self.panels.update_buffers(device, queue, encoder, &self.meshes, &screen);
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &target.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations {
                        load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                        store: wgpu::StoreOp::Store,
                    },
                })],
                ..Default::default()
            });
            let mut pass = pass.forget_lifetime();
            shown = self.explorer.draw(&mut pass);
            self.panels.render(&mut pass, &self.meshes, &screen);
        });
        (submission, shown)
    }

    /// Carries on with another device, after this one is lost.
    pub fn move_to(&mut self, gpu: Arc<Gpu>, format: wgpu::TextureFormat) -> Result<()> {
        self.explorer.move_to(gpu.clone(), format)?;
        self.panels = panel_renderer(&gpu, format)?;
        if self.context.cumulative_frame_nr() > 0 {
            let glyphs = self.context.fonts(|fonts| fonts.image());
            let glyphs = ImageDelta::full(glyphs, egui::TextureOptions::LINEAR);
            self.panels.update_texture(&gpu.device, &gpu.queue, Default::default(), &glyphs);
        }
        self.gpu = gpu;
        Ok(())
    }
}

fn panel_renderer(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<egui_wgpu::Renderer> {
    let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
    gpu.guarded(|| Ok(egui_wgpu::Renderer::new(&gpu.device, format, options)))
}
