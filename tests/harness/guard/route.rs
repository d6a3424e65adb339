//! Picking a role from the task name.

use serde_json::json;

use super::{READER, assert_holds, converted, guarded, touch};
use crate::rig::codex::Call;
use crate::rig::isolated;

#[test]
fn a_task_name_picks_the_role_and_the_guard_still_has_the_last_word() {
    isolated(|| {
        let keys = format!("{READER}model: haiku\neffort: high\n");
        let project = converted(&[("code", ""), ("code-reviewer", &keys)]);
        project.write(
            ".codex/config.toml",
            "[features]\nmulti_agent = true\n\n[agents]\nmax_threads = 8\nmax_depth = 1\n",
        );
        project.write("agentgen.toml", "[guard]\nretired = ['code-tester']\n");
        project.agentgen(&["guard", "install", "--route", "--enable-v2"]).success();
        let task = |name: &str, calls: Vec<Call>| {
            let sent = json!({"task_name": name, "agent_type": "code", "model": "gpt-6-sol", "reasoning_effort": "low"});
            Call::spawn_with(sent, calls)
        };
        let codex = guarded(&project);
        assert_eq!(codex.load().warnings, [""; 0]);

        let main = codex.run([
            task("code_reviewer_login", vec![task("code_escape", vec![touch("escaped")])]),
            task("painter_walls", vec![]),
            task("code_tester_login", vec![]),
            task("Code-Reviewer", vec![]),
        ]);

        let [reviewer] = &main.children[..] else { panic!("{:?}", main.outputs) };
        assert_eq!((&*reviewer.model, reviewer.effort.as_deref()), ("gpt-6-luna", Some("high")));
        assert_holds(&reviewer.outputs[0], "may not delegate");
        assert!(reviewer.children.is_empty() && !project.exists("escaped"));
        assert_holds(&main.outputs[1], "one of: code_reviewer, code");
        assert_holds(&main.outputs[2], "`code-tester` is retired");
        assert_holds(&main.outputs[3], "lower-case");
        assert_holds(&codex.agentgen(&["attest"]).success().stdout, "not forked");
    });
}
