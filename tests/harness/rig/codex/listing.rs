//! Recovers roles from the prose in which Codex 0.177.4 lists them to the model.
//!
//! An entry is `NAME: {`, the description and `}`, each starting a line. Nothing is escaped,
//! so a line counts as a heading only if some file on disk defines a role of that name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::Value;
use toml_edit::DocumentMut;
use walkdir::WalkDir;

use super::request;

const BUILT_IN: [&str; 3] = ["default", "explorer", "worker"];
const ENTRY_END: &str = "\n}";

/// Starts a line that Codex appends when a role fixes its model, effort or tier.
const LOCK_NOTE: &str = "- This role's ";

/// Empty when no custom role loaded, since Codex then lists none at all.
pub fn roles(body: &Value, folders: &[&Path]) -> BTreeMap<String, String> {
    let tools = request::tools(body);
    let spawn = tools.get("collaboration.spawn_agent").expect("Codex offered no v2 spawn tool");
    let Some(help) = spawn["parameters"]["properties"]["agent_type"]["description"].as_str() else {
        return BTreeMap::new();
    };
    let (_, entries) = help.split_once("Available roles:").unwrap();
    let text = format!("{ENTRY_END}{entries}");

    let mut headings = BTreeMap::new();
    for name in defined_names(folders) {
        let heading = format!("{ENTRY_END}\n{name}: {{\n");
        let mut places = text.match_indices(&heading);
        if let Some((start, _)) = places.next() {
            assert!(places.next().is_none(), "a description imitates the entry of {name}");
            headings.insert(start, (name, start + heading.len()));
        }
    }
    let ends = headings.keys().copied().skip(1).chain(text.rfind(ENTRY_END));
    let entries = headings.values().zip(ends);
    entries
        .map(|((name, start), end)| (name.clone(), without_notes(&text[*start..end]).into()))
        .collect()
}

fn without_notes(entry: &str) -> &str {
    match entry.rsplit_once('\n') {
        Some((rest, line)) if line.starts_with(LOCK_NOTE) => without_notes(rest),
        _ => entry,
    }
}

fn defined_names(folders: &[&Path]) -> BTreeSet<String> {
    let files = folders
        .iter()
        .flat_map(|folder| WalkDir::new(folder).follow_links(true))
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "toml"))
        .filter_map(|entry| fs::read_to_string(entry.path()).ok()?.parse::<DocumentMut>().ok());
    let mut names = BTreeSet::from(BUILT_IN.map(str::to_owned));
    for file in files {
        let own = file.get("name").and_then(|name| name.as_str());
        let tables = file.get("agents").and_then(|agents| agents.as_table_like());
        let declared = tables.into_iter().flat_map(|tables| tables.iter().map(|(name, _)| name));
        names.extend(own.into_iter().chain(declared).map(|name| name.trim().to_owned()));
    }
    names
}
