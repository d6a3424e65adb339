//! `doctor` and `guard status` on a machine without the harnesses.

use crate::finished::Finished;
use crate::project::Project;
use serde_json::Value;

fn without_programs(line: &str) -> Finished {
    let project = Project::new();
    Finished::of(project.agentgen(line).env("PATH", project.home()))
}

#[test]
fn a_missing_harness_is_a_warning_and_a_missing_agentgen_an_error() {
    let run = without_programs("doctor --format json");
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap();
    let found: Vec<_> = checks.iter().map(|check| [&check["check"], &check["status"]]).collect();
    assert_eq!(found, [["claude", "warning"], ["codex", "warning"], ["agentgen", "error"]]);
    assert_eq!(run.code, Some(1));
}

#[test]
fn trust_cannot_be_checked_or_recorded_without_codex() {
    for run in ["guard status", "guard trust"].map(without_programs) {
        assert_eq!(run.code, Some(2));
        assert!(run.stderr.contains("install Codex"), "{}", run.stderr);
    }
}
