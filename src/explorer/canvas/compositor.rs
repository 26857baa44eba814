//! Lays the sheets over the screen. Twin: `shaders/window/draw.wesl`.

use super::blocks::Sheet;
use super::placement::Placement;
use crate::discover::MAX_MORPHS;
use crate::engine::GpuTile;
use crate::error::Result;
use crate::explorer::navigation::{Lens, Place};
use crate::gpu::{Gpu, Shader, shader_struct};
use crate::orbit::minibrot::DOUBLING_SCALE;
use crate::view::Frame;
use std::sync::Arc;
use std::time::Instant;

/// The most sheets that are drawn at once.
const MAX_SHEETS: usize = 4;
/// In motion, a draft with pixels this small is preferred to any older sheet.
const SHARP_ENOUGH: f64 = 3.3;

shader_struct! {
    #[derive(Default)]
    struct ScreenUniform {
        origin: [f32; 2],
        middle: [f32; 2],
        morphs: [[f32; 4]; MAX_MORPHS],
        lens_middle: [f32; 2],
        lens_scale: f32,
        morph_count: u32,
    }
}

/// The attributes of the shader's `cover`.
type Instance = [[f32; 4]; 3];

/// A sheet that is ready to draw.
#[derive(Clone)]
pub struct SheetTexture {
    pub sheet: Arc<Sheet>,
    /// The texture wraps around, and is transparent where nothing has been computed.
    pub view: Arc<wgpu::TextureView>,
    /// The samples, laid out as the texture's pixels are.
    pub samples: Arc<GpuTile>,
    /// The top left pixel of the part of the sheet that the texture holds.
    pub origin: [i32; 2],
    /// The top left pixel of a whole frame that has been computed, if one has.
    pub complete: Option<[i32; 2]>,
}

/// A sheet that was drawn.
#[derive(Clone, Copy, Debug)]
pub struct DrawnSheet {
    /// When the window asked for the view that it was computed for.
    pub asked_at: Instant,
    /// Screen pixels across one of its own.
    pub magnification: f64,
    /// Whether it hides every sheet beneath it.
    pub covers: bool,
}

pub struct Compositor {
    pipeline: wgpu::RenderPipeline,
    instances: wgpu::Buffer,
    screen: wgpu::Buffer,
    exact: wgpu::Sampler,
    smooth: wgpu::Sampler,
    gpu: Arc<Gpu>,
}

/// The sheets that can be seen, top first: the sharpest, and among equals the newest.
pub fn in_sight<'a>(
    textures: &'a [SheetTexture],
    screen: &Frame,
) -> Vec<(&'a SheetTexture, Placement)> {
    stack(textures, screen, false)
}

/// As [`in_sight`]. A morph also brings in what lies around the screen, so then no sheet hides
/// another.
fn stack<'a>(
    textures: &'a [SheetTexture],
    screen: &Frame,
    is_morphed: bool,
) -> Vec<(&'a SheetTexture, Placement)> {
    let placed =
        |texture: &'a SheetTexture| Some((texture, Placement::of(&texture.sheet.frame, screen)?));
    let mut stack: Vec<_> = textures.iter().filter_map(placed).collect();
    stack.sort_by_key(|(texture, _)| std::cmp::Reverse(texture.sheet.number));
    stack.sort_by(|one, other| one.0.blur(&one.1).total_cmp(&other.0.blur(&other.1)));
    if !is_morphed
        && let Some(floor) = stack.iter().position(|(texture, at)| texture.covers(at, screen))
    {
        stack.truncate(floor + 1);
    }
    // The bottom one stays, since it fills the gaps between the others.
    while stack.len() > MAX_SHEETS {
        let above = 0..stack.len() - 1;
        stack.remove(above.min_by_key(|&index| stack[index].0.sheet.number).unwrap_or_default());
    }
    stack
}

impl Compositor {
    pub fn new(gpu: Arc<Gpu>, format: wgpu::TextureFormat) -> Result<Self> {
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
        let instances = gpu.buffer((MAX_SHEETS * size_of::<Instance>()) as u64, usage)?;
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let screen = gpu.buffer(size_of::<ScreenUniform>() as u64, usage)?;
        let sampler = |filter| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                mag_filter: filter,
                min_filter: filter,
                ..Default::default()
            })
        };
        let [exact, smooth] = [wgpu::FilterMode::Nearest, wgpu::FilterMode::Linear].map(sampler);
        let pipeline = gpu.faults.guarded(|| pipeline(&gpu, format))?;
        Ok(Self { gpu, pipeline, instances, screen, exact, smooth })
    }

    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        textures: &[SheetTexture],
        screen: &Frame,
        origin: [f32; 2],
        morphs: &[Place],
        lens: Lens,
    ) -> Vec<DrawnSheet> {
        let middle = [screen.size.width, screen.size.height].map(|side| side as f32 / 2.0);
        let mut uniform = ScreenUniform {
            origin,
            middle,
            lens_middle: [lens.middle.right as f32, -lens.middle.up as f32],
            lens_scale: lens.magnification.recip() as f32,
            morph_count: morphs.len() as u32,
            ..ScreenUniform::default()
        };
        for (slot, place) in uniform.morphs.iter_mut().zip(morphs) {
            *slot = [place.right as f32, -place.up as f32, 0.0, 0.0];
        }
        self.gpu.queue.write_buffer(&self.screen, 0, bytemuck::bytes_of(&uniform));
        let stack = stack(textures, screen, !morphs.is_empty());
        let instances: Vec<Instance> =
            stack.iter().map(|(texture, at)| texture.instance(at)).collect();
        self.gpu.queue.write_buffer(&self.instances, 0, bytemuck::cast_slice(&instances));
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        for (instance, (texture, placement)) in stack.iter().enumerate().rev() {
            let is_exact = placement.pan.is_some() && morphs.is_empty();
            let sampler = if is_exact { &self.exact } else { &self.smooth };
            let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
            let bindings = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.pipeline.get_bind_group_layout(0),
                entries: &[
                    entry(0, wgpu::BindingResource::TextureView(&texture.view)),
                    entry(1, wgpu::BindingResource::Sampler(sampler)),
                    entry(2, self.screen.as_entire_binding()),
                ],
            });
            pass.set_bind_group(0, &bindings, &[]);
            pass.draw(0..3, instance as u32..instance as u32 + 1);
        }
        let shown = |(texture, placement): (&SheetTexture, Placement)| DrawnSheet {
            asked_at: texture.sheet.asked_at,
            magnification: placement.magnification,
            covers: texture.covers(&placement, screen),
        };
        stack.into_iter().map(shown).collect()
    }
}

impl SheetTexture {
    /// The rank by which sheets are stacked: about how many screen pixels one sample spreads over.
    fn blur(&self, placement: &Placement) -> f64 {
        match placement.magnification {
            _ if placement.pan.is_some() => 0.0,
            ..=SHARP_ENOUGH if self.sheet.is_made_in_motion => 1.0,
            magnification => magnification.max(1.0),
        }
    }

    /// Whether it is opaque over the whole screen.
    fn covers(&self, placement: &Placement, screen: &Frame) -> bool {
        let extent = |frame: &Frame| [frame.size.width, frame.size.height].map(f64::from);
        let [right, bottom] = extent(screen).map(|side| side - 0.5);
        let own = extent(&self.sheet.frame);
        let inside = |pixel, pan: [i32; 2]| {
            let at = placement.in_sheet(pixel);
            (0..2).all(|axis| (0.0..own[axis]).contains(&(at[axis] - f64::from(pan[axis]))))
        };
        let corners = [[0.5, 0.5], [right, 0.5], [0.5, bottom], [right, bottom]];
        self.complete.is_some_and(|pan| corners.into_iter().all(|corner| inside(corner, pan)))
    }

    fn instance(&self, placement: &Placement) -> Instance {
        let texture = self.view.texture();
        let size = [texture.width(), texture.height()].map(|side| side as i32);
        // Whole turns of the texture are left out, which keeps f32 exact after a long pan.
        let start = [0, 1].map(|axis| self.origin[axis].rem_euclid(size[axis]));
        let corner = [0, 1].map(|axis| placement.corner[axis] - f64::from(self.origin[axis]));
        let pair = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a, b, c, d].map(|value| value as f32);
        [
            pair(placement.across, placement.down),
            pair(corner, start.map(f64::from)),
            pair(size.map(f64::from), [0.0; 2]),
        ]
    }
}

pub fn shader() -> Shader {
    Shader::new("window/draw")
        .constant("DOUBLING_SCALE", DOUBLING_SCALE)
        .constant("MAX_MORPHS", MAX_MORPHS)
        .layout(ScreenUniform::LAYOUT)
}

fn pipeline(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<wgpu::RenderPipeline> {
    let module = gpu.compile(&shader())?;
    Ok(gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x2],
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState {
                format,
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                write_mask: wgpu::ColorWrites::ALL,
            })],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}
