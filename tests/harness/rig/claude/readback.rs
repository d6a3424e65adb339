//! Rebuilds what each scripted thread was told, from the requests of a finished run.

use serde_json::Value;

use super::calls::Script;
use super::request;
use crate::rig::stub::Request;
use crate::rig::transcript::{Thread, all_text, items, text_parts};

/// Opens the notes that Claude Code 2.1.358 appends to a child's prompt.
const FIXED_NOTES: &str = "Messages from the agent that launched you";

/// Listed in requests, but not a tool that anyone can call.
const PLACEHOLDER_TOOL: &str = "DeferredToolPlaceholder";

/// `None` if the thread never started.
pub fn thread(script: &Script, requests: &[Request]) -> Option<Thread> {
    let body = request::last_of(script, requests)?;
    let tools = items(&body["tools"]).iter().filter_map(|tool| tool["name"].as_str());
    Some(Thread {
        prompt: prompt(body).map(str::to_owned),
        model: body["model"].as_str().unwrap().to_owned(),
        effort: body["output_config"]["effort"].as_str().map(str::to_owned),
        tools: tools.filter(|&name| name != PLACEHOLDER_TOOL).map(str::to_owned).collect(),
        text: all_text(body),
        outputs: script.outputs(|id| request::output(body, id)),
        children: script.children().filter_map(|child| thread(child, requests)).collect(),
    })
}

fn prompt(body: &Value) -> Option<&str> {
    let (prompt, _) = text_parts(&body["system"]).next_back()?.rsplit_once(FIXED_NOTES)?;
    Some(prompt.strip_suffix("\n\n").unwrap_or(prompt))
}
