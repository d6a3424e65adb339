//! Claude Code's agent files: Markdown with YAML frontmatter.

pub mod container;
mod edit;
mod fit;
pub mod frontmatter;
pub mod hooks;
mod read;
mod recover;
mod repair;
pub mod servers;
pub mod strict;
pub mod table;
pub mod tools;
mod write;

pub use edit::{edit, without_keys};
pub use fit::fit;
pub use read::{meant_key, read, required};
pub use write::write;
