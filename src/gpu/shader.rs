//! Composes WGSL from the WESL modules in `shaders/`, and checks its structs against Rust's.

use crate::error::{EngineError, Result};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use wgpu::naga;

/// See `shaders/dispatch.wesl`.
pub(super) const GROUPS_IN_ROW: u32 = 1024;

macro_rules! files {
    ($($path:literal)*) => {
        &[$(($path, include_str!(concat!("../../shaders/", $path, ".wesl")))),*]
    };
}

const FILES: &[(&str, &str)] = files! {
    "accumulate" "colour" "dispatch" "points" "receipt" "rough_exp" "sample" "summary"
    "colour/blend" "colour/layer" "colour/lighting" "colour/mapping" "colour/painter"
    "colour/signals"
    "direct/double" "direct/iterate" "direct/quad" "direct/single"
    "fixed/column_i32" "fixed/column_i64" "fixed/escape" "fixed/iterate" "fixed/number"
    "fixed/products"
    "limbs/double" "limbs/exact" "limbs/quad" "limbs/self_test"
    "orbit/columns" "orbit/heads" "orbit/residues" "orbit/rows" "orbit/transform"
    "perturbation/double" "perturbation/f64" "perturbation/kernel" "perturbation/tower"
    "perturbation/attracting_cycle" "perturbation/functions" "perturbation/jump"
    "perturbation/float_exp" "perturbation/series" "perturbation/rest" "perturbation/checkpoint"
    "perturbation/derivative" "perturbation/run" "perturbation/step"
    "runner/pass" "runner/plan" "runner/progress" "runner/uniforms"
    "trace/counts" "trace/cycle" "trace/escaping" "trace/follow" "trace/kernel"
    "video/composition" "video/half" "video/pack" "video/pixels" "video/resample" "video/rings"
    "video/strip"
    "window/colour_blocks" "window/draw"
};

/// One variant of a shader. Names are not mangled, so they must differ among its modules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    /// The module that has the entry points.
    pub name: &'static str,
    /// The modules that are not files, or that stand in for one.
    modules: BTreeMap<&'static str, Cow<'static, str>>,
    flags: Vec<&'static str>,
    layouts: Vec<Layout>,
}

/// Where Rust puts the fields of a struct that a shader declares under the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub name: &'static str,
    pub size: usize,
    pub offsets: &'static [(&'static str, usize)],
}

/// Declares structs that a shader declares too, under the same names. Each is `repr(C)`, `Copy` and
/// `Pod`, and has a constant `LAYOUT` to pass to [`Shader::layout`]. Either side may have fields
/// whose names begin with `padding`, which the other need not have.
macro_rules! shader_struct {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $kind:ty,)+
        }
    )+) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $kind,)+
        }

        impl $name {
            pub(crate) const LAYOUT: $crate::gpu::Layout = $crate::gpu::Layout {
                name: stringify!($name),
                size: size_of::<Self>(),
                offsets: &[$((stringify!($field), std::mem::offset_of!(Self, $field))),+],
            };
        }
    )+};
}
pub(crate) use shader_struct;

impl Shader {
    pub fn new(name: &'static str) -> Self {
        Self { name, modules: BTreeMap::new(), flags: Vec::new(), layouts: Vec::new() }
            .constant("GROUPS_IN_ROW", GROUPS_IN_ROW)
    }

    /// The text of a file in `shaders/`.
    pub fn file(path: &str) -> &'static str {
        FILES.iter().find(|(known, _)| *known == path).expect("each file is listed").1
    }

    /// Supplies the module that others import as `package::NAME`.
    pub fn module(mut self, name: &'static str, source: impl Into<Cow<'static, str>>) -> Self {
        self.modules.insert(name, source.into());
        self
    }

    /// Adds a number or a truth value to the module `constants`.
    pub fn constant(mut self, name: &str, value: impl Debug) -> Self {
        let constants = self.modules.entry("constants").or_default().to_mut();
        constants.push_str(&format!("const {name} = {value:?};\n"));
        self
    }

    /// Adds a constant whose type is `u32`. Other whole numbers take theirs from where they are
    /// used.
    pub fn unsigned(self, name: &str, value: u32) -> Self {
        self.constant(name, format_args!("{value}u"))
    }

    /// Sets a condition of WESL's `@if`.
    pub fn flag(mut self, name: &'static str, is_set: bool) -> Self {
        self.flags.extend(is_set.then_some(name));
        self
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.flags.contains(&name)
    }

    pub fn layout(mut self, layout: Layout) -> Self {
        self.layouts.push(layout);
        self
    }

    /// The WGSL, and what naga makes of it. It needs no GPU, and fails only on a bug.
    pub fn compose(&self) -> Result<(String, naga::Module)> {
        let bug = |reason: String| EngineError::FaultyShader { name: self.name, reason };
        let path = |name: &str| {
            let parts = name.split('/').map(str::to_owned).collect();
            wesl::ModulePath::new(wesl::syntax::PathOrigin::Absolute, parts)
        };
        let mut resolver = wesl::VirtualResolver::new();
        let own = self.modules.iter().map(|(name, source)| (*name, source.as_ref()));
        for (name, source) in FILES.iter().copied().chain(own) {
            resolver.add_module(path(name), source.into());
        }
        let mut options = wesl::CompileOptions { validate: false, ..Default::default() };
        options.features.flags.extend(self.flags.iter().map(|&flag| (flag.into(), true.into())));
        let composed = wesl::compile(&path(self.name), &resolver, &wesl::NoMangler, &options);
        let wgsl = composed.map_err(|error| bug(error.to_string()))?.to_string();
        let module = naga::front::wgsl::parse_str(&wgsl);
        let module = module.map_err(|error| bug(error.emit_to_string(&wgsl)))?;
        match self.layouts.iter().find(|layout| !layout.matches(&module)) {
            Some(layout) => Err(bug(format!("its {} differs from Rust's", layout.name)).into()),
            None => Ok((wgsl, module)),
        }
    }
}

impl Layout {
    fn matches(&self, module: &naga::Module) -> bool {
        find_struct(module, self.name).is_some_and(|(members, size)| {
            let is_shared = |(name, _): &(&str, usize)| !name.starts_with("padding");
            let theirs = members
                .iter()
                .map(|member| (member.name.as_deref().unwrap_or_default(), member.offset as usize));
            let ours = self.offsets.iter().copied();
            size == self.size && theirs.filter(is_shared).eq(ours.filter(is_shared))
        })
    }
}

/// The members and the size of a shader's struct.
pub(super) fn find_struct<'a>(
    module: &'a naga::Module,
    name: &str,
) -> Option<(&'a [naga::StructMember], usize)> {
    let (_, found) = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(name))?;
    match &found.inner {
        naga::TypeInner::Struct { members, span } => Some((members, *span as usize)),
        _ => None,
    }
}
