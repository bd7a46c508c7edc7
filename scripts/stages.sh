# shellcheck shell=bash
# Runs the stages of a script, some at once, and ends with a table of their times. The script fails if any stage did.

stage_logs=$(mktemp -d)
touch "$stage_logs/times"
declare -A stage_pids
failed_stages=()
trap interrupt_stages INT TERM HUP
trap report_stages EXIT

# start NAME COMMAND...: in the background, in a process group of its own. `finish` shows what it printed.
start() {
  say "starting: $1"
  set -m
  (
    set +em
    local began=$SECONDS status TIMEFORMAT='%0U %0S' user kernel
    { time { (set -e && "${@:2}") </dev/null &>"$stage_logs/$1.log"; }; } 2>"$stage_logs/$1.cpu"
    status=$?
    read -r user kernel < <(tail -n 1 "$stage_logs/$1.cpu")
    printf '%7d %7d %7d  %s\n' "$began" $((SECONDS - began)) $((user + kernel)) "$1" >>"$stage_logs/times"
    exit "$status"
  ) &
  set +m
  stage_pids[$1]=$!
}

# finish NAME...: waits for those stages, and fails if any of them did.
finish() {
  local name before=${#failed_stages[@]}
  for name in "$@"; do
    wait "${stage_pids[$name]}" || failed_stages+=("$name")
    unset "stage_pids[$name]"
    say "finished: $name"
    cat "$stage_logs/$name.log"
  done
  ((${#failed_stages[@]} == before))
}

# As Ctrl-C would, so that pytest removes its cgroups and servers. A stage under sudo takes root to signal.
interrupt_stages() {
  local groups=("${stage_pids[@]/#/-}")
  kill -INT -- "${groups[@]}" 2>/dev/null || true
  ((EUID == 0)) || sudo --non-interactive kill -INT -- "${groups[@]}" 2>/dev/null || true
  exit 130
}

report_stages() {
  local status=$?
  finish "${!stage_pids[@]}" || true
  printf '\n%7s %7s %7s  %s\n' START SECONDS CPU STAGE
  sort -n "$stage_logs/times"
  printf '%7d %7d %7s  %s\n' 0 "$SECONDS" '' all
  rm -rf "$stage_logs"
  if ((${#failed_stages[@]} > 0)); then
    printf 'FAILED: %s\n' "${failed_stages[@]}"
    status=1
  fi
  exit "$status"
}
