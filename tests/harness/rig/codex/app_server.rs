//! Asks `codex app-server` one question.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub fn call(mut codex: Command, method: &str, params: Value) -> Value {
    codex.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = codex.spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut messages = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut ask = |id: u32, method: &str, params: Value| {
        writeln!(input, "{}", json!({"id": id, "method": method, "params": params})).unwrap();
        let mut answer = messages.find(|message| message["id"] == id).expect("Codex hung up");
        assert!(answer["error"].is_null(), "{method} failed: {answer}");
        answer["result"].take()
    };

    ask(1, "initialize", json!({"clientInfo": {"name": "agentgen-tests", "version": "0"}}));
    let result = ask(2, method, params);
    drop(input);
    server.wait().unwrap();
    result
}
