"""`sublet replay`, and through it the reader of traces."""

import json
import sqlite3
import subprocess
from contextlib import closing
from xml.etree import ElementTree

import pytest
import yaml

from bench.forecast import gain, traces
from lab.checkout import SAMPLES, built
from lab.objects.api import qos_policy
from tests.cases.examples import EXAMPLES
from tests.cases.objects import GIB, slo_config
from tests.cases.planning import output_of, sublet

SIZE = ("--cpu-capacity", "10", "--memory-capacity", "100Gi")
START = 1_800_000_000
USAGE = {"cpuFormula": "usage", "memoryFormula": "usage"}
PODS = """time,pod,cpu,memory,cpu_request
1800000000,web,1.5,10Gi,4
1800000000,db,250m,2147483648,1
1800000300,web,2e0,11Gi,4
1800000300,db,0.25,2Gi,1
"""


@pytest.fixture
def run(tmp_path):
    def run(trace, *flags, size=SIZE, **spec):
        (tmp_path / "use.csv").write_bytes(trace if isinstance(trace, bytes) else trace.encode())
        command = [built("sublet"), "replay", "--trace", "use.csv", "-f", "-", *size, *flags]
        return subprocess.run(
            command, input=json.dumps(qos_policy("p", **spec)), capture_output=True, text=True, cwd=tmp_path
        )

    return run


@pytest.fixture
def replay(run):
    def replay(trace, *flags, **more):
        done = run(trace, "-o", "json", "--series", *flags, **more)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return replay


def test_says_when_the_question_makes_little_sense(run):
    assert "CPU use is over the node's capacity in 1 of 2" in run(PODS, size=(*SIZE[2:], "--cpu-capacity=2")).stderr
    assert "has no batch" in run(PODS, "--batch", "recorded").stderr
    assert run(PODS).stderr == ""


def memory_trace(gibibytes):
    """Five minutes apart. None leaves the row out."""
    rows = (f"{START + 300 * step},{use and f'{use}Gi'}" for step, use in enumerate(gibibytes) if use is not None)
    return "\n".join(["time,memory", *rows])


def gib(series):
    return [each and each / GIB for each in series]


def test_margins_are_compared_by_what_they_lend_and_how_often_that_was_too_much(replay):
    trace = memory_trace([20, 20, 20, 20, 45, 20, 20, 20])
    result = replay(trace, "--margin", "10%,0%/30%", "--job-length", "10m", "--batch", "none", lending=USAGE)
    assert gib(result["trace"]["memoryBytes"]["series"]["room"]) == [80, 80, 55, 55, 80, 80, None, None]
    bold, shy = (run["memoryBytes"] for run in result["runs"])
    assert gib(bold["series"]["lendable"]) == [70, 70, 70, 70, 45, 70, 70, 70]
    assert (bold["margin"], bold["overrunSteps"], bold["worstOverrun"]) == ("10%", 2, 15 * GIB)
    assert (shy["margin"], shy["overrunSteps"], shy["meanLendable"]) == ("30%", 0, 375 * GIB // 8)
    assert result["trace"]["cpuMilli"]["knownSteps"] == 0


@pytest.mark.parametrize(
    ("uses", "evictions"),
    [
        ([20, 20, 48, 20, 20], {}),
        ([20, 20, 48, 48, 48], {"reclaimed-resources": 6}),
        ([20, 20, 48, "", 48], {}),
    ],
    ids=["a-dip", "a-lasting-fall", "a-missing-sample"],
)
def test_batch_fills_the_offer_and_is_evicted_by_the_real_plugins(replay, uses, evictions):
    # Jobs hold 40, and 120% of the 12 that are left is 14.4. So all but two must go.
    [run] = replay(memory_trace(uses), "--margin", "40%")["runs"]
    assert gib(run["memoryBytes"]["series"]["lent"])[:3] == [0, 40, 40]
    assert run["evictions"] == evictions


def test_a_surge_is_met_by_the_memory_plugin(replay):
    [run] = replay(memory_trace([20, 20, 50, 50]))["runs"]
    assert list(run["evictions"]) == ["memory-pressure"]
    assert gib(run["memoryBytes"]["series"]["lent"])[3] <= 40


def test_what_is_missing_is_unknown_and_not_zero(replay):
    result = replay(memory_trace([30, 30, "", 30, None, None, 30, 30]), lending=USAGE)
    assert (result["trace"]["steps"], result["trace"]["memoryBytes"]["knownSteps"]) == (8, 5)
    assert gib(result["runs"][0]["memoryBytes"]["series"]["lendable"]) == [50, 50, None, 50, 50, 50]


def test_a_pod_that_misses_a_sample_counts_at_its_request_and_one_that_has_left_at_nothing(replay):
    rows = [f"{START + 300 * step},web,1,2" for step in range(6)]
    rows += [f"{START + 300 * step},db,3,5" for step in (0, 1, 3, 4)]
    result = replay("\n".join(["time,pod,cpu,cpu_request", *rows]), "--margin", "0%")
    assert result["trace"]["cpuMilli"]["series"]["use"] == [4000, 4000, 6000, 4000, 4000, 1000]
    # Both are new at first.
    assert result["runs"][0]["cpuMilli"]["series"]["lendable"][:3] == [3000, 3000, 4000]


@pytest.mark.parametrize(
    "variant",
    [
        PODS.replace(",", ";"),
        PODS.replace(",", "\t"),
        "# From Prometheus, by hand\n\n" + PODS.replace("web", '"w,""eb"').replace("time", "Time") + ",,,,\n",
        PODS.replace("1800000000", "2027-01-15T09:00:00+01:00").replace("1800000300", "2027-01-15 08:05:00.000"),
        PODS.replace("00,web", "00000,web"),
        PODS.replace("\n", ",remarks\n"),
    ],
    ids=["semicolons", "tabs", "comments-and-quotes", "dates", "milliseconds", "more-columns"],
)
def test_a_trace_reads_the_same_however_it_was_saved(replay, variant):
    result = replay(variant)
    assert result["trace"]["cpuMilli"]["series"]["use"] == [1750, 2250]
    assert result == replay(PODS)


def test_figures_can_come_in_separate_files_and_the_size_from_a_node(replay, tmp_path):
    (tmp_path / "cpu.csv").write_text(f"time,cpu\n{START},3\n{START + 300},4\n")
    result = replay(memory_trace([5, 6]), "--trace", "cpu.csv", "-f", EXAMPLES / "node.yaml", size=())
    cpu, memory = result["trace"]["cpuMilli"], result["trace"]["memoryBytes"]
    assert (cpu["capacity"], cpu["peakUse"], memory["capacity"], memory["peakUse"]) == (16000, 4000, 64 * GIB, 6 * GIB)


@pytest.mark.parametrize(
    ("trace", "flags", "complaint"),
    [
        ("", (), "use.csv is empty"),
        ("time,cpu\n", (), "no rows"),
        ("time,cpus\n1,1\n2,1\n", (), 'left out the column "cpus"; did you mean "cpu"?'),
        ("cpu\n1\n", (), 'no column "time"'),
        ("time,node,pod,cpu\n1,a,x,1\n1,b,y,1\n", (), "use.csv:3: node: a second one"),
        (PODS.replace("11Gi", "-1"), (), "use.csv:4: memory: "),
        (PODS.replace("1.5", "1,5"), (), "use.csv:2: 6 cells"),
        (PODS.replace("1800000300,db", "01/02/2027,db"), (), 'use.csv:5: time: "01/02/2027"'),
        (PODS.replace("1800000300,db", "2027-02-30 10:00,db"), (), "use.csv:5: time: "),
        (PODS.replace("db", "web"), (), "use.csv:3: cpu: "),
        (PODS.replace("00,db", "07,db"), (), "not sampled at the same times"),
        (PODS + '"\x1b[2J', (), "use.csv:6: a quote is never closed"),
        ("time,pod\n1,a\n2,a\n", (), "at no time"),
        ("\n" * 5_000_001, (), "more than 5000000 lines"),
        (PODS, ("--margin", "101%"), "more than 100%"),
        (PODS, ("--job-length", "0s"), "--job-length"),
        (PODS, ("--plot", "absent/plot.svg"), "writing absent/plot.svg"),
    ],
    ids=range(17),
)
def test_bad_input_is_refused_by_name(run, trace, flags, complaint):
    done = run(trace, *flags)
    assert (done.returncode, done.stdout) == (1, "")
    assert complaint in done.stderr


def test_the_size_and_the_policy_are_never_guessed(run):
    assert "give --cpu-capacity" in run(PODS, size=()).stderr
    assert "no policy covers" in run(PODS, nodeSelector={"matchLabels": {"pool": "a"}}).stderr


def test_koordinators_configuration_is_replayed_with_its_own_formula(tmp_path):
    (tmp_path / "use.csv").write_text(memory_trace([40, 20]))
    config = slo_config(colocation={"enable": True, "memoryReclaimThresholdPercent": 70})
    command = ["replay", "--trace", tmp_path / "use.csv", "-f", "-", *SIZE, "-o", "json", "--series"]
    [run] = json.loads(output_of(*command, given=json.dumps(config)))["runs"]
    assert gib(run["memoryBytes"]["series"]["lendable"]) == [30, 50]


def test_people_get_tables_and_plots(run, tmp_path):
    trace = memory_trace([20] * 14 + [50] * 4 + [None] * 4 + [20] * 14)
    text = run(trace, "--plot", "plot.svg").stdout
    [axis] = [line for line in text.splitlines() if line.startswith("     +")]
    assert ("!" in axis, "E" in axis, "memory-pressure" in text, "|" + "#" * 36 + "?" * 8 + "#" * 28 in text) == (
        True,
    ) * 4
    drawn = {
        path.get("stroke"): path.get("d") for path in ElementTree.parse(tmp_path / "plot.svg").iterfind(".//{*}path")
    }
    assert len(drawn) == 5 and all(drawn.values())
    assert yaml.safe_load(run(trace, "-o", "yaml").stdout) == json.loads(run(trace, "-o", "json").stdout)


def test_a_history_of_format_1_is_replayed_with_its_own_batch(tmp_path):
    command = ["replay", "--state-dir", tmp_path, "--batch", "recorded", "-o", "json"]
    assert "history.db: No such file" in sublet(*command)[2]
    with closing(sqlite3.connect(tmp_path / "history.db")) as history:
        history.executescript((SAMPLES / "history-1.sql").read_text())
    result = json.loads(output_of(*command))
    assert (result["trace"]["steps"], result["trace"]["cpuMilli"]["peakUse"]) == (4, 3100)
    assert list(result["runs"][0]["evictions"]) == ["memory-pressure"]


def test_the_benchmark_runs_and_its_tuning_agrees_with_replay(tmp_path):
    [data] = traces.generated(tmp_path, nodes=1, days=1)
    rows = gain.compare(traces.DataSet("the same twice", data.tuning, data.tuning))
    assert [row["Overruns"] for _, row in rows if row["Tuned to"] == "1.0%"] == ["1.09%, 1.09%"] * 2
