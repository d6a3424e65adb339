//! Holds an agent to its limits.

pub mod shell;
