#!/bin/sh
# A stdio MCP server with one tool, `ping`. Usage: mcp_stub.sh ANSWER LOG
# It answers "ANSWER $MCP_STUB_SUFFIX" and appends each call's request to LOG.

answer="$1${MCP_STUB_SUFFIX:+ $MCP_STUB_SUFFIX}"
log=$2

respond() {
    printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"
}

while IFS= read -r request; do
    # Codex puts the id first and Claude Code puts it last; arguments may hold another.
    id=$(printf '%s\n' "$request" | sed -nE \
        -e 's/^\{"jsonrpc":"2.0","id":([0-9]+|"[^"]*").*/\1/p' \
        -e 's/.*"id":([0-9]+|"[^"]*")\}$/\1/p')
    [ -n "$id" ] || continue
    case $request in
    *'"method":"tools/call"'*)
        printf '%s\n' "$request" >>"$log"
        respond '"result":{"content":[{"type":"text","text":"'"$answer"'"}]}'
        ;;
    *'"method":"tools/list"'*)
        respond '"result":{"tools":[{"name":"ping","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}'
        ;;
    *'"method":"initialize"'*)
        respond '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"stub","version":"1"}}'
        ;;
    *)
        respond '"error":{"code":-32601,"message":"Method not found"}'
        ;;
    esac
done
