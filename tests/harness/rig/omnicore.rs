//! Runs a generated module on OmniCoreAgent, against a stub of Anthropic's Messages API.

use std::collections::HashMap;
use std::process::Command;

use serde_json::{Value, json};

use super::script::{self, Script};
use super::stub::Request;
use super::transcript::{Thread, all_text, items, text_parts};
use super::{Finished, Home, Project, Reply, Stub, installed};

#[derive(Clone)]
pub enum OmniCoreTools {}

pub type Call = script::Call<OmniCoreTools>;

impl Call {
    pub fn read_file(path: &str) -> Self {
        Self::tool("read_file", json!({"path": path}))
    }

    pub fn write_file(path: &str, content: &str) -> Self {
        Self::tool("write_file", json!({"path": path, "content": content, "mode": "create"}))
    }

    /// Calls an explicit child, and waits while it makes `calls`.
    pub fn delegate(agent: &str, calls: impl IntoIterator<Item = Call>) -> Self {
        let child = Script::new(calls);
        Self::tool(&format!("delegate_{agent}"), json!({"query": child.task})).starting(child)
    }

    /// Spawns one worker, which must leave a file at `output`.
    pub fn worker(profile: &str, output: &str, calls: impl IntoIterator<Item = Call>) -> Self {
        let child = Script::new(calls);
        let worker = json!({
            "name": "one", "role": "Worker", "task": child.task, "output_path": output,
            "profile": profile,
        });
        Self::tool("spawn_subagents", json!({"subagents": [worker]})).starting(child)
    }
}

pub struct OmniCore<'a> {
    project: &'a Project,
    home: Home,
    variables: Vec<(&'a str, &'a str)>,
}

impl<'a> OmniCore<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, home: Home::new(), variables: Vec::new() }
    }

    pub fn env(mut self, name: &'a str, value: &'a str) -> Self {
        self.variables.push((name, value));
        self
    }

    /// Runs Python in the project's root. It must succeed.
    #[track_caller]
    pub fn python(&self, args: &[&str]) -> Finished {
        Finished::of(self.command().current_dir(self.project.path()).args(args)).success()
    }

    /// Runs the module's `main` from another folder, and has the lead make `calls`.
    #[track_caller]
    pub fn run(&self, module: &str, calls: impl IntoIterator<Item = Call>) -> Thread {
        let script = Script::new(calls);
        let scripts = script.by_task();
        let stub = Stub::serve(move |request| reply(request, &scripts));
        let run = Finished::of(
            self.command()
                .env("ANTHROPIC_BASE_URL", stub.url())
                .env("ANTHROPIC_API_KEY", "dummy")
                .arg(self.project.path().join(module))
                .arg(&script.task),
        );
        let requests = stub.finish();
        assert_eq!(run.success().stdout.lines().last(), Some(ANSWER));
        thread(&script, &requests).expect("the lead never ran")
    }

    fn command(&self) -> Command {
        let mut command = self.home.command(installed::python());
        // Otherwise LiteLLM tries to fetch its table of models.
        command.env("LITELLM_LOCAL_MODEL_COST_MAP", "True").envs(self.variables.iter().copied());
        command
    }
}

/// OmniCoreAgent 0.6.0 keeps its locks beside the folder that its file tools see.
impl Drop for OmniCore<'_> {
    fn drop(&mut self) {
        let project = self.project.path();
        let locks = format!(".{}.locks", project.file_name().unwrap().display());
        std::fs::remove_dir_all(project.with_file_name(locks)).ok();
    }
}

const ANSWER: &str = "Finished.";

/// OmniCoreAgent puts its own words around a task.
fn is_of(request: &Request, task: &str) -> bool {
    let opening = all_text(&request.body["messages"][0]);
    opening.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == task)
}

fn output(body: &Value, call_id: &str) -> Option<String> {
    let mut blocks = items(&body["messages"]).iter().flat_map(|message| items(&message["content"]));
    Some(all_text(&blocks.find(|block| block["tool_use_id"] == call_id)?["content"]))
}

fn reply(request: &Request, scripts: &HashMap<String, Script<OmniCoreTools>>) -> Reply {
    let Some(script) = scripts.values().find(|script| is_of(request, &script.task)) else {
        return Reply::NotFound;
    };
    let (block, stop_reason) =
        match script.calls.iter().find(|call| output(&request.body, &call.id).is_none()) {
            Some(call) => (
                json!({"type": "tool_use", "id": call.id, "name": call.tool, "input": call.input}),
                "tool_use",
            ),
            None => (json!({"type": "text", "text": ANSWER}), "end_turn"),
        };
    Reply::Json(json!({
        "id": "message", "type": "message", "role": "assistant", "model": request.body["model"],
        "content": [block], "stop_reason": stop_reason,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }))
}

/// The prompt is the whole system text, since no mark shows where the runtime's own part begins.
fn thread(script: &Script<OmniCoreTools>, requests: &[Request]) -> Option<Thread> {
    let body = &requests.iter().rfind(|request| is_of(request, &script.task))?.body;
    let tools = items(&body["tools"]).iter().filter_map(|tool| tool["name"].as_str());
    Some(Thread {
        prompt: text_parts(&body["system"]).next().map(str::to_owned),
        model: body["model"].as_str().unwrap().to_owned(),
        effort: body["output_config"]["effort"].as_str().map(str::to_owned),
        tools: tools.map(str::to_owned).collect(),
        text: all_text(body),
        outputs: script.outputs(|id| output(body, id)),
        children: script.children().filter_map(|child| thread(child, requests)).collect(),
    })
}
