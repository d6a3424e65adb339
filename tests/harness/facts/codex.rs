//! How Codex loads roles, and what of them reaches a child.

use std::fs;

use serde_json::json;

use super::{assert_intact, awkward_description};
use crate::rig::codex::Call;
use crate::rig::{Codex, McpStub, Project, isolated};

pub fn add_role(project: &Project, name: &str, more: &str) {
    project.write(
        format!(".codex/agents/{name}.toml"),
        format!("name = '{name}'\ndescription = 'A {name}'\ndeveloper_instructions = 'Be a {name}.'\n{more}"),
    );
}

#[test]
fn a_role_with_an_unknown_key_is_dropped() {
    isolated(|| {
        let project = Project::new();
        add_role(&project, "plain", "");
        add_role(&project, "painted", "color = 'red'");

        let loaded = Codex::new(&project).load();

        assert_eq!(loaded.agents["plain"], "A plain");
        assert!(!loaded.agents.contains_key("painted"));
        assert_eq!(loaded.warnings.len(), 1, "{:?}", loaded.warnings);
        assert!(loaded.warnings[0].contains("unknown field `color`"));
    });
}

#[test]
fn a_large_team_loads_and_spawns_with_its_text_intact() {
    isolated(|| {
        let project = Project::new();
        let names: Vec<_> = (0..120).map(|index| format!("agent-{index}")).collect();
        for (index, name) in names.iter().enumerate() {
            let text = json!(awkward_description(index));
            project.write(
                format!(".codex/agents/{name}.toml"),
                format!("name = '{name}'\ndescription = {text}\ndeveloper_instructions = {text}\nmodel = 'gpt-6-sol'"),
            );
        }
        let codex = Codex::new(&project);

        assert_intact(&names, &codex.load(), |sample| codex.spawn_each(sample));
    });
}

#[test]
fn a_child_gets_its_instructions_model_and_effort() {
    isolated(|| {
        let project = Project::new();
        add_role(&project, "thinker", "model = 'gpt-6-luna'\nmodel_reasoning_effort = 'high'");
        project.write("AGENTS.md", "Mind the house rules.");
        let codex = Codex::new(&project).config("developer_instructions = 'Be the lead.'");

        let child = codex.spawn("thinker", []);

        assert_eq!(child.prompt.as_deref(), Some("Be a thinker."));
        assert_eq!(child.model, "gpt-6-luna");
        assert_eq!(child.effort.as_deref(), Some("high"));
        assert!(child.text.contains("Mind the house rules."));
        assert!(!child.text.contains("Be the lead."));
        let rollouts = codex.rollouts();
        assert_eq!(rollouts.len(), 2);
        assert!(rollouts[1].starts_with(codex.codex_home()));
        assert!(fs::read_to_string(&rollouts[1]).unwrap().contains(r#""agent_role":"thinker""#));
    });
}

#[test]
fn a_role_still_applies_when_history_is_forked() {
    isolated(|| {
        let project = Project::new();
        add_role(&project, "helper", "");
        let codex = Codex::new(&project).config("developer_instructions = 'Be the lead.'");

        let main = codex
            .run([Call::spawn_with(json!({"agent_type": "helper"}), [Call::shell("echo forked")])]);

        assert_eq!(main.prompt.as_deref(), Some("Be the lead."));
        assert_eq!(main.children[0].prompt.as_deref(), Some("Be a helper."));
        assert!(main.children[0].outputs[0].contains("forked"));
    });
}

#[test]
fn an_effort_that_the_model_lacks_fails_the_spawn() {
    isolated(|| {
        let project = Project::new();
        add_role(&project, "idler", "model = 'gpt-6-sol'\nmodel_reasoning_effort = 'minimal'");

        let main = Codex::new(&project).run([Call::spawn("idler", [])]);

        assert!(main.children.is_empty());
        assert!(main.outputs[0].contains("minimal"), "{:?}", main.outputs);
    });
}

#[test]
fn a_read_only_role_still_writes() {
    isolated(|| {
        // The first model calls its tools from code mode, and the second directly.
        for model in ["gpt-6-sol", "gpt-5.5"] {
            let project = Project::new();
            add_role(&project, "reader", &format!("sandbox_mode = 'read-only'\nmodel = '{model}'"));

            let calls = [Call::shell("echo one > shell.txt"), Call::add_file("patch.txt", "two")];
            Codex::new(&project).spawn("reader", calls);

            assert_eq!(project.read("shell.txt"), "one\n");
            assert_eq!(project.read("patch.txt"), "two\n");
        }
    });
}

#[test]
fn the_sandbox_confines_writes_until_it_is_off() {
    isolated(|| {
        let (project, neighbour) = (Project::new(), Project::new());
        let write = || [Call::shell(&format!("touch '{}/stray'", neighbour.path().display()))];

        let confined = Codex::new(&project).run(write());
        assert!(confined.outputs[0].contains("Read-only file system"), "{:?}", confined.outputs);
        assert!(!neighbour.exists("stray"));

        Codex::new(&project).sandbox_off().run(write());
        assert!(neighbour.exists("stray"));
    });
}

#[test]
fn a_role_without_a_shell_keeps_apply_patch() {
    isolated(|| {
        let project = Project::new();
        add_role(&project, "plain", "");
        add_role(&project, "shelless", "features.shell_tool = false");

        let children = Codex::new(&project).spawn_each(&["plain", "shelless"]);

        assert!(children[0].tools.contains("exec_command"));
        assert!(!children[1].tools.contains("exec_command"));
        assert!(children[1].tools.contains("apply_patch"));
    });
}

#[test]
fn only_mcp_servers_in_the_config_reach_a_child() {
    isolated(|| {
        let project = Project::new();
        let (common, own) = (McpStub::answering("pong"), McpStub::answering("unheard"));
        project
            .write(".codex/config.toml", common.toml("common") + "env_vars = ['MCP_STUB_SUFFIX']");
        add_role(&project, "writer", &own.toml("own"));

        let child = Codex::new(&project).env("MCP_STUB_SUFFIX", "forwarded").spawn(
            "writer",
            [Call::mcp("common", "ping", json!({"id": 7})), Call::mcp("own", "ping", json!({}))],
        );

        assert!(child.outputs[0].contains("pong forwarded"), "{:?}", child.outputs);
        assert_eq!(common.calls(), [json!({"id": 7})]);
        assert!(!child.tools.contains("mcp__own__ping"));
        assert!(own.calls().is_empty());
    });
}

#[test]
fn programs_are_on_the_path_only_when_asked_for() {
    isolated(|| {
        let project = Project::new();
        let find = || ["agentgen", "codex"].map(|name| Call::shell(&format!("command -v {name}")));

        let without = Codex::new(&project).run(find()).outputs;
        let with = Codex::new(&project).agentgen_on_path().codex_on_path().run(find()).outputs;

        assert!(!without[0].contains("/agentgen"), "{without:?}");
        assert!(with[0].contains("/bin/agentgen") && with[1].contains("/bin/codex"), "{with:?}");
    });
}
