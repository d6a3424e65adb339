//! The project, or the user's home under `--global`: its folders and its shared files.

use super::files::{self, with_slashes};
use crate::agent::Harness;
use crate::formats::codex;
use crate::report::{Diagnostic, Finding};
use crate::syntax::json;
use crate::syntax::tree::Node;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub struct Project {
    /// Empty for text that belongs to no project.
    pub root: PathBuf,
    /// What relative paths on the command line start from.
    pub cwd: PathBuf,
    pub is_global: bool,
    /// `.claude` and `.codex`, or where the environment has moved the user's own.
    folders: [PathBuf; 2],
}

impl Project {
    /// The nearest folder from `cwd` up to the git root that has agents or a config, else that root.
    pub fn find(cwd: &Path) -> Self {
        let home = std::env::home_dir();
        let has_agents = |folder: &Path| {
            let signs = [".claude/agents", ".codex/agents", ".codex/config.toml", "agentgen.toml"];
            signs.iter().any(|sign| folder.join(sign).exists())
        };
        // The home's agents are the user's own, which only --global asks for.
        let mut folders =
            cwd.ancestors().take_while(|folder| Some(*folder) != home.as_deref() || *folder == cwd);
        let root = folders.find(|folder| has_agents(folder) || folder.join(".git").exists());
        Self { cwd: cwd.to_owned(), ..Self::at(root.unwrap_or(cwd)) }
    }

    pub fn at(root: &Path) -> Self {
        let folders = Harness::BOTH.map(|harness| root.join(harness.folder()));
        Self { root: root.to_owned(), cwd: root.to_owned(), is_global: false, folders }
    }

    /// The user's own agents. `None` without a home.
    pub fn global(cwd: &Path) -> Option<Self> {
        let home = Self::at(&std::env::home_dir()?);
        let moved = |variable, harness| {
            let folder = std::env::var_os(variable).filter(|folder| !folder.is_empty());
            folder.map_or_else(|| home.folder(harness).to_owned(), |folder| cwd.join(folder))
        };
        let folders =
            [moved("CLAUDE_CONFIG_DIR", Harness::Claude), moved("CODEX_HOME", Harness::Codex)];
        Some(Self { cwd: cwd.to_owned(), is_global: true, folders, ..home })
    }

    pub fn folder(&self, harness: Harness) -> &Path {
        &self.folders[harness as usize]
    }

    pub fn agents_folder(&self, harness: Harness) -> PathBuf {
        self.folder(harness).join("agents")
    }

    pub fn codex_config_path(&self) -> PathBuf {
        self.folder(Harness::Codex).join("config.toml")
    }

    /// The folders that a run may write in.
    pub fn writable(&self) -> Vec<PathBuf> {
        match self.is_global {
            // A home's folders are often links into a repository of dotfiles.
            true => Harness::BOTH
                .into_iter()
                .flat_map(|h| [self.folder(h).to_owned(), self.agents_folder(h)])
                .collect(),
            false => vec![self.root.clone()],
        }
    }

    /// A path as messages name it: from the root where it is inside the project.
    pub fn show(&self, path: &Path) -> String {
        with_slashes(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// A path as link comments name it, which is never absolute.
    pub fn link_path(&self, path: &Path) -> String {
        let in_folder = |harness: Harness| {
            Some(Path::new(harness.folder()).join(path.strip_prefix(self.folder(harness)).ok()?))
        };
        let inside =
            || path.strip_prefix(&self.root).ok().filter(|_| !self.is_global).map(Path::to_owned);
        let name = || PathBuf::from(path.file_name().unwrap_or_default());
        with_slashes(
            &Harness::BOTH.into_iter().find_map(in_folder).or_else(inside).unwrap_or_else(name),
        )
    }

    /// The `mcpServers` of `.mcp.json`.
    pub fn mcp_servers(&self) -> Result<Option<Node>, Diagnostic> {
        const NAME: &str = ".mcp.json";
        let text = if self.is_global || self.root.as_os_str().is_empty() {
            None
        } else {
            files::read_text(&self.root.join(NAME), NAME)?
        };
        let Some(text) = text.filter(|text| !text.body.trim().is_empty()) else { return Ok(None) };
        let json = json::parse(&text.body).map_err(|error| {
            Diagnostic::at(NAME, &text.body, Finding::syntax("invalid-json", error))
        })?;
        Ok(json.get("mcpServers").map(Node::from))
    }

    /// A Codex `config.toml`, which need not exist.
    pub fn codex_config(&self, path: &Path) -> Result<Option<codex::Config>, Diagnostic> {
        let shown = self.show(path);
        let parse = |text| {
            codex::Config::parse(&text)
                .map_err(|finding| Diagnostic::at(&shown, &text.body, finding))
        };
        files::read_text(path, &shown)?.map(parse).transpose()
    }

    /// The text of a file that an agent file names. One outside the project is never read, since
    /// its text would be copied into the project.
    pub fn read_beside(&self, file: &Path, relative: &str) -> Option<String> {
        let path = file
            .parent()
            .filter(|folder| folder.is_absolute())?
            .join(relative)
            .canonicalize()
            .ok()?;
        self.writable().iter().find(|root| path.starts_with(files::resolved(root)))?;
        files::read_text(&path, "").ok()?.map(|text| text.body)
    }
}
