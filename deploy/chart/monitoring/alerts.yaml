# Prometheus rules for sublet. They need the labels that scrape.yaml and the chart's PodMonitors set.
# Without a controller, leave out the group sublet-controller. docs/how-to/monitor.md has the rest.
groups:
  - name: sublet-agent
    rules:
      - alert: SubletMemoryNotTakenBack
        # A node that its services fill is not sublet's to relieve.
        expr: |
          sublet_eviction_thresholds_met{job="sublet-agent", plugin="memory-pressure"} > 0
          and on (instance) (
            sublet_memory_bytes{job="sublet-agent", account="lent"}
            / on (instance) sublet_memory_bytes{job="sublet-agent", account="capacity"} > 0.01
          )
          and on (instance) sublet_dry_run{job="sublet-agent"} == 0
          and on (instance) sublet_dry_run_victims{job="sublet-agent", plugin="memory-pressure"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A node is past memory.evictAt, and its batch has not gone.
          description: >-
            {{ $labels.node }} is past memory.evictAt and its batch has not gone, so services have little room to grow.
            See what keeps it with `kubectl -n {{ $labels.namespace }} exec {{ $labels.pod }} -- sublet status`.
          runbook: how-to/troubleshooting.md#memory-is-not-taken-back

      - alert: SubletEvictionsFailing
        expr: |
          sum by (node, namespace, pod) (
            increase(sublet_eviction_requests_total{job="sublet-agent", outcome=~"refused|unanswered"}[5m])
          ) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An agent's evictions keep failing.
          description: >-
            The API server refuses or does not answer the evictions from {{ $labels.node }}, so batch there can only be
            killed. Look for "could not evict" in `kubectl -n {{ $labels.namespace }} logs {{ $labels.pod }}`.
          runbook: how-to/troubleshooting.md#evictions-fail

      - alert: SubletBatchKilledOften
        # One kill in a surge is the agent doing its job.
        expr: increase(sublet_actions_total{job="sublet-agent", action="kill"}[1h]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: Batch is repeatedly killed with no grace period.
          description: >-
            {{ $labels.node }} nearly ran out of memory, and killed {{ $value | printf "%.0f" }} batch pods in the last
            hour. Its margin may be too small. See why with `kubectl get events -A --field-selector reason=KilledForMemory`.
          runbook: how-to/troubleshooting.md#batch-is-evicted-or-killed-often

      - alert: SubletAgentDown
        expr: up{job="sublet-agent"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An agent does not answer.
          description: >-
            If the agent on {{ $labels.node }} is dead, nothing takes memory back from the batch there. Run
            `kubectl -n {{ $labels.namespace }} describe pod {{ $labels.pod }}`.
          runbook: how-to/troubleshooting.md#an-agent-is-down

      - alert: SubletAgentNotReady
        expr: sublet_ready{job="sublet-agent"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An agent runs, and cannot do all of its job.
          description: >-
            The agent on {{ $labels.node }} lacks the API server, a permission or the kubelet's cgroups. See which with
            `kubectl -n {{ $labels.namespace }} exec {{ $labels.pod }} -- sublet status`.
          runbook: how-to/troubleshooting.md#an-agent-is-not-ready

      # One policy can cause either of these on every node, so each is one alert for the fleet.
      - alert: SubletPolicyRefused
        expr: count(sublet_refused_policies{job="sublet-agent"} > 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Agents cannot read a policy.
          description: >-
            A policy's latest version is not in force on {{ $value }} node(s), which keep the last good one. See the
            fault with `sublet status --cluster`.
          runbook: how-to/troubleshooting.md#a-policy-is-refused

      - alert: SubletSettingsFailing
        expr: count(sublet_skipped_settings{job="sublet-agent", state="failed"} > 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Settings that a policy asks for are not in force.
          description: >-
            A setting keeps failing on {{ $value }} node(s). See each with its reason in `sublet status --cluster`.
          runbook: how-to/troubleshooting.md#a-setting-is-not-applied

  - name: sublet-controller
    rules:
      - alert: SubletControllerDown
        expr: absent(sublet_controller_leading{job="sublet-controller"} == 1)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No replica of the controller has the leader Lease.
          description: >-
            No rollout advances or is rolled back, and new batch can land on a node whose agent is dead. Run
            `kubectl get pods -A -l app.kubernetes.io/name=sublet,app.kubernetes.io/component=controller`.
          runbook: how-to/troubleshooting.md#the-controller-is-down-or-failing

      - alert: SubletControllerFailing
        expr: sublet_controller_problems{job="sublet-controller"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A controller has a lasting problem.
          description: >-
            It stays ready, and may act on old data. Run `kubectl -n {{ $labels.namespace }} logs {{ $labels.pod }}`.
          runbook: how-to/troubleshooting.md#the-controller-is-down-or-failing

      - alert: SubletCertificateExpiring
        # Its own is renewed with 30 days left.
        expr: min by (namespace) (sublet_controller_certificate_seconds_left{job="sublet-controller"}) < 604800
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The webhook's certificate has not been renewed.
          description: >-
            In {{ $value | humanizeDuration }} pods will stop being onboarded, and agents' evictions will stop being
            checked. Renew yours, or run `kubectl -n {{ $labels.namespace }} logs deployment/sublet-controller`.
          runbook: how-to/troubleshooting.md#the-controller-is-down-or-failing

      - alert: SubletAgentsMissing
        # An agent with no pod is no target, so only the controller misses it. The others have their own alerts.
        expr: |
          max(sublet_controller_nodes{job="sublet-controller", agent="silent"})
          - (count(up{job="sublet-agent"} == 0 or sublet_ready{job="sublet-agent"} == 0) or vector(0)) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Nodes have lost their agent.
          description: >-
            {{ $value }} node(s) had an agent and no longer report, so nothing guards the batch that is left there. They
            are Stale in `sublet status --cluster`.
          runbook: how-to/troubleshooting.md#an-agent-is-down

      - alert: SubletBatchWaiting
        # By default an onboarded pod goes to ordinary resources after a minute.
        expr: max(sublet_batch_longest_wait_seconds{job="sublet-controller"}) > 1800
        for: 5m
        labels: {severity: info}
        annotations:
          summary: Batch has waited long for a node.
          description: >-
            A pod has waited {{ $value | humanizeDuration }} for batch resources. `kubectl get batchusages -A` shows
            in which namespace, and `kubectl sublet explain` says why.
          runbook: how-to/troubleshooting.md#a-batch-pod-stays-pending

      - alert: SubletRolloutStopped
        expr: max by (phase) (sublet_controller_policies{job="sublet-controller", phase=~"rolled_back|waiting"}) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: A rollout needs a decision.
          description: >-
            {{ $value }} rollout(s) are in the phase {{ $labels.phase }}, so the spec is not what the fleet runs. See the
            evidence with `sublet rollout status`.
          runbook: how-to/troubleshooting.md#a-rollout-has-stopped

  - name: sublet-descheduler
    rules:
      - alert: SubletDeschedulerFailing
        # Longer than the window, so that one skipped cycle is not enough.
        expr: increase(sublet_descheduler_skipped_cycles_total{job="sublet-descheduler"}[30m]) > 0
        for: 45m
        labels: {severity: info}
        annotations:
          summary: The descheduler keeps skipping cycles.
          description: >-
            Its cycles cannot run, or are cut short. Run `kubectl -n {{ $labels.namespace }} logs {{ $labels.pod }}`.
          runbook: how-to/troubleshooting.md#the-descheduler-evicts-nobody
