//! `agentgen guard`

use super::{Exit, Ran, Session, diff};
use crate::agent::Harness;
use crate::guard::entries::Entry;
use crate::guard::hooks_file::HooksFile;
use crate::guard::{self, Role, Shortfall, Team};
use crate::report::terminal::paragraph;
use crate::report::{Diagnostic, Report, Severity};
use crate::workspace::{FileChange, Plan, PlanMode, SharedFile, Side};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add the guard to Codex's hooks, and declare the agents' MCP servers
    Install {
        /// Also declare servers that start a program with every Codex run
        #[arg(long)]
        allow_widening: bool,
        /// Print the diff, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Take out exactly what agentgen added
    Uninstall {
        /// Print the diff, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn run(session: &Session, command: Command) -> Ran {
    match command {
        Command::Install { allow_widening, dry_run } => {
            edit(session, dry_run, |report| install(session, allow_widening, report))
        }
        Command::Uninstall { dry_run } => {
            edit(session, dry_run, |report| uninstall(session, report))
        }
    }
}

/// Makes, or shows, the changes that `plan` gives.
fn edit(
    session: &Session,
    dry_run: bool,
    plan: impl FnOnce(&mut Report) -> Result<Vec<FileChange>, Diagnostic>,
) -> Ran {
    let (ui, project, mut report) = (session.ui, &session.project, Report::default());
    let writer = Plan::new(
        if dry_run { PlanMode::Preview } else { PlanMode::Write },
        &project.root,
        &project.writable(),
    );
    let changes = plan(&mut report)?;
    report.project_files = changes.iter().map(|change| change.shown.clone()).collect();
    let planned =
        changes.iter().map(|change| writer.add(change.clone())).collect::<Result<_, _>>()?;
    writer.apply(planned)?;
    if ui.is_json() {
        report.patch = dry_run.then(|| crate::report::diff::render(&changes, false).text);
    } else if dry_run {
        diff::print_patch(ui, &changes);
    } else if !ui.quiet {
        let changed = format!("Changed {}.", report.project_files.join(" and "));
        ui.out(&paragraph(if changes.is_empty() { "Nothing needed changing." } else { &changed }));
    }
    ui.report(&report, "", false);
    Ok(Exit::on(report.has_findings()))
}

fn install(
    session: &Session,
    allow_widening: bool,
    report: &mut Report,
) -> Result<Vec<FileChange>, Diagnostic> {
    let project = &session.project;
    let side = Side::of(project, Harness::Codex);
    report.diagnostics = side.diagnostics;
    let mut roles = Vec::new();
    for file in &side.files {
        match file.load(Harness::Codex, project, None) {
            Ok(loaded) => {
                roles.extend(loaded.map(|loaded| Role::of(&loaded.linked.document.agent, None)))
            }
            Err(error) => report.diagnostics.push(error),
        }
    }
    let project_servers = project.mcp_servers()?;
    let team = Team {
        roles: roles.iter().collect(),
        is_complete: report.diagnostics.is_empty(),
        project_servers: project_servers.as_ref(),
        may_start: &|_| allow_widening,
    };
    let mut config = SharedFile::open(project, project.codex_config_path());
    let installed = guard::plan(project, &team, &mut config, &[Entry::guard()]);
    for (index, shortfall) in installed.shortfalls {
        if let Shortfall::HeldBack(effect) = shortfall {
            let warning = Diagnostic::new(
                Severity::Warning,
                "held-back",
                "",
                format!(
                    "`{}` does not get its server: {effect} with every Codex run is widening",
                    roles[index].name
                ),
            );
            report.diagnostics.push(warning.help("run again with --allow-widening"));
        }
    }
    report.diagnostics.extend(installed.diagnostics);
    Ok(installed.hooks?.into_iter().chain(config.ok().and_then(SharedFile::into_change)).collect())
}

fn uninstall(session: &Session, report: &mut Report) -> Result<Vec<FileChange>, Diagnostic> {
    let project = &session.project;
    let mut config = SharedFile::open(project, project.codex_config_path())?;
    guard::servers::remove(&mut config, |_| false)?;
    let mut hooks = HooksFile::open(project)?;
    hooks.remove(|entry| entry.kind().is_some())?;
    let changes: Vec<_> = config.into_change().into_iter().chain(hooks.into_change()).collect();
    if !changes.is_empty() {
        let note = Diagnostic::new(
            Severity::Warning,
            "no-guard",
            "",
            "without the guard, Codex ignores every agent's limits",
        );
        report
            .diagnostics
            .push(note.help("`convert`, `sync` and `new` add it again unless you pass --no-guard"));
    }
    Ok(changes)
}
