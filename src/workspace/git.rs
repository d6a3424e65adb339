//! Copies of the project's agent files as they are in git's index, or in `HEAD`.

use super::{Project, Side};
use crate::agent::Harness;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// What agents are read from.
const PATHS: &[&str] = &[".claude", ".codex", ".mcp.json", "agentgen.toml"];

/// A project in a temporary folder, which goes when this does.
pub struct Snapshot {
    pub project: Project,
    _folder: TempDir,
}

/// The project as the next commit would have it.
pub fn staged(project: &Project) -> io::Result<Snapshot> {
    check_out(project, tempfile::tempdir()?, None)
}

/// The project as the last commit has it. Before the first commit it is empty.
pub fn head(project: &Project) -> io::Result<Snapshot> {
    let folder = tempfile::tempdir()?;
    let index = folder.path().join("index");
    let tree = if git(project, None, &["rev-parse", "--verify", "-q", "HEAD"], b"").is_ok() {
        "HEAD"
    } else {
        "--empty"
    };
    git(project, Some(&index), &["read-tree", tree], b"")?;
    check_out(project, folder, Some(&index))
}

fn check_out(project: &Project, folder: TempDir, index: Option<&Path>) -> io::Result<Snapshot> {
    let top = dunce::canonicalize(folder.path())?.join("tree");
    let inside = git(project, index, &["rev-parse", "--show-prefix"], b"")?;
    if !git(project, index, &[&["ls-files", "--unmerged", "--"], PATHS].concat(), b"")?.is_empty() {
        return Err(io::Error::other(
            "agent files have unmerged changes; run `agentgen sync`, then `git add` them",
        ));
    }
    let prefix = format!("--prefix={}/", top.display());
    let copy = |wanted: &[&str]| {
        let paths = git(project, index, &[&["ls-files", "-z", "--"], wanted].concat(), b"")?;
        let arguments = ["checkout-index", "-z", "--stdin", "--ignore-skip-worktree-bits", &prefix];
        git(project, index, &arguments, &paths)
    };
    copy(PATHS)?;
    let copied =
        Project::at(&top.join(String::from_utf8_lossy(&inside).trim_end_matches(['\n', '/'])));
    // A declared role's file may be anywhere in the project.
    let roles = Side::of(&copied, Harness::Codex).missing_roles;
    let elsewhere =
        roles.iter().filter_map(|(path, _)| path.strip_prefix(&copied.root).ok()?.to_str());
    let elsewhere: Vec<_> = elsewhere.collect();
    if !elsewhere.is_empty() {
        copy(&elsewhere)?;
    }
    Ok(Snapshot { project: copied, _folder: folder })
}

fn git(
    project: &Project,
    index: Option<&Path>,
    arguments: &[&str],
    input: &[u8],
) -> io::Result<Vec<u8>> {
    let mut command = Command::new("git");
    command
        .args(arguments)
        .current_dir(&project.root)
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    let spawned =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child =
        spawned.map_err(|error| io::Error::other(format!("cannot run git: {error}")))?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(io::Error::other(format!(
            "git: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}
