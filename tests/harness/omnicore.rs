//! Generated modules on the real OmniCoreAgent.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::rig::omnicore::Call;
use crate::rig::{McpStub, OmniCore, Project, Reply, Stub, isolated, shared};

const MODULE: &str = "omnicore_team.py";
const PROMPT: &str =
    "Quote \"\"\" and ''' as is. \n\n\tKeep {braces}, {{this}}, ${HOME} and C:\\new\\";

fn convert(project: &Project, more: &[&str]) {
    project.agentgen(&[&["convert", "--to", "omnicore"], more].concat()).success();
}

#[test]
fn a_read_only_child_gets_its_exact_prompt_reads_and_cannot_write() {
    isolated(|| {
        let project = Project::new();
        project
            .claude_agent("reviewer", "tools: Read, Grep\nmodel: opus\neffort: low\n", PROMPT)
            .claude_agent("fixer", "tools: Read, Write\n", "Fix it.")
            .write("src/total.txt", "forty-two");
        convert(&project, &["--out", "tools/team.py"]);
        let delete = || Call::tool("delete_file", json!({"path": "src/total.txt"}));
        let attempts =
            [Call::read_file("src/total.txt"), Call::write_file("no.txt", "x"), delete()];

        let lead = OmniCore::new(&project).run(
            "tools/team.py",
            [
                Call::delegate("reviewer", attempts),
                Call::delegate("fixer", [Call::write_file("yes.txt", "fixed"), delete()]),
                Call::write_file("no.txt", "x"),
            ],
        );

        assert!(lead.prompt.unwrap().contains("- reviewer: The reviewer."));
        assert!(lead.outputs[0].contains("Finished."), "{:?}", lead.outputs);
        let reviewer = &lead.children[0];
        assert!(reviewer.prompt.as_ref().unwrap().starts_with(&format!("{PROMPT}\n\n")));
        assert_eq!(
            (&*reviewer.model, reviewer.effort.as_deref()),
            ("claude-opus-5-6", Some("low"))
        );
        assert!(reviewer.outputs[0].contains("forty-two"), "{:?}", reviewer.outputs);
        assert!(reviewer.outputs[1].contains("denied"), "{:?}", reviewer.outputs);
        assert!(!project.exists("no.txt") && project.exists("src/total.txt"));
        assert_eq!(project.read("yes.txt"), "fixed");
    });
}

#[test]
fn a_dynamic_worker_writes_its_output_and_a_reader_stays_a_child() {
    isolated(|| {
        let project = Project::new();
        project
            .claude_agent("Writer", "tools: Read, Write\nmodel: haiku\n", PROMPT)
            .claude_agent("builder", "", "Build it.")
            .claude_agent("reviewer", "tools: Read\n", "Review it.")
            .write("keep.txt", "kept");
        convert(&project, &["--team", "dynamic"]);
        let work = [
            Call::write_file("notes/out.md", "written"),
            Call::tool("delete_file", json!({"path": "keep.txt"})),
        ];

        let lead = OmniCore::new(&project).run(
            MODULE,
            [
                Call::worker("writer", "notes/out.md", work),
                Call::delegate("reviewer", [Call::write_file("no.txt", "x")]),
            ],
        );

        assert_eq!(project.read("notes/out.md"), "written");
        assert!(lead.outputs[0].contains("success"), "{:?}", lead.outputs);
        let [worker, reviewer] = &lead.children[..] else { panic!("{:?}", lead.outputs) };
        assert!(worker.prompt.as_ref().unwrap().contains(PROMPT));
        assert_eq!(worker.model, "claude-haiku-5-5");
        assert!(
            !worker.tools.contains("delegate_reviewer") && !lead.tools.contains("delegate_writer")
        );
        assert!(reviewer.outputs[0].contains("denied"), "{:?}", reviewer.outputs);
        assert!(project.exists("keep.txt") && !project.exists("no.txt"));
    });
}

#[test]
fn servers_get_their_variables_skills_can_be_read_and_limits_hold() {
    isolated(|| {
        let (project, stub) = (Project::new(), McpStub::answering("pong"));
        let mut server = stub.json();
        server["env"] = json!({"MCP_STUB_SUFFIX": "${MCP_STUB_SUFFIX}"});
        let own = format!("tools: Read\nmcpServers: {}\n", json!([{"own": server}]));
        project
            .claude_agent("caller", &format!("{own}skills: [style]\n"), "Call.")
            .claude_agent("barred", &format!("{own}disallowedTools: mcp__own__ping\n"), "Do not.")
            .claude_agent("brief", "tools: Read\nmaxTurns: 1\n", "Stop soon.")
            .write(
                ".claude/skills/style/SKILL.md",
                "---\nname: style\ndescription: Style\n---\nUse tabs.",
            );
        convert(&project, &[]);
        let ping = || Call::tool("ping", json!({}));
        let skill =
            Call::tool("read_skill_file", json!({"skill_name": "style", "file_path": "SKILL.md"}));
        let omnicore = OmniCore::new(&project).env("MCP_STUB_SUFFIX", "from-outside");

        let lead = omnicore.run(
            MODULE,
            [Call::delegate("caller", [ping(), skill]), Call::delegate("barred", [ping()])],
        );

        let outputs = &lead.children[0].outputs;
        assert!(outputs[0].contains("pong from-outside"), "{outputs:?}");
        assert!(outputs[1].contains("Use tabs."), "{outputs:?}");
        assert!(lead.children[1].outputs[0].contains("denied"), "{:?}", lead.children[1].outputs);
        assert_eq!(stub.calls().len(), 1);
        let steps = "import omnicore_team as t; print([t.build(m).agent_config['max_steps'] for m in t.TEAM])";
        assert_eq!(omnicore.python(&["-c", steps]).stdout.trim(), "[200, 1, 200]");
    });
}

#[test]
fn a_team_from_codex_runs_on_openai_with_its_own_key() {
    isolated(|| {
        let project = Project::new();
        let role = "name = 'scout'\ndescription = 'Finds.'\ndeveloper_instructions = 'Look.'\n";
        convert(project.write(".codex/agents/scout.toml", role), &[]);
        let stub = Stub::serve(|request| {
            let (text, model) = ("All done.", &request.body["model"]);
            Reply::Json(match request.path.ends_with("/responses") {
                true => json!({
                    "id": "r", "object": "response", "created_at": 1, "status": "completed",
                    "model": model,
                    "output": [{
                        "id": "m", "type": "message", "role": "assistant", "status": "completed",
                        "content": [{"type": "output_text", "text": text, "annotations": []}],
                    }],
                }),
                false => json!({
                    "model": model,
                    "choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": text}}],
                }),
            })
        });

        let run = OmniCore::new(&project)
            .env("OPENAI_BASE_URL", &stub.url())
            .env("OPENAI_API_KEY", "dummy")
            .python(&[MODULE, "Find it."]);

        let request = stub.finish().remove(0);
        assert_eq!(run.stdout.lines().last(), Some("All done."));
        assert_eq!(request.body["model"], "gpt-6.2-sol");
        assert_eq!(request.header("authorization"), Some("Bearer dummy"));
        assert!(request.body["tools"].to_string().contains("delegate_scout"));
    });
}

#[test]
fn the_example_and_every_branch_of_the_template_pass_ruff_and_mypy() {
    isolated(|| {
        let project = Project::new();
        let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/team");
        let server = json!([{"docs": {
            "type": "http", "url": "https://docs.test/mcp",
            "headers": {"Authorization": "Bearer ${DOCS_TOKEN}"},
        }}]);
        let keys = format!("tools: Read, mcp__docs__find\nmcpServers: {server}\n");
        project.claude_agent("asker", &keys, PROMPT).claude_agent("doer", "", "Do.");
        for style in ["explicit", "dynamic"] {
            convert(&project, &[example, "--team", style, "--out", &format!("example_{style}.py")]);
            convert(&project, &["--team", style, "--out", &format!("servers_{style}.py")]);
        }

        let omnicore = OmniCore::new(&project);
        omnicore.python(&["-m", "ruff", "check", "."]);
        let checked = omnicore.python(&["-m", "mypy", "--strict", "."]).stdout;
        assert!(checked.contains("no issues found in 4 source files"), "{checked}");
    });
}

/// Constructs each module's team, which starts nothing, and prints its members.
const IMPORT: &str = "
import importlib, json, sys
teams = {name: importlib.import_module(name) for name in sys.argv[1:]}
for module in teams.values():
    module.build_lead()
print(json.dumps({
    name: [[m.name, m.description, m.prompt] for m in module.TEAM] for name, module in teams.items()
}))";

fn import<'m>(project: &Project, modules: impl Iterator<Item = &'m String>) -> Value {
    let args = Vec::from_iter(["-c", IMPORT].into_iter().chain(modules.map(String::as_str)));
    serde_json::from_str(&OmniCore::new(project).python(&args).stdout).unwrap()
}

#[test]
fn the_module_of_every_corpus_project_imports() {
    isolated(|| {
        let (project, mut sizes) = (Project::new(), BTreeMap::new());
        let sources = fs::read_dir(shared("corpus")).unwrap().map(|entry| entry.unwrap().path());
        for (index, source) in sources.filter(|path| path.is_dir()).enumerate() {
            for style in ["explicit", "dynamic"] {
                let module = format!("{style}_{index}");
                let run = project.agentgen(&[
                    "convert",
                    source.to_str().unwrap(),
                    "--to=omnicore",
                    "--format=json",
                    &format!("--team={style}"),
                    &format!("--out={module}.py"),
                ]);
                let report: Value = serde_json::from_str(&run.stdout).unwrap();
                let agents = report["agents"].as_array().unwrap().iter();
                sizes.insert(module, agents.filter(|agent| agent["action"] == "created").count());
            }
        }

        let teams = import(&project, sizes.keys());

        assert!(!sizes.is_empty());
        for (module, size) in sizes {
            assert_eq!(teams[&module].as_array().unwrap().len(), size, "{module}");
        }
    });
}

#[test]
fn any_name_description_and_prompt_stay_text() {
    isolated(|| {
        let tricky =
            ["\"", "\"\"\"", "'''", "\\", "\n", " \n", "\r", "\0", "{{", "}}", "\\N{", "#"];
        let piece = prop_oneof![
            prop::sample::select(tricky.to_vec()).prop_map(str::to_owned),
            any::<char>().prop_map(String::from),
        ];
        // The ends are plain because the reader trims them.
        let text =
            prop::collection::vec(piece, 0..12).prop_map(|pieces| format!("<{}>", pieces.concat()));
        let last = prop::sample::select(vec!["", "\"", "\"\"", "\\"]);
        let agents = prop::collection::vec((text.clone(), text.clone(), text, last), 500);
        let agents = agents.new_tree(&mut TestRunner::deterministic()).unwrap().current();
        let (project, mut expected) = (Project::new(), Vec::new());
        for (index, (name, description, prompt, last)) in agents.into_iter().enumerate() {
            let texts = [format!("{index}{name}{last}"), description + last, prompt + last];
            let keys = ["name", "description", "developer_instructions"];
            let role =
                toml_edit::ser::to_string(&BTreeMap::from_iter(keys.into_iter().zip(&texts)));
            project.write(format!(".codex/agents/{index:03}.toml"), role.unwrap());
            expected.push(texts);
        }
        convert(&project, &["--out", "team.py"]);

        let team = import(&project, ["team".to_owned()].iter())["team"].take();

        assert_eq!(team.as_array().unwrap().len(), expected.len());
        for (found, expected) in team.as_array().unwrap().iter().zip(expected) {
            assert_eq!(*found, json!(expected));
        }
    });
}
