#!/usr/bin/env bash
# Has an installed agentgen do its main job outside the checkout: .ci/smoke.sh /path/to/agentgen
set -euo pipefail
agentgen=$1
team=$(cd "$(dirname "${BASH_SOURCE[0]}")/../examples/team" && pwd)

project=$(mktemp -d)
trap 'cd / && rm -rf "$project"' EXIT
cd "$project"
export XDG_CONFIG_HOME=$project/config CODEX_HOME=$project/codex CLAUDE_CONFIG_DIR=$project/claude
git init --quiet
cp -R "$team/.claude" .

"$agentgen" convert --to codex
"$agentgen" sync --check
# With the sources gone, the way back must give their bytes.
rm -r .claude
"$agentgen" convert --to claude
diff -r "$team/.claude/agents" .claude/agents
"$agentgen" new scout --blueprint explorer --to codex --yes
grep -q developer_instructions .codex/agents/scout.toml
