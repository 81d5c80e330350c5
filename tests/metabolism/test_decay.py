import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.knowledge import gravity
from tests.metabolism.lives import (
    LONG,
    REPORT,
    few,
    in_years,
    learn,
    lives,
    new_vault,
    note,
    tell,
    texts,
)

counts, idle_days = st.integers(0, 10_000), st.integers(0, 5000)
shares = st.integers(0, 90).map(lambda percent: percent / 100)


def tier_after(vault, years, memory):
    vault.upkeep.run(now=in_years(years))
    return vault.memories.get(memory).tier


def cite(vault, model):
    model.enqueue("The plumber fixed the leaking pipe.")
    chat = vault.chats.start().id
    assert vault.chats.send(chat, "Who fixed the leaking pipe?").citations
    return vault.chats.turns(chat)[-1].id


@given(counts, counts)
def test_gravity_rises_with_each_input_ever_more_slowly_and_is_bounded(links, loss):
    here, next_, after = (gravity.base(links + step, loss) for step in range(3))
    assert 0 <= here < next_ < after < 1
    assert after - next_ < next_ - here
    assert here < gravity.base(links, loss + 1)


@given(shares, idle_days)
def test_effective_gravity_starts_whole_and_fades_to_nothing(base, idle):
    assert gravity.effective(base, 0) == base
    assert 0 <= gravity.effective(base, idle + 1) <= gravity.effective(base, idle)
    assert gravity.effective(base, 100_000) == pytest.approx(0)


@given(idle_days, counts, shares, shares, shares)
def test_each_of_the_five_terms_moves_vitality_its_own_way(idle, uses, utility, weight, distortion):
    terms = [idle, uses, utility, weight, distortion]
    for place, step in enumerate([-1 if idle else 0, 1, 0.1, 0.1, -0.1]):
        moved = [term + step * (n == place) for n, term in enumerate(terms)]
        assert not step or gravity.vitality(*terms) < gravity.vitality(*moved)
    assert -1 <= gravity.vitality(*terms) <= 1


@few
@given(lives, st.integers(3, 40), st.integers(0, 2))
def test_all_turns_cold_but_what_is_pinned_or_alone_holds_up_a_fact(life, years, pinned):
    with new_vault(note(1600, REPORT), *life) as vault:
        protected = {vault.memories.ids()[pinned]}
        vault.memories.pin(protected)
        before = texts(vault)
        vault.upkeep.run(now=in_years(years))
        held = [fact for fact in vault.facts.all() if fact.status in ("current", "superseded")]
        protected |= {fact.sources[0].memory for fact in held if len(fact.sources) == 1}
        assert {m.id for m in vault.memories.all() if m.tier != "cold"} == protected
        assert texts(vault) == before


def test_a_memory_is_found_alike_in_every_tier(vault):
    (memory,), found = tell(vault, note(0, REPORT)), {}
    for years in (0, 3, 3):
        (hit,) = vault.search("plumber", words=True)
        found[hit.memory.tier] = hit.score
        tier_after(vault, years, memory)
    assert found == dict.fromkeys(["buffer", "active", "cold"], found["buffer"])


def test_pinning_warms_and_unpinning_lets_it_cool_again(vault):
    (memory,) = tell(vault, note(0, REPORT))
    assert [tier_after(vault, years, memory) for years in (1, 3)] == ["active", "cold"]
    vault.memories.pin(memory)
    assert tier_after(vault, 3, memory) == "active"
    vault.memories.pin(memory, False)
    assert tier_after(vault, 3, memory) == "cold"


def test_use_warms_and_what_answers_keep_citing_is_protected(vault, model):
    (memory,) = tell(vault, note(0, REPORT))
    assert tier_after(vault, 2, memory) == "cold"
    cite(vault, model)
    assert [tier_after(vault, years, memory) for years in (2, 20)] == ["active", "cold"]
    cite(vault, model)
    assert tier_after(vault, 20, memory) == "active"


@pytest.mark.parametrize(("rating", "years", "tier"), [(-1, 3, "cold"), (1, 20, "active")])
def test_a_rating_counts_whenever_it_is_given(vault, model, rating, years, tier):
    (memory,) = learn(vault, note(0, REPORT))
    turn = cite(vault, model)
    assert tier_after(vault, years, memory) != tier
    vault.chats.rate(turn, rating)
    assert tier_after(vault, years, memory) == tier


def test_a_distorted_summary_brings_the_cold_nearer(vault, model):
    plain, summarised = tell(vault, note(0, REPORT), note(1, LONG))
    vault.upkeep.run(["consolidate", "decay"])
    model.enqueue("The committee wants a roof mended quickly.")
    assert (tier_after(vault, 1, summarised), tier_after(vault, 1, plain)) == ("cold", "active")
