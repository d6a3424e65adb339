//! An agent file for a plugin, without the keys that plugins ignore.

use super::{IGNORED, OTHER_VARIABLES, ROOT_VARIABLE};
use crate::agent::{Access, McpAccess, Shell};
use crate::formats::claude::container::{self, leave_out};
use crate::formats::claude::{hooks, strict, tools};
use crate::formats::team::{Packed, Target};
use crate::formats::{Document, FitOptions, Topic, seal};
use crate::report::{AccessChange, Outcome};
use crate::syntax::tree::Node;
use serde_json::{Value, json};

pub fn fit(document: &Document, target: &Target) -> Packed {
    // Both of these would need keys that plugins ignore.
    let options = FitOptions { read_only_shell: false, lift: false, ..target.options };
    let mut packed = container::pack(document, options);
    let access = packed.fit.agent.access.clone();
    match leave_out(&mut packed, document, "permissionMode", IGNORED)
        .as_ref()
        .and_then(Value::as_str)
    {
        Some(mode @ ("plan" | "dontAsk")) if needs_approvals(&access) => {
            packed.fit.widen(format!("plugins ignore permissionMode: {mode}"));
        }
        Some("acceptEdits" | "bypassPermissions") => {
            packed.fit.shift_access(AccessChange::Narrowed)
        }
        _ => {}
    }
    if let Some(mut lost) = leave_out(&mut packed, document, "hooks", IGNORED) {
        if access.shell == Shell::Reading {
            remove_shell(&mut packed, document);
            if lost["PreToolUse"] == json!([hooks::reading_shell_group()]) {
                lost.as_object_mut().map(|events| events.remove("PreToolUse"));
            }
        }
        if strict::has_checks(&lost) {
            packed.fit.lose_check();
        }
    }
    if leave_out(&mut packed, document, "mcpServers", IGNORED).is_some() {
        packed.fit.shift_access(AccessChange::Narrowed);
    }
    leave_out(&mut packed, document, "initialPrompt", IGNORED);
    describe_namespace(&mut packed, document, &target.name);
    packed
}

/// Whether the agent has any tool that a permission mode could refuse.
fn needs_approvals(access: &Access) -> bool {
    let McpAccess { inherits, allow, .. } = &access.mcp;
    access.can_write() || access.web || access.delegate || *inherits || !allow.is_empty()
}

/// Without its hook, a reading shell would be a whole one.
fn remove_shell(packed: &mut Packed, document: &Document) {
    let Some(listed) = packed.settings.get_mut("tools") else { return };
    let node = Node::from(&*listed);
    *listed =
        tools::names(&node).into_iter().filter(|name| tools::tool_of(name) != "Bash").collect();
    packed.fit.shift_access(AccessChange::Narrowed);
    if let Some(field) = document.field("tools") {
        let detail = "loses Bash, as no hook can hold it to reading in a plugin";
        packed.fit.rule(field, Outcome::Approximated, detail);
    }
}

fn describe_namespace(packed: &mut Packed, document: &Document, plugin: &str) {
    let fit = &mut packed.fit;
    let detail = format!("spawns with `{plugin}:` in front, and not by its bare name");
    fit.say(Topic::Name, Outcome::Approximated, detail);
    let mut variables = OTHER_VARIABLES.into_iter().chain([ROOT_VARIABLE]);
    if let Some(variable) = variables.find(|variable| fit.agent.prompt.contains(variable)) {
        fit.say(Topic::Prompt, Outcome::Approximated, format!("a plugin expands {variable}"));
    }
    if let Some(field) = document.field("skills").filter(|field| field.topic == Topic::Skills) {
        let detail = "the skills are not copied; put them in the plugin's skills/ to ship them";
        fit.rule(field, Outcome::Approximated, detail);
    }
}

pub fn write(packed: &Packed) -> String {
    seal::between("---\n# ", &format!("\n{}", container::after_fence(packed)))
}
