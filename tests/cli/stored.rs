//! Files as each released format wrote them. They must keep opening, so never edit them.

use crate::project::Project;
use std::fs;
use std::path::Path;

fn project_of(version: &str) -> Project {
    let (project, stored) = (
        Project::new(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/stored").join(version),
    );
    for harness in ["claude", "codex"] {
        for file in stored.join(harness).read_dir().unwrap().map(Result::unwrap) {
            project.write(
                Path::new(&format!(".{harness}/agents")).join(file.file_name()),
                fs::read(file.path()).unwrap(),
            );
        }
    }
    project.write(".codex/config.toml", fs::read(stored.join("config.toml")).unwrap());
    project
}

#[test]
fn version_1_links_are_in_step_and_restore_their_sources() {
    let project = project_of("v1");
    let before = project.snapshot();
    assert!(project.says(0, "sync --no-guard").contains("4 unchanged"));
    for source in [
        ".claude/agents/usual.md",
        ".claude/agents/saved.md",
        ".codex/agents/escaped.toml",
        ".codex/agents/declared.toml",
    ] {
        let twin = if source.ends_with(".md") {
            source.replace("claude", "codex").replace(".md", ".toml")
        } else {
            source.replace("codex", "claude").replace(".toml", ".md")
        };
        project.remove(source).ok(&format!("convert {twin} --no-guard"));
    }
    assert_eq!(project.snapshot(), before);
}
