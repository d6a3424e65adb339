//! A literal secret stays in the one file that holds it.

use crate::project::{Project, agent, outcome};
use serde_json::json;

const SOURCE: &str = ".claude/agents/clerk.md";
const TWIN: &str = ".codex/agents/clerk.toml";

/// Every secret here has `hunter` in it.
const KEYS: &str = "\
# old: ghp_hunter0123456789abcdef
api_key: hunter one
mcpServers:
  - books:
      command: books
      env: {BOOKS_TOKEN: hunter2, MODE: fast}
  - docs:
      type: http
      url: https://docs.example/mcp
      headers:
        Authorization: Bearer hunter3
  - db:
      command: db
      args: [--password, hunter4, 'postgres://app:hunter5@db/x']
hooks:
  Stop:
    - hooks:
        - type: command
          command: 'curl -H \"X-Api-Key: hunter6\" localhost'
";

#[track_caller]
fn assert_contained(project: &Project, holder: &str) {
    for line in [
        "convert --to codex --dry-run -v",
        "convert --to claude --dry-run -v",
        "diff",
        "diff --color always",
        "diff --format markdown",
        "diff --format json",
        "status",
        "sync -v --allow-widening",
    ] {
        let finished = project.run(line);
        assert!(!format!("{finished:?}").contains("hunter"), "{line}: {finished:?}");
    }
    for (path, bytes) in project.snapshot() {
        assert_eq!(
            String::from_utf8_lossy(&bytes).contains("hunter"),
            path.ends_with(holder),
            "{}",
            path.display()
        );
    }
}

#[test]
fn variables_stand_in_and_the_report_names_them() {
    let project = Project::new();
    let report =
        project.claude("clerk", KEYS).report("convert --to codex --dry-run --allow-widening");
    assert_contained(&project, SOURCE);
    let expected = json!({"books": {"command": "books", "env": {"MODE": "fast"}, "env_vars": ["BOOKS_TOKEN"]},
        "docs": {"url": "https://docs.example/mcp", "bearer_token_env_var": "DOCS_TOKEN"}});
    assert_eq!(project.parsed(TWIN)["mcp_servers"], expected);
    assert_eq!(outcome(agent(&report, "clerk"), "mcpServers"), "dropped");
    assert!(report.to_string().contains("set DOCS_TOKEN"));
}

#[test]
fn a_changed_secret_changes_no_fingerprint() {
    let project = Project::new();
    project.claude("clerk", KEYS).ok("sync");
    let twin = project.read(TWIN);
    project
        .write(SOURCE, project.read(SOURCE).replace("hunter", "hunter9"))
        .ok("convert --to codex");
    assert_eq!(project.read(TWIN), twin);
}

#[test]
fn sync_edits_around_the_literal_and_never_over_it() {
    let project = Project::new();
    project.claude("clerk", KEYS).ok("sync --allow-widening");
    let original = project.read(SOURCE);
    project.edit(TWIN, "\"fast\"", "\"slow\"").edit(TWIN, "Checks totals.", "Sums.");
    assert!(project.says(0, "diff --allow-widening").contains("may not apply"));
    assert_contained(&project, SOURCE);
    let expected = original.replace("fast", "slow").replace("Checks totals.", "Sums.");
    assert_eq!(project.read(SOURCE), expected);
    project.edit(TWIN, "\"DOCS_TOKEN\"", "\"OTHER\"");
    assert!(project.says(1, "sync --allow-widening").contains("literal secret"));
    assert_eq!(project.read(SOURCE), expected);
}

#[test]
fn a_restored_file_names_the_variables() {
    let project = Project::new();
    project.claude("clerk", KEYS).ok("convert --to codex");
    project.remove(".claude").ok("convert --to claude --allow-widening");
    let expected = json!([{"books": {"command": "books", "env": {"MODE": "fast"}}},
        {"docs": {"type": "http", "url": "https://docs.example/mcp", "headers": {"Authorization": "Bearer ${DOCS_TOKEN}"}}}]);
    assert_eq!(project.parsed(SOURCE)["mcpServers"], expected);
}

#[test]
fn codexs_files_and_broken_files_are_as_safe() {
    let project = Project::new();
    project.codex("clerk", "[mcp_servers.a]\nurl = 'http://localhost/'\nhttp_headers = { X-Api-Key = 'hunter1' }\nenv_http_headers = { X-Token = 'NAME' }");
    assert_contained(&project, TWIN);
    assert_eq!(
        project.parsed(SOURCE)["mcpServers"][0]["a"]["headers"],
        json!({"X-Api-Key": "${A_X_API_KEY}", "X-Token": "${NAME}"})
    );
    project.edit(TWIN, "'hunter1' }", "'hunter1' oops");
    assert_contained(&project, TWIN);
}

#[test]
fn a_secrets_variable_outlives_a_restore_on_either_side() {
    let project = Project::new();
    project
        .claude("clerk", "mcpServers: [{db: {command: db, env: {DB_PW: hunter2}}}]\n")
        .ok("convert");
    project.remove(".claude").ok("convert");
    assert_eq!(project.parsed(SOURCE)["mcpServers"][0]["db"]["command"], "db");
    project.ok("sync");
    assert_eq!(project.parsed(TWIN)["mcp_servers"]["db"]["env_vars"], json!(["DB_PW"]));

    let project = Project::new();
    project
        .codex("clerk", "[mcp_servers.db]\ncommand = 'db'\nenv.DB_PW = 'hunter2'\n")
        .ok("convert");
    project.remove(".codex").ok("convert");
    assert_eq!(
        project.parsed(TWIN)["mcp_servers"]["db"],
        json!({"command": "db", "env_vars": ["DB_PW"]})
    );
}
