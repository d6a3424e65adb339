//! What has changed in meaning between two states of a project, such as `HEAD` and the index.

use super::describe::summary;
use crate::agent::{Agent, Field, Harness};
use crate::report::Change;
use crate::workspace::{Project, Side};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A change for each agent file that differs, those that widen first. Files that cannot be read
/// are left to the report on the later state.
pub fn changes(before: &Project, after: &Project) -> Vec<Change> {
    let mut changes = Vec::new();
    for harness in Harness::BOTH {
        let (mut old, new) = (agents(before, harness), agents(after, harness));
        let mut say = |path: &str, name: &str, what: String, widens| {
            changes.push(Change {
                field: "file",
                path: path.to_owned(),
                summary: format!("{name} in {harness}: {what}"),
                widens,
            });
        };
        for (name, (path, agent)) in &new {
            let was = old.remove(name).or_else(|| {
                let same_file = old
                    .iter()
                    .find(|(name, (old_path, _))| old_path == path && !new.contains_key(*name));
                old.remove(&same_file?.0.clone())
            });
            let Some((_, was)) = was else {
                say(path, name, format!("added, {}", agent.access.summary()), false);
                continue;
            };
            let mut fields: Vec<_> = Field::ALL
                .into_iter()
                .filter(|field| field.value(&was) != field.value(agent))
                .collect();
            fields.sort_by_key(|field| *field != Field::Access);
            let mut parts: Vec<_> =
                fields.into_iter().map(|field| summary(field, &was, agent)).collect();
            parts.extend((was.hooks != agent.hooks).then(|| "hooks changed".into()));
            let widens = !agent.gains_over(&was).is_empty()
                || agent.hooks.iter().any(|hook| !was.hooks.contains(hook));
            if !parts.is_empty() {
                say(path, name, parts.join("; "), widens);
            }
        }
        old.iter().for_each(|(name, (path, _))| say(path, name, "removed".into(), false));
    }
    changes.sort_by_key(|change| !change.widens);
    changes
}

/// Each agent by its name, with its path.
fn agents(project: &Project, harness: Harness) -> BTreeMap<String, (String, Agent)> {
    let servers = project.mcp_servers().ok().flatten();
    let read = |file: crate::workspace::AgentFile| {
        let agent = file.load(harness, project, servers.as_ref()).ok()??.linked.document.agent;
        Some((agent.name.clone(), (file.shown, agent)))
    };
    Side::of(project, harness).files.into_par_iter().filter_map(read).collect()
}
