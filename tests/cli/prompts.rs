//! The questions that `sync` puts on a terminal.

use crate::project::Project;
use crate::terminal::{CTRL_C, ENTER, Terminal, UP};

const SOURCE: &str = ".claude/agents/a.md";
const TWIN: &str = ".codex/agents/a.toml";

fn pair() -> Project {
    let project = Project::new();
    project.claude("a", "tools: Read, Grep, Glob\n").ok("sync");
    project
}

fn conflict() -> Project {
    let project = pair();
    project.edit(SOURCE, "Add it up.", "From Claude.").edit(TWIN, "Add it up.", "From Codex.");
    project
}

#[test]
fn a_conflict_goes_to_the_side_that_is_picked() {
    for (keys, kept) in [(&[UP, UP, ENTER][..], "From Claude."), (&[UP, ENTER], "From Codex.")] {
        let project = conflict();
        Terminal::open(&project, "sync").at("Decide later", keys).ends(0);
        assert!(project.read(SOURCE).contains(kept) && project.read(TWIN).contains(kept));
        project.ok("sync --check");
    }
}

#[test]
fn a_conflict_that_is_put_off_or_interrupted_changes_nothing() {
    for (key, code) in [(ENTER, 1), (CTRL_C, 130)] {
        let project = conflict();
        let before = project.snapshot();
        Terminal::open(&project, "sync").at("Decide later", &[key]).ends(code);
        assert_eq!(project.snapshot(), before);
    }
}

#[test]
fn widening_needs_a_yes() {
    for (key, code) in [("y", 0), (ENTER, 1), (CTRL_C, 130)] {
        let project = pair();
        project.edit(TWIN, "\"read-only\"", "\"workspace-write\"");
        let seen = Terminal::open(&project, "sync").at("Allow it?", &[key]).ends(code);
        assert!(seen.contains("This widens `a`"), "{seen}");
        assert_eq!(project.read(SOURCE).contains("Edit"), key == "y");
    }
}
