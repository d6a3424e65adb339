//! Rebuilds what each scripted thread was told, from the requests of a finished run.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::calls::Script;
use super::model::tool_list_id;
use super::request;
use crate::rig::stub::Request;
use crate::rig::transcript::{Thread, all_text, items, json_lines, text_parts};

/// `None` if the thread never started.
pub fn thread(script: &Script, requests: &[Request], rollouts: &[PathBuf]) -> Option<Thread> {
    let last = requests.iter().rfind(|sent| request::task(&sent.body) == Some(&script.task))?;
    let body = &last.body;
    let nested_tools = request::output(body, &tool_list_id(script)).unwrap_or_default();
    let nested_tools = nested_tools.split_whitespace().map(str::to_owned);
    Some(Thread {
        prompt: developer_instructions(last, rollouts),
        model: body["model"].as_str().unwrap().to_owned(),
        effort: body["reasoning"]["effort"].as_str().map(str::to_owned),
        tools: request::tools(body).into_keys().chain(nested_tools).collect(),
        text: all_text(body),
        outputs: script.outputs(|id| request::output(body, id)),
        children: script.children().filter_map(|child| thread(child, requests, rollouts)).collect(),
    })
}

/// A request does not say which of its parts are the instructions, but the rollout does.
fn developer_instructions(request: &Request, rollouts: &[PathBuf]) -> Option<String> {
    let file_ending = format!("{}.jsonl", request.header("thread-id").unwrap());
    let rollout = rollouts
        .iter()
        .find(|path| path.to_string_lossy().ends_with(&file_ending))
        .expect("every thread has a rollout");
    let instructions = json_lines(&fs::read_to_string(rollout).unwrap())
        .filter_map(|record| labelled_instructions(&record["payload"]))
        .last()?;
    let mut sent =
        items(&request.body["input"]).iter().flat_map(|item| text_parts(&item["content"]));
    sent.any(|text| text == instructions).then_some(instructions)
}

fn labelled_instructions(item: &Value) -> Option<String> {
    let labels = items(&item["internal_chat_message_metadata_passthrough"]["content_item_kinds"]);
    let index = labels.iter().rposition(|label| label == "generic.developer_instructions")?;
    item["content"][index]["text"].as_str().map(str::to_owned)
}
