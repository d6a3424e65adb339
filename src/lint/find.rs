//! Turns the paths on the command line into the files to check, each with its scope.

use super::scope::{self, Root, Scope};
use crate::agent::Harness;
use crate::reconcile::team::container::plugin_agents;
use crate::report::Diagnostic;
use crate::workspace::{AgentFile, Project, Selection, Side};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

pub struct Target {
    pub harness: Harness,
    pub file: AgentFile,
    /// An index into [`Found::scopes`].
    pub scope: usize,
    pub kind: Kind,
    /// No earlier target is the same file, as one can be that two roles share.
    pub is_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Agent,
    /// Codex's `config.toml`, for its `[agents]` table.
    Config,
}

#[derive(Default)]
pub struct Found {
    pub targets: Vec<Target>,
    pub scopes: Vec<Scope>,
    pub diagnostics: Vec<Diagnostic>,
    roots: HashMap<Root, usize>,
    folders: HashMap<PathBuf, usize>,
}

/// `paths` are absolute and exist. With none, the project's agents are found.
pub fn find(project: &Project, paths: &[PathBuf]) -> Found {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut starts: Vec<_> = paths.iter().flat_map(|path| starts_in(path, project)).collect();
    if paths.is_empty() {
        starts.extend(Harness::BOTH.map(|harness| (harness, project.folder(harness).to_owned())));
        starts.extend(in_plugin(&project.root));
    }
    for (harness, path) in starts {
        groups.entry((harness, scope::root_of(&path, project))).or_default().push(path);
    }
    let mut found = Found::default();
    for ((harness, _), paths) in groups {
        let is_whole = paths.iter().all(|path| path == project.folder(harness));
        let side = match is_whole {
            true => Side::of(project, harness),
            false => Side::at_paths(project, harness, &paths),
        };
        found.add(side, &paths, project);
    }
    let mut seen = HashSet::new();
    for target in found.targets.iter_mut().filter(|target| target.file.bytes.is_none()) {
        target.is_first = seen.insert(&target.file.path);
    }
    found
}

/// Where to look for each harness's agents, so that a project's other files are left alone.
fn starts_in(path: &Path, project: &Project) -> Vec<(Harness, PathBuf)> {
    let homes = Harness::BOTH.map(|harness| (harness, path.join(harness.folder())));
    let mut starts: Vec<_> = homes.into_iter().filter(|(_, home)| home.is_dir()).collect();
    starts.extend(in_plugin(path));
    if !starts.is_empty() || scope::is_plugin(path) {
        return starts;
    }
    let only = match path.is_dir() {
        true if scope::root_of(path, project).1 => Some(Harness::Claude),
        true => path.ancestors().take(2).find_map(scope::harness_of_folder),
        false => Harness::of_file(path),
    };
    let harnesses = Harness::BOTH.into_iter().filter(|&h| only.is_none_or(|only| only == h));
    harnesses.map(|harness| (harness, path.to_owned())).collect()
}

fn in_plugin(root: &Path) -> impl Iterator<Item = (Harness, PathBuf)> + use<> {
    plugin_agents(root).into_iter().filter(|path| path.exists()).map(|path| (Harness::Claude, path))
}

impl Found {
    fn add(&mut self, side: Side, paths: &[PathBuf], project: &Project) {
        let Side { harness, files, config, diagnostics, .. } = side;
        // A config that is not TOML is checked like any other, so that its roles get a verdict.
        let (broken, others) =
            diagnostics.into_iter().partition(|found| found.code == "invalid-toml");
        self.diagnostics.extend::<Vec<_>>(others);
        let broken = broken.first().map(|found| project.root.join(&found.path));
        let is_asked_for = |path: &PathBuf| paths.iter().any(|asked| path.starts_with(asked));
        let config = config.map(|(path, _)| path).filter(is_asked_for).or(broken).map(|path| {
            let shown = project.show(&path);
            (AgentFile { shown, path, ..AgentFile::default() }, Kind::Config)
        });
        for (file, kind) in files.into_iter().map(|file| (file, Kind::Agent)).chain(config) {
            let scope = self.scope_of(&file.path, project);
            // A plugin's skills and commands are Markdown with frontmatter too.
            let is_elsewhere = self.scopes[scope]
                .plugin_agents
                .as_ref()
                .is_some_and(|folders| !folders.iter().any(|folder| file.path.starts_with(folder)));
            if !is_elsewhere || harness == Harness::Codex || file.selection == Selection::Named {
                self.targets.push(Target { harness, file, scope, kind, is_first: false });
            }
        }
    }

    fn scope_of(&mut self, file: &Path, project: &Project) -> usize {
        let folder = file.parent().unwrap_or(file);
        if let Some(&known) = self.folders.get(folder) {
            return known;
        }
        let index = *self.roots.entry(scope::root_of(folder, project)).or_insert_with_key(|root| {
            self.scopes.push(Scope::new(root, project));
            self.scopes.len() - 1
        });
        self.folders.insert(folder.to_owned(), index);
        index
    }
}
