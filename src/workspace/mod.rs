//! Finds and reads files, holds the plan of changes, and applies it. The only code that writes files.

mod agent_file;
pub mod files;
mod find;
pub mod git;
mod plan;
mod project;
mod shared_file;
mod stage;

pub use agent_file::{AgentFile, Loaded, Selection, stem_for};
pub use find::Side;
pub use plan::{FileChange, Plan, PlanMode, Planned};
pub use project::Project;
pub use shared_file::SharedFile;
