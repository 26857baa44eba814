//! The reference orbit, its skip tables, and minibrots.

pub mod minibrot;
