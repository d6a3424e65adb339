//! The tool calls that a test wants one thread to make.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

const TASK_PREFIX: &str = "scripted_task";

/// A call in the vocabulary of the harness `H`; each driver adds its own constructors.
#[derive(Clone)]
pub struct Call<H> {
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) input: Value,
    pub(super) child: Option<Script<H>>,
    harness: PhantomData<H>,
}

impl<H> Call<H> {
    /// Any tool, by its name in `Thread::tools`. Codex takes a string as free-form input, so its
    /// `exec` runs JavaScript.
    pub fn tool(name: &str, input: Value) -> Self {
        Self { id: unique("call"), tool: name.to_owned(), input, child: None, harness: PhantomData }
    }

    /// In Codex this needs a model in code mode; the others must search for MCP tools first.
    pub fn mcp(server: &str, tool: &str, arguments: Value) -> Self {
        Self::tool(&format!("mcp__{server}__{tool}"), arguments)
    }

    pub(super) fn starting(mut self, child: Script<H>) -> Self {
        self.child = Some(child);
        self
    }
}

#[derive(Clone)]
pub(super) struct Script<H> {
    /// The thread's first message, by which the stub recognises it.
    pub task: String,
    pub calls: Vec<Call<H>>,
}

impl<H: Clone> Script<H> {
    pub fn new(calls: impl IntoIterator<Item = Call<H>>) -> Self {
        Self { task: unique(TASK_PREFIX), calls: calls.into_iter().collect() }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.calls.iter().filter_map(|call| call.child.as_ref())
    }

    /// This script and all below it.
    pub fn by_task(&self) -> HashMap<String, Self> {
        let descendants = self.children().flat_map(Self::by_task);
        descendants.chain([(self.task.clone(), self.clone())]).collect()
    }

    pub fn outputs(&self, output_of: impl Fn(&str) -> Option<String>) -> Vec<String> {
        let output = |call: &Call<H>| {
            output_of(&call.id)
                .unwrap_or_else(|| panic!("the thread ended before {} {}", call.tool, call.input))
        };
        self.calls.iter().map(output).collect()
    }
}

pub(super) fn is_task(text: &str) -> bool {
    text.starts_with(TASK_PREFIX)
}

fn unique(prefix: &str) -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format!("{prefix}_{}", COUNT.fetch_add(1, Ordering::Relaxed))
}
