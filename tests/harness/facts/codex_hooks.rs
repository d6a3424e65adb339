//! What a project's `PreToolUse` hook sees and can stop in Codex.

use serde_json::{Value, json};

use super::codex::add_role;
use crate::rig::codex::Call;
use crate::rig::{Codex, Project, isolated};

/// A spawn's own arguments hold an `agent_type` too, so the pattern stops at the first nested brace.
const DENY_READER: &str =
    r#"if grep -q '^{[^{]*"agent_type":"reader"'; then echo 'readers only read' >&2; exit 2; fi"#;
const RECORD: &str = "{ cat; echo; } >> hook.jsonl";
const RECORD_AND_DENY_WEB: &str =
    "if tee -a hook.jsonl | grep webrun >/dev/null; then echo 'no web' >&2; exit 2; fi";

fn project_with_hook(command: &str) -> Project {
    let project = Project::new();
    let hooks =
        json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}});
    project.write(".codex/hooks.json", hooks.to_string());
    add_role(&project, "reader", "");
    project
}

/// The hook's input for each call that a child made.
fn recorded(project: &Project) -> Vec<Value> {
    let log = project.read("hook.jsonl");
    let inputs = serde_json::Deserializer::from_str(&log).into_iter::<Value>();
    inputs.map(Result::unwrap).filter(|input| input["agent_type"].is_string()).collect()
}

#[test]
fn a_hook_keyed_on_agent_type_stops_only_that_role() {
    isolated(|| {
        let project = project_with_hook(DENY_READER);
        let attempts = [
            Call::shell("touch shell.txt"),
            Call::add_file("patch.txt", "x"),
            Call::spawn("worker", []),
        ];

        let main = Codex::new(&project)
            .sandbox_off()
            .bypass_hook_trust()
            .run([Call::spawn("reader", attempts), Call::shell("touch main.txt")]);

        let reader = &main.children[0];
        for output in &reader.outputs {
            assert!(output.contains("readers only read"), "{output}");
        }
        assert!(reader.children.is_empty());
        assert!(!project.exists("shell.txt") && !project.exists("patch.txt"));
        assert!(project.exists("main.txt"));
    });
}

#[test]
fn a_hook_is_skipped_until_it_is_trusted() {
    isolated(|| {
        let project = project_with_hook(DENY_READER);
        let codex = Codex::new(&project).in_dir("deep/down");

        codex.spawn("reader", [Call::shell("touch before.txt")]);
        codex.trust_hooks().spawn("reader", [Call::shell("touch after.txt")]);

        assert!(project.exists("deep/down/before.txt"));
        assert!(!project.exists("deep/down/after.txt"));
    });
}

#[test]
fn a_grandchild_without_a_role_counts_as_default() {
    isolated(|| {
        let project = project_with_hook(RECORD);
        project.write("notes.txt", "old\n").commit().write("notes.txt", "new\n");
        let delegate = Call::spawn_with(json!({"fork_turns": "none"}), [Call::shell("git diff")]);

        let reader = Codex::new(&project).bypass_hook_trust().spawn("reader", [delegate]);

        assert!(reader.children[0].outputs[0].contains("+new"));
        let inputs = recorded(&project);
        assert_eq!(inputs[0]["tool_name"], "collaborationspawn_agent");
        let shell = inputs.iter().find(|input| input["tool_name"] == "Bash").unwrap();
        assert_eq!(shell["agent_type"], "default");
    });
}

#[test]
fn a_hook_sees_a_command_but_not_its_options_or_what_is_typed_into_it() {
    isolated(|| {
        let project = project_with_hook(RECORD);
        let source = r#"
            const { session_id } = await tools.exec_command(
                { cmd: "head -n1 > typed.txt", shell: "sh", tty: true, login: false, yield_time_ms: 250 });
            await tools.write_stdin({ session_id, chars: "unseen\n", yield_time_ms: 5000 });
        "#;

        Codex::new(&project)
            .bypass_hook_trust()
            .spawn("reader", [Call::tool("exec", source.into())]);

        assert_eq!(project.read("typed.txt"), "unseen\n");
        let inputs: Vec<_> =
            recorded(&project).iter().map(|input| input["tool_input"].clone()).collect();
        assert_eq!(inputs, [json!({"command": "head -n1 > typed.txt"})]);
    });
}

#[test]
fn web_search_passes_through_hooks_only_in_code_mode() {
    isolated(|| {
        let project = project_with_hook(RECORD_AND_DENY_WEB);
        add_role(&project, "elder", "model = 'gpt-5.5'");
        let search = Call::tool("web__run", json!({"search_query": [{"q": "anything"}]}));

        let main = Codex::new(&project)
            .config("model_providers.stub.supports_standalone_web_search = true")
            .bypass_hook_trust()
            .run([Call::spawn("elder", []), Call::spawn("reader", [search])]);

        let (elder, reader) = (&main.children[0], &main.children[1]);
        assert!(elder.tools.contains("web_search"), "a hosted tool, which the API runs");
        assert!(reader.outputs[0].contains("no web"), "{:?}", reader.outputs);
        assert_eq!(recorded(&project)[0]["tool_name"], "webrun");
    });
}
