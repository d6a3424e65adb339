//! Runs the `agentgen` binary as a user would. These tests need only Rust and git.

#[path = "../support/finished.rs"]
mod finished;
mod project;

mod attest;
mod claude_json;
mod claude_plugin;
mod convert;
mod doctor;
mod git;
mod guard;
mod hook;
mod mapping;
mod omnicore;
mod reading;
mod restore;
mod safety;
mod secrets;
mod sync;
