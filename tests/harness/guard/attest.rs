//! `attest` on the rollouts that Codex writes.

use serde_json::{Value, json};

use super::{assert_holds, converted};
use crate::rig::codex::Call;
use crate::rig::{Codex, isolated};

#[test]
fn attest_passes_true_rollouts_and_fails_a_changed_definition() {
    isolated(|| {
        const FILE: &str = ".codex/agents/adder.toml";
        let project = converted(&[("adder", "model: haiku\neffort: high\n")]);
        let codex = Codex::new(&project).config("developer_instructions = 'The parent.'");
        let fork = Call::spawn_with(json!({"agent_type": "adder"}), []);
        codex.run([Call::spawn("adder", []), fork, Call::spawn("worker", [])]);

        let report = codex.agentgen(&["attest", "--format", "json"]).success().stdout;
        let report: Value = serde_json::from_str(&report).unwrap();
        let children = report["children"].as_array().unwrap();
        let fork = children.iter().find(|child| child["forked"] == true).unwrap();
        let facts =
            ["role", "model", "effort", "sandbox", "multi_agent_version"].map(|key| &fork[key]);
        assert_eq!(facts, ["adder", "gpt-6-luna", "high", "workspace-write", "v2"]);
        assert_eq!(children.len(), 3);

        let original = project.read(FILE);
        for (old, new, said) in [
            ("gpt-6-luna", "gpt-6-sol", "model: ran with gpt-6-luna, defined as gpt-6-sol"),
            ("\"high\"", "\"low\"", "effort: ran with high, defined as low"),
            ("Add it up.", "Take it away.", "instructions: they differ"),
            ("\"adder\"", "\"summer\"", "role: no agent is named `adder`"),
        ] {
            project.write(FILE, original.replace(old, new));
            let run = codex.agentgen(&["attest", fork["rollout"].as_str().unwrap()]);
            assert_eq!(run.code, Some(1));
            assert_holds(&run.stdout, said);
        }

        project.write(FILE, original);
        let codex = Codex::new(&project);
        codex.run([Call::spawn_with(json!({"task_name": "adder_totals"}), [])]);
        assert_holds(
            &codex.agentgen(&["attest"]).stdout,
            "named for `adder`, but it ran with no role",
        );
    });
}
