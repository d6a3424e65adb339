//! Runs the `agentgen` binary as a user would. These tests need only Rust and git.

#[path = "../support/finished.rs"]
mod finished;
mod project;

mod attest;
mod convert;
mod doctor;
mod git;
mod guard;
mod hook;
mod mapping;
mod reading;
mod restore;
mod safety;
mod secrets;
mod sync;
