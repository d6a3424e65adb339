//! Plugins in the real Claude Code: those that agentgen writes, and those that it reads.

use crate::rig::{Claude, Project, isolated};

#[test]
fn a_written_plugin_loads_and_spawns() {
    isolated(|| {
        let project = Project::new();
        let nested =
            "---\nname: deep\ndescription: \"One: a.\\nTwo -\\u002d- b.\"\ntools: Read\n---\nDig.";
        project
            .claude_agent(
                "reviewer",
                "tools: Read, Grep\nmodel: haiku\npermissionMode: plan\n",
                "Look.",
            )
            .claude_agent("talker", "tools: []\n", "Talk.")
            .write(".claude/agents/ops/deep.md", nested)
            .agentgen(&["convert", "--to", "claude-plugin", "--out", "My Kit"])
            .success();
        let claude = Claude::new(&project).args(&["--plugin-dir", "My Kit"]);

        assert_eq!(claude.load().agents["my-kit:ops:deep"], "One: a.\nTwo --- b.");
        let children = claude.spawn_each(&["my-kit:reviewer", "my-kit:talker", "my-kit:ops:deep"]);
        assert_eq!(children[0].prompt.as_deref(), Some("Look."));
        assert_eq!(children[0].model, "claude-haiku-5-5");
        assert_eq!(Vec::from_iter(&children[0].tools), ["Grep", "Read"]);
        assert!(children[1].tools.is_empty(), "{:?}", children[1].tools);
        assert_eq!(Vec::from_iter(&children[2].tools), ["Read"]);
    });
}

#[test]
fn an_unpacked_agent_is_the_one_that_the_plugin_gave() {
    isolated(|| {
        let project = Project::new();
        project
            .write(
                "kit/.claude-plugin/plugin.json",
                r#"{"name": "kit", "agents": ["./crew/a.md", "./b.md"]}"#,
            )
            .write("kit/crew/a.md", "---\ntools: Read\nmodel: haiku\n---\nFirst.")
            .write("kit/b.md", "No frontmatter.")
            .write("kit/agents/unlisted.md", "---\nname: unlisted\ndescription: Out\n---\n")
            .agentgen(&["convert", "kit", "--to", "claude"])
            .success();
        let claude = Claude::new(&project).args(&["--plugin-dir", "kit"]);

        assert!(!claude.load().agents.keys().any(|name| name.contains("unlisted")));
        for pair in claude.spawn_each(&["kit:a", "a", "kit:b", "b"]).chunks(2) {
            let [packed, unpacked] =
                [0, 1].map(|n| (&pair[n].prompt, &pair[n].model, &pair[n].tools));
            assert_eq!(packed, unpacked);
        }
    });
}
