//! Limits, odd files, and runs that are killed or overlap.
#![cfg(unix)]

use crate::finished::Finished;
use crate::project::{Project, agent};
use crate::sync::{SOURCE, TWIN, synced};
use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::time::Duration;

#[test]
fn modes_are_kept_and_a_private_source_has_a_private_twin() {
    let project = Project::new();
    let mode = |path| project.path(path).metadata().unwrap().permissions().mode() & 0o777;
    fs::set_permissions(project.claude("clerk", "").path(SOURCE), Permissions::from_mode(0o600))
        .unwrap();
    project.ok("sync");
    assert_eq!(mode(TWIN), 0o600);
    fs::set_permissions(project.path(TWIN), Permissions::from_mode(0o764)).unwrap();
    project.edit(SOURCE, "totals", "sums").edit(TWIN, "Add it up.", "Add.").ok("sync");
    assert_eq!([mode(SOURCE), mode(TWIN)], [0o600, 0o764]);
}

#[test]
fn nothing_is_written_through_a_link_to_somewhere_else() {
    for (link, target) in [
        (TWIN, "../home/file"),
        (TWIN, "../home/missing"),
        (".codex/agents", "../home"),
        (".codex", "../home"),
    ] {
        let project = Project::new();
        project.claude("clerk", "tools: Read\n").write("../home/file", "Mine.");
        fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        symlink(project.path(target), project.path(link)).unwrap();
        assert!(
            project.says(1, "convert --to codex --force").contains("will not write it"),
            "{link} {target}"
        );
        assert_eq!(
            (project.read("../home/file").as_str(), project.home().read_dir().unwrap().count()),
            ("Mine.", 1)
        );
    }
}

#[test]
fn a_linked_source_gives_a_regular_twin() {
    let project = Project::new();
    project.claude("clerk", "").write("shelf/clerk.md", project.read(SOURCE)).remove(SOURCE);
    symlink(project.path("shelf/clerk.md"), project.path(SOURCE)).unwrap();
    project.ok("convert --to codex");
    assert!(project.path(TWIN).symlink_metadata().unwrap().is_file());
}

#[test]
fn odd_files_get_clear_errors_and_the_rest_convert() {
    let project = Project::new();
    project.claude("clerk", "").claude("Case", "").claude("case", "").claude("bell\x07", "");
    Finished::of(project.command("mkfifo").arg(".claude/agents/pipe.md")).success();
    symlink(project.path(".claude/agents"), project.path(".claude/agents/loop")).unwrap();
    symlink("self.md", project.path(".claude/agents/self.md")).unwrap();
    let said = project.says(1, "convert --to codex");
    for cause in [
        "not a regular file",
        "leads back to a folder",
        "self.md",
        "control character",
        "letter case",
    ] {
        assert!(said.contains(cause), "{cause}: {said}");
    }
    assert!(!said.contains('\x07'));
    assert_eq!(project.path(".codex/agents").read_dir().unwrap().count(), 1);
}

#[test]
fn a_name_is_never_a_path_or_a_terminal_command() {
    let project = Project::new();
    let source = "---\nname: \"../../x\\e[2J\"\ndescription: d\n---\nAdd.\n";
    let finished = project.pipe(source, "convert - --to codex --out out --color always").success();
    assert_eq!(
        Vec::from_iter(project.snapshot().into_keys()),
        [std::path::Path::new("out/x--2J.toml")]
    );
    let status = project.write(SOURCE, source).run("status --color always");
    assert!(![finished.stdout, finished.stderr, status.stdout].concat().contains("\x1b[2J"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let aliases = (0..12).map(|level| {
        format!("a{}: &a{} [{}]\n", level + 1, level + 1, vec![format!("*a{level}"); 9].join(", "))
    });
    for (keys, cause) in [
        (format!("x: {}\n", "y".repeat(agentgen::MAX_FILE_BYTES)), "larger than the limit"),
        (format!("x: {}{}\n", "[".repeat(100), "]".repeat(100)), "levels deep"),
        (format!("x:\n{}y\n", "- ".repeat(100)), "levels deep"),
        (format!("x: [{}]\n", "y,".repeat(300_000)), "frontmatter is larger"),
        (format!("skills: {}\n", "y ".repeat(1001)), "1001 skills"),
        (format!("a0: &a0 x\n{}", aliases.collect::<String>()), "aliases expand"),
    ] {
        assert!(
            Project::new().claude("clerk", &keys).says(1, "convert --to codex").contains(cause),
            "{cause}"
        );
    }
    let long = format!("notify = [{}]", "1,".repeat(300_000));
    assert!(Project::new().codex("clerk", &long).says(1, "convert").contains("over-limit"));
    let deep = format!("x = {}{}", "[".repeat(500), "]".repeat(500));
    assert!(Project::new().codex("clerk", &deep).says(1, "convert").contains("clerk.toml:4:"));
}

fn many_agents(description: &str, project: &Project) {
    for number in 0..400 {
        project.write(
            format!(".claude/agents/{}/{number}.md", number % 7),
            format!("---\nname: a{number}\ndescription: {description}\ntools: Read\n---\nAdd.\n"),
        );
    }
}

#[test]
fn a_killed_run_leaves_whole_files_and_the_next_finishes() {
    let (project, expected) = (Project::new(), Project::new());
    for description in ["First.", "Second."] {
        let old = expected.snapshot();
        many_agents(description, &project);
        many_agents(description, &expected);
        expected.ok("sync");
        let new = expected.snapshot();
        for wait in [5, 20, 40, 80] {
            let mut child = project.agentgen("sync -q").spawn().unwrap();
            std::thread::sleep(Duration::from_millis(wait));
            child.kill().and_then(|()| child.wait()).unwrap();
            for (path, bytes) in
                project.snapshot().iter().filter(|(path, _)| new.contains_key(*path))
            {
                assert!(
                    old.get(path) == Some(bytes) || new[path] == *bytes,
                    "{} is torn",
                    path.display()
                );
            }
        }
        project.ok("sync");
        assert!(project.snapshot() == new, "the job is finished, and no temporary file is left");
    }
}

#[test]
fn runs_that_overlap_take_turns() {
    let project = Project::new();
    many_agents("First.", &project);
    let runs = ["sync -q", "convert --to codex -q", "sync -q"]
        .map(|line| project.agentgen(line).spawn().unwrap());
    assert_eq!(runs.map(|mut run| run.wait().unwrap().code()), [Some(0); 3]);
    project.ok("sync --check");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Project::new();
    many_agents("First.", &project);
    for line in ["diff", "status -q --format json"] {
        let mut child =
            project.agentgen(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn watch_follows_saves_and_survives_a_half_saved_file() {
    let project = synced("");
    let whole = project.read(SOURCE).replace("totals", "sums");
    let mut child =
        project.agentgen("sync --watch --format json").stdout(Stdio::piped()).spawn().unwrap();
    let (sender, reports) = std::sync::mpsc::channel();
    let stdout = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || {
        let mut text = String::new();
        for line in stdout.lines().map_while(Result::ok) {
            text += &line;
            if line == "}" {
                sender
                    .send(
                        serde_json::from_str::<serde_json::Value>(&std::mem::take(&mut text))
                            .unwrap(),
                    )
                    .unwrap();
            }
        }
    });
    let next = |seconds| {
        reports
            .recv_timeout(Duration::from_secs(seconds))
            .ok()
            .map(|report| agent(&report, "clerk")["action"].clone())
    };
    let mut actions = vec![next(30)];
    for text in [&whole[..20], &whole] {
        project.write(SOURCE, text);
        actions.push(next(30));
    }
    actions.push(next(1));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(
        actions,
        [Some("unchanged".into()), Some("failed".into()), Some("updated".into()), None]
    );
    assert_eq!(project.parsed(TWIN)["description"], "Checks sums.");
}
