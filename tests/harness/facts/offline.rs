//! What the rig promises to any program that runs in it.

use std::fs;

use serde_json::json;

use crate::rig::{Codex, Finished, Home, Project, Reply, Stub, isolated};

#[test]
fn loopback_is_the_only_interface() {
    isolated(|| {
        let table = fs::read_to_string("/proc/self/net/dev").unwrap();
        let names: Vec<_> =
            table.lines().filter_map(|row| Some(row.split_once(':')?.0.trim())).collect();
        assert_eq!(names, ["lo"]);
    });
}

#[test]
#[should_panic = "wrap this test's body in `isolated`"]
fn nothing_starts_outside_a_namespace() {
    Home::new().command("true");
}

#[test]
fn a_command_inherits_no_variables() {
    isolated(|| {
        let home = Home::new();
        let listing = Finished::of(&mut home.command("env")).success().stdout;
        let names: Vec<_> =
            listing.lines().filter_map(|line| Some(line.split_once('=')?.0)).collect();
        assert_eq!(names, ["HOME", "PATH", "TMPDIR"]);
        assert!(listing.contains(&format!("HOME={}\n", home.path().display())));
    });
}

#[test]
fn any_command_can_talk_to_a_scripted_stub() {
    isolated(|| {
        let stub = Stub::serve(|request| Reply::Json(json!({"echo": request.body["say"]})));
        let url = format!("{}/v1/chat/completions", stub.url());
        let home = Home::new();
        let run = Finished::of(home.command("curl").args(["--data", r#"{"say":"hi"}"#, &url]));

        assert_eq!(run.success().stdout, r#"{"echo":"hi"}"#);
        assert_eq!(stub.finish()[0].path, "/v1/chat/completions");
    });
}

#[test]
fn agentgen_runs_alone_and_in_a_codex_home() {
    isolated(|| {
        let project = Project::new();
        let alone = project.agentgen(&["--version"]).success();
        let beside_codex = Codex::new(&project).agentgen(&["--version"]).success();
        assert_eq!(alone.stdout, beside_codex.stdout);
    });
}
