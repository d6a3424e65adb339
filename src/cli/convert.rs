//! `agentgen convert`

use super::session::MappingArgs;
use super::{Exit, Ran, Session, diff, prompt, usage_error};
use crate::agent::Harness;
use crate::reconcile::{Options, Reconciled};
use crate::report::Diagnostic;
use crate::workspace::{AgentFile, Plan, PlanMode, Side, files};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  agentgen convert --to codex --dry-run\n  agentgen convert .codex/agents/reviewer.toml --out -"
)]
pub struct Args {
    /// Files, folders, or - for standard input [default: the project's agents]
    paths: Vec<PathBuf>,
    /// The format to write; needed unless only one makes sense
    #[arg(long, value_name = "FORMAT")]
    to: Option<Harness>,
    /// The format to read; seldom needed
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    from: Option<Harness>,
    /// Write to this folder and nowhere else, or to standard output with -
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write nothing if any agent is widened or loses a field
    #[arg(long)]
    strict: bool,
    /// Replace files that are someone's own, and overrule conflicts
    #[arg(long)]
    force: bool,
    /// Write no link comment, for a one-way move
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    mapping: MappingArgs,
}

enum Input {
    Project,
    /// Absolute, and known to exist.
    Paths(Vec<PathBuf>),
    Stdin(Vec<u8>),
}

enum Output {
    Project,
    Folder(PathBuf),
    Stdout,
}

pub fn run(session: &Session, args: Args) -> Ran {
    let input = Input::of(session, &args.paths)?;
    let output = match (&args.out, &input) {
        (Some(out), _) if out != Path::new("-") => {
            Output::Folder(files::normalized(&session.project.cwd.join(out)))
        }
        (Some(_), _) | (None, Input::Stdin(_)) => Output::Stdout,
        (None, _) => Output::Project,
    };
    let from = input.harness(session, args.from, args.to)?;
    let options = Options {
        force: args.force,
        plain: args.plain,
        strict: args.strict,
        dry_run: args.dry_run,
        ..args.mapping.options()
    };
    let attempt = |options: &Options| attempt(session, &input, from, &output, options);
    let mut done = match output {
        Output::Stdout => attempt(&options)?,
        _ => prompt::until_settled(session.ui, options, attempt)?,
    };
    if done.report.agents.is_empty() && !done.report.has_findings() {
        session.ui.diagnostics(&done.report.diagnostics, false);
        let place = if let Input::Project = input {
            session.project.agents_folder(from).display().to_string()
        } else {
            "the paths given".into()
        };
        return Err(usage_error(format!("there are no {from} agents in {place}"))
            .help("name files or folders, pass -C DIR, or start with `agentgen new`"));
    }
    match output {
        Output::Stdout if done.report.agents.len() > 1 => {
            return Err(usage_error(format!(
                "--out - takes one agent, and there are {}",
                done.report.agents.len()
            ))
            .help("name one file, or pass --out DIR"));
        }
        Output::Stdout => {
            done.changes
                .iter()
                .filter_map(|change| change.new.as_ref())
                .for_each(|bytes| session.ui.bytes(bytes));
            done.report.agents.iter_mut().for_each(|agent| agent.target = "-".into());
            session.ui.report(&done.report, "Converted", true);
        }
        _ if args.dry_run => diff::preview(session.ui, &mut done, "Would convert"),
        _ => session.ui.report(&done.report, "Converted", false),
    }
    Ok(Exit::on(done.report.has_findings()))
}

fn attempt(
    session: &Session,
    input: &Input,
    from: Harness,
    output: &Output,
    options: &Options,
) -> Result<Reconciled, Diagnostic> {
    let (project, to) = (&session.project, from.other());
    let mode = if options.dry_run { PlanMode::Preview } else { PlanMode::Write };
    let plan = match output {
        Output::Project => Plan::new(mode, &project.root, &project.writable()),
        Output::Folder(folder) if folder.exists() && !folder.is_dir() => {
            return Err(usage_error(format!("--out {} is not a folder", folder.display())));
        }
        Output::Folder(folder) => Plan::new(mode, &project.root, std::slice::from_ref(folder)),
        Output::Stdout => Plan::new(PlanMode::Memory, &project.root, &[]),
    };
    let target = match output {
        Output::Project => Side::of(project, to),
        Output::Folder(folder) => Side::in_folder(project, to, folder.clone()),
        Output::Stdout => Side::empty(to, PathBuf::new()),
    };
    let source = input.side(session, from);
    let sides = if from == Harness::Claude { [source, target] } else { [target, source] };
    Ok(session.run(options, Some(to), sides, !matches!(output, Output::Project), plan))
}

impl Input {
    fn of(session: &Session, paths: &[PathBuf]) -> Result<Self, Diagnostic> {
        let absolute = |path: &PathBuf| match session.project.cwd.join(path) {
            _ if path == Path::new("-") => {
                Err(usage_error("- cannot be given together with other paths"))
            }
            whole if whole.symlink_metadata().is_ok() => Ok(files::normalized(&whole)),
            _ => Err(usage_error(format!("{} does not exist", path.display()))),
        };
        match paths {
            [] => Ok(Self::Project),
            [only] if only == Path::new("-") => files::read_limited(std::io::stdin())
                .map(Self::Stdin)
                .map_err(|error| files::unreadable("-", &error)),
            _ => paths.iter().map(absolute).collect::<Result<_, _>>().map(Self::Paths),
        }
    }

    fn side(&self, session: &Session, harness: Harness) -> Side {
        match self {
            Self::Project => Side::of(&session.project, harness),
            Self::Paths(paths) => Side::at_paths(&session.project, harness, paths),
            Self::Stdin(bytes) => Side {
                files: vec![AgentFile::in_memory(harness, bytes.clone())],
                ..Side::empty(harness, PathBuf::new())
            },
        }
    }

    /// The harness to convert from.
    fn harness(
        &self,
        session: &Session,
        from: Option<Harness>,
        to: Option<Harness>,
    ) -> Result<Harness, Diagnostic> {
        let named = if let Self::Paths(paths) = self { &paths[..] } else { &[] };
        let mut by_extension = named
            .iter()
            .filter(|path| !path.is_dir())
            .filter_map(|path| Some((path, Harness::of_file(path)?)));
        match (from, to) {
            (Some(from), Some(to)) if from == to => {
                return Err(usage_error("--from and --to are the same"));
            }
            (Some(from), _) => return Ok(from),
            (None, Some(to)) => {
                return match by_extension.find(|(_, harness)| *harness == to) {
                    Some((path, _)) => Err(usage_error(format!(
                        "{} is already in {to}'s format",
                        session.project.show(path)
                    ))),
                    None => Ok(to.other()),
                };
            }
            (None, None) => {}
        }
        let has_agents = |harness: &Harness| match self {
            Self::Stdin(bytes) => crate::link::read(*harness, bytes, Default::default()).is_ok(),
            _ if by_extension.clone().next().is_some() => {
                by_extension.clone().any(|(_, of)| of == *harness)
            }
            _ => self
                .side(session, *harness)
                .files
                .iter()
                .any(|file| file.is_wanted() && !file.is_readme()),
        };
        match Vec::from_iter(Harness::BOTH.into_iter().filter(has_agents))[..] {
            [only] => Ok(only),
            [] => Err(usage_error("no agents of either harness were found")
                .help("name files or folders, pass --to, or start with `agentgen new`")),
            _ => Err(usage_error("there are agents of both harnesses")
                .help("pass --to codex or --to claude, or run `agentgen sync` for both ways")),
        }
    }
}
