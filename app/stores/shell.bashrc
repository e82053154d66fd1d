# shellcheck shell=bash
# The user's start-up file may put another browser-use first on PATH, so the wrapper and the guard go first again.
shopmux_first="$(printf %s "$PATH" | cut -d: -f1,2)"
shopmux_store="${PATH%%:*}"
if [ -f ~/.bashrc ]; then
  # shellcheck source=/dev/null
  . ~/.bashrc
fi
unalias browser-use 2>/dev/null
export PATH="$shopmux_first:$PATH"
PS1="(${shopmux_store##*/}) $PS1"
unset shopmux_first shopmux_store
