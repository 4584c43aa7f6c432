#!/bin/sh
# Docker restarts a failing container at least once a minute, and Discord resets a token after
# 1,000 logins in a day. So the bot starts at most once in START_GAP seconds.
set -eu
if [ "${1:-}" = run ]; then
    stamp="${BAYELIFF_DB}.started"
    last=$(date -r "$stamp" +%s 2>/dev/null || echo 0)
    pause=$((last + ${START_GAP:-120} - $(date +%s)))
    if [ "$pause" -gt 0 ]; then
        echo "The bot was started only a moment ago. Waiting $pause s." >&2
        trap 'kill $!; exit 0' TERM INT
        sleep "$pause" & wait
    fi
    touch "$stamp"
fi
exec bayeliff "$@"
