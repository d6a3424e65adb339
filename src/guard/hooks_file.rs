//! Codex's `hooks.json`, in which agentgen's entries come and go while all others stay put.
//!
//! Codex 0.177.4 trusts a hook by its position, and silently skips one that has moved. So entries
//! are added at the end, and one that is removed from the middle leaves an empty slot.

use super::entries::Entry;
use crate::agent::Harness;
use crate::report::{Diagnostic, Finding};
use crate::syntax::json::{self, Container};
use crate::workspace::{FileChange, Project, SharedFile};
use serde_json::{Value, json};

/// Marks a file that agentgen made, and removes when it has no hooks left.
const DESCRIPTION: &str =
    "agentgen applies the limits of custom agents here. See `agentgen guard --help`.";

fn empty_slot() -> Value {
    json!({"matcher": "agentgen_empty_slot", "hooks": []})
}

pub struct HooksFile {
    file: SharedFile,
    json: Value,
}

impl HooksFile {
    pub fn open(project: &Project) -> Result<Self, Diagnostic> {
        let file = SharedFile::open(project, project.folder(Harness::Codex).join("hooks.json"))?;
        let json = match file.body.trim().is_empty() {
            true => Value::Null,
            false => json::parse(&file.body)
                .map_err(|error| file.error(Finding::syntax("invalid-json", error)))?,
        };
        Ok(Self { file, json })
    }

    pub fn shown(&self) -> &str {
        &self.file.shown
    }

    /// Every entry, agentgen's or not.
    pub fn entries(&self) -> Vec<Entry> {
        let events = self.json["hooks"].as_object().into_iter().flatten();
        let groups = events.flat_map(|(event, groups)| {
            groups.as_array().into_iter().flatten().map(move |group| (event, group))
        });
        groups.map(|(event, group)| Entry { event: event.clone(), group: group.clone() }).collect()
    }

    /// Adds the entries that are not there yet, and says whether there were any.
    pub fn add(&mut self, entries: &[Entry]) -> Result<bool, Diagnostic> {
        let present = self.entries();
        let missing: Vec<_> = entries.iter().filter(|entry| !present.contains(entry)).collect();
        let is_void = |key: &&String| !matches!(key.as_str(), "hooks" | "description");
        if let Some(key) = self
            .json
            .as_object()
            .into_iter()
            .flat_map(|top| top.keys())
            .find(is_void)
            .filter(|_| !entries.is_empty())
        {
            let message = format!(
                "Codex ignores this whole file for its key `{key}`, so the guard would not run"
            );
            return Err(Diagnostic::error("invalid-hooks", self.shown(), message)
                .help("keep only `hooks` and `description`"));
        }
        missing.iter().try_for_each(|entry| self.add_one(entry))?;
        Ok(!missing.is_empty())
    }

    fn add_one(&mut self, Entry { event, group }: &Entry) -> Result<(), Diagnostic> {
        let body = self.file.body.as_str();
        let slot = self.json["hooks"][event]
            .as_array()
            .map(|groups| groups.iter().position(|known| *known == empty_slot()));
        let edited = match (&self.json, self.json.get("hooks"), slot) {
            (Value::Null, ..) => Some(format!(
                "{:#}\n",
                json!({"description": DESCRIPTION, "hooks": {event: [group]}})
            )),
            (Value::Object(_), None, _) => Container::at(body, &[])
                .map(|top| top.with(Some("hooks"), &json!({event: [group]}))),
            (_, Some(Value::Object(events)), None) if !events.contains_key(event) => {
                Container::at(body, &["hooks"])
                    .map(|events| events.with(Some(event), &json!([group])))
            }
            (.., Some(Some(slot))) => Container::at(body, &["hooks", event])
                .map(|groups| groups.with_replaced(slot, group)),
            (.., Some(None)) => {
                Container::at(body, &["hooks", event]).map(|groups| groups.with(None, group))
            }
            _ => None,
        };
        self.set(edited)
    }

    pub fn remove(&mut self, is_unwanted: impl Fn(&Entry) -> bool) -> Result<(), Diagnostic> {
        for Entry { event, group } in self.entries().into_iter().filter(is_unwanted) {
            let index = self.json["hooks"][&event]
                .as_array()
                .and_then(|groups| groups.iter().position(|known| *known == group));
            let groups = Container::at(&self.file.body, &["hooks", &event]);
            self.set(
                groups.zip(index).map(|(groups, index)| groups.with_replaced(index, &empty_slot())),
            )?;
            while let Some(groups) = self.json["hooks"][&event]
                .as_array()
                .filter(|groups| groups.last() == Some(&empty_slot()))
            {
                self.set(self.without_last(&event, groups.len()))?;
            }
        }
        Ok(())
    }

    /// The text without an event's last entry, and without whatever was made to hold it.
    fn without_last(&self, event: &str, count: usize) -> Option<String> {
        let container = |keys: &[&str]| Container::at(&self.file.body, keys);
        let (top, events, groups) =
            (container(&[])?, container(&["hooks"])?, container(&["hooks", event])?);
        Some(match (groups.was_made_with_its_member(), events.was_made_with_its_member()) {
            (false, _) => groups.without(count - 1),
            (true, false) => events.without(events.position(event)?),
            (true, true) if self.json["description"] == DESCRIPTION => String::new(),
            (true, true) => top.without(top.position("hooks")?),
        })
    }

    fn set(&mut self, body: Option<String>) -> Result<(), Diagnostic> {
        let parsed = body.and_then(|body| {
            Some((if body.is_empty() { Value::Null } else { json::parse(&body).ok()? }, body))
        });
        let wrong_shape = || {
            Diagnostic::error(
                "invalid-hooks",
                self.shown(),
                "it is not of the shape {\"hooks\": {\"Event\": [...]}}",
            )
        };
        (self.json, self.file.body) = parsed.ok_or_else(wrong_shape)?;
        Ok(())
    }

    pub fn into_change(self) -> Option<FileChange> {
        self.file.into_change()
    }
}
