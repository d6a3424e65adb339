//! Plans the conversion of a project's agents to Codex, and prints what would not carry over.
//! Nothing is written.
//!
//!     cargo run --example convert [PROJECT]

use agentgen::{Harness, Options};
use std::path::PathBuf;
use std::process::ExitCode;

const TEAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/team");

fn main() -> ExitCode {
    let project = std::env::args_os().nth(1).map_or_else(|| TEAM.into(), PathBuf::from);
    let options = Options { dry_run: true, ..Options::default() };
    let report = agentgen::convert_project(&project, Harness::Codex, &options);

    for agent in &report.agents {
        println!("{} -> {} (access: {:?})", agent.source, agent.target, agent.access);
        for field in agent.fields.iter().filter(|field| field.outcome.is_loss()) {
            println!("  {} is {:?}: {}", field.field, field.outcome, field.detail);
        }
    }
    for diagnostic in &report.diagnostics {
        eprintln!("{:?} [{}]: {}", diagnostic.severity, diagnostic.code, diagnostic.message);
    }
    if report.has_findings() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
