//! An HTTP server on loopback that stands in for a model's API, whatever the protocol.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

use super::isolation::assert_isolated;

/// A request that carried JSON. Any other is answered with 404 and not recorded.
pub struct Request {
    pub path: String,
    pub body: Value,
    headers: Vec<Header>,
}

impl Request {
    pub fn header(&self, name: &'static str) -> Option<&str> {
        let header = self.headers.iter().find(|header| header.field.equiv(name))?;
        Some(header.value.as_str())
    }
}

pub enum Reply {
    Json(Value),
    /// Server-sent events, each named after its `type` field.
    Events(Vec<Value>),
    /// What an MCP server says to a notification.
    Accepted,
    NotFound,
}

pub struct Stub {
    server: Arc<Server>,
    worker: JoinHandle<Vec<Request>>,
}

impl Stub {
    /// Answers requests with `reply`, one at a time.
    pub fn serve(mut reply: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        assert_isolated();
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let listener = Arc::clone(&server);
        let worker = thread::spawn(move || {
            listener.incoming_requests().filter_map(|http| answer(http, &mut reply)).collect()
        });
        Self { server, worker }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Stops serving, and returns the requests in the order they came.
    pub fn finish(self) -> Vec<Request> {
        self.server.unblock();
        self.worker.join().expect("the stub's script panicked")
    }
}

fn answer(mut http: tiny_http::Request, reply: impl FnOnce(&Request) -> Reply) -> Option<Request> {
    let mut bytes = Vec::new();
    http.as_reader().read_to_end(&mut bytes).ok()?;
    let request = serde_json::from_slice(&bytes).ok().map(|body| Request {
        path: http.url().split('?').next().unwrap_or_default().to_owned(),
        body,
        headers: http.headers().to_vec(),
    });
    let (status, content_type, body) = match request.as_ref().map_or(Reply::NotFound, reply) {
        Reply::Json(value) => (200, "application/json", value.to_string()),
        Reply::Events(events) => (200, "text/event-stream", events.iter().map(frame).collect()),
        Reply::Accepted => (202, "text/plain", String::new()),
        Reply::NotFound => (404, "text/plain", String::new()),
    };
    let response = Response::from_string(body)
        .with_status_code(status)
        .with_header(Header::from_bytes("content-type", content_type).unwrap());
    // A harness that is exiting hangs up without waiting for its answer.
    http.respond(response).ok();
    request
}

fn frame(event: &Value) -> String {
    format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())
}
