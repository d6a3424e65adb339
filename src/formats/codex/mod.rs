//! Codex's role files, and the roles that its `config.toml` declares.

mod config;
mod edit;
mod fit;
pub mod limits;
mod read;
pub mod servers;
pub mod shapes;
pub mod table;
mod write;

pub use config::{Config, Declaration};
pub use edit::{edit, edit_declaration, standalone};
pub use fit::{efforts_for, fit};
pub use read::{missing, mistaken_for, read};
pub use write::write;
