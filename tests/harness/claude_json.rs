//! Generated JSON in the real Claude Code, whose loader stops at one bad value.

use serde_json::json;

use crate::rig::claude::Call;
use crate::rig::{Claude, McpStub, Project, isolated};

fn team_of(source: &Project) -> String {
    source.agentgen(&["convert", "--to", "claude-json", "--out", "-"]).success().stdout
}

#[test]
fn agents_of_both_harnesses_spawn_with_their_prompt_model_and_tools() {
    isolated(|| {
        let (source, elsewhere) = (Project::new(), Project::new());
        let role = "name = 'scout'\ndescription = 'Finds.'\ndeveloper_instructions = 'Look.'\n\
            sandbox_mode = 'read-only'\nmodel = 'gpt-6-luna'\n";
        source
            .claude_agent(
                "reviewer",
                "tools: Read Grep\nmodel: Sonnet\neffort: LOW\n",
                "Say \"no\".\n\nC:\\new",
            )
            .claude_agent("talker", "tools:\n", "Talk.")
            .write(".codex/agents/scout.toml", role);
        source.agentgen(&["convert", "--to", "claude-json"]).success();

        // The file differs from standard output by its fingerprint.
        for team in [team_of(&source), source.read("agents.json")] {
            let claude = Claude::new(&elsewhere).args(&["--agents", &team]);
            let children = claude.spawn_each(&["reviewer", "scout", "talker"]);

            assert_eq!(children[0].prompt.as_deref(), Some("Say \"no\".\n\nC:\\new"));
            assert_eq!(children[0].model, "claude-sonnet-5-6");
            assert_eq!(children[0].effort.as_deref(), Some("low"));
            assert_eq!(Vec::from_iter(&children[0].tools), ["Grep", "Read"]);
            assert_eq!(children[1].model, "claude-haiku-5-5");
            assert_eq!(Vec::from_iter(&children[1].tools), ["Glob", "Grep", "Read"]);
            assert!(children[2].tools.is_empty(), "{:?}", children[2].tools);
        }
    });
}

#[test]
fn values_that_only_a_files_loader_forgives_do_not_stop_the_team() {
    isolated(|| {
        let (source, elsewhere) = (Project::new(), Project::new());
        let handler = |keys: &str| format!("hooks: {{Stop: [{{hooks: [{{{keys}}}]}}]}}");
        let cases = [
            "effort: med",
            "effort: 3",
            "effort: ultra",
            "model: 4",
            "model: INHERIT",
            "model: ' '",
            "maxTurns: 12 turns",
            "maxTurns: 0",
            "maxTurns: 2.5",
            "background: 'true'",
            "background: yes",
            "omitClaudeMd: 1",
            "memory: Project",
            "memory: local",
            "isolation: none",
            "isolation: remote",
            "permissionMode: manual",
            "permissionMode: auto",
            "permissionMode: Plan",
            "tools: '*'",
            "tools: 7",
            "disallowedTools: Bash",
            "skills: a, b",
            "skills:",
            "color: red",
            "initialPrompt: 1",
            "initialPrompt: ''",
            "autoCompactWindow: 5",
            "autoCompactWindow: 9000000",
            "autoCompactWindow: 200000",
            "experimental: {cacheTtl: 1h}",
            "mcpServers: {a: {command: x}}",
            "mcpServers: [{a: {url: 'http://127.0.0.1:9'}}, b, 3]",
            "mcpServers: [{a: {command: x, args: y, env: z, cwd: /, timeout: soon}}]",
            "mcpServers: [{a: {command: ''}}]",
            "mcpServers: [{a: {command: x, args: [1]}}]",
            "mcpServers: [{a: {type: sse}}, {b: {type: sse, command: x}}]",
            "mcpServers: [{a: {type: ws, url: 'ws://127.0.0.1:9'}}]",
            "mcpServers: [{a: {type: streamable-http, url: 'http://127.0.0.1:9'}}]",
            "hooks: {pre: echo, Other: [], Stop: 1, PostToolUse: [{matcher: 1}]}",
        ];
        let handlers = [
            "type: command",
            "type: other",
            "type: command, command: 'true', timeout: '5', async: 1",
            "type: prompt, prompt: Done?, model: haiku, timeout: 1.5",
            "type: http, url: nowhere",
            "type: command, command: 'true', shell: zsh, onFailure: block, once: true",
        ];
        let events = "PreToolUse PermissionRequest PostToolUse PostToolUseFailure SubagentStart \
            SubagentStop SessionStart SessionEnd UserPromptSubmit Notification PreCompact";
        let on_event = |event| handler("type: command, command: 'true'").replace("Stop", event);
        let cases = cases.map(str::to_owned).into_iter().chain(handlers.map(handler));
        let cases = Vec::from_iter(cases.chain(events.split(' ').map(on_event)));
        for (index, keys) in cases.iter().enumerate() {
            source.claude_agent(&format!("case-{index}"), &format!("{keys}\n"), "");
        }

        let loaded = Claude::new(&elsewhere).args(&["--agents", &team_of(&source)]).load();

        for (index, keys) in cases.iter().enumerate() {
            assert!(loaded.agents.contains_key(&format!("case-{index}")), "{keys}");
        }
    });
}

#[test]
fn hooks_and_servers_still_work() {
    isolated(|| {
        let (source, elsewhere, server) =
            (Project::new(), Project::new(), McpStub::answering("pong"));
        let deny = json!({"type": "command", "command": "echo not today >&2; exit 2"});
        let hooks = json!({"PreToolUse": [{"matcher": "Bash", "hooks": [deny]}]});
        let keys = format!("hooks: {hooks}\nmcpServers: {}\n", json!([{"own": server.json()}]));
        source.claude_agent("careful", &keys, "Take care.");

        let child = Claude::new(&elsewhere)
            .trust_folder()
            .args(&["--agents", &team_of(&source), "--allowedTools", "mcp__own"])
            .spawn("careful", [Call::bash("echo ran"), Call::mcp("own", "ping", json!({}))]);

        assert!(child.outputs[0].contains("not today"), "{:?}", child.outputs);
        assert!(child.outputs[1].starts_with("pong"), "{:?}", child.outputs);
    });
}
