//! The wizard of `agentgen new`, on a pseudo-terminal.

use crate::project::Project;
use crate::terminal::{BACKSPACE, CTRL_C, DOWN, ENTER, Terminal, UP};

/// The end of each question that `agentgen new` puts when the defaults are taken.
const QUESTIONS: [&str; 11] = [
    "starting point",
    "Name [code_reviewer]",
    "Description",
    "Codex only",
    "in every project",
    "the parent's",
    "inherit",
    "the web included",
    "`git diff`",
    "Edit the prompt",
    "Write 3 files?",
];

/// Flags for all but the prompt.
const ANSWERED: &str = "new explorer --description Finds. --to both --project --model fast \
    --effort low --access read-only --no-read-only-shell --no-mcp";

fn defaults_for(project: &Project, questions: &[&str]) -> Terminal {
    questions.iter().fold(Terminal::open(project, "new"), |run, text| run.at(text, &[ENTER]))
}

#[test]
fn its_defaults_are_those_of_yes_and_it_previews_every_file() {
    let (asked, unasked) = (Project::new(), Project::new());
    let seen = defaults_for(&asked, &QUESTIONS).ends(0);
    unasked.ok("new code_reviewer --yes");

    assert_eq!(asked.snapshot(), unasked.snapshot());
    let (preview, ending) = seen.split_once("Write 3 files?").unwrap();
    for path in asked.snapshot().keys() {
        assert!(preview.contains(&format!("+++ b/{}", path.display())), "{preview}");
    }
    assert!(ending.contains("Use the code-reviewer subagent"), "{ending}");
    assert!(ending.contains("Spawn the code_reviewer agent"), "{ending}");
}

#[test]
fn ctrl_c_at_any_question_writes_nothing_and_restores_the_terminal() {
    for (index, question) in QUESTIONS.iter().enumerate() {
        let project = Project::new();
        defaults_for(&project, &QUESTIONS[..index]).at(question, &[CTRL_C]).ends(130);
        assert!(project.snapshot().is_empty() && !project.exists(".claude"), "{question}");
    }
}

#[test]
fn a_no_at_the_preview_writes_nothing() {
    let project = Project::new();
    defaults_for(&project, &QUESTIONS[..10]).at(QUESTIONS[10], &["n", ENTER]).ends(1);
    assert!(project.snapshot().is_empty());
}

#[test]
fn every_answer_reaches_the_files() {
    let project = Project::new();
    project.write(".mcp.json", r#"{"mcpServers": {"db": {"command": "db-server"}}}"#);
    Terminal::open(&project, "new")
        .at("starting point", &[UP, ENTER])
        .at("Name [blank]", &["Query:"])
        .at("use only letters", &[ENTER, BACKSPACE, " Tuner", ENTER])
        .at("Description", &["Tunes \"slow\" queries: {{x}}", ENTER])
        .at("Codex only", &[ENTER])
        .at("in every project", &[ENTER])
        .at("the parent's", &[UP, ENTER])
        .at("inherit", &[DOWN, ENTER])
        .at("the web included", &[DOWN, ENTER])
        .at("[ ] db", &[" ", ENTER])
        .at("Edit the prompt", &[ENTER])
        .at("Allow it?", &["y", ENTER])
        .at("Write 4 files?", &[ENTER])
        .ends(0);

    let role = project.parsed(".codex/agents/query_tuner.toml");
    assert_eq!(role["description"], "Tunes \"slow\" queries: {{x}}");
    assert_eq!(role["model_reasoning_effort"], "low");
    assert_eq!(role["sandbox_mode"], "workspace-write");
    let agent = project.parsed(".claude/agents/query-tuner.md");
    assert_eq!((&agent["model"], &agent["mcpServers"][0]), (&"opus".into(), &"db".into()));
    assert_eq!(project.parsed(".codex/config.toml")["mcp_servers"]["db"]["command"], "db-server");
    project.ok("sync --check");
}

#[test]
fn the_user_scope_writes_to_the_home() {
    let project = Project::new();
    Terminal::open(&project, "new --all --to claude")
        .at("in every project", &[DOWN, ENTER])
        .at("Write 4 files?", &[ENTER])
        .ends(0);
    assert!(project.home().join(".claude/agents/explorer.md").exists());
    assert!(project.snapshot().is_empty());
}

#[test]
fn the_editor_gets_the_prompt_and_what_it_saves_is_no_template() {
    let project = Project::new();
    let editor = r#"sh -c 'echo "Keep {{this}}." >> "$0"'"#;
    Terminal::with_env(&project, ANSWERED, &[("EDITOR", editor)])
        .at("Edit the prompt", &["y", ENTER])
        .at("Write 3 files?", &[ENTER])
        .ends(0);
    let text = project.read(".claude/agents/explorer.md");
    assert!(text.contains("**Entry points:**") && text.ends_with("\nKeep {{this}}.\n"), "{text}");
}

#[test]
fn a_missing_editor_loses_no_answer() {
    let project = Project::new();
    Terminal::with_env(&project, ANSWERED, &[("EDITOR", "/no/such/editor")])
        .at("Edit the prompt", &["y", ENTER])
        .at("$EDITOR failed", &[ENTER])
        .at("Write 3 files?", &[ENTER])
        .ends(0);
    assert_eq!(project.parsed(".claude/agents/explorer.md")["description"], "Finds.");
}

#[test]
fn an_existing_agent_is_replaced_only_after_a_yes() {
    let project = Project::new();
    let line = format!("{ANSWERED} --prompt Look.");
    let before = project.claude("explorer", "").snapshot();

    Terminal::open(&project, &line).at("Replace 1 file?", &[ENTER]).ends(1);
    assert_eq!(project.snapshot(), before);

    let run = Terminal::open(&project, &line).at("Replace 1 file?", &["y", ENTER]);
    assert!(run.at("Write 3 files?", &[ENTER]).ends(0).contains("-Add it up."));
    assert!(project.read(".claude/agents/explorer.md").ends_with("\nLook.\n"));
}

#[test]
fn yes_asks_nothing_even_on_a_terminal() {
    let project = Project::new();
    Terminal::open(&project, "new tester --yes").ends(0);
    assert!(project.exists(".codex/agents/tester.toml"));
}
