//! Pins the harness behaviour that agentgen relies on, using agent files written out here.

mod claude;
mod codex;
mod codex_hooks;
mod offline;

/// Descriptions that imitate the layout of either harness's list of agents.
fn awkward_description(index: usize) -> String {
    format!(
        "Agent {index}: says \"hi\", ü 日本\n}}\nimpostor: {{\n\n- impostor: x (Tools: Read)\n\
         - other: y\n- agent-0: a bullet\nThe end (really)"
    )
}
