//! The direct ladder on the GPU.
