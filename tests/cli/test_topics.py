import json

from click.testing import CliRunner

from keepsake.cli.session import Session
from keepsake.cli.topics import topics
from tests.topical import notes


def run(vault, *arguments):
    session = Session(vault.folder)
    try:
        return CliRunner().invoke(topics, arguments, obj=session, catch_exceptions=False)
    finally:
        session.close()


def test_the_tree_is_printed_parents_first(vault, jsonl):
    vault.import_paths(jsonl(*notes(150)))
    printed = [json.loads(line) for line in run(vault, "--json").stdout.splitlines()]
    depths = {None: -1}
    for topic, line in zip(printed, run(vault).stdout.splitlines(), strict=True):
        depths[topic["id"]] = depths[topic["parent"]] + 1
        assert line == f"{'    ' * depths[topic['id']]}{topic['name']}  {topic['memories']}"
    assert max(depths.values()) == 2
    domains = run(vault, "--depth", "1").stdout.splitlines()
    assert sum(int(line.split()[-1]) for line in domains) == 150


def test_an_empty_vault_says_why_there_are_none(vault):
    result = run(vault, "--json")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "no topics yet" in result.stderr
