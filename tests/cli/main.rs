//! Runs the `agentgen` binary as a user would. These tests need only Rust and git.

#[path = "../support/finished.rs"]
mod finished;
mod project;

mod convert;
mod git;
mod lint;
mod lint_fixes;
mod lint_rules;
mod mapping;
mod reading;
mod restore;
mod safety;
mod secrets;
mod sync;
