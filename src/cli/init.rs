//! `agentgen init`

use super::{Exit, Ran, Session, diff, usage_error};
use crate::agent::Harness;
use crate::config;
use crate::reconcile::Reconciled;
use crate::report::terminal::{GREEN, row};
use crate::report::{Diagnostic, Report, Severity};
use crate::scaffold::Model;
use crate::scaffold::settings::{CodexDefaults, STARTER_CONFIG};
use crate::workspace::{FileChange, Plan, PlanMode, SharedFile};

const CODEX: &str = "Codex's [agents] defaults, in .codex/config.toml";

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  agentgen init\n  agentgen init --max-threads 4 --subagent-model fast"
)]
pub struct Args {
    /// Replace an agentgen.toml that exists
    #[arg(long)]
    force: bool,
    /// Print the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// How many agents may run at once
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = CODEX)]
    max_threads: Option<u32>,
    /// For agents that name none: fast, balanced, deep, or a model's name
    #[arg(long, value_name = "MODEL", help_heading = CODEX)]
    subagent_model: Option<String>,
    /// For agents that name none: an effort, such as low or high
    #[arg(long, value_name = "EFFORT", help_heading = CODEX)]
    subagent_effort: Option<String>,
}

pub fn run(session: &Session, args: Args) -> Ran {
    let (ui, project, mut report) = (session.ui, &session.project, Report::default());
    let folder = config::user_folder().filter(|_| project.is_global);
    let folder = folder.unwrap_or_else(|| project.root.clone());
    let mode = if args.dry_run { PlanMode::Preview } else { PlanMode::Write };
    let plan = Plan::new(mode, &project.root, &[project.writable(), vec![folder.clone()]].concat());

    let mut own = SharedFile::open(project, folder.join(config::FILE_NAME))?;
    if own.body.trim().is_empty() || args.force {
        own.body = STARTER_CONFIG.into();
    } else {
        let note = Diagnostic::new(Severity::Note, "config-exists", &own.shown, "left as it is");
        report.diagnostics.push(note.help("--force replaces it with a fresh one"));
    }
    let changes =
        Vec::from_iter(own.into_change().into_iter().chain(codex_change(session, &args)?));
    let planned = changes.iter().map(|change| plan.add(change.clone()));
    plan.apply(planned.collect::<Result<_, _>>()?)?;

    report.project_files = changes.iter().map(|change| change.shown.clone()).collect();
    if args.dry_run {
        diff::preview(ui, &mut Reconciled { report, changes }, "");
        return Ok(Exit::Done);
    }
    for change in changes.iter().filter(|_| !ui.is_json() && !ui.quiet) {
        let action = if change.old.is_some() { "updated" } else { "created" };
        ui.out(&row(action, GREEN, 10, &change.shown));
    }
    ui.report(&report, "", false);
    ui.hint("Make an agent with `agentgen new`, or convert yours with `agentgen convert`.");
    Ok(Exit::Done)
}

fn codex_change(session: &Session, args: &Args) -> Result<Option<FileChange>, Diagnostic> {
    let (project, table) = (&session.project, &session.config.models);
    let model = args.subagent_model.as_ref().map(|word| {
        Model::named(word, table).map_err(usage_error)?.ok_or_else(|| {
            usage_error("agents inherit their parent's model unless a default is set")
                .help("leave out --subagent-model")
        })
    });
    let (model, effort) =
        (model.transpose()?, args.subagent_effort.as_deref().map(str::to_lowercase));
    let defaults = CodexDefaults {
        max_threads: args.max_threads,
        model: model.as_ref().map(|model| model.name_in(Harness::Codex, table)),
        effort: effort.as_deref(),
    };
    if defaults == CodexDefaults::default() {
        return Ok(None);
    }
    let mut config = SharedFile::open(project, project.codex_config_path())?;
    defaults.splice_into(&mut config)?;
    Ok(config.into_change())
}
