#!/bin/bash
# Auto-generated browser-use wrapper for store: @SLUG@
# shopmux-wrapper-format: 2
#
# shopmux rewrites this file, so edits are lost. It runs on bash 3.2 and starts no process but the last.

slug=@SLUG@
ticket=@TICKET@

refuse() {
  printf 'browser-use: %s\n' "$1" >&2
  exit "${2:-2}"
}

usage="browser-use <<'PY'
new_tab(\"https://example.com\")
print(outline())
PY"

session=
for variable in "${!BU_@}"; do
  if [ "$variable" = BU_NAME ] && [ "$BU_NAME" = "$slug-aux" ]; then
    session=$BU_NAME
  else
    refuse "$variable is set. shopmux chooses the browser and the session: unset it. For a signed-out browser use --session $slug-aux."
  fi
done

call=(stdin '')
while [ $# -gt 0 ]; do
  case $1 in
    -c | --session)
      [ $# -ge 2 ] || refuse "$1 needs a value."
      if [ "$1" = -c ]; then call=(code "$2"); else session=${2:-none}; fi
      shift
      ;;
    --session=*) session=${1#*=} session=${session:-none} ;;
    --reload) call=(reload '') ;;
    -h | --help)
      printf 'Runs Python in the browser of the store %s.\n\n%s\n\n' "$slug" "$usage"
      printf '  -c CODE  run this instead of standard input\n  --session %s-aux  use a separate, signed-out browser\n' "$slug"
      exit 0
      ;;
    --version)
      echo "shopmux wrapper for $slug; shopmux doctor shows the engine's version"
      exit 0
      ;;
    --cdp-url* | --cdp-ws* | --connect* | --profile* | --headed | --browser* | profile | connect)
      refuse "${1%%=*} is refused: this wrapper drives only the browser of the store $slug."
      ;;
    --mcp | --cli-mcp) refuse "$1 is refused: it would start a server outside this store's rules." ;;
    --update* | update | upgrade | install | init | setup | skill | -t | --template*)
      refuse "$1 is refused: shopmux installs and pins the engine. Upgrade with: shopmux upgrade"
      ;;
    cloud | --cloud* | --use-cloud* | auth | login | logout | tunnel)
      refuse "$1 is refused: cloud browsers would take this store's work off this computer."
      ;;
    --doctor | doctor) refuse "run shopmux doctor instead." ;;
    -*) refuse "there is no option $1. See: browser-use --help" ;;
    *) refuse "there are no subcommands such as \"$1\". Send Python on standard input:"$'\n\n'"$usage" ;;
  esac
  shift
done
[ -z "$session" ] || [ "$session" = "$slug-aux" ] ||
  refuse "the session $session is refused. Leave it out for the store's browser, or use $slug-aux for a signed-out one."
[ "${call[0]}" != stdin ] || [ ! -t 0 ] || refuse "send Python on standard input:"$'\n\n'"$usage"

# Outside a task, the store's ticket opens one for this caller, or finds the one that it already has.
open_task() {
  local port secret verdict
  local down="the shopmux server is not running, or this is not its owner's shell. Start it with: shopmux start"
  { read -r port secret <"$ticket" && exec 3<>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null || refuse "$down" 1
  printf '%s %s %s\n' "$secret" "$PPID" "${SHOPMUX_CALLER//[^A-Za-z0-9_.-]/_}" >&3
  IFS= read -r -t 60 verdict <&3
  case $verdict in
    ok) ;;
    'no '*) refuse "${verdict#no }" 1 ;;
    *) refuse "$down" 1 ;;
  esac
  while IFS= read -r variable <&3; do
    case $variable in SHOPMUX_*=*) export "${variable?}" ;; esac
  done
  exec 3<&-
}
[ -n "${SHOPMUX_TASK:-}" ] || open_task

[ "${SHOPMUX_TASK_STORE:-}" = "$slug" ] ||
  refuse "this wrapper is for the store $slug, and this task belongs to ${SHOPMUX_TASK_STORE:-no store}. Stores never mix."
[ -n "${SHOPMUX_TASK_TOKEN:-}" ] || refuse "this part of the task has no browser: work from the files that you were given."
[ -S "${SHOPMUX_TASK_DIR:-}/engine.sock" ] || refuse "this task has ended, or the shopmux server is not running." 1

unset "${!BH_@}" "${!BROWSER_HARNESS_@}" "${!BROWSER_USE_@}"
export BU_NAME=$slug-${SHOPMUX_TASK:0:8}${session:+-aux}
export BU_CDP_WS="ws://127.0.0.1:${SHOPMUX_MUX_PORT:?}/client-$SHOPMUX_TASK?token=$SHOPMUX_TASK_TOKEN${session:+&session=aux}"
export BH_HOME=$SHOPMUX_TASK_DIR BH_RUNTIME_DIR=$SHOPMUX_TASK_DIR BH_RUNTIME_DIR_SHARED=1 BH_TMP_DIR=$SHOPMUX_TASK_DIR/tmp
export BH_AGENT_WORKSPACE=${SHOPMUX_ENGINE:?} BH_TELEMETRY=0 BH_UPDATE_CHECK=0 BH_RECORD=0 BH_TAB_MARKER=0
exec "${SHOPMUX_PYTHON:?}" -IS "$SHOPMUX_ENGINE/call.py" "${call[@]}"
