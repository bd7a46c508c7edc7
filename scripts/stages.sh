# shellcheck shell=bash
# Runs the stages of a script, some at once, and ends with a table of their times. The script fails if any stage did.

stage_logs=$(mktemp -d)
declare -A stage_pids
trap 'kill "${stage_pids[@]}" 2>/dev/null; stage_pids=(); exit 130' INT TERM
trap report_stages EXIT

# start NAME COMMAND...: in the background. `finish` shows what it printed.
start() {
  say "starting: $1"
  (
    trap - INT # The shell would shield it from Ctrl-C.
    set +e
    local began=$SECONDS status TIMEFORMAT='%0U %0S' user kernel
    { time (set -e && "${@:2}" &>"$stage_logs/$1.log"); } 2>"$stage_logs/$1.cpu"
    status=$?
    read -r user kernel <"$stage_logs/$1.cpu"
    printf '%7d %7d %7d  %s\n' "$began" $((SECONDS - began)) $((user + kernel)) \
      "$1$( ((status == 0)) || echo ': FAILED')" >>"$stage_logs/times"
    exit "$status"
  ) &
  stage_pids[$1]=$!
}

# finish NAME...: waits for those stages, and fails if any of them did.
finish() {
  local name status=0
  for name in "$@"; do
    wait "${stage_pids[$name]}" || status=1
    unset "stage_pids[$name]"
    say "finished: $name"
    cat "$stage_logs/$name.log"
  done
  return "$status"
}

report_stages() {
  local status=$?
  finish "${!stage_pids[@]}" || status=1
  printf '\n%7s %7s %7s  %s\n' START SECONDS CPU STAGE
  sort -n "$stage_logs/times"
  printf '%7d %7d %7s  %s\n' 0 "$SECONDS" '' all
  if grep -q ': FAILED$' "$stage_logs/times"; then status=1; fi
  rm -rf "$stage_logs"
  exit "$status"
}
