//! Writes the file that is missing: a new twin, or a source restored from its twin.

use super::pairing::Opened;
use super::{Run, Settled, describe};
use crate::agent::Harness;
use crate::formats::{Document, Surroundings};
use crate::guard::Role;
use crate::link::{self, Choices, Link, Restored};
use crate::report::{AccessChange, Action, Conflict, ConflictKind, Diagnostic, Severity, State};
use crate::workspace::{FileChange, Loaded};
use std::path::{Path, PathBuf};

impl Run<'_> {
    /// `occupant` is someone's own file for the same agent.
    pub(super) fn create(&self, source: &Opened, occupant: Option<&Opened>) -> Settled {
        self.create_with(source, occupant, Choices::default())
    }

    pub(super) fn create_with(
        &self,
        source: &Opened,
        occupant: Option<&Opened>,
        choices: Choices,
    ) -> Settled {
        let mut settled = self.left_alone(&[source], State::New);
        let (Some(loaded), Some(report)) = (source.loaded(), &mut settled.report) else {
            return settled;
        };
        let (document, harness) = (&loaded.linked.document, source.harness.other());
        let options = self.fit_options(choices);
        let mut fit = harness.fit(&document.agent, options);
        let comment = match self.job.options.plain {
            true => String::new(),
            false => {
                Link::new(document, &source.file.link_path, &fit.agent, options).comment(harness)
            }
        };
        let bytes = harness.write(&fit.agent, &comment).into_bytes();
        describe::conversion(report, document, &mut fit, !self.job.options.plain);
        settled.diagnostics = self.remarks(source, document, &fit.agent);
        let path = occupant.map_or_else(
            || self.side(harness).path_for(&source.file.stem),
            |own| own.file.path.clone(),
        );
        settled.role = Some(match harness {
            Harness::Codex => Role::of(&fit.agent, Some(&fit.agent.hooks)),
            Harness::Claude => Role::of(&document.agent, None),
        });
        self.place(
            settled,
            NewFile { harness, name: fit.agent.name, path, bytes },
            loaded,
            occupant,
        )
    }

    pub(super) fn restore(&self, twin: &Opened, occupant: Option<&Opened>) -> Settled {
        let mut settled = self.left_alone(&[twin], State::Orphan);
        let Some((loaded, link)) =
            twin.loaded().and_then(|loaded| Some((loaded, loaded.linked.link.as_ref()?)))
        else {
            return settled;
        };
        let harness = twin.harness.other();
        let (path, declaration) = self.restore_path(twin, link, &mut settled.diagnostics);
        let path = occupant.map_or(path, |own| own.file.path.clone());
        let may_widen = self.may_widen(&twin.file.shown);
        let read_beside = |relative: &str| self.job.project.read_beside(&path, relative);
        let around = Surroundings {
            project_servers: self.project_servers(),
            declaration,
            read_beside: &read_beside,
        };
        let restored = link::restore(
            &loaded.linked.document,
            link,
            self.fit_options(link.choices),
            around,
            may_widen,
        );
        let Restored { document, gains } = match restored {
            Ok(restored) => restored,
            Err(reason) => {
                let error = Diagnostic::error(
                    "cannot-restore",
                    &twin.file.shown,
                    format!("cannot restore {}: {reason}", link.source),
                );
                return settled.refuse(
                    error.help("to convert only its live fields, delete its link comment"),
                );
            }
        };
        self.describe_restored(&mut settled, twin, &loaded.linked.document, gains, may_widen);
        if harness == Harness::Codex {
            settled.role = Some(Role::of(&document.agent, None));
        }
        let Document { agent, text, .. } = document;
        self.place(
            settled,
            NewFile { harness, name: agent.name, path, bytes: text.into_bytes() },
            loaded,
            occupant,
        )
    }

    pub(super) fn describe_restored(
        &self,
        settled: &mut Settled,
        twin: &Opened,
        document: &Document,
        gains: Vec<String>,
        may_widen: bool,
    ) {
        let Some(report) = &mut settled.report else { return };
        describe::return_trip(report, document);
        if gains.is_empty() {
        } else if may_widen {
            (report.access, report.widenings) = (
                AccessChange::Widened,
                gains.into_iter().map(|gain| format!("restored with {gain}").into()).collect(),
            );
        } else {
            report.held_back = gains;
            let message = format!(
                "restored without {}, which its live fields do not show",
                report.held_back.join(", ")
            );
            let warning =
                Diagnostic::new(Severity::Warning, "held-back", &twin.file.shown, message);
            settled
                .diagnostics
                .push(warning.help("read the link comment, then run again with --allow-widening"));
        }
    }

    /// The path in the link if it is safe, and the table that still declares a role there.
    fn restore_path(
        &self,
        twin: &Opened,
        link: &Link,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> (PathBuf, Option<&crate::formats::codex::Declaration>) {
        let (side, project) = (self.side(twin.harness.other()), self.job.project);
        let declared = side.missing_roles.iter().find(|(path, _)| {
            project.link_path(path) == link.source && path.starts_with(project.folder(side.harness))
        });
        if let Some((path, declaration)) = declared {
            return (path.clone(), Some(declaration));
        }
        if let Some(inside) = self.inside_agents_folder(&link.source, side.harness) {
            return (side.folder.join(inside), None);
        }
        if Path::new(&link.source).is_absolute()
            || link.source.split(['/', '\\']).any(|part| part == "..")
        {
            let message =
                "its link comment leads outside the agents folder, so that path is not used";
            diagnostics.push(Diagnostic::new(
                Severity::Warning,
                "unsafe-path",
                &twin.file.shown,
                message,
            ));
        }
        (side.path_for(&twin.file.stem), None)
    }

    pub(super) fn place(
        &self,
        mut settled: Settled,
        new: NewFile,
        from: &Loaded,
        occupant: Option<&Opened>,
    ) -> Settled {
        let shown = self.job.project.show(&new.path);
        let Some(report) = &mut settled.report else { return settled };
        (report.target, report.action) = (shown.clone(), Action::Created);
        let mut change = FileChange {
            path: new.path,
            shown: shown.clone(),
            like: from.contents.permissions.clone(),
            ..FileChange::default()
        };
        if let Some(own) = occupant {
            report.state = State::KeptByHand;
            let old = match own.file.read() {
                Ok(old) => old.bytes,
                Err(diagnostic) => return settled.refuse(diagnostic),
            };
            if old == new.bytes {
                report.action = Action::Unchanged;
                settled.claims.push((new.harness, new.name, shown));
                return settled;
            }
            if !self.job.options.force || own.file.bytes.is_some() {
                report.conflicts.push(own_file_conflict(own));
                settled.fail(Action::Conflict);
                settled.role.take_if(|_| own.harness == Harness::Codex);
                self.claim(&mut settled, own);
                return settled;
            }
            report.action = Action::Updated;
            change.secrets = describe::literals(&String::from_utf8_lossy(&old), None);
            change.old = Some(old);
        }
        settled.claims.push((new.harness, new.name, shown));
        match self.plan.add(FileChange { new: Some(new.bytes), ..change }) {
            Ok(planned) => Settled { writes: vec![planned], ..settled },
            Err(diagnostic) => settled.refuse(diagnostic),
        }
    }
}

pub(super) struct NewFile {
    pub harness: Harness,
    pub name: String,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

fn own_file_conflict(own: &Opened) -> Conflict {
    let detail = match (&own.read, own.file.bytes.is_some()) {
        (_, true) => "config.toml already declares a role of this name".to_owned(),
        (Err(unreadable), _) => {
            format!("a file is in its place that cannot be read: {}", unreadable.message)
        }
        _ => "someone's own file is in its place".to_owned(),
    };
    Conflict {
        field: "file",
        kind: ConflictKind::OwnFile,
        claude: String::new(),
        codex: String::new(),
        detail,
    }
}
