#!/bin/sh
# The guard's command, once its comments are removed and its lines joined. Any change to it makes
# every user trust the hook again. Codex runs it through the user's own shell, which may be fish, so
# it holds no apostrophe and no doubled backslash.
i=$(cat);
printf %s "$i" | agentgen hook codex 2>/dev/null && exit;
# agentgen is missing or has failed. Only a read-only role is refused. The input of a spawn names
# an agent type too, so the caller is looked for before it.
t=${i%%\"tool_input\"*};
case $t in *\"agent_type\"*) ;; *) exit 0;; esac;
t=${t#*\"agent_type\"*\"};
export LC_ALL=C;
t=$(printf %s "${t%%\"*}" | tr -c A-Za-z0-9_- .);
d=$PWD;
{ while echo "$d/.codex"; [ -n "$d" ] && [ ! -e "$d/.git" ]; do d=${d%/*}; done; echo "${CODEX_HOME:-$HOME/.codex}"; } |
while read -r c; do
  grep -RlE "(^|[^_a-z])name *= *.$t.[^A-Za-z0-9]*(#.*)?$" "$c/agents";
  sed -En "/^.agents[.].?$t.?]/,/^[[]/s/^config_file *= *.(.*[.]toml).*/\1/p" "$c/config.toml" |
  while read -r f; do echo "$c/$f"; done;
done 2>/dev/null |
while read -r f; do grep -Es "^ *sandbox_mode *= *.read-only" "$f"; done | grep -q . || exit 0;
echo "This agent is read-only, and its limits need agentgen. Ask the user to install agentgen and put it on PATH." >&2;
exit 2
