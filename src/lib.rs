//! Converts, syncs, lints and scaffolds subagents for Claude Code and Codex.

pub mod guard;
