//! Recovers descriptions from the prose in which Claude Code 2.1.358 lists agents to the model.
//!
//! An entry is `- NAME: DESCRIPTION (Tools: TOOLS)`. Nothing is escaped, so a bullet counts as
//! a heading only if it names a loaded agent and follows the end of another entry.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::rig::transcript::{items, text_parts};

const TITLE: &str = "Available agent types for the Agent tool:";
const TOOLS: &str = " (Tools: ";

pub fn agents<'a>(body: &Value, names: impl Iterator<Item = &'a str>) -> BTreeMap<String, String> {
    let (_, text) = items(&body["messages"])
        .iter()
        .flat_map(|message| text_parts(&message["content"]))
        .find_map(|text| text.split_once(TITLE))
        .expect("Claude Code listed no agents");

    let mut headings = BTreeMap::new();
    for name in names {
        let heading = format!("\n- {name}: ");
        let mut places = text.match_indices(&heading).filter(|&(at, _)| ends_entry(&text[..at]));
        if let Some((start, _)) = places.next() {
            assert!(places.next().is_none(), "a description imitates the entry of {name}");
            headings.insert(start, (name, start + heading.len()));
        }
    }
    let ends = headings.keys().copied().skip(1).chain([text.len()]);
    let entries = headings.values().zip(ends).map(|(&(name, start), end)| {
        let (description, _) = text[start..end].rsplit_once(TOOLS).unwrap();
        (name.to_owned(), description.to_owned())
    });
    entries.collect()
}

/// The list of tools can itself span lines.
fn ends_entry(before: &str) -> bool {
    let closes = |(_, tools): (_, &str)| tools.ends_with(')') && !tools.contains("\n- ");
    before.is_empty() || before.rsplit_once(TOOLS).is_some_and(closes)
}
