//! `attest` on files that are not what it needs. The harness tests give it real rollouts.

use crate::project::Project;
use serde_json::json;

#[test]
fn nothing_to_check_is_not_a_pass() {
    let project = Project::new();
    assert!(project.says(2, "attest").contains("found no rollout"));
    project.write(
        "main.jsonl",
        json!({"type": "session_meta", "payload": {"source": "exec"}}).to_string(),
    );
    assert!(project.says(2, "attest main.jsonl").contains("found no rollout"));
}

#[test]
fn a_bad_file_does_not_stop_the_others() {
    let project = Project::new();
    let source = json!({"subagent": {"thread_spawn": {"agent_role": "adder"}}});
    let meta = json!({"type": "session_meta", "payload": {"source": source, "cwd": "/elsewhere"}});
    project
        .codex("adder", "")
        .write("cut.jsonl", format!("{meta}\n{{\"type\":"))
        .write("notes", "x");

    let said = project.says(1, "attest notes absent cut.jsonl");

    for part in [
        "not a rollout",
        "absent: cannot read",
        "mismatch adder",
        "instructions: it was given none",
    ] {
        assert!(said.contains(part), "{said}");
    }
}
