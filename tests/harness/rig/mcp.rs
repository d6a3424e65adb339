//! A stdio MCP server for tests to declare. Its one tool is `ping`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::home::scratch_dir;
use super::transcript::json_lines;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/harness/rig/mcp_stub.sh");

pub struct McpStub {
    answer: String,
    dir: TempDir,
}

impl McpStub {
    /// `ping` returns the plain words in `answer`, then the server's `MCP_STUB_SUFFIX` if set.
    pub fn answering(answer: &str) -> Self {
        Self { answer: answer.to_owned(), dir: scratch_dir("mcp-") }
    }

    /// `command` and `args` for Claude Code. It prints as JSON, which is also YAML.
    pub fn json(&self) -> Value {
        json!({"command": "sh", "args": [SCRIPT, self.answer, self.log()]})
    }

    /// The server's table for a Codex config.
    pub fn toml(&self, name: &str) -> String {
        let server = self.json();
        format!(
            "[mcp_servers.{name}]\ncommand = {}\nargs = {}\n",
            server["command"], server["args"]
        )
    }

    /// The arguments of each call that reached the server.
    pub fn calls(&self) -> Vec<Value> {
        let log = fs::read_to_string(self.log()).unwrap_or_default();
        json_lines(&log).map(|mut call| call["params"]["arguments"].take()).collect()
    }

    fn log(&self) -> PathBuf {
        self.dir.path().join("calls.jsonl")
    }
}
