//! Plays the model for every thread of a Codex run, one scripted call a turn.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::calls::{Call, Script};
use super::request;
use crate::rig::Reply;
use crate::rig::stub::Request;
use crate::rig::transcript::{items, text_parts};

const LIST_TOOLS: &str = "text(ALL_TOOLS.map(tool => tool.name).join(' '))";
const WAIT_ID: &str = "wait_";
const WAIT_MILLISECONDS: u32 = 120_000;

pub struct Model {
    scripts: HashMap<String, Script>,
    turns: usize,
}

impl Model {
    pub fn new(main: &Script) -> Self {
        Self { scripts: main.by_task(), turns: 0 }
    }

    pub fn reply(&mut self, request: &Request) -> Reply {
        if request.path != "/v1/responses" {
            return Reply::NotFound;
        }
        self.turns += 1;
        let item = match request::task(&request.body).and_then(|task| self.scripts.get(task)) {
            Some(script) => self.next_item(script, &request.body),
            None => message("Nothing is scripted for this thread."),
        };
        let response = json!({"id": format!("response_{}", self.turns)});
        Reply::Events(vec![
            json!({"type": "response.created", "response": response}),
            json!({"type": "response.output_item.done", "item": item}),
            json!({"type": "response.completed", "response": response}),
        ])
    }

    fn next_item(&self, script: &Script, body: &Value) -> Value {
        let offered = request::tools(body);
        let code_mode = offered.contains_key("exec");
        // In code mode most tools are in no request, so the thread has to ask for their names.
        if code_mode && request::output(body, &tool_list_id(script)).is_none() {
            return direct_call(&tool_list_id(script), "exec", &LIST_TOOLS.into());
        }
        for call in &script.calls {
            let Some(output) = request::output(body, &call.id) else {
                let nested =
                    code_mode && !offered.contains_key(&call.tool) && !call.tool.contains('.');
                return if nested {
                    nested_call(call)
                } else {
                    direct_call(&call.id, &call.tool, &call.input)
                };
            };
            if call.child.is_some() && is_running(&output, body) && !wait_was_refused(body) {
                let input = json!({"timeout_ms": WAIT_MILLISECONDS});
                let id = format!("{WAIT_ID}{}", self.turns);
                return direct_call(&id, "collaboration.wait_agent", &input);
            }
        }
        message("Finished.")
    }
}

/// The id of the call in which a thread in code mode lists its tools.
pub fn tool_list_id(script: &Script) -> String {
    format!("tools_of_{}", script.task)
}

/// Codex posts a final message for a child whether it finished or failed.
fn is_running(spawn_output: &str, body: &Value) -> bool {
    // A refused spawn answers in prose.
    let Ok(spawned) = serde_json::from_str::<Value>(spawn_output) else {
        return false;
    };
    !items(&body["input"])
        .iter()
        .filter(|item| item["author"] == spawned["task_name"])
        .flat_map(|item| text_parts(&item["content"]))
        .any(|text| text.starts_with("Message Type: FINAL_ANSWER"))
}

/// Without this, a hook that denies `wait_agent` would make the script ask for ever.
fn wait_was_refused(body: &Value) -> bool {
    items(&body["input"])
        .iter()
        .filter(|item| item["call_id"].as_str().is_some_and(|id| id.starts_with(WAIT_ID)))
        .any(|item| item["output"].as_str().is_some_and(|output| !output.starts_with('{')))
}

fn nested_call(call: &Call) -> Value {
    let source = format!(
        "try {{ text(await tools.{}({})) }} catch (error) {{ text(`${{error}}`) }}",
        call.tool, call.input
    );
    direct_call(&call.id, "exec", &source.into())
}

fn direct_call(id: &str, tool: &str, input: &Value) -> Value {
    let mut item = match input {
        Value::String(text) => json!({"type": "custom_tool_call", "input": text}),
        arguments => json!({"type": "function_call", "arguments": arguments.to_string()}),
    };
    item["call_id"] = id.into();
    item["name"] = tool.into();
    if let Some((namespace, name)) = tool.split_once('.') {
        item["namespace"] = namespace.into();
        item["name"] = name.into();
    }
    item
}

fn message(text: &str) -> Value {
    json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
}
