//! `agentgen init`

use crate::project::Project;
use serde_json::json;

const CODEX: &str = ".codex/config.toml";

#[test]
fn the_starter_config_changes_nothing_and_each_key_in_it_is_real() {
    let project = Project::new();
    let models = project.ok("models").stdout;
    project.ok("init");
    assert_eq!(project.snapshot().len(), 1);
    assert_eq!(project.ok("models").stdout, models);

    let starter = project.read("agentgen.toml");
    let lines = starter.lines().map(|line| match line.strip_prefix('#') {
        Some(key) if !key.starts_with(' ') => key,
        _ => line,
    });
    project.write("agentgen.toml", lines.collect::<Vec<_>>().join("\n"));
    assert_eq!(project.parsed("agentgen.toml")["defaults"]["names"], "keep");
    assert!(project.ok("models").stdout.contains("my-large-*"));
}

#[test]
fn an_existing_config_stays_without_force() {
    let project = Project::new();
    project.write("agentgen.toml", "# mine\n");
    assert!(project.says(0, "init --max-threads 2").contains("--force"));
    assert_eq!(project.read("agentgen.toml"), "# mine\n");
    assert_eq!(project.parsed(CODEX), json!({"agents": {"max_concurrent_threads_per_session": 2}}));
    project.ok("init --force");
    assert!(project.read("agentgen.toml").contains("[defaults]"));
}

#[test]
fn codex_defaults_are_spliced_into_the_file_as_it_was_saved() {
    let project = Project::new();
    let saved = |settings: &str| {
        format!("\u{feff}# mine\n[agents] # why\n{settings}\n[agents.a]\ndescription = 'd'\n")
            .replace('\n', "\r\n")
    };
    project.write(CODEX, saved("max_threads = 9\ndefault_subagent_model = 'old' # kept\n"));

    project.ok("init --max-threads 4 --subagent-model fast");

    let settings = "max_concurrent_threads_per_session = 4\n\
        default_subagent_model = 'gpt-6-luna' # kept\n\
        default_subagent_reasoning_effort = \"medium\"\n";
    assert_eq!(project.read(CODEX), saved(settings));
}

#[test]
fn a_dry_run_or_a_fault_writes_nothing() {
    let project = Project::new();
    let report = project.report("init --dry-run --subagent-model sonnet");
    assert!(report["patch"].as_str().unwrap().contains("model = \"gpt-6.2-sol\""));
    let said = project.says(2, "init --subagent-model fast --subagent-effort ultra");
    assert!(said.contains("gpt-6-luna does not accept the effort `ultra`"), "{said}");
    assert!(project.snapshot().is_empty());

    project.write(CODEX, "a = 1\nb = \n");
    assert!(project.says(2, "init --max-threads 2").contains(".codex/config.toml:2"));
    assert!(!project.exists("agentgen.toml"));
}

#[test]
fn global_writes_the_users_own_files() {
    let project = Project::new();
    project.ok("init --global --max-threads 2");
    assert!(project.home().join(".config/agentgen/agentgen.toml").exists());
    assert!(project.home().join(CODEX).exists());
    assert!(project.snapshot().is_empty());
}

#[test]
fn the_old_thread_limit_is_renamed_where_it_stands() {
    for layout in
        ["[agents]\nKEY = 2 # keep\n", "agents.KEY = 2 # keep\n", "agents = { KEY = 2 } # keep\n"]
    {
        for line in ["init --max-threads 2", "guard install --route --enable-v2"] {
            let project = Project::new();
            project.write(CODEX, layout.replace("KEY", "max_threads")).ok(line);
            let renamed = layout.replace("KEY", "max_concurrent_threads_per_session");
            assert!(project.read(CODEX).starts_with(&renamed), "{}", project.read(CODEX));
        }
    }
}

#[test]
fn force_replaces_a_broken_config() {
    for broken in [&b"[defaults\n"[..], b"unknown = 1\n", b"# \xff\n"] {
        let project = Project::new();
        project.write("agentgen.toml", broken).ok("init --force");
        assert!(project.read("agentgen.toml").contains("[defaults]"));
    }
}

#[test]
fn only_models_that_init_takes_are_suggested() {
    let said = Project::new().says(2, "init --subagent-model gpt-9");
    assert!(said.contains("balanced") && !said.contains("inherit"), "{said}");
}
