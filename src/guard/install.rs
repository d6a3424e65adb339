//! Works out what a team of roles needs in Codex's hooks and config.

use super::entries::{Entry, Kind};
use super::hooks::Hooks;
use super::servers;
use crate::agent::{Agent, Hook, Server};
use crate::report::{Diagnostic, Severity};
use crate::syntax::tree::Node;
use crate::workspace::{FileChange, Project, SharedFile};
use std::collections::HashMap;

/// What one Codex agent needs that its own file cannot give it.
#[derive(Debug, Clone)]
pub struct Role {
    pub name: String,
    pub is_restricted: bool,
    pub has_skills: bool,
    pub servers: Vec<Server>,
    /// `None` where they are not known, and stay as they are.
    pub hooks: Option<Vec<Hook>>,
    /// The run is about this agent. Others only keep what they already have.
    pub is_settled: bool,
}

impl Role {
    pub fn of(agent: &Agent, hooks: Option<&Vec<Hook>>) -> Self {
        Self {
            name: agent.name.clone(),
            is_restricted: agent.access.is_restricted(),
            has_skills: !agent.skills.is_empty(),
            servers: agent.servers.iter().filter(|server| server.is_portable()).cloned().collect(),
            hooks: hooks.cloned(),
            is_settled: true,
        }
    }

    pub fn needs_anything(&self) -> bool {
        self.is_restricted
            || self.has_skills
            || !self.servers.is_empty()
            || self.hooks.iter().flatten().next().is_some()
    }
}

pub struct Team<'a> {
    pub roles: Vec<&'a Role>,
    /// Every role is known, so what none of them owns can go.
    pub is_complete: bool,
    /// From `.mcp.json`.
    pub project_servers: Option<&'a Node>,
    /// Whether the role at this index may add a program that starts with Codex.
    pub may_start: &'a dyn Fn(usize) -> bool,
}

/// Why a role does not get one of its servers.
pub enum Shortfall {
    /// Doing this needs `--allow-widening`.
    HeldBack(String),
    /// A diagnostic says why the agent cannot be written.
    Fatal,
}

pub struct Installed {
    pub hooks: Result<Option<FileChange>, Diagnostic>,
    /// By the role's index.
    pub shortfalls: Vec<(usize, Shortfall)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Edits `config`, and gives the change to `hooks.json`. `also` are entries to add in any case.
pub fn plan(
    project: &Project,
    team: &Team,
    config: &mut Result<SharedFile, Diagnostic>,
    also: &[Entry],
) -> Installed {
    let mut installed =
        Installed { hooks: Ok(None), shortfalls: Vec::new(), diagnostics: Vec::new() };
    let before = config.clone();
    let reserves =
        servers::declare(team, config, &mut installed.shortfalls, &mut installed.diagnostics);
    let settled = || team.roles.iter().filter(|role| role.is_settled);
    let mut wanted =
        Vec::from_iter((reserves || settled().any(|role| role.is_restricted)).then(Entry::guard));
    wanted.extend(settled().any(|role| role.has_skills).then(Entry::skills));
    wanted.extend(also.iter().filter(|entry| !wanted.contains(entry)).cloned().collect::<Vec<_>>());
    for role in settled() {
        wanted.extend(
            role.hooks.iter().flatten().filter_map(|hook| Entry::of_agent(&role.name, hook)),
        );
    }
    let knows_hooks = std::cell::LazyCell::new(|| -> HashMap<_, _> {
        team.roles.iter().map(|role| (role.name.as_str(), role.hooks.is_some())).collect()
    });
    let is_stale = |entry: &Entry| match entry.kind() {
        Some(Kind::OfAgent(name)) => {
            knows_hooks.get(name.as_str()).copied().unwrap_or(team.is_complete)
                && !wanted.contains(entry)
        }
        _ => false,
    };
    installed.hooks = match Hooks::open(project, config.as_mut().ok()) {
        Ok(mut hooks) => hooks.remove(is_stale).and_then(|()| hooks.add(&wanted)).map(|added_to| {
            installed.diagnostics.extend(added_to.map(|file| trust_step(project, &file, &wanted)));
            hooks.into_change()
        }),
        Err(_) if wanted.is_empty() => Ok(None),
        Err(error) => Err(error),
    };
    // Without the guard, a reserved server would be open to every agent.
    if installed.hooks.is_err() {
        *config = before;
    }
    installed
}

/// The step that a run ends with when it has added a hook.
fn trust_step(project: &Project, file: &str, wanted: &[Entry]) -> Diagnostic {
    let has_own = !wanted.iter().all(Entry::is_constant);
    let run = super::advice_to_run("trust", project);
    let help = match (has_own, project.is_global) {
        (true, _) => format!("{run}, and review the agents' own hooks with /hooks in Codex"),
        (false, true) => run,
        (false, false) => format!("{run}; each teammate does so once"),
    };
    let message = format!("Codex skips the hooks in {file} silently until you trust them");
    Diagnostic::new(Severity::Warning, "trust-hooks", "", message).help(help)
}
