//! `convert --to omnicore`, and what all formats without twins share.

use crate::project::{Project, agent, diagnostics, outcome};

const MODULE: &str = "omnicore_team.py";

#[test]
fn the_report_names_what_is_lost() {
    let project = Project::new();
    project
        .claude("runner", "tools: Read, Bash\nmodel: sonnet\nmaxTurns: 5000\ncolor: red\n")
        .claude("reader", "tools: Read\nmodel: llama-3\n")
        .claude("free", "")
        .codex("old", "model = \"gpt-4o\"\nmodel_reasoning_effort = \"high\"\n");

    let report = project.report("convert --to omnicore");

    let runner = agent(&report, "runner");
    let outcomes = ["tools", "model", "maxTurns", "color"].map(|field| outcome(runner, field));
    assert_eq!(outcomes, ["dropped", "approximated", "approximated", "dropped"]);
    assert!(runner.to_string().contains("loses the shell"));
    assert_eq!([&runner["access"], &agent(&report, "reader")["access"]], ["narrowed", "same"]);
    assert_eq!(outcome(agent(&report, "reader"), "model"), "dropped");
    assert_eq!(outcome(agent(&report, "free"), "inherited tools"), "dropped");
    assert_eq!(outcome(agent(&report, "old"), "model_reasoning_effort"), "dropped");
    let module = project.read(MODULE);
    assert!(module.contains("steps=1000,") && module.contains(r#"model=("openai", "gpt-4o")"#));
    assert!(!module.contains("effort=\""));
}

#[test]
fn a_lost_restriction_is_a_widening_and_strict_refuses_it() {
    let project = Project::new();
    let hook = "hooks: {PreToolUse: [{hooks: [{type: command, command: check}]}]}\n";
    project
        .claude("hooked", hook)
        .claude("asking", "permissionMode: default\n")
        .claude("apart", "isolation: worktree\n")
        .claude("planner", "permissionMode: plan\n");

    let report = project.report("convert --to omnicore --dry-run");

    let access =
        ["hooked", "asking", "apart", "planner"].map(|name| &agent(&report, name)["access"]);
    assert_eq!(access, ["widened", "widened", "widened", "narrowed"]);
    assert!(report["patch"].as_str().unwrap().contains("+        may=[READ],"));
    assert!(project.says(1, "convert --to omnicore --strict").contains("4 failed"));
    assert!(!project.exists(MODULE));
}

#[test]
fn an_edited_module_and_someones_own_need_force() {
    let project = Project::new();
    project.claude("one", "").ok("convert --to omnicore");
    assert!(project.says(0, "convert --to omnicore").contains("1 unchanged"));
    project.write(MODULE, format!("\u{feff}{}", project.read(MODULE).replace('\n', "\r\n")));
    assert!(project.claude("two", "").says(0, "convert --to omnicore").contains("2 updated"));

    project.edit(MODULE, "DEFAULT_STEPS = 200", "DEFAULT_STEPS = 9");
    assert!(project.says(1, "convert --to omnicore").contains("it was edited"));
    assert!(project.read(MODULE).contains("DEFAULT_STEPS = 9"));
    project.write(MODULE, "print('mine')\n");
    assert!(project.says(1, "convert --to omnicore").contains("someone's own"));
    project.ok("convert --to omnicore --force");
    assert!(project.read(MODULE).contains("name=\"two\""));
}

#[test]
fn each_agent_comes_once_from_its_source() {
    let project = Project::new();
    project.claude("first", "").codex("second", "").ok("sync");
    project.claude("by-hand", "").codex("by_hand", "");

    let report = project.report("convert --to omnicore");

    let sources = Vec::from_iter(report["agents"].as_array().unwrap().iter().map(|a| &a["source"]));
    let expected =
        [".claude/agents/by-hand.md", ".claude/agents/first.md", ".codex/agents/second.toml"];
    assert_eq!(sources, expected);
    assert_eq!(diagnostics(&report, "kept-by-hand")[0]["path"], ".codex/agents/by_hand.toml");
    let report = project.report("convert --from codex --to omnicore");
    assert_eq!(agent(&report, "first")["source"], ".codex/agents/first.toml");
}

#[test]
fn bad_files_and_shared_names_do_not_stop_the_others() {
    let project = Project::new();
    project
        .claude("good", "")
        .claude("twice", "")
        .write(".claude/agents/more/again.md", project.read(".claude/agents/twice.md"))
        .write(".codex/agents/broken.toml", "name = \"broken\"\nmodel = \n");

    let said = project.says(1, "convert --to omnicore --out build");

    assert!(said.contains("broken.toml:2") && said.contains("shares the name `twice`"), "{said}");
    let module = project.read("build/omnicore_team.py");
    assert!(module.contains("name=\"good\"") && !module.contains("twice"));
    assert!(module.contains("PROJECT = Path(__file__).resolve().parents[1]"));
}

#[test]
fn a_literal_secret_becomes_a_look_up() {
    let project = Project::new();
    project.claude("one", "mcpServers: [{db: {command: db, env: {DB_PASSWORD: hunter22}}}]\n");

    let run = project.ok("convert --to omnicore --out -");

    assert!(run.stdout.contains(r#""DB_PASSWORD": os.environ.get("DB_PASSWORD", "")"#));
    assert!(!run.stdout.contains("hunter22") && !run.stderr.contains("hunter22"));
}

#[test]
fn what_cannot_be_done_is_said() {
    let project = Project::new();
    assert!(project.says(2, "convert --to omnicore").contains("there are no agents"));
    project.claude("one", "").ok("convert --to omnicore");
    for (line, expected) in [
        ("convert omnicore_team.py --to claude", "export only"),
        ("convert --from omnicore --to claude", "export only"),
        ("convert --to codex --team dynamic", "pass --to omnicore"),
        ("convert --global --to omnicore", "pass --out DIR"),
    ] {
        assert!(project.says(2, line).contains(expected), "{line}");
    }
}
