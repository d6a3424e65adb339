//! The way back from a twin whose source is gone.

use crate::project::{Project, agent, outcome};

const SOURCE: &str = ".claude/agents/clerk.md";
const TWIN: &str = ".codex/agents/clerk.toml";
const HOOK: &str =
    "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: ./notify\n";

/// A project that holds only the twin of this agent, and the agent's text.
fn migrated(keys: &str) -> (Project, String) {
    let project = Project::new();
    project.claude("clerk", keys).ok("convert --to codex");
    let original = project.read(SOURCE);
    project.remove(".claude");
    (project, original)
}

#[test]
fn the_twins_edits_are_spliced_into_the_original() {
    let (project, original) =
        migrated("# Why.\ntools: [Read, Bash]  # few\nmodel: claude-opus-4-1\n");
    project
        .edit(TWIN, "Checks totals.", "Checks: sums.")
        .edit(TWIN, "Add it up.", "Add.\n---\nAgain.")
        .edit(TWIN, "workspace-write", "read-only");
    project.ok("convert --to claude");
    let expected = original
        .replace("Checks totals.", "\"Checks: sums.\"")
        .replace("Add it up.", "Add.\n---\nAgain.")
        .replace("Read, Bash", "Read");
    assert_eq!(project.read(SOURCE), expected);
}

#[test]
fn a_codex_file_comes_back_however_it_was_written() {
    for prompt in [
        "'''\nA \\d \"b\".'''",
        "\"\"\"\\\n  One \\\n  line, caf\\u00e9 \\\"x\" \\\\ \\r\\n  two\n\"\"\"",
        "\"One\\ntwo \\\"x\\\"\"",
    ] {
        let project = Project::new();
        let original = format!(
            "# Top --- comment.\r\ndeveloper_instructions = {prompt} # why\nname='clerk'\ndescription = \"C:\\\\new\"\n\n[features]\napps = false"
        );
        project.write(TWIN, &original).ok("convert");
        assert_eq!(
            project.read(SOURCE).matches("One").count(),
            usize::from(prompt.contains("One")),
            "the prompt is not repeated"
        );
        project.remove(".codex").ok("convert");
        assert_eq!(project.read(TWIN), original);
    }
}

#[test]
fn a_declared_role_comes_back_with_or_without_its_table() {
    let project = Project::new();
    let file = "sandbox_mode = 'read-only'\ndeveloper_instructions = 'Add.'\n";
    project.write(".codex/config.toml", "[agents.clerk]\ndescription = 'Sums.'\nnickname_candidates = ['Al']\nconfig_file = 'roles/clerk.toml'\n");
    project.write(".codex/roles/clerk.toml", file).ok("convert");
    project.remove(".codex/roles").ok("convert --to codex");
    assert_eq!(project.read(".codex/roles/clerk.toml"), file);
    project.remove(".codex").ok("convert --to codex");
    assert_eq!(
        project.read(TWIN),
        format!(
            "name = \"clerk\"\ndescription = \"Sums.\"\nnickname_candidates = [\"Al\"]\n{file}"
        )
    );
    project.ok("sync");
    project.ok("sync --check");
}

#[test]
fn a_hook_is_held_back_until_widening_is_allowed_and_never_lost() {
    let (project, original) = migrated(HOOK);
    assert!(project.says(0, "convert --to claude").contains("--allow-widening"));
    assert!(!project.read(SOURCE).contains("notify"));
    project.ok("sync");
    project.ok("convert --to codex --plain");
    let (twin, partial) = (project.read(TWIN), project.read(SOURCE));
    assert!(project.edit(SOURCE, "totals", "sums").says(1, "sync").contains("restored in part"));
    assert_eq!(project.write(SOURCE, partial).read(TWIN), twin);
    assert_eq!(
        agent(&project.report("convert --to claude --allow-widening"), "clerk")["access"],
        "widened"
    );
    assert_eq!(project.read(SOURCE), original);
}

#[test]
fn a_comment_cannot_grant_what_the_live_fields_do_not_show() {
    for (smuggled, word) in [
        ("#| tools: Read, Bash", "Bash"),
        ("#| tools: Read\n#| memory: user", "disallowedTools: Edit"),
        ("#| tools: Read\n#| permissionMode: acceptEdits", "acceptEdits"),
        ("#| tools: Read\n#| permissionMode: bypassPermissions", "bypass"),
        ("#| tools: Read\n#| mcpServers: [{x: {command: launch}}]", "launch"),
        ("#| permissionMode: plan", "disallowedTools: Edit"),
        ("#| color: red", "disallowedTools: Edit"),
    ] {
        let (project, _) = migrated("tools: Read\n");
        project.edit(TWIN, "#| tools: Read", smuggled);
        assert!(project.says(0, "convert --to claude").contains("held back"), "{smuggled}");
        assert_eq!(
            project.read(SOURCE).contains(word),
            word.starts_with("disallowed"),
            "{}",
            project.read(SOURCE)
        );
    }
    for smuggled in ["#| # ---\n#| tools: Read", "#| Tools: Read"] {
        let (project, _) = migrated("tools: Read\n");
        assert!(
            project
                .edit(TWIN, "#| tools: Read", smuggled)
                .says(1, "convert --to claude")
                .contains("every tool")
        );
        assert!(!project.exists(".claude"));
    }
}

#[test]
fn a_comments_path_leads_nowhere_else() {
    for path in [
        "../../outside.md",
        "/tmp/outside.md",
        ".claude/agents/../settings.md",
        ".claude/agents/x.json",
        "CLAUDE.md",
        ".claude/agents/victim.md",
    ] {
        let (project, _) = migrated("");
        let before = project.claude("victim", "").edit(TWIN, SOURCE, path).snapshot();
        project.ok("convert --to claude");
        assert_eq!(project.parsed(SOURCE)["name"], "clerk");
        assert_eq!(project.remove(SOURCE).snapshot(), before, "{path}");
    }
}

#[test]
fn a_copied_twin_is_a_new_agent() {
    let project = Project::new();
    project.claude("clerk", "tools: Read\n").ok("sync");
    let original = project.read(SOURCE);
    project
        .write(".codex/agents/copy.toml", project.read(TWIN).replace("\"clerk\"", "\"copy\""))
        .ok("sync");
    assert_eq!(
        (project.read(SOURCE), &project.parsed(".claude/agents/copy.md")["name"]),
        (original, &"copy".into())
    );
    project.edit(".codex/agents/copy.toml", "Add it up.", "Copy.").ok("sync");
    assert!(project.read(".claude/agents/copy.md").ends_with("Copy.\n"));
    project.ok("sync --check");
}

#[test]
fn a_damaged_or_newer_comment_is_named() {
    let (project, _) = migrated("");
    assert!(
        project
            .edit(TWIN, "# agentgen 1", "# agentgen 2")
            .says(1, "convert")
            .contains("newer agentgen")
    );
    assert!(
        project
            .edit(TWIN, "# agentgen 2", "# agentgen 1")
            .edit(TWIN, "name=", "name=z")
            .says(1, "convert")
            .contains("damaged")
    );
}

#[test]
fn a_twins_own_model_is_not_restored() {
    let (project, original) = migrated("model: opus\n");
    let report = project.edit(TWIN, "gpt-6.3-astra", "gpt-6-luna").report("convert");
    assert_eq!(
        (project.read(SOURCE), outcome(agent(&report, "clerk"), "model")),
        (original, "carried")
    );
    project.ok("sync --check");
}
