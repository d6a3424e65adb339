//! A temporary git repository for agentgen and the harnesses to work in.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::home::scratch_dir;
use super::{Finished, Home, installed};
use crate::finished::write_file;

pub struct Project {
    dir: TempDir,
    home: Home,
}

impl Project {
    /// The path has a space in it, so that every test also checks quoting.
    pub fn new() -> Self {
        let project = Self { dir: scratch_dir("my project-"), home: Home::new() };
        project.git(&["init", "--quiet", "--initial-branch=main"]);
        project
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        write_file(&self.path().join(path), contents);
        self
    }

    /// Writes `.claude/agents/NAME.md`. `keys` are whole lines.
    pub fn claude_agent(&self, name: &str, keys: &str, prompt: &str) -> &Self {
        let text = format!("---\nname: {name}\ndescription: The {name}.\n{keys}---\n\n{prompt}\n");
        self.write(format!(".claude/agents/{name}.md"), text)
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path().join(path);
        fs::read_to_string(&path)
            .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.path().join(path).exists()
    }

    /// Commits everything, so that `git diff` and `git log` have something to show.
    pub fn commit(&self) -> &Self {
        self.git(&["config", "user.name", "Test"]);
        self.git(&["config", "user.email", "test@example.invalid"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message=Snapshot"]);
        self
    }

    /// Runs agentgen at the root, in a home that no harness uses.
    pub fn agentgen(&self, args: &[&str]) -> Finished {
        Finished::of(self.home.command(installed::agentgen()).current_dir(self.path()).args(args))
    }

    pub fn git(&self, args: &[&str]) {
        Finished::of(self.home.command("git").current_dir(self.path()).args(args)).success();
    }
}
