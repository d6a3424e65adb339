//! Finds and reads a plugin's agents as Claude Code does.

use super::{
    AGENTS_FOLDER, IGNORED, MANIFEST_PATH, OTHER_VARIABLES, POWERFUL_KEYS, ROOT_VARIABLE, manifest,
};
use crate::agent::{Harness, trimmed};
use crate::formats::Refusal;
use crate::formats::claude::frontmatter::{self, Frontmatter};
use crate::formats::team::{Container, Key, Standing, Unpacked, Unpacking};
use crate::report::{Diagnostic, Finding};
use crate::syntax::LineIndex;
use crate::syntax::text::Text;
use crate::syntax::tree::{Entry, Node};
use crate::workspace::{AgentFile, Project, Side, files};
use serde_json::Value;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

struct Plugin<'a> {
    name: String,
    /// What stands in for `${CLAUDE_PLUGIN_ROOT}`.
    root: String,
    container: &'a Container<'a>,
}

pub fn read(container: &Container) -> Result<Vec<Unpacking>, Diagnostic> {
    let (project, path) = (container.project, container.path);
    let root = path.ancestors().nth(2).filter(|_| path.ends_with(MANIFEST_PATH)).unwrap_or(path);
    if !root.is_dir() {
        return Err(Diagnostic::error("unreadable", &project.show(root), "it is not a folder")
            .help("name the plugin's folder"));
    }
    let shown = project.show(&root.join(MANIFEST_PATH));
    let text = files::read_text(&root.join(MANIFEST_PATH), &shown)?;
    let text = text.map_or_else(|| "{}".to_owned(), |text| text.body);
    let tree = manifest::parse(&text, &shown)?;
    let folder_name = root.file_name().unwrap_or_default().to_string_lossy();
    let plugin = Plugin {
        name: tree.text_at("name").unwrap_or(&folder_name).to_owned(),
        root: Some(project.show(root)).filter(|root| !root.is_empty()).unwrap_or(".".into()),
        container,
    };
    let places = match tree.get("agents") {
        None => vec![Ok(root.join(AGENTS_FOLDER))],
        Some(list) if list.is_list() => {
            list.items().iter().map(|item| listed(item, root)).collect()
        }
        Some(one) => vec![listed(one, root)],
    };
    let (mut agents, mut seen) = (Vec::new(), HashSet::new());
    for place in places {
        match place.map(|path| files_at(project, path)) {
            Ok(side) => {
                agents.extend(side.diagnostics.into_iter().map(Err));
                let new = side.files.iter().filter(|file| seen.insert(file.path.clone()));
                agents.extend(new.filter_map(|file| plugin.agent(file).transpose()));
            }
            Err(finding) => agents.push(Err(Diagnostic::at(&shown, &text, finding))),
        }
    }
    Ok(agents)
}

/// A path in the manifest's `agents`.
fn listed(item: &Node, root: &Path) -> Result<PathBuf, Finding> {
    let message = match item.text().map(|path| files::normalized(&root.join(path))) {
        None => "`agents` must be a path, or a list of paths",
        Some(path) if !files::resolved(&path).starts_with(files::resolved(root)) => {
            "this path leads outside the plugin"
        }
        Some(path) if !path.is_file() && !path.is_dir() => "this path is no file or folder",
        Some(path) => return Ok(path),
    };
    Err(Finding::error("invalid-manifest", item.span.clone(), message)
        .help("write a path from the plugin's folder, such as \"./agents/reviewer.md\""))
}

fn files_at(project: &Project, path: PathBuf) -> Side {
    let mut side = Side::in_folder(project, Harness::Claude, path.clone());
    for file in side.files.iter_mut().filter(|file| file.path == path) {
        file.stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    side
}

impl Plugin<'_> {
    /// `None` for a README.
    fn agent(&self, file: &AgentFile) -> Result<Option<Unpacked>, Diagnostic> {
        let text = Text::decode(&file.read()?.bytes);
        let body = text.body.as_str();
        let Frontmatter { tree, prompt, mut findings, .. } = match frontmatter::parse(&text) {
            Ok(frontmatter) => frontmatter,
            Err(Refusal::Fault(finding)) => return Err(Diagnostic::at(&file.shown, body, finding)),
            Err(Refusal::NotAnAgent) if file.is_readme() => return Ok(None),
            Err(Refusal::NotAnAgent) => without_frontmatter(body),
        };
        for finding in &mut findings {
            if let Some(reason) = finding.message.strip_prefix("Claude Code drops this file") {
                finding.message = format!("Claude Code does not read this frontmatter{reason}");
            }
        }
        let lines = LineIndex::new(body);
        let mut keys: Vec<_> = tree.entries().iter().map(|entry| self.key(entry, &lines)).collect();
        let stem = file.stem.rsplit('/').next().unwrap_or_default();
        let generic = format!("An agent of the {} plugin", self.name);
        for (name, fallback) in [("description", generic), ("name", stem.to_owned())] {
            if tree.text_at(name).is_none_or(str::is_empty) {
                keys.retain(|key| key.name != name);
                let (name, value) = (name.to_owned(), fallback.into());
                keys.insert(0, Key { name, value, line: 1, standing: Standing::Honoured });
            }
        }
        findings.extend(self.variables(body, prompt.start));
        let secrets =
            crate::secrets::find(body, std::slice::from_ref(&(0..prompt.start)), Some(&tree));
        Ok(Some(Unpacked {
            path: file.path.clone(),
            stem: file.stem.clone(),
            keys,
            prompt_line: lines.line(prompt.start),
            prompt_has_lines: true,
            prompt: body[prompt].replace(ROOT_VARIABLE, &self.root),
            diagnostics: Diagnostic::locate(&file.shown, body, &secrets, findings),
        }))
    }

    fn key(&self, entry: &Entry, lines: &LineIndex) -> Key {
        let standing = match entry.key.as_str() {
            "initialPrompt" => Standing::Ignored(IGNORED),
            "permissionMode"
                if !matches!(
                    entry.value.text(),
                    Some("acceptEdits" | "auto" | "bypassPermissions")
                ) =>
            {
                Standing::Ignored(IGNORED)
            }
            key if !POWERFUL_KEYS.contains(&key) => Standing::Honoured,
            _ if self.container.may_widen => Standing::Granted,
            _ => Standing::HeldBack,
        };
        let mut value = entry.value.to_value();
        if standing == Standing::Granted {
            self.expand_root(&mut value);
        }
        Key { name: entry.key.clone(), value, line: lines.line(entry.key_span.start), standing }
    }

    fn expand_root(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = text.replace(ROOT_VARIABLE, &self.root),
            Value::Array(items) => items.iter_mut().for_each(|item| self.expand_root(item)),
            Value::Object(map) => map.values_mut().for_each(|item| self.expand_root(item)),
            _ => {}
        }
    }

    /// A message for the first use of each variable in the prompt, which starts at `start`.
    fn variables(&self, body: &str, start: usize) -> Vec<Finding> {
        let finding = |variable: &str| {
            let at = start + body[start..].find(variable)?;
            let message = match variable {
                ROOT_VARIABLE => {
                    format!("{variable} becomes {}, so keep the plugin there", self.root)
                }
                _ => format!("{variable} stays as it is written, since only a plugin expands it"),
            };
            Some(Finding::warning("plugin-variable", at..at + variable.len(), message))
        };
        [ROOT_VARIABLE].into_iter().chain(OTHER_VARIABLES).filter_map(finding).collect()
    }
}

/// Claude Code 2.1.358 loads such a file from a plugin all the same.
fn without_frontmatter(body: &str) -> Frontmatter {
    let message = "it has no usable frontmatter, so it is an agent with every tool";
    let warning = Finding::warning("no-frontmatter", 0..0, message)
        .help("add a name, a description and `tools`, or move it out of the plugin's agents");
    let prompt = trimmed(body);
    let start = body.find(prompt).unwrap_or(0);
    let prompt = start..start + prompt.len();
    Frontmatter { span: 0..0, tree: Node::default(), prompt, findings: vec![warning] }
}
