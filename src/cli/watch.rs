//! `agentgen sync --watch`

use super::{Ran, Session, sync, usage_error};
use crate::agent::Harness;
use crate::reconcile::Options;
use crate::report::{Action, Report};
use crate::workspace::{PlanMode, Project, Side};
use notify::{Event, RecursiveMode, Watcher};
use std::sync::mpsc;
use std::time::Duration;

/// One save is several events, and an editor may empty a file before it fills it.
const QUIET_TIME: Duration = Duration::from_millis(250);

pub fn run(Session { project, ui, .. }: Session, options: &Options) -> Ran {
    let cannot_watch =
        |error: &dyn std::fmt::Display| usage_error(format!("cannot watch the project: {error}"));
    let (sender, saves) = mpsc::channel();
    let relevant = project.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| is_a_save(&event, &relevant)) {
            let _ = sender.send(());
        }
    })
    .map_err(|error| cannot_watch(&error))?;
    watcher
        .watch(&project.root, RecursiveMode::NonRecursive)
        .map_err(|error| cannot_watch(&error))?;
    ui.hint("Watching the agents. Ctrl-C stops.");
    let mut last_problems = None;
    loop {
        watch_folders(&mut watcher, &project);
        let report = match Session::of(project.clone(), ui) {
            Ok(session) => session.sync(options, PlanMode::Write).report,
            Err(error) => Report { diagnostics: vec![error], ..Report::default() },
        };
        // Our own writes wake us too. That run finds nothing new, and so says nothing.
        let has_written = !report.project_files.is_empty()
            || report.agents.iter().any(|agent| agent.action < Action::Unchanged);
        if last_problems.replace(problems(&report)) != last_problems || has_written {
            sync::print(ui, &report);
        }
        watch_folders(&mut watcher, &project);
        saves.recv().map_err(|error| cannot_watch(&error))?;
        while saves.recv_timeout(QUIET_TIME).is_ok() {}
    }
}

/// Folders come and go, with a branch for example. One that is missing is watched for in its parent.
fn watch_folders(watcher: &mut impl Watcher, project: &Project) {
    for harness in Harness::BOTH {
        let _ = watcher.watch(project.folder(harness), RecursiveMode::NonRecursive);
        let _ = watcher.watch(&project.agents_folder(harness), RecursiveMode::Recursive);
    }
    let elsewhere = Side::of(project, Harness::Codex)
        .files
        .into_iter()
        .filter(|file| !file.path.starts_with(project.agents_folder(Harness::Codex)));
    for folder in elsewhere.filter_map(|file| Some(file.path.parent()?.to_owned())) {
        let _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
    }
}

fn is_a_save(event: &Event, project: &Project) -> bool {
    let is_read_by_sync = |path: &std::path::PathBuf| {
        let is_agents = |harness| {
            path.starts_with(project.agents_folder(harness)) || path == project.folder(harness)
        };
        Harness::BOTH.into_iter().any(is_agents)
            || Harness::of_file(path) == Some(Harness::Codex)
            || path.ends_with(".mcp.json")
    };
    event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(is_read_by_sync))
}

fn problems(report: &Report) -> Vec<String> {
    let errors =
        report.diagnostics.iter().filter(|found| found.severity == crate::report::Severity::Error);
    let stuck =
        report.agents.iter().filter(|agent| agent.has_drift() && agent.action >= Action::Unchanged);
    errors
        .map(|error| format!("{}{}", error.path, error.message))
        .chain(stuck.map(crate::report::status::meaning))
        .collect()
}
