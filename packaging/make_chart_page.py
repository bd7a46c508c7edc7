"""Prints the manual's page on the chart, from its values and its alerts."""

from pathlib import Path

import yaml

CHART = Path(__file__).resolve().parent.parent / "deploy/chart"
PAGE = """\
<!-- Made from deploy/chart by scripts/manifests. Do not edit. -->
# Chart values and alerts

## Values

These are the defaults. The chart refuses a value that is misspelt or has the wrong type.

```yaml
{values}```

## Alerts

Each alert links to its section of the troubleshooting guide. Only the critical one is meant to wake somebody.

| Alert | Severity | Fires after | Means |
|---|---|---|---|
{alerts}"""


def alert_rows() -> str:
    groups = yaml.safe_load((CHART / "monitoring/alerts.yaml").read_text(encoding="utf-8"))["groups"]
    return "".join(
        f"| [`{rule['alert']}`](../{rule['annotations']['runbook']}) | {rule['labels']['severity']} "
        f"| {rule.get('for', '0m')} | {rule['annotations']['summary']} |\n"
        for group in groups
        for rule in group["rules"]
    )


if __name__ == "__main__":
    print(PAGE.format(values=(CHART / "values.yaml").read_text(encoding="utf-8"), alerts=alert_rows()), end="")
