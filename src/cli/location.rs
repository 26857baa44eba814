//! The LOCATION argument.
