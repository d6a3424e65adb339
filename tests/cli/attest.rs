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

#[test]
fn a_built_in_role_on_a_task_named_for_an_agent_is_a_mismatch() {
    let project = Project::new();
    project.codex("code_reviewer", "");
    for (task, code) in [("code_reviewer_x", 1), ("other_work", 0)] {
        let spawn = json!({"agent_role": "default"});
        let source = json!({"subagent": {"thread_spawn": spawn}});
        let payload = json!({"source": source, "agent_path": format!("/root/{task}")});
        let meta = json!({"type": "session_meta", "payload": payload});
        let said = project.write("child.jsonl", meta.to_string()).says(code, "attest child.jsonl");
        assert_eq!(said.contains("named for `code_reviewer`"), code == 1, "{said}");
    }
}

#[test]
fn a_folder_or_a_count_of_none_is_refused_in_plain_words() {
    let project = Project::new();
    let said = project.says(1, "attest .");
    assert!(said.contains("my project") && said.contains("it is a folder"), "{said}");
    assert!(project.says(2, "attest --last 0").contains("1 or more"));
}
