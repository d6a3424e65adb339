//! Shorthands for calls to Codex's own tools.

use serde_json::{Value, json};

use crate::rig::script;

#[derive(Clone)]
pub enum CodexTools {}

pub type Call = script::Call<CodexTools>;
pub(super) type Script = script::Script<CodexTools>;

impl Call {
    /// Not a login shell, whose profile would replace the PATH that the test chose.
    pub fn shell(command: &str) -> Self {
        Self::tool("exec_command", json!({"cmd": command, "login": false}))
    }

    /// Creates a one-line file with `apply_patch`.
    pub fn add_file(path: &str, line: &str) -> Self {
        let patch = format!("*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch");
        Self::tool("apply_patch", patch.into())
    }

    /// Spawns `role` with no history, and waits while it makes `calls`.
    pub fn spawn(role: &str, calls: impl IntoIterator<Item = Call>) -> Self {
        Self::spawn_with(json!({"agent_type": role, "fork_turns": "none"}), calls)
    }

    /// Spawns with exactly these arguments, plus `message` and, if absent, `task_name`.
    pub fn spawn_with(mut arguments: Value, calls: impl IntoIterator<Item = Call>) -> Self {
        let child = Script::new(calls);
        arguments["message"] = json!(child.task);
        if arguments.get("task_name").is_none() {
            arguments["task_name"] = json!(child.task);
        }
        Self::tool("collaboration.spawn_agent", arguments).starting(child)
    }
}
