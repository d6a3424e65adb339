//! What an agent may do, as separate capabilities.

use super::McpAccess;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Access {
    pub read: bool,
    pub edit: bool,
    pub shell: Shell,
    pub web: bool,
    pub delegate: bool,
    pub mcp: McpAccess,
    pub mode: Mode,
    pub approval: Approval,
    /// The tools are named one by one, so `delegate` was asked for and not just inherited.
    pub listed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shell {
    None,
    /// Only commands that the guard knows to read.
    Reading,
    Full,
}

/// How an agent stands to its parent's permissions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// Meant to look and not to touch, whatever its tools allow.
    Plan,
    #[default]
    Inherit,
    /// Stated to write in the project. No more than `Inherit`.
    Workspace,
    AcceptEdits,
    Bypass,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Approval {
    #[default]
    Inherit,
    Ask,
    Never,
}

impl Default for Access {
    /// Everything that the parent has.
    fn default() -> Self {
        Self {
            read: true,
            edit: true,
            shell: Shell::Full,
            web: true,
            delegate: true,
            mcp: McpAccess::default(),
            mode: Mode::default(),
            approval: Approval::default(),
            listed: false,
        }
    }
}

impl Access {
    pub fn can_write(&self) -> bool {
        self.edit || self.shell == Shell::Full
    }

    /// Whether something is withheld that a child of this agent would have again.
    pub fn has_limits(&self) -> bool {
        !self.edit || self.shell != Shell::Full || !self.web || self.mcp != McpAccess::default()
    }

    pub fn is_restricted(&self) -> bool {
        self.has_limits() || !self.delegate
    }

    /// What this allows that `before` does not, in words.
    pub fn gains_over(&self, before: &Self) -> Vec<String> {
        let can_read = |access: &Self| access.read || access.shell != Shell::None;
        let gains = [
            (can_read(self) && !can_read(before), "reading"),
            (self.edit && !before.edit, "editing"),
            (self.shell == Shell::Full && before.shell != Shell::Full, "the shell"),
            (self.web && !before.web, "the web"),
            (self.delegate && !before.delegate, "delegation"),
            (
                before.mode == Mode::Plan && self.mode > Mode::Plan && self.can_write(),
                "a mode that writes",
            ),
            (self.mode == Mode::AcceptEdits && before.mode < self.mode, "edits without approval"),
            (
                self.mode == Mode::Bypass && before.mode < self.mode,
                "freedom from permission checks",
            ),
        ];
        let gains =
            gains.into_iter().filter(|(gained, _)| *gained).map(|(_, what)| what.to_owned());
        gains.chain(self.mcp.gains_over(&before.mcp)).collect()
    }

    /// Makes here the change that took `before` to `after`, and touches no other capability.
    pub fn follow(&mut self, before: &Self, after: &Self) {
        fn follow<T: PartialEq + Copy>(own: &mut T, before: T, after: T) {
            if before != after {
                *own = after;
            }
        }
        follow(&mut self.read, before.read, after.read);
        follow(&mut self.edit, before.edit, after.edit);
        follow(&mut self.shell, before.shell, after.shell);
        follow(&mut self.web, before.web, after.web);
        follow(&mut self.delegate, before.delegate, after.delegate);
        follow(&mut self.approval, before.approval, after.approval);
        let lifted = before.mode.max(after.mode) > Mode::Workspace;
        if lifted
            || after.mode == Mode::Plan
            || self.mode == Mode::Plan
            || before.mode == Mode::Plan
        {
            follow(&mut self.mode, before.mode, after.mode);
        }
        self.mcp.follow(&before.mcp, &after.mcp);
    }

    /// The gist, for a line about what changed.
    pub fn summary(&self) -> &'static str {
        match self.mode {
            Mode::Bypass => "unchecked",
            Mode::Plan => "plan mode",
            _ if self.can_write() => "can write",
            _ if self.read => "read-only",
            _ => "no file access",
        }
    }
}

/// Every capability by name. Fingerprints are taken of this text, so it is part of the link format.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = [
            (self.read, "read"),
            (self.edit, "edit"),
            (self.shell == Shell::Reading, "reading shell"),
            (self.shell == Shell::Full, "shell"),
            (self.web, "web"),
            (self.delegate, "delegate"),
            (self.mcp.inherits, "MCP"),
            (self.mode == Mode::Plan, "plan mode"),
            (self.mode == Mode::Workspace, "workspace-write"),
            (self.mode == Mode::AcceptEdits, "accepts edits"),
            (self.mode == Mode::Bypass, "unchecked"),
            (self.approval == Approval::Ask, "asks"),
            (self.approval == Approval::Never, "never asks"),
        ];
        let mut words: Vec<_> =
            words.iter().filter(|(has, _)| *has).map(|(_, w)| w.to_string()).collect();
        words.extend(self.mcp.allow.iter().map(|tool| tool.to_string()));
        words.extend(self.mcp.deny.iter().map(|tool| format!("not {tool}")));
        f.write_str(&if words.is_empty() { "nothing".into() } else { words.join(", ") })
    }
}
