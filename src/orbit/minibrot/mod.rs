//! Finds minibrots.
