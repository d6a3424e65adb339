//! Questions on a terminal. Each has a flag that answers it too.

use super::Ui;
use crate::agent::Harness;
use crate::reconcile::{Options, Reconciled};
use crate::report::terminal::{paragraph, safe};
use crate::report::{Action, AgentReport, ConflictKind, Diagnostic, text};
use dialoguer::{Confirm, Select};

/// Runs `attempt`, and on a terminal again with the answers to what it left open.
pub fn until_settled(
    ui: &Ui,
    mut options: Options,
    attempt: impl Fn(&Options) -> Result<Reconciled, Diagnostic>,
) -> Result<Reconciled, Diagnostic> {
    let mut done = attempt(&options)?;
    // Settling a conflict can raise the question of widening.
    for _ in 0..2 {
        if !ui.is_interactive() || options.dry_run || !ask(ui, &done.report.agents, &mut options) {
            break;
        }
        let earlier = std::mem::replace(&mut done, attempt(&options)?).report;
        for before in earlier.agents.into_iter().filter(|agent| agent.action < Action::Unchanged) {
            if let Ok(at) =
                done.report.agents.binary_search_by(|agent| agent.source.cmp(&before.source))
            {
                let held_back = std::mem::take(&mut done.report.agents[at].held_back);
                done.report.agents[at] = AgentReport { held_back, ..before };
            }
        }
        let report = &mut done.report;
        report.project_files.extend(
            earlier
                .project_files
                .into_iter()
                .filter(|path| !report.project_files.contains(path))
                .collect::<Vec<_>>(),
        );
        let is_new = |found: &Diagnostic| {
            found.path.is_empty() && report.diagnostics.iter().all(|known| known.code != found.code)
        };
        report
            .diagnostics
            .extend(earlier.diagnostics.into_iter().filter(is_new).collect::<Vec<_>>());
    }
    Ok(done)
}

/// Says whether any answer calls for another run.
fn ask(ui: &Ui, agents: &[AgentReport], options: &mut Options) -> bool {
    let (answers, mut has_news) = (&mut options.answers, false);
    for agent in agents {
        let mut gains = agent.held_back.clone();
        for conflict in agent.conflicts.iter().filter(|conflict| {
            answers.asked.insert((agent.source.clone(), conflict.detail.clone(), conflict.field))
        }) {
            match conflict.kind {
                ConflictKind::BothChanged => {
                    ui.err(&text::conflict(agent, conflict));
                    let choices = ["Keep Claude Code's", "Keep Codex's", "Decide later"];
                    let choice = answered(
                        Select::new()
                            .with_prompt("Which one stays?")
                            .items(choices)
                            .default(2)
                            .interact_opt(),
                    );
                    if let Some(winner) = choice.and_then(|at| Harness::BOTH.get(at)) {
                        answers.winners.insert((agent.source.clone(), conflict.field), *winner);
                        has_news = true;
                    }
                }
                ConflictKind::Widens => gains.push(conflict.detail.clone()),
                ConflictKind::NeedsHand | ConflictKind::OwnFile => {}
            }
        }
        if !gains.is_empty() && answers.asked.insert((agent.source.clone(), gains.join(", "), "")) {
            ui.err(&paragraph(&format!("This widens `{}`: {}.", agent.name, gains.join(", "))));
            if confirm("Allow it?") {
                has_news |= answers.may_widen.insert(agent.source.clone());
            }
        }
    }
    has_news
}

/// No is the default.
pub fn confirm(question: &str) -> bool {
    answered(Confirm::new().with_prompt(safe(question)).default(false).interact_opt()) == Some(true)
}

/// Ctrl-C ends the run, with the cursor back in view.
pub fn answered<T>(answer: dialoguer::Result<T>) -> T {
    answer.unwrap_or_else(|_| {
        let _ = dialoguer::console::Term::stderr().show_cursor();
        std::process::exit(130)
    })
}
