//! Plays the model for every thread of a Claude Code run, one scripted call a turn.

use std::collections::HashMap;

use serde_json::json;

use super::calls::Script;
use super::request;
use crate::rig::Reply;
use crate::rig::stub::Request;

pub struct Model {
    scripts: HashMap<String, Script>,
    turns: usize,
}

impl Model {
    pub fn new(main: &Script) -> Self {
        Self { scripts: main.by_task(), turns: 0 }
    }

    pub fn reply(&mut self, request: &Request) -> Reply {
        if !request::is_turn(request) {
            return Reply::NotFound;
        }
        self.turns += 1;
        let script = request::task(request).and_then(|task| self.scripts.get(task));
        let mut calls = script.into_iter().flat_map(|script| &script.calls);
        let (block, delta, stop_reason) =
            match calls.find(|call| request::output(&request.body, &call.id).is_none()) {
                Some(call) => (
                    json!({"type": "tool_use", "id": call.id, "name": call.tool, "input": {}}),
                    json!({"type": "input_json_delta", "partial_json": call.input.to_string()}),
                    "tool_use",
                ),
                None => (
                    json!({"type": "text", "text": ""}),
                    json!({"type": "text_delta", "text": "Finished."}),
                    "end_turn",
                ),
            };
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        let message = json!({
            "id": format!("message_{}", self.turns),
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": [],
            "usage": usage,
        });
        Reply::Events(vec![
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
            json!({"type": "message_stop"}),
        ])
    }
}
