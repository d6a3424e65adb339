//! Changes one field of a Codex role, and no byte outside it.

use super::fit::nearest_access;
use super::{limits, read, write};
use crate::agent::{Agent, Field, Mode, Shell, trimmed};
use crate::formats::Document;
use crate::formats::document::comments;
use crate::syntax::tree::{Node, Patch};
use crate::syntax::{line_end, replaced, toml, with_lines};
use serde_json::Value;

pub fn edit(document: &Document, field: Field, wanted: &Agent) -> Result<String, String> {
    let before = &document.agent;
    let mut after = before.clone();
    field.copy(wanted, &mut after);
    if field == Field::Access {
        after.access = nearest_access(&wanted.access, true);
        if wanted.access.mode == Mode::Inherit && before.access.can_write() {
            after.access.mode = Mode::Inherit;
        }
    }
    let (mut body, mut tree) = (document.text.body.clone(), document.tree.clone());
    for patch in patches(&document.tree, before, &after) {
        body = toml::splice(&body, &tree, &patch);
        tree = toml::parse(&body).map_err(|_| "its layout cannot be edited safely")?;
    }
    if matches!(field, Field::Access | Field::Servers | Field::Skills) {
        let (live, _) = read::live_access(&tree).map_err(|finding| finding.message)?;
        body = with_limits(body, &tree, &limits::line(&after, &live));
    }
    Ok(body)
}

fn patches(tree: &Node, before: &Agent, after: &Agent) -> Vec<Patch> {
    let pairs = write::settings(before)
        .into_iter()
        .flatten()
        .zip(write::settings(after).into_iter().flatten());
    let changed = pairs.filter(|(old, new)| old != new);
    let mut patches: Vec<_> =
        changed.map(|(_, (key, value))| Patch::new(&[key], value.map(Value::from))).collect();
    if before.prompt != after.prompt {
        let old = tree.text_at("developer_instructions").filter(|old| !trimmed(old).is_empty());
        let (lead, trail) = old.and_then(|old| old.split_once(trimmed(old))).unwrap_or(("", "\n"));
        patches.push(Patch::new(
            &["developer_instructions"],
            Some([lead, &after.prompt, trail].concat().into()),
        ));
    }
    match (before.access.shell, after.access.shell) {
        (Shell::None, Shell::None) => {}
        (_, Shell::None) => {
            patches.push(Patch::new(&["features", "shell_tool"], Some(false.into())))
        }
        (Shell::None, _) if tree.entries_at("features").len() == 1 => {
            patches.push(Patch::new(&["features"], None))
        }
        (Shell::None, _) => patches.push(Patch::new(&["features", "shell_tool"], None)),
        _ => {}
    }
    if after.access.web && !before.access.web {
        patches.push(Patch::new(&["web_search"], None));
    }
    let table = |agent: &Agent, name: &str| {
        let server = agent.servers.iter().find(|server| server.name == name)?;
        Some(Value::Object(write::server_table(server, &agent.access)))
    };
    let added = after.servers.iter().filter(|server| table(before, &server.name).is_none());
    for name in before.servers.iter().chain(added).map(|server| server.name.as_str()) {
        let whole = Patch::new(&["mcp_servers", name], table(after, name));
        match (table(before, name), &whole.value) {
            (Some(old), Some(new)) => {
                Patch::between(&whole.path, Some(&old), Some(new), &mut patches)
            }
            _ => patches.push(whole),
        }
    }
    patches
}

fn with_limits(mut body: String, tree: &Node, line: &str) -> String {
    let comments = comments(&body, 0..body.len(), tree);
    let mut old: Vec<_> = comments
        .into_iter()
        .filter(|(_, text)| text.starts_with(limits::PREFIX))
        .map(|(span, _)| span)
        .collect();
    if old.is_empty() && !line.is_empty() {
        return with_lines(&body, line_end(&body, tree.end()), &format!("\n{line}"));
    }
    while let Some(mut span) = old.pop() {
        if line.is_empty() && span.end == body.len() && body[..span.start].ends_with("\n\n") {
            span.start -= 1;
        }
        body = replaced(&body, span, if old.is_empty() { line } else { "" });
    }
    body
}

/// The edit, if it belongs in the role's table in `config.toml` and not in its file.
pub fn edit_declaration(
    document: &Document,
    field: Field,
    wanted: &Agent,
) -> Result<Option<Document>, String> {
    let Some(declared) = &document.declaration else { return Ok(None) };
    if field == Field::Description && document.texts[1].is_none() {
        let mut edited = document.clone();
        edited.agent.description.clone_from(&wanted.description);
        edited
            .declaration
            .iter_mut()
            .for_each(|table| table.description = Some(wanted.description.clone()));
        return Ok(Some(edited));
    }
    match declared.config_file {
        Some(_) => Ok(None),
        None => Err(format!("[agents.{}] has no `config_file` to hold it", declared.role)),
    }
}

/// The text of a declared role's file, with what its table supplied written into it.
pub fn standalone(document: &Document) -> String {
    let agent = &document.agent;
    let nicknames = document
        .declaration
        .as_ref()
        .map(|table| table.nicknames.clone())
        .filter(|names| !names.is_empty());
    let prompt = if agent.prompt.is_empty() { &agent.description } else { &agent.prompt };
    let entries = [
        ("name", Some(Value::from(agent.name.as_str()))),
        ("description", Some(agent.description.as_str().into())),
        ("nickname_candidates", nicknames.map(Value::from)),
        ("developer_instructions", Some(format!("{prompt}\n").into())),
    ];
    let missing = entries.into_iter().filter(|(key, _)| document.tree.get(key).is_none());
    missing.filter_map(|(key, value)| Some(toml::entry(&[key], &value?))).collect::<String>()
        + &document.text.body
}
