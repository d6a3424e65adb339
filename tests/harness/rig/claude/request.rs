//! Reads the body of a Messages API request, as Claude Code 2.1.358 sends it.

use serde_json::Value;

use super::calls::Script;
use crate::rig::script::is_task;
use crate::rig::stub::Request;
use crate::rig::transcript::{items, text_parts};

pub fn task(request: &Request) -> Option<&str> {
    let opening = text_parts(&request.body["messages"][0]["content"]);
    opening.map(str::trim).find(|text| is_turn(request) && is_task(text))
}

/// Other requests, such as token counts, are not part of a conversation.
pub fn is_turn(request: &Request) -> bool {
    request.path == "/v1/messages" && request.body["stream"] == true
}

pub fn last_of<'a>(script: &Script, requests: &'a [Request]) -> Option<&'a Value> {
    let last = requests.iter().rfind(|request| task(request) == Some(&script.task))?;
    Some(&last.body)
}

pub fn output(body: &Value, call_id: &str) -> Option<String> {
    let result = items(&body["messages"])
        .iter()
        .flat_map(|message| items(&message["content"]))
        .find(|block| block["tool_use_id"] == call_id)?;
    Some(text_parts(&result["content"]).collect())
}
