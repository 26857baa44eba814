//! Drives the explorer without a window, for the tests and the flight benchmark.

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use hadal::unsupported::colour::Colouring;
use hadal::unsupported::explorer::actions::{Action, ColourAction, Submission};
use hadal::unsupported::explorer::canvas::{DrawnSheet, Phase};
use hadal::unsupported::explorer::exports::Export;
use hadal::unsupported::explorer::keys::Command;
use hadal::unsupported::explorer::settings::Settings;
use hadal::unsupported::explorer::{FrameLoop, Session, Start};
use hadal::unsupported::export::Still;
use hadal::unsupported::formats::Location;
use hadal::unsupported::library::Library;
use hadal::unsupported::render::{Choices, Hardware};
use hadal::unsupported::view::Size;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Driver {
    pub frame_loop: FrameLoop,
    /// For the next frame.
    pub input: egui::RawInput,
    pub size: Size,
    pub pixels_per_point: f32,
    /// What the explorer takes for the time; each frame adds a sixtieth of a second.
    pub clock: f64,
    /// How often its threads have asked for a frame.
    pub wakes: Arc<AtomicUsize>,
    pub wants_frame: bool,
    pub clipboard: String,
    target: Option<wgpu::Texture>,
    pub home: tempfile::TempDir,
}

#[track_caller]
pub fn wait_for(what: &str, mut done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !done() {
        assert!(began.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Acts on an explorer directly, where a test is not about the keys or the panels.
pub trait Acting {
    fn session(&self) -> &Session;

    fn apply(&mut self, action: impl Into<Action>);

    fn jump(&mut self, location: Location) {
        self.apply(Action::Jump(Box::new(location)));
    }

    fn set_colouring(&mut self, colouring: Colouring) {
        self.apply(ColourAction::Set(Box::new(colouring)));
    }

    fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.session().settings().clone();
        change(&mut settings);
        self.apply(Action::SetSettings(Box::new(settings)));
    }

    fn export(&mut self, still: Still) -> Result<(), String> {
        self.apply(Submission::Export(Export::Still(Box::new(still))));
        self.session().workspace().refusal().map_or(Ok(()), |refusal| Err(refusal.into()))
    }
}

impl Acting for Driver {
    fn session(&self) -> &Session {
        self.frame_loop.session()
    }

    fn apply(&mut self, action: impl Into<Action>) {
        self.frame_loop.apply(action);
    }
}

impl Driver {
    /// With the panels hidden, so that the picture is all there is.
    pub fn new(hardware: Hardware, location: Location, choices: Choices, size: Size) -> Self {
        let home = tempfile::tempdir().unwrap();
        let wakes = Arc::new(AtomicUsize::new(0));
        let location = Some(location);
        let choices = Some(choices);
        let start = Start { location, choices, library: Library::at(home.path()) };
        let counter = wakes.clone();
        let wake = Arc::new(move || _ = counter.fetch_add(1, Ordering::Relaxed));
        let mut frame_loop = FrameLoop::new(start, hardware, FORMAT, wake).unwrap();
        frame_loop.apply(Command::HidePanels);
        Self {
            frame_loop,
            input: egui::RawInput::default(),
            size,
            pixels_per_point: 1.0,
            clock: 0.0,
            wakes,
            wants_frame: true,
            clipboard: String::new(),
            target: None,
            home,
        }
    }

    /// Handles the input so far, after replacing a lost device as the window does.
    pub fn update(&mut self) {
        if self.frame_loop.gpu().faults.is_lost() {
            self.target = None;
            self.frame_loop.reopen(|_| Ok(FORMAT)).unwrap();
        }
        self.clock += 1.0 / 60.0;
        let mut input = std::mem::take(&mut self.input);
        let pixels = egui::vec2(self.size.width as f32, self.size.height as f32);
        input.screen_rect =
            Some(egui::Rect::from_min_size(Pos2::ZERO, pixels / self.pixels_per_point));
        input.time = Some(self.clock);
        let viewport = input.viewports.entry(egui::ViewportId::ROOT).or_default();
        viewport.native_pixels_per_point = Some(self.pixels_per_point);
        let (output, viewport) = self.frame_loop.update(input);
        self.wants_frame = viewport.is_some_and(|it| it.repaint_delay != Duration::MAX);
        for command in output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard = text;
            }
        }
    }

    /// Draws, and waits until the pixels are there.
    pub fn draw(&mut self) -> Vec<DrawnSheet> {
        let (submission, shown) = self.submit().unwrap();
        self.frame_loop
            .gpu()
            .faults
            .poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None })
            .unwrap();
        shown
    }

    pub fn submit(&mut self) -> Option<(wgpu::SubmissionIndex, Vec<DrawnSheet>)> {
        let Size { width, height } = self.size;
        let gpu = self.frame_loop.gpu().clone();
        self.target.take_if(|target| (target.width(), target.height()) != (width, height));
        let target = self.target.get_or_insert_with(|| {
            gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: FORMAT,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            })
        });
        self.frame_loop.draw(target)
    }

    /// What is on the screen, without the panels and the notices.
    pub fn picture(&mut self) -> image::RgbImage {
        if !self.session().workspace().hides_panels() {
            self.apply(Command::HidePanels);
        }
        for notice in self.session().notices().current().to_vec() {
            self.apply(Action::Dismiss(notice.text));
        }
        self.update();
        self.draw();
        let Size { width, height } = self.size;
        let gpu = self.frame_loop.gpu();
        let target = self.target.take().unwrap();
        let stride = width.next_multiple_of(64);
        let buffer =
            gpu.buffer(u64::from(4 * stride * height), hadal::unsupported::gpu::STORAGE).unwrap();
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * stride), ..Default::default() };
        let rows = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let copy = gpu.submit(|commands| {
            commands.encoder.copy_texture_to_buffer(target.as_image_copy(), rows, target.size());
            commands.download(&buffer, (stride * height) as usize)
        });
        let pixels: Vec<[u8; 4]> = copy.unwrap().wait().unwrap().read().unwrap();
        image::RgbImage::from_fn(width, height, |x, y| {
            let [red, green, blue, _] = pixels[(y * stride + x) as usize];
            image::Rgb([red, green, blue])
        })
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl Fn(&Session) -> bool) {
        wait_for(what, || {
            self.update();
            done(self.session())
        });
    }

    /// Runs until the picture is finished and every job has ended.
    #[track_caller]
    pub fn settle(&mut self) {
        self.until("the picture", |session| {
            assert_eq!(session.drawing().report().failure, None);
            let idle = !session.has_jobs() && session.navigator().is_still();
            idle && session.drawing().report().phase == Phase::Finished
        });
    }

    pub fn set_key(&mut self, modifiers: Modifiers, key: Key, pressed: bool) {
        let event = Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.input.events.extend([Event::ModifiersChanged(modifiers), event]);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.set_key(modifiers, key, true);
        self.update();
        self.set_key(Modifiers::NONE, key, false);
        self.update();
    }

    pub fn point_at(&mut self, position: impl Into<Pos2>) {
        self.input.events.push(Event::PointerMoved(position.into()));
        self.update();
    }

    /// Over the middle, unless the pointer has been put elsewhere.
    pub fn wheel(&mut self, notches: f32) {
        if self.session().cursor().place().is_none() {
            self.update();
            self.point_at(self.frame_loop.context().viewport_rect().center());
        }
        self.input.events.push(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Line,
            delta: egui::vec2(0.0, notches),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Wheel,
            modifiers: Modifiers::NONE,
        });
        self.update();
    }

    pub fn drag(&mut self, button: PointerButton, modifiers: Modifiers, [from, to]: [[f32; 2]; 2]) {
        let click = |at: [f32; 2], pressed| Event::PointerButton {
            pos: at.into(),
            button,
            pressed,
            modifiers,
        };
        self.point_at(from);
        self.input.events.extend([Event::ModifiersChanged(modifiers), click(from, true)]);
        self.update();
        self.point_at(Pos2::from(from).lerp(to.into(), 0.5));
        self.point_at(to);
        self.input.events.extend([click(to, false), Event::ModifiersChanged(Modifiers::NONE)]);
        self.update();
    }
}
