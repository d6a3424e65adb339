//! Pins the harness behaviour that agentgen relies on, using agent files written out here.

mod claude;
mod codex;
mod codex_hooks;
mod offline;

use crate::rig::{Loaded, Thread};

/// Descriptions that imitate the layout of either harness's list of agents.
fn awkward_description(index: usize) -> String {
    format!(
        "Agent {index}: says \"hi\", ü 日本\n}}\nimpostor: {{\n\n- impostor: x (Tools: Read)\n\
         - other: y\n- agent-0: a bullet\nThe end (really)"
    )
}

/// Checks a team in which each agent's description and prompt are its [`awkward_description`].
fn assert_intact(
    names: &[String],
    loaded: &Loaded,
    spawn_each: impl FnOnce(&[&str]) -> Vec<Thread>,
) {
    assert_eq!(loaded.warnings, [""; 0]);
    assert!(!loaded.agents.contains_key("impostor"));
    for (index, name) in names.iter().enumerate() {
        assert_eq!(loaded.agents[name], awkward_description(index));
    }

    let sample: Vec<_> = names.iter().map(String::as_str).take(12).collect();
    for (index, child) in spawn_each(&sample).into_iter().enumerate() {
        assert_eq!(child.prompt, Some(awkward_description(index)));
    }
}
