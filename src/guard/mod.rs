//! The guard: project hooks that apply what Codex parses in a role file and then ignores.

pub mod entries;
pub mod hooks_file;
mod install;
pub mod policy;
pub mod roles;
pub mod servers;
pub mod shell;
pub mod skills;

pub use install::{Role, Shortfall, Team, plan};
