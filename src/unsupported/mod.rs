//! The insides that Hadal's own binary, tests and benchmarks use. Any release may change them.
//!
//! Each item is named, so that the compiler can report as dead whatever else nothing uses.

#[cfg(feature = "app")]
pub mod cli {
    pub use crate::cli::{explain, main};

    pub mod engine_flags {
        pub use crate::cli::engine_flags::EngineFlags;
    }

    pub mod location {
        pub use crate::cli::location::LocationArg;
    }

    pub mod stats {
        pub use crate::cli::stats::peak_memory_kib;
    }
}

pub mod colour {
    pub use crate::colour::{
        Blend, Channel, Colouring, Curve, Differences, FixedTransfer, Gradient, Height, Layer,
        Light, LogMap, LogMapCurve, Mask, Mode, Painter, Palette, Scale, Signal, Slopes, Srgb,
        Transfer, Wave,
    };

    pub mod looks {
        pub use crate::colour::looks::{all, names};
    }

    pub mod srgb {
        pub use crate::colour::srgb::{decode, encode, to_8_bits, to_16_bits};
    }
}

pub mod control {
    pub use crate::control::Control;
}

#[cfg(feature = "app")]
pub mod discover {
    pub use crate::discover::{Located, Recipe, SearchDisc, discover, power_of_ten};
}

pub mod engine {
    pub use crate::engine::{
        CpuEngine, Detail, Device, EngineKind, Escape, KnownInterior, MAX_ITERATIONS, Sample,
        Smoothing, Status, Summary, Task, Tile, Trace, Tracing, TrapShape, Window,
    };

    pub mod direct {
        pub use crate::engine::direct::{RUNGS, kernel, rung_for};
    }

    pub mod fixed {
        pub use crate::engine::fixed::Multiplier;

        pub mod number {
            pub use crate::engine::fixed::number::{
                LIMB_BITS, MAX_LIMBS, add_multiple, compare, fraction_bits, from_integer, multiply,
                square,
            };
        }
    }

    pub mod gpu_runner {
        pub use crate::engine::gpu_runner::Kernel;
    }

    pub mod perturbation {
        pub use crate::engine::perturbation::{Arithmetic, CpuPerturbation, GpuBlaTable, kernel};
    }

    pub mod trace {
        pub use crate::engine::trace::kernel;
    }
}

pub mod error {
    pub use crate::error::{Error, GpuError, Result};
}

#[cfg(feature = "app")]
pub mod explorer {
    pub use crate::explorer::{Explorer, FrameLoop, Quitting, Session, Start, install_theme};

    pub mod actions {
        pub use crate::explorer::actions::{Action, ColourAction, Movement, Submission};
    }

    pub mod canvas {
        pub use crate::explorer::canvas::{DrawnSheet, Phase, shaders};
    }

    pub mod exports {
        pub use crate::explorer::exports::{Export, ExportState};
    }

    pub mod keys {
        pub use crate::explorer::keys::{Command, Dock, Keymap, MENUS, Panel, menu_items, spell};
    }

    pub mod navigation {
        pub use crate::explorer::navigation::{
            History, HistoryEdit, MAX_PLACES, Place, Viewpoint, magnified,
        };
    }

    pub mod settings {
        pub use crate::explorer::settings::Settings;
    }
}

pub mod export;

pub mod formats {
    pub use crate::formats::{
        Document, Format, Location, MAX_TEXT_BYTES, Opened, PNG_KEYWORD, Pick, PictureSettings,
        Samples, colours_to_toml, parse_decimal, parse_iterations, parse_location, parse_palette,
        read_location, read_palette,
    };
}

pub mod gpu {
    pub use crate::gpu::{
        Abilities, Driver, Gpu, GpuOptions, Layout, STORAGE, Shader, Wgpu, receipt_shader,
    };

    pub mod limbs {
        pub use crate::gpu::limbs::{Variant, join, split};
    }

    pub mod self_test {
        pub use crate::gpu::self_test::{
            Operands, first_fault, fma_probe_shader, fuses_multiply_add, shader,
        };
    }
}

#[cfg(feature = "app")]
pub mod library {
    pub use crate::library::{Arrival, ColourKind, Library, Visit};

    pub mod gallery {
        pub use crate::library::gallery::{GALLERY, default_location, find};
    }
}

pub mod numeric {
    pub use crate::numeric::{Complex, ComplexExp, Decimal, FloatExp};
}

pub mod orbit {
    pub use crate::orbit::{BlaStep, Ending, Milestone, Orbit, OrbitCache, Reuse, Span};

    pub mod exact {
        pub use crate::orbit::exact::{
            ExactOrbit, FixedComplex, OrbitGpu, Shape, Stepper, start, start_on_one_core,
        };
    }

    pub mod minibrot {
        pub use crate::orbit::minibrot::{Minibrot, Progress, Search, find, lowest_in_tower};
    }
}

pub mod priority {
    pub use crate::priority::{Priorities, Priority};
}

pub mod render {
    pub use crate::render::{
        AdapterRecords, Attempt, Choices, DeviceChoice, EngineChoice, Hardware, Job, Plan,
        Renderer, SampleRequest, automatic_limit,
    };

    pub mod limit {
        pub use crate::render::limit::after_morph;
    }

    pub mod probe {
        pub use crate::render::probe::grid;
    }

    pub mod verify {
        pub use crate::render::verify::{Doubt, HigherLimit, Outcome, Verdict, Verifier, verify};
    }
}

pub mod view {
    pub use crate::view::{
        Centre, Frame, Grid, Jitter, Points, Polar, Rect, SUBPIXELS, Size, Stretch, View,
    };
}
