//! Finds the role that a running Codex child has, as Codex does. It is read afresh for every call,
//! so an edit takes effect at once.

use crate::agent::{Agent, Harness};
use crate::formats::{Refusal, codex};
use crate::report::Diagnostic;
use crate::syntax::text::Text;
use crate::workspace::{AgentFile, Project, Side};
use memchr::memmem::Finder;
use std::path::{Path, PathBuf};

/// The folders whose Codex config applies in a session, from the one that wins to the user's own.
pub struct Layers {
    pub cwd: PathBuf,
    pub projects: Vec<Project>,
}

impl Layers {
    /// `cwd` must be the hook's own. The one in a call's input is the model's to choose.
    pub fn at(cwd: &Path) -> Self {
        let depth = cwd.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        let projects = cwd
            .ancestors()
            .take(depth + 1)
            .map(Project::at)
            .filter(|project| project.folder(Harness::Codex).is_dir());
        Self { cwd: cwd.to_owned(), projects: projects.chain(Project::global(cwd)).collect() }
    }

    pub fn configs(&self) -> impl Iterator<Item = codex::Config> {
        self.projects
            .iter()
            .filter_map(|layer| layer.codex_config(&layer.codex_config_path()).ok()?)
    }

    /// The role of this name. An error means that it may be in a file that is broken.
    pub fn role(&self, name: &str) -> Result<Option<Agent>, Diagnostic> {
        self.projects.iter().find_map(|layer| role_in(layer, name).transpose()).transpose()
    }
}

fn role_in(project: &Project, name: &str) -> Result<Option<Agent>, Diagnostic> {
    let mut side = Side::of(project, Harness::Codex);
    side.files.sort_by_key(|file| file.declaration.is_none());
    // Parsing takes far longer than looking for the name, unless that may be written with escapes.
    let is_plain = name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_ .".contains(&b));
    let finder = Finder::new(name);
    let mut broken = None;
    for file in &side.files {
        let bytes = match file.read() {
            Ok(contents) => contents.bytes,
            Err(error) => {
                broken = broken.or(Some(error).filter(|_| file.stem.ends_with(name)));
                continue;
            }
        };
        let is_declared = file.declaration.as_ref().is_some_and(|table| table.role == name);
        let may_be_named = |at: usize| {
            bytes[..at].trim_ascii_end().ends_with(b"\"")
                || bytes[..at].trim_ascii_end().ends_with(b"'")
        };
        if is_plain && !is_declared && !finder.find_iter(&bytes).any(may_be_named) {
            continue;
        }
        match read(project, file, &bytes) {
            Ok(agent) if agent.name == name => return Ok(Some(agent)),
            Ok(_) => {}
            Err(error) => broken = broken.or(Some(error)),
        }
    }
    let broken_config = side.diagnostics.into_iter().find(|error| error.code == "invalid-toml");
    broken
        .or(broken_config.filter(|_| !codex::table::BUILT_IN_AGENTS.contains(&name)))
        .map_or(Ok(None), Err)
}

fn read(project: &Project, file: &AgentFile, bytes: &[u8]) -> Result<Agent, Diagnostic> {
    let read =
        file.surrounded(project, None, |around| Harness::Codex.read(Text::decode(bytes), around));
    read.map(|document| document.agent).map_err(|unreadable| match unreadable.refusal {
        Refusal::Fault(finding) => Diagnostic::at(&file.shown, &unreadable.text.body, finding),
        Refusal::NotAnAgent => Diagnostic::error("not-an-agent", &file.shown, "it is not a role"),
    })
}
