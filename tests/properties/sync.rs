//! Random edits on both sides: none is lost, untouched bytes stay, the patch does what `sync` does,
//! and a second `sync` changes nothing.

use crate::generate::{hostile, quoted};
use agentgen::{Action, Options, sync_project};
use proptest::prelude::*;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

const PATHS: [&str; 2] = [".claude/agents/a.md", ".codex/agents/a.toml"];

/// Hand-written sources. Every line that ends in `keep` must outlive any edit.
const SOURCES: [&str; 2] = [
    "---\n# keep\ncolor:   red # keep\nname: 'a'\ndescription: >-\n  Old\n  text.\ntools: [Read, Bash,  Edit]\nmodel: sonnet\n---\n\n\nOld prompt.",
    "# keep\nname='a'\ndeveloper_instructions = '''\nOld prompt.\n'''\nmodel = 'gpt-5.4'\ndescription   = \"Old text.\"\n\n[features] # keep\napps=false # keep\n",
];

#[derive(Debug, Clone)]
enum Edit {
    Description(String),
    Prompt(String),
    Name(u8),
    ReadOnly,
    Comment(u8),
}

fn edit() -> impl Strategy<Value = Edit> {
    let holdable =
        || hostile().prop_map(|text| text.replace('\r', "").replace('n', "m").replace("\\m", "m"));
    prop_oneof![
        holdable().prop_map(Edit::Description),
        holdable().prop_map(Edit::Prompt),
        any::<u8>().prop_map(Edit::Name),
        Just(Edit::ReadOnly),
        any::<u8>().prop_map(Edit::Comment),
    ]
}

/// Name, description, prompt, and whether the agent can write, by other parsers than agentgen's.
fn meaning(side: usize, text: &str) -> [Value; 4] {
    let text = text.replace("\r\n", "\n");
    if side == 1 {
        let keys: Value = toml_edit::de::from_str(&text).unwrap();
        let prompt = keys["developer_instructions"].as_str().unwrap().trim();
        return [
            keys["name"].clone(),
            keys["description"].clone(),
            prompt.into(),
            (keys["sandbox_mode"] != "read-only").into(),
        ];
    }
    let (yaml, prompt) = text[3..].split_once("---").unwrap();
    let keys: Value = serde_yaml::from_str(yaml).unwrap();
    let has_bash = |key: &str| keys[key].to_string().contains("Bash");
    let can_write = (keys["tools"].is_null() || has_bash("tools")) && !has_bash("disallowedTools");
    [keys["name"].clone(), keys["description"].clone(), prompt.trim().into(), can_write.into()]
}

fn edited(side: usize, text: &str, edit: &Edit) -> String {
    let (key, value) = match (edit, side) {
        (Edit::Comment(number), 0) => {
            return text.replacen("---\n", &format!("---\n# {number} keep\n"), 1);
        }
        (Edit::Comment(number), _) => return format!("# {number} keep\n{text}"),
        (Edit::Prompt(prompt), 0) => {
            return format!("{}\n{prompt}\n", &text[..text[3..].find("---").unwrap() + 6]);
        }
        (Edit::Prompt(prompt), _) => ("developer_instructions", prompt.clone()),
        (Edit::Description(description), _) => ("description", description.clone()),
        (Edit::Name(number), _) => ("name", format!("a{number}")),
        (Edit::ReadOnly, 0) => ("tools", "Read".into()),
        (Edit::ReadOnly, _) => ("sandbox_mode", "read-only".into()),
    };
    if side == 1 {
        let span = toml_edit::Document::parse(text).unwrap().get(key).and_then(|item| item.span());
        return span.map_or_else(
            || format!("{key} = {}\n{text}", quoted(&value)),
            |span| [&text[..span.start], &quoted(&value), &text[span.end..]].concat(),
        );
    }
    let (yaml, rest) = text.split_at(text[3..].find("---").unwrap() + 3);
    let mut lines: Vec<_> = yaml.split_inclusive('\n').collect();
    let start = lines.iter().position(|line| line.starts_with(&format!("{key}:")));
    let length = start.map_or(0, |start| {
        1 + lines[start + 1..].iter().take_while(|line| line.starts_with([' ', '\n'])).count()
    });
    let (start, line) = (start.unwrap_or(1), format!("{key}: {}\n", quoted(&value)));
    lines.splice(start..start + length, [line.as_str()]);
    lines.concat() + rest
}

fn read(root: &Path) -> [String; 2] {
    PATHS.map(|path| fs::read_to_string(root.join(path)).unwrap())
}

fn write(root: &Path, texts: &[String; 2]) {
    PATHS.iter().zip(texts).for_each(|(path, text)| fs::write(root.join(path), text).unwrap());
}

fn check_round(root: &Path, edits: &[(usize, Edit)], crlf: bool) -> Result<(), TestCaseError> {
    let (synced, options) = (read(root), Options { no_guard: true, ..Options::default() });
    let mut before = synced.clone().map(|text| text.replace("\r\n", "\n"));
    edits.iter().for_each(|(side, edit)| before[*side] = edited(*side, &before[*side], edit));
    let before = before.map(|text| if crlf { text.replace('\n', "\r\n") } else { text });
    write(root, &before);

    fs::write(
        root.join("patch"),
        sync_project(root, &Options { dry_run: true, ..options.clone() }).patch.unwrap(),
    )
    .unwrap();
    let applied = Command::new("git")
        .args(["apply", "--allow-empty", "patch"])
        .env("GIT_CEILING_DIRECTORIES", root.parent().unwrap())
        .current_dir(root)
        .output()
        .unwrap();
    prop_assert!(applied.status.success(), "{applied:?}");
    let patched = read(root);
    write(root, &before);
    let report = sync_project(root, &options);
    let after = read(root);
    prop_assert_eq!(&patched, &after);

    let (base, sides) = (meaning(0, &synced[0]), [0, 1].map(|side| meaning(side, &before[side])));
    let changes = |field: usize| {
        Vec::from_iter(sides.iter().map(|side| &side[field]).filter(|value| **value != base[field]))
    };
    let clashes = (0..4).any(|field| matches!(changes(field)[..], [a, b] if a != b));
    if report.agents[0].action == Action::Conflict {
        // Each harness says "read-only" in its own way, so that edit can conflict with itself.
        let both_limited = [0, 1].iter().all(|side| {
            edits.iter().any(|edit| matches!(edit, (on, Edit::ReadOnly) if on == side))
        });
        prop_assert!(
            clashes
                || both_limited
                || report.agents[0].conflicts.iter().all(|c| c.field == "access"),
            "{report:#?}"
        );
        prop_assert_eq!(&after, &before);
        write(root, &synced);
        return Ok(());
    }
    prop_assert!(!clashes && !report.has_findings(), "{report:#?}");
    let expected = [0, 1, 2, 3]
        .map(|field| changes(field).first().map_or(base[field].clone(), |value| (*value).clone()));
    for side in [0, 1] {
        prop_assert_eq!(&meaning(side, &after[side]), &expected);
        let kept = |text: &'_ str| {
            Vec::from_iter(
                text.split_inclusive('\n')
                    .filter(|line| line.trim_end().ends_with("keep") && !line.starts_with("#|"))
                    .map(str::to_owned),
            )
        };
        prop_assert_eq!(kept(&after[side]), kept(&before[side]));
        if meaning(side, &before[side]) == expected && !before[side].contains("#: synced name") {
            prop_assert!(
                after[side] == before[side]
                    || report.agents[0].changes.iter().any(|change| change.field == "access")
            );
        }
    }
    prop_assert_eq!(sync_project(root, &options).agents[0].action, Action::Unchanged);
    prop_assert_eq!(read(root), after);
    Ok(())
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn no_edit_is_lost(
        source in 0..2_usize,
        crlf in any::<bool>(),
        rounds in prop::collection::vec(prop::collection::vec((0..2_usize, edit()), 1..4), 1..4),
    ) {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join(PATHS[source]).parent().unwrap()).unwrap();
        fs::write(root.path().join(PATHS[source]), SOURCES[source]).unwrap();
        sync_project(root.path(), &Options { no_guard: true, ..Options::default() });
        rounds.iter().try_for_each(|edits| check_round(root.path(), edits, crlf))?;
    }
}
