//! Shorthands for calls to Claude Code's own tools.

use serde_json::json;

use crate::rig::script;

#[derive(Clone)]
pub enum ClaudeTools {}

pub type Call = script::Call<ClaudeTools>;
pub(super) type Script = script::Script<ClaudeTools>;

impl Call {
    pub fn bash(command: &str) -> Self {
        Self::tool("Bash", json!({"command": command}))
    }

    pub fn write(path: &str, content: &str) -> Self {
        Self::tool("Write", json!({"file_path": path, "content": content}))
    }

    /// Spawns `agent` in the foreground, and waits while it makes `calls`.
    pub fn spawn(agent: &str, calls: impl IntoIterator<Item = Call>) -> Self {
        let child = Script::new(calls);
        let arguments = json!({
            "subagent_type": agent,
            "description": "Scripted task",
            "prompt": child.task,
            "run_in_background": false,
        });
        Self::tool("Agent", arguments).starting(child)
    }
}
