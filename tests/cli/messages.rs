//! Messages that must match what the run really did.

use crate::project::{Project, diagnostics};

#[test]
fn a_plugins_manifest_is_not_called_codexs() {
    let said = Project::new().claude("a", "").says(0, "convert --to claude-plugin");
    assert!(said.contains("Other files change too: plugin/.claude-plugin/plugin.json"), "{said}");
}

#[test]
fn a_misspelt_key_that_is_dropped_is_not_called_carried() {
    let said = Project::new().claude("a", "modle: opus\n").says(0, "convert --to codex --plain");
    assert!(said.contains("did you mean `model`") && !said.contains("carried"), "{said}");
}

#[test]
fn each_secret_is_named_by_its_key_and_line() {
    let project = Project::new();
    let env = "[mcp_servers.db.env]\nAPI_TOKEN = 'k9Xw2Lq8Zr4Tn7Vb'\nPASSWORD = 'p3Hs6Dm1Fy5Gc0Ja'";
    project.codex("a", &format!("[mcp_servers.db]\ncommand = 'db'\n{env}\n"));
    let said = project.says(0, "convert --to claude --allow-widening");
    for row in ["mcp_servers.db.env.API_TOKEN (line 7)", "mcp_servers.db.env.PASSWORD (line 8)"] {
        assert!(said.contains(row), "{said}");
    }
}

#[test]
fn consent_to_a_server_is_asked_with_its_reason() {
    let project = Project::new();
    let web = r#"{"type": "http", "url": "https://example.invalid", "headers": {"Authorization": "Bearer ${WEB}"}}"#;
    project.write(".mcp.json", format!(r#"{{"mcpServers": {{"web": {web}}}}}"#));
    let said = project.says(2, "new a --mcp web");
    assert!(said.contains("it is sent $WEB from your environment"), "{said}");
}

#[test]
fn new_says_what_became_of_each_file() {
    let project = Project::new();
    assert!(project.says(0, "new a --dry-run").contains("Would create 1 agent."));
    let said = project.claude("a", "").says(0, "new a --force --to claude,codex");
    assert!(said.contains("updated .claude/agents/a.md created .codex/agents/a.toml"), "{said}");

    let report = project.report("new a --force --to claude --description Other");
    assert_eq!(diagnostics(&report, "left-behind")[0]["path"], ".codex/agents/a.toml");
}

#[test]
fn a_change_that_routing_only_offers_is_marked_so() {
    let said = Project::new().ok("guard install --route").stderr;
    let (before, patch) = said.split_once("Not applied.").unwrap();
    assert!(patch.contains("+[features") && !before.contains("+[features"), "{said}");
}

#[test]
fn out_with_another_formats_extension_is_refused() {
    let project = Project::new();
    let before = project.claude("a", "").snapshot();
    for flags in ["claude-json --out x.py", "omnicore --out x.json", "codex --out x.json"] {
        assert!(project.says(2, &format!("convert --to {flags}")).contains("names a file in the"));
    }
    assert_eq!(project.snapshot(), before);
}

#[test]
fn convert_and_lint_agree_on_a_faults_code() {
    let project = Project::new();
    project.claude("a", "tools: Read, Bash(git diff:*)\nthinking: high\n");
    for line in ["lint", "convert --to codex"] {
        let report = project.report(line);
        assert_eq!(diagnostics(&report, "tool-specifier").len(), 1, "{report:#}");
        assert_eq!(diagnostics(&report, "unknown-field")[0]["help"], "did you mean `effort`?");
    }
}
