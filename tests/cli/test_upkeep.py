import json

import pytest
from click.testing import CliRunner

from keepsake import vault as vault_module
from keepsake.cli import keepsake
from keepsake.errors import ModelError
from keepsake.records import UPKEEP_JOBS
from tests.metabolism.lives import KNOWN, REPORT, in_years, note, tell


@pytest.fixture
def run(vault, monkeypatch):
    monkeypatch.setattr(vault_module, "Models", lambda: vault.models)
    vault.models.language_model.knows = KNOWN
    tell(vault, note(0, "I live in Leeds."), note(366, "I moved to Porto."), note(400, REPORT))

    def run(*arguments, status=0):
        result = CliRunner().invoke(keepsake, [*map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def rows(run):
    def rows(*arguments, status=0):
        return [*map(json.loads, run(*arguments, "--json", status=status).stdout.splitlines())]

    return rows


def homes(rows, *arguments):
    return {row["value"]: row["status"] for row in rows("facts", *arguments)}


def test_upkeep_prints_each_job_and_a_second_run_changes_nothing(rows):
    assert rows("upkeep") == [
        {"run": 1, "job": job, "changes": 5 * (job == "consolidate")} for job in UPKEEP_JOBS
    ]
    assert [row["changes"] for row in rows("upkeep")] == [0] * 5
    later = in_years(3).date()
    assert rows("upkeep", "DECAY", "--now", later) == [{"run": 3, "job": "decay", "changes": 1}]


def test_facts_are_listed_for_now_a_day_or_all_time(vault, run, rows):
    assert "keepsake upkeep" in run("facts").stderr
    run("upkeep")
    (fact,) = rows("facts", "--at", "2020-03-01")
    assert (
        fact.items()
        >= {
            "subject": "me",
            "attribute": "home",
            "value": "Leeds",
            "valid_from": "2020-01-01",
            "valid_to": "2021-01-01",
            "status": "superseded",
        }.items()
    )
    assert [vault.memories.get(one).text for one in fact["sources"]] == ["I live in Leeds."]
    assert homes(rows) == {"Porto": "current"}
    assert homes(rows, "--all") == {"Leeds": "superseded", "Porto": "current"}
    assert "“I moved to Porto.”" in run("facts").stdout


def test_facts_are_rejected_confirmed_and_corrected(vault, run, rows):
    run("upkeep")
    porto = rows("facts")[0]["id"]
    assert rows("facts", "reject", porto)[0]["status"] == "archived"
    assert homes(rows) == {"Leeds": "current"}
    assert rows("facts", "reject", "--undo", porto)[0]["status"] == "current"
    assert rows("facts", "confirm", porto)[0]["verdict"] == "confirmed"
    tell(vault, note(500, "I moved to Oslo."))
    run("upkeep")
    assert homes(rows, "--conflicts") == {"Porto": "current", "Oslo": "minority"}
    run("facts", "correct", porto, "Braga")
    assert homes(rows) == {"Braga": "current"}


def test_changes_are_listed_and_undone_singly_or_by_run(run, rows):
    run("upkeep")
    assert "nothing → Porto (current" in run("changes", 1).stdout
    (change,) = rows("changes", "-n", 1)
    assert rows("undo", "--change", change["id"])[0]["changes"] == 2
    assert homes(rows, "--all") == {}
    assert rows("undo", 1) == [{"run": 1, "job": "undo", "changes": 3}]
    assert all(row["undone"] for row in rows("changes"))


def test_without_a_chat_model_it_says_what_is_unfinished(vault, run, monkeypatch):
    def chat(job):
        raise ModelError("There is no chat model.")

    monkeypatch.setattr(vault.models, "chat", chat)
    result = run("upkeep", status=1)
    unfinished = [line.split()[0] for line in result.stdout.splitlines() if "unfinished" in line]
    assert unfinished == ["consolidate"]
    assert "There is no chat model." in result.stderr


def test_the_schedule_keeps_what_is_not_given(run, rows):
    run("schedule", "--at", "00:00", "--minutes", 5)
    assert rows("schedule", "--off") == [
        {"enabled": False, "at": "00:00", "minutes": 5, "next": None}
    ]
    assert run("schedule", "--on").stdout.startswith("Daily at 00:00, for at most 5 minutes.")


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("upkeep tidy", 2, "tidy"),
        ("upkeep --now soon", 2, "soon"),
        ("facts --at 2024-13-01", 2, "2024-13-01"),
        ("facts --all --conflicts", 2, "only one"),
        ("facts confirm 77", 1, "no fact"),
        (f"undo {10**30}", 2, "range"),
        ("undo 77", 1, "no run"),
        ("undo --change 77", 1, "no change"),
        ("changes 77", 1, "no run"),
        ("schedule --at noon", 2, "noon"),
        ("schedule --minutes 9999", 1, "1440"),
    ],
)
def test_bad_input_names_its_cause(run, command, status, cause):
    assert cause in run(*command.split(), status=status).stderr
