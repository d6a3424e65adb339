//! A Claude Code plugin: a manifest, and agent files that load by rules of their own.

mod manifest;
mod read;
mod write;

use super::Format;
use super::claude::container;
use super::team::{Layout, Manifest, Reader, Writer};

pub const MANIFEST_PATH: &str = ".claude-plugin/plugin.json";

pub const FORMAT: Format = Format {
    name: "claude-plugin",
    about: "A Claude Code plugin's folder",
    harness: None,
    reader: Some(&Reader {
        // A folder that is also a project stands for the project's agents.
        owns_path: |path| {
            path.ends_with(MANIFEST_PATH)
                || (path.join(MANIFEST_PATH).is_file() && !path.join(".claude/agents").exists())
        },
        owns_text: |_| false,
        read: read::read,
    }),
    writer: Some(&Writer {
        runner: container::RUNNER,
        has_lead: false,
        default_path: |project| match project.root.join(MANIFEST_PATH).is_file() {
            true => project.root.clone(),
            false => project.root.join("plugin"),
        },
        fit: write::fit,
        layout: Layout::Folder {
            agents: AGENTS_FOLDER,
            write: write::write,
            manifest: Some(&Manifest {
                path: MANIFEST_PATH,
                write: manifest::write,
                check: manifest::check,
            }),
        },
    }),
};

const AGENTS_FOLDER: &str = "agents";

/// The keys that Claude Code 2.1.358 ignores in a plugin, and that can give an agent power.
const POWERFUL_KEYS: [&str; 3] = ["permissionMode", "hooks", "mcpServers"];
const IGNORED: &str = "plugins ignore this key";

/// What Claude Code 2.1.358 expands in the prompt of a plugin's agent, and of no other.
const ROOT_VARIABLE: &str = "${CLAUDE_PLUGIN_ROOT}";
const OTHER_VARIABLES: [&str; 2] = ["${CLAUDE_PLUGIN_DATA}", "${CLAUDE_PROJECT_DIR}"];
