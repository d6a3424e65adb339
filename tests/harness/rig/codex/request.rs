//! Reads the body of a Responses API request, as Codex 0.177.4 sends it.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::rig::script::is_task;
use crate::rig::transcript::{items, text_parts};

/// The newest task in the request; a forked child also carries its ancestors' tasks.
pub fn task(body: &Value) -> Option<&str> {
    items(&body["input"])
        .iter()
        .flat_map(|item| items(&item["content"]))
        .filter_map(|part| part["encrypted_content"].as_str().or(part["text"].as_str()))
        .rfind(|text| is_task(text))
}

/// The specification of each tool offered outright, by `name` or `namespace.name`.
pub fn tools(body: &Value) -> BTreeMap<String, &Value> {
    let added = items(&body["input"]).iter().filter(|item| item["type"] == "additional_tools");
    let mut tools = BTreeMap::new();
    for spec in [body].into_iter().chain(added).flat_map(|holder| items(&holder["tools"])) {
        if spec["type"] == "namespace" {
            for tool in items(&spec["tools"]) {
                let name = format!("{}.{}", name_of(spec), name_of(tool));
                tools.insert(name.trim_start_matches("functions.").to_owned(), tool);
            }
        } else {
            tools.insert(name_of(spec).to_owned(), spec);
        }
    }
    tools
}

pub fn output(body: &Value, call_id: &str) -> Option<String> {
    let output = items(&body["input"])
        .iter()
        .filter(|item| item["call_id"] == call_id)
        .find_map(|item| item.get("output"))?;
    let text: String = text_parts(output).collect();
    // Code mode puts its status and timing before what the script printed.
    match text.split_once("\nOutput:\n") {
        Some((status, printed)) if status.starts_with("Script completed") => Some(printed.into()),
        _ => Some(text),
    }
}

/// A hosted tool has a type and no name.
fn name_of(spec: &Value) -> &str {
    spec["name"].as_str().or(spec["type"].as_str()).unwrap()
}
