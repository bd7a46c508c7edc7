"""Plans under another product's configuration, and holds `sublet convert` to the same result."""

import json
import subprocess

import yaml

from lab.checkout import built

CONFIGURATION = {"ConfigMap", "NodeSLO", "AdminQoSConfiguration"}


def sublet(*arguments, given=""):
    data = given if isinstance(given, bytes) else given.encode()
    run = subprocess.run([built("sublet"), *arguments], input=data, capture_output=True, timeout=120)
    return run.returncode, run.stdout.decode(), run.stderr.decode()


def output_of(*arguments, given=""):
    status, output, errors = sublet(*arguments, given=given)
    assert status == 0, errors
    return output


def text_of(objects):
    return yaml.safe_dump_all(objects, sort_keys=False)


def conversion(*objects):
    return json.loads(output_of("convert", "-f", "-", "-o", "json", given=text_of(objects)))


def plan_of(text, *flags):
    return json.loads(output_of("plan", "-f", "-", "-o", "json", *flags, given=text))


def checked_plan(text, *flags):
    """The plan, which the converted policies must also give, in place of the original and beside it."""
    objects = list(yaml.safe_load_all(text))
    plan = plan_of(text, *flags)
    converted = output_of("convert", "-f", "-", given=text)
    assert plan_of(f"{text}---\n{converted}", *flags) == plan

    listed = conversion(*objects)
    assert listed["items"] == [policy for policy in yaml.safe_load_all(converted) if policy]
    others = text_of(each for each in objects if each["kind"] not in CONFIGURATION)
    alone = plan_of(f"{others}---\n{converted}", *flags)
    assert {**alone, "skips": reasons(alone) + listed["notes"]} == {**plan, "skips": reasons(plan)}
    return plan


def planned(*objects):
    return checked_plan(text_of(objects))


def refusal(given):
    """What both commands say of bad input."""
    text = given if isinstance(given, str) else text_of(given)
    status, output, errors = sublet("convert", "-f", "-", given=text)
    assert (status, output) == (1, "")
    assert sublet("plan", "-f", "-", given=text) == (status, output, errors)
    return errors


def reasons(plan):
    return [skip["reason"] for skip in plan["skips"]]


def victims(plan):
    return sorted((each["pod"].split("/")[1], each["plugin"], each["gracePeriodSeconds"]) for each in plan["evictions"])


def written(plan, target, file):
    return next((each["value"] for each in plan["writes"] if (each["target"], each["file"]) == (target, file)), None)
