"""Histories for `promtool test rules`, with a sample a minute. `1x9 0x180` is ten minutes of 1, and then 0."""

AGENT = {"job": "sublet-agent", "instance": "a:9847", "namespace": "sublet-system", "pod": "agent-a", "node": "a"}
CONTROLLER = {"job": "sublet-controller", "instance": "c:9848", "namespace": "sublet-system", "pod": "controller-c"}
DESCHEDULER = {"job": "sublet-descheduler", "instance": "d:10258", "namespace": "sublet-system", "pod": "descheduler-d"}
STANDBY = {**CONTROLLER, "instance": "s:9848", "pod": "controller-s"}
MINUTES = 90  # For which a quiet history is followed: longer than any alert's window or wait.


def series(name, target, **labels):
    return name + "{" + ",".join(f'{key}="{value}"' for key, value in {**target, **labels}.items()) + "}"


UP = series("up", AGENT)
READY = series("sublet_ready", AGENT)
DRY_RUN = series("sublet_dry_run", AGENT)
PRESSURE = series("sublet_eviction_thresholds_met", AGENT, plugin="memory-pressure")
REHEARSED = series("sublet_dry_run_victims", AGENT, plugin="memory-pressure")
LENT = series("sublet_memory_bytes", AGENT, account="lent")
KILLS = series("sublet_actions_total", AGENT, action="kill")
REFUSED_POLICIES = series("sublet_refused_policies", AGENT)
FAILED_SETTINGS = series("sublet_skipped_settings", AGENT, state="failed")
LEADING = series("sublet_controller_leading", CONTROLLER)
STANDBY_LEADING = series("sublet_controller_leading", STANDBY)
PROBLEMS = series("sublet_controller_problems", CONTROLLER)
CERTIFICATE = series("sublet_controller_certificate_seconds_left", CONTROLLER)
SILENT = series("sublet_controller_nodes", CONTROLLER, agent="silent")
LONGEST_WAIT = series("sublet_batch_longest_wait_seconds", CONTROLLER)
SKIPPED_CYCLES = series("sublet_descheduler_skipped_cycles_total", DESCHEDULER)


def replies(outcome):
    return series("sublet_eviction_requests_total", AGENT, outcome=outcome)


def policies(phase):
    return series("sublet_controller_policies", CONTROLLER, phase=phase)


ZERO, ONE, RISING = "0x180", "1x180", "0+1x180"
HEALTHY = {
    **dict.fromkeys([UP, READY, LEADING, policies("complete"), policies("progressing"), policies("paused")], ONE),
    **dict.fromkeys([DRY_RUN, PRESSURE, REHEARSED, KILLS, REFUSED_POLICIES, FAILED_SETTINGS], ZERO),
    **dict.fromkeys([STANDBY_LEADING, PROBLEMS, SILENT, SKIPPED_CYCLES, replies("refused")], ZERO),
    **dict.fromkeys(
        [replies("accepted"), replies("budget"), series("sublet_actions_total", AGENT, action="evict")], RISING
    ),
    series("sublet_skipped_settings", AGENT, state="unsupported"): ONE,
    series("sublet_memory_bytes", AGENT, account="capacity"): "1000x180",
    series("sublet_controller_nodes", CONTROLLER, agent="heard"): "9x180",
    LENT: "300x180",
    CERTIFICATE: "2592000-60x180",
}

# The alert, the minute at which it first fires, and what differs from HEALTHY. No other alert fires by then.
FIRING = [
    ("SubletMemoryNotTakenBack", 5, {PRESSURE: ONE}),
    ("SubletEvictionsFailing", 11, {replies("refused"): RISING}),
    ("SubletEvictionsFailing", 11, {replies("unanswered"): RISING}),
    ("SubletBatchKilledOften", 90, {KILLS: "0x69 1x9 2x9 3x90"}),
    ("SubletAgentDown", 10, {UP: ZERO}),
    ("SubletAgentNotReady", 10, {READY: ZERO}),
    ("SubletPolicyRefused", 10, {REFUSED_POLICIES: ONE}),
    ("SubletSettingsFailing", 30, {FAILED_SETTINGS: ONE}),
    ("SubletControllerDown", 10, {LEADING: ZERO}),
    ("SubletControllerDown", 10, {LEADING: "_x180", STANDBY_LEADING: "_x180"}),
    ("SubletControllerFailing", 15, {PROBLEMS: ONE}),
    ("SubletCertificateExpiring", 61, {CERTIFICATE: "604800-60x180"}),
    ("SubletAgentsMissing", 15, {SILENT: ONE}),
    ("SubletBatchWaiting", 36, {LONGEST_WAIT: "0+60x180"}),
    ("SubletRolloutStopped", 30, {policies("rolled_back"): ONE}),
    ("SubletRolloutStopped", 30, {policies("waiting"): ONE}),
    ("SubletDeschedulerFailing", 46, {SKIPPED_CYCLES: RISING}),
]

QUIET = {
    "a healthy fleet that evicts, and meets budgets": {},
    "pressure that an eviction ends": {PRESSURE: "0x9 1x1 0x180"},
    "a node that its services fill": {PRESSURE: ONE, LENT: "2x180"},
    "pressure under an agent in dry run": {PRESSURE: ONE, DRY_RUN: ONE},
    "pressure under a plugin in dry run": {PRESSURE: ONE, REHEARSED: ONE},
    "batch that always waits a little": {LONGEST_WAIT: "600x180"},
    "one refused eviction": {replies("refused"): "0x9 1x180"},
    "two kills in an hour": {KILLS: "0x69 1x9 2x100"},
    "a restart that resets a counter": {KILLS: "40x69 0x110"},
    "an upgrade": {UP: "1x9 0x2 1x180", READY: "1x9 stale _x2 0 1x180", SILENT: "0x12 1 0x180"},
    "a change of leader": {LEADING: "1x9 0x180", STANDBY_LEADING: "0x11 1x180", PROBLEMS: "0x9 1x1 0x180"},
    "a rollout that somebody aborted": {policies("aborted"): ONE},
    "one skipped cycle": {SKIPPED_CYCLES: "0x39 1x140"},
}

# A silent node whose agent is a target has that agent's alert, and no second one.
ALONE = {"SubletAgentDown": {UP: ZERO, SILENT: ONE}, "SubletAgentNotReady": {READY: ZERO, SILENT: ONE}}
