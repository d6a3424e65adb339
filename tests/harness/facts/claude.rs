//! How Claude Code loads agents, and what of them reaches a child.

use std::fs;

use serde_json::{Value, json};

use super::{assert_intact, awkward_description};
use crate::rig::claude::Call;
use crate::rig::{Claude, McpStub, Project, isolated, shared};

fn add_agent(project: &Project, name: &str, more: &str) {
    project.write(
        format!(".claude/agents/{name}.md"),
        format!("---\nname: {name}\ndescription: A {name}\n{more}\n---\n\nBe a {name}.\n"),
    );
}

#[test]
fn a_child_gets_its_prompt_model_effort_and_tools() {
    isolated(|| {
        let project = Project::new();
        add_agent(&project, "reviewer", "model: sonnet\neffort: low\ntools: Read, Grep");

        let child = Claude::new(&project).spawn("reviewer", []);

        assert_eq!(child.prompt.as_deref(), Some("Be a reviewer."));
        assert_eq!(child.model, "claude-sonnet-5-6");
        assert_eq!(child.effort.as_deref(), Some("low"));
        assert_eq!(Vec::from_iter(child.tools), ["Grep", "Read"]);
    });
}

#[test]
fn only_the_debug_log_tells_of_bad_files() {
    isolated(|| {
        let project = Project::new();
        add_agent(&project, "broken", r#"tools: "Read", "Grep""#);
        add_agent(&project, "misspelt", "max_turns: 3");

        let loaded = Claude::new(&project).load();

        assert!(!loaded.agents.contains_key("broken"));
        assert_eq!(loaded.agents["misspelt"], "A misspelt");
        for clue in ["broken.md", "max_turns"] {
            assert!(
                loaded.warnings.iter().any(|line| line.contains(clue)),
                "{:?}",
                loaded.warnings
            );
        }
    });
}

#[test]
fn a_large_team_loads_and_spawns_with_its_text_intact() {
    isolated(|| {
        let project = Project::new();
        let names: Vec<_> = (0..120).map(|index| format!("agent-{index}")).collect();
        for (index, name) in names.iter().enumerate() {
            let text = awkward_description(index);
            project.write(
                format!(".claude/agents/{name}.md"),
                format!("---\nname: {name}\ndescription: {}\n---\n{text}\n", json!(text)),
            );
        }
        let claude = Claude::new(&project);

        assert_intact(&names, &claude.load(), |sample| claude.spawn_each(sample));
    });
}

#[test]
fn the_edge_cases_load_as_recorded() {
    isolated(|| {
        let cases = shared("cases/claude");
        let recorded: Value =
            serde_json::from_slice(&fs::read(cases.join("expected.json")).unwrap()).unwrap();
        let mut recorded = recorded.as_object().unwrap().clone();
        let project = Project::new();
        for file in recorded.keys() {
            project.write(format!(".claude/agents/{file}"), fs::read(cases.join(file)).unwrap());
        }

        let loaded = Claude::new(&project).load();

        recorded.retain(|_, case| case["name"].is_string());
        assert!(!recorded.is_empty());
        for (file, case) in recorded {
            let description = loaded.agents.get(case["name"].as_str().unwrap());
            assert_eq!(json!(description), case["description"], "{file}");
        }
    });
}

#[test]
fn a_parent_that_accepts_edits_overrides_the_childs_mode() {
    isolated(|| {
        let project = Project::new();
        add_agent(&project, "careful", "permissionMode: dontAsk");
        let writes = || [Call::write("tool.txt", "one"), Call::bash("echo two > shell.txt")];

        Claude::new(&project).spawn("careful", writes());
        assert!(!project.exists("tool.txt") && !project.exists("shell.txt"));

        Claude::new(&project).permission_mode("acceptEdits").spawn("careful", writes());
        assert_eq!(project.read("tool.txt"), "one");
        assert_eq!(project.read("shell.txt"), "two\n");
    });
}

#[test]
fn an_agents_hooks_and_servers_need_a_trusted_folder() {
    isolated(|| {
        let project = Project::new();
        let server = McpStub::answering("pong");
        let deny = json!({"type": "command", "command": "command -v agentgen >&2; exit 2"});
        let hooks = json!({"PreToolUse": [{"matcher": "Bash", "hooks": [deny]}]});
        let servers = json!([{"own": server.json()}]);
        add_agent(&project, "guarded", &format!("hooks: {hooks}\nmcpServers: {servers}"));
        let calls = || [Call::bash("echo ran"), Call::mcp("own", "ping", json!({}))];
        let claude = Claude::new(&project).agentgen_on_path().args(&["--allowedTools", "mcp__own"]);

        let untrusted = claude.spawn("guarded", calls());
        assert!(untrusted.outputs[0].starts_with("ran"), "{:?}", untrusted.outputs);
        assert!(server.calls().is_empty());

        let trusted = claude.trust_folder().spawn("guarded", calls());
        assert!(trusted.outputs[0].contains("/bin/agentgen"), "{:?}", trusted.outputs);
        assert!(trusted.outputs[1].starts_with("pong"), "{:?}", trusted.outputs);
    });
}

#[test]
fn agents_also_come_from_json_and_plugins() {
    isolated(|| {
        let project = Project::new();
        project
            .write("kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#)
            .write("kit/agents/packed.md", "---\ndescription: Packed\n---\nFrom a plugin.");
        let inline = json!({"inline": {"description": "Inline", "prompt": "From JSON."}});

        let children = Claude::new(&project)
            .args(&["--agents", &inline.to_string(), "--plugin-dir", "kit"])
            .spawn_each(&["inline", "kit:packed"]);

        assert_eq!(children[0].prompt.as_deref(), Some("From JSON."));
        assert_eq!(children[1].prompt.as_deref(), Some("From a plugin."));
    });
}
