//! Decides whether a tool call in Codex may go ahead.

use super::roles::Layers;
use super::{servers, shell};
use crate::agent::{Agent, McpTool, Shell};
use crate::config::Config;
use crate::formats::codex::table::BUILT_IN_AGENTS;
use crate::report::Diagnostic;
use crate::workspace::Project;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;

/// What a hook is told. On the main thread there is no `agent_type`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Call {
    #[serde(alias = "agentType")]
    pub agent_type: Option<String>,
    #[serde(alias = "toolName")]
    pub tool_name: String,
    #[serde(alias = "toolInput")]
    pub tool_input: Value,
}

/// The answer that stops a call in both harnesses. With `"continue": false`, or with no reason,
/// Codex 0.177.4 would run it.
pub fn denial(reason: &str) -> Value {
    decision("deny", "permissionDecisionReason", reason.into())
}

pub(super) fn decision(verdict: &str, key: &str, value: Value) -> Value {
    let output = json!({"hookEventName": "PreToolUse", "permissionDecision": verdict, key: value});
    json!({"hookSpecificOutput": output})
}

/// The reason for a denial that a broken file has caused.
pub(super) fn unreadable(what: &str, error: &Diagnostic) -> String {
    format!("{what} cannot be read. Tell the user to mend {}: {}.", error.path, error.message)
}

/// How the names of tools end that change nothing. An agent that may not write gets no others, as a
/// later Codex may add some that do.
const HARMLESS: &[&str] = &[
    "view_image",
    "update_plan",
    "tool_search",
    "request_user_input",
    "request_user_input_async",
    "send_message_to_user_async",
    "list_agent_models",
    "curr_time",
    "sleep",
    "get_goal",
    "create_goal",
    "update_goal",
    "list_agents",
    "wait_agent",
    "send_message",
    "wait",
];

/// How the names of tools end that set another agent to work, in v1 and v2.
const DELEGATING: &[&str] =
    &["spawn_agent", "followup_task", "send_input", "resume_agent", "spawn_agents_on_csv"];

/// `Err` holds the reason to give the model.
pub fn judge(call: &Call, layers: &Layers) -> Result<(), String> {
    let tool = call.tool_name.as_str();
    let is = |endings: &[&str]| endings.iter().any(|ending| tool.ends_with(ending));
    if is(HARMLESS) && !tool.starts_with("mcp__") {
        return Ok(());
    }
    let role = call.agent_type.as_deref().map_or(Ok(None), |name| role_of(name, layers))?;
    if let Some(tool) = mcp_tool(call) {
        return judge_mcp(&tool, role.as_ref(), layers);
    }
    let Some(agent) = role.filter(|agent| agent.access.is_restricted()) else { return Ok(()) };
    let access = &agent.access;
    let refuse = |what: &str| {
        Err(format!(
            "The agent `{}` may not {what}. Say in your answer what is needed instead.",
            agent.name
        ))
    };
    let input = call.tool_input["command"].as_str();
    match (tool, access.shell) {
        ("Bash", Shell::Full) => Ok(()),
        ("Bash", Shell::Reading) => judge_command(input, &layers.cwd),
        ("Bash", Shell::None) => refuse("use the shell"),
        ("apply_patch", _) if !access.edit => refuse("edit files"),
        ("apply_patch", _) if input.is_none_or(touches_limits) => {
            refuse("edit .codex, .git or agentgen.toml")
        }
        ("webrun" | "web_search", _) if !access.web => refuse("use the web"),
        _ if is(DELEGATING) && !access.delegate => refuse("delegate"),
        ("apply_patch" | "webrun" | "web_search", _) => Ok(()),
        _ if tool.starts_with("list_mcp_resource") => match access.mcp.inherits {
            true => Ok(()),
            false => refuse("list the resources of every server"),
        },
        _ if is(DELEGATING) || access.shell == Shell::Full => Ok(()),
        _ => refuse(&format!("use the tool {tool}")),
    }
}

/// A role that is not built in had a file when it started, and what limits that held is unknown.
fn role_of(name: &str, layers: &Layers) -> Result<Option<Agent>, String> {
    match layers.role(name).map_err(|error| unreadable("The limits of this agent", &error))? {
        None if !BUILT_IN_AGENTS.contains(&name) => Err(format!(
            "The file of the agent `{name}` is gone, so its limits are unknown. Tell the user to define it in .codex/agents."
        )),
        role => Ok(role),
    }
}

/// Judges a command for a shell that may only read.
pub fn judge_command(command: Option<&str>, cwd: &Path) -> Result<(), String> {
    let command = command.ok_or("The call holds no command that could be checked.")?;
    // The config is read only for a command that needs its list.
    shell::check(command, &[])
        .or_else(|denial| {
            let config = Config::load(&Project::find(cwd)).ok();
            config.map_or(Err(denial), |config| shell::check(command, &config.guard.allow))
        })
        .map_err(|denial| denial.to_string())
}

fn touches_limits(patch: &str) -> bool {
    let files =
        patch.lines().filter(|line| line.trim_start().starts_with("*** ")).map(str::to_lowercase);
    // Git runs the programs that its config names, even for a command that only reads.
    let guarded = [".codex", ".git/", crate::config::FILE_NAME];
    files.into_iter().any(|line| guarded.iter().any(|name| line.contains(name)))
}

/// The call as `server__tool`, in the spelling that Codex gives names.
fn mcp_tool(call: &Call) -> Option<String> {
    let by_input = || {
        call.tool_input["server"]
            .as_str()
            .filter(|_| call.tool_name.contains("_mcp_resource"))
            .map(|s| format!("{s}__"))
    };
    call.tool_name
        .strip_prefix("mcp__")
        .map(str::to_owned)
        .or_else(by_input)
        .map(|name| plain(&name))
}

pub(super) fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn judge_mcp(call: &str, agent: Option<&Agent>, layers: &Layers) -> Result<(), String> {
    let tool_of = |server: &str| call.strip_prefix(&plain(server))?.strip_prefix("__");
    let owns = agent
        .is_some_and(|agent| agent.servers.iter().any(|server| tool_of(&server.name).is_some()));
    for config in layers.configs().filter(|_| !owns) {
        if let Some(server) = servers::reserved(&config).find(|server| tool_of(server).is_some()) {
            return Err(format!(
                "The MCP server {server} is only for the agents that define it. Leave this to one of them."
            ));
        }
    }
    let Some(agent) = agent else { return Ok(()) };
    let mcp = &agent.access.mcp;
    let names = |rule: &McpTool| {
        tool_of(&rule.server)
            .is_some_and(|tool| rule.tool.as_ref().is_none_or(|named| plain(named) == tool))
    };
    let is_narrowed = mcp.allow.iter().any(|rule| tool_of(&rule.server).is_some());
    let is_granted = mcp.allow.iter().any(names) || (!is_narrowed && (owns || mcp.inherits));
    match is_granted && !mcp.deny.iter().any(names) {
        true => Ok(()),
        false => Err(format!(
            "The agent `{}` may not call mcp__{call}. Say in your answer what is needed instead.",
            agent.name
        )),
    }
}
