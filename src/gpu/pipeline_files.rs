//! Keeps compiled pipelines between runs, which wgpu allows on Vulkan.
//!
//! Drivers have caches of their own, but those are shared with every other program, and may be off
//! or evicted. A file that cannot be read or written costs only the time to compile.

use super::device::Gpu;
use crate::stored::{BlockReader, Quota, StoredFormat, checksum, mark_used};
use std::path::PathBuf;

const FORMAT: StoredFormat = StoredFormat { name: "pipeline", version: 1 };
const QUOTA: Quota = Quota { max_bytes: 128 << 20, max_files: 512 };

/// What the driver has compiled from one shader.
pub(super) struct PipelineFile {
    pub cache: wgpu::PipelineCache,
    path: PathBuf,
    stored_bytes: usize,
}

impl PipelineFile {
    /// `None` if this device keeps no pipelines.
    pub fn open(gpu: &Gpu, wgsl: &str) -> Option<Self> {
        let is_able = gpu.abilities.features.contains(wgpu::Features::PIPELINE_CACHE);
        let folder = gpu.options.pipeline_folder.as_ref().filter(|_| is_able)?;
        let wgpu::AdapterInfo { name, driver_info, .. } = &gpu.abilities.info;
        let adapter = checksum(format!("{name} {driver_info}").as_bytes());
        let path = folder.join(format!("{adapter:08x}_{:08x}.pipeline", checksum(wgsl.as_bytes())));
        let data = BlockReader::open(&path, FORMAT).and_then(|mut file| file.read::<u8>()).ok();
        let descriptor =
            wgpu::PipelineCacheDescriptor { label: None, data: data.as_deref(), fallback: true };
        // SAFETY: the checksum shows that the data is what `save` got from wgpu, which itself
        // rejects that of another adapter or driver.
        let cache = unsafe { gpu.device.create_pipeline_cache(&descriptor) };
        Some(Self { cache, path, stored_bytes: data.map_or(0, |data| data.len()) })
    }

    /// Writes the file if the driver has had to compile.
    pub fn save(self) {
        if let Some(data) = self.cache.get_data().filter(|data| data.len() != self.stored_bytes) {
            _ = QUOTA.save(&self.path, |file| FORMAT.write_blocks(file, &[&data]));
        }
        mark_used(&self.path);
    }
}
