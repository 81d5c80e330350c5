"""Which memories and facts an audit is of, and the words that say how they were chosen."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from keepsake.days import describe_day
from keepsake.errors import KeepsakeError, NotFound
from keepsake.ingest.topic_names import Namer
from keepsake.jobs import Job
from keepsake.models import Embedder
from keepsake.recall import english
from keepsake.records import Filter
from keepsake.reports import meaning
from keepsake.store import auditing, listing, topics, vectors, words
from keepsake.store.database import Sql

_DETERMINERS = {"The", "A", "An", "My", "Our"}


@dataclass(frozen=True, slots=True)
class Selection:
    about: str | None
    is_everything: bool
    # By number, each with the reason if there is a subject.
    memories: dict[int, str | None]
    facts: set[int]
    told: tuple[str, ...]


def check(about: str | None, where: Filter) -> None:
    # Taken as no limit, a blank one would give away everything.
    for name, limit in ({"subject": about} | asdict(where)).items():
        if isinstance(limit, str) and not limit.strip():
            raise KeepsakeError(f"The audit's {name} is empty.")
    if where.since and where.until and where.since > where.until:
        raise KeepsakeError("The audit's period ends before it begins.")


def select(
    sql: Sql, about: str | None, where: Filter, embedder: Embedder | None, job: Job
) -> Selection:
    allowed = listing.with_trash(sql, where)
    sources = {
        fact["id"]: {quote["number"] for quote in auditing.quotes(sql, fact["id"])}
        for fact in auditing.facts(sql)
    }
    limits = ", ".join(_limits(sql, where))
    told = [f"Only memories {limits}."] if limits else []
    chosen: dict[int, str | None] = dict.fromkeys(allowed)
    if about:
        subject = _telling_words(about)
        terms = set(words.terms_of([subject])[0])
        if not terms:
            raise KeepsakeError(f"“{about}” holds no word to look for.")
        related = meaning.passages_on(sql, subject, embedder, job) if embedder else ()
        # Where several apply, the last and plainest is given.
        found = {
            "related in meaning": auditing.owners(sql, related),
            "source of a matching fact": {n for f in _facts_with(sql, terms) for n in sources[f]},
            "holds the words": set.intersection(*(_holding(sql, term) for term in terms)),
        }
        chosen = {n: reason for reason, numbers in found.items() for n in numbers & allowed}
        told += _told_of_subject(sql, subject, embedder)
    is_everything = not told
    told.append(
        "Everything in the vault, the trash included."
        if is_everything
        else "Facts are those that rest on these memories. Any quote, summary, question or reply "
        "that draws on other memories is left out."
    )
    facts = {fact for fact, numbers in sources.items() if any(n in chosen for n in numbers)}
    return Selection(about, is_everything, chosen, facts, tuple(told))


def _telling_words(about: str) -> str:
    """Without "my" or "to". Without "Will", though, an audit would be of every Smith."""
    first, *rest = about.split()
    kept = [
        word
        for word in (first.lower() if first in _DETERMINERS else first, *rest)
        if not (word.islower() and english.STOP_WORDS.issuperset(english.words(word)))
    ]
    return " ".join(kept) or about


def _holding(sql: Sql, term: str) -> set[int]:
    # Unspaced scripts are indexed in pairs, of which a lone character is the start.
    uses = (
        words.uses(sql, [], [term]) if words.UNSPACED.fullmatch(term) else words.uses(sql, [term])
    )
    return auditing.owners(sql, set(uses.passage.tolist()))


def _facts_with(sql: Sql, terms: set[str]) -> list[int]:
    said = {f["id"]: f"{f['subject']} {f['attribute']} {f['value']}" for f in auditing.facts(sql)}
    held = zip(said, words.terms_of(list(said.values())), strict=True)
    return [fact for fact, its_terms in held if terms.issubset(its_terms)]


def _told_of_subject(sql: Sql, subject: str, embedder: Embedder | None) -> Iterator[str]:
    yield (
        f"Memories that hold every word of “{subject}”, in any of its forms, and the sources of "
        "facts whose subject, attribute or value does."
    )
    if not embedder:
        yield "Related memories in other words were not looked for."
        return
    yield "Also memories that a model finds clearly related in meaning. It can err either way."
    if vectors.count_missing(sql, embedder.name, 1):
        yield "Some memories are not indexed yet, and could be found by their words only."


def _limits(sql: Sql, where: Filter) -> Iterator[str]:
    limits = (
        where.kinds and f"of the kind {' or '.join(where.kinds)}",
        where.person and f"by {where.person}",
        where.tag and f"tagged {where.tag}",
        where.place and f"made in {where.place}",
        where.since and f"from {describe_day(where.since)} on",
        where.until and f"up to {describe_day(where.until)}",
        where.source and f"imported from {where.source}",
        where.topic is not None and f"under the topic “{_topic_name(sql, where.topic)}”",
        where.pinned and "that are pinned",
        where.trashed and "in the trash",
    )
    return (limit for limit in limits if isinstance(limit, str))


def _topic_name(sql: Sql, topic: int) -> str | None:
    if not (lineage := topics.lineage(sql, topic)):
        raise NotFound(f"There is no topic with the id {topic!r}.")
    parent = lineage[-2].id if len(lineage) > 1 else None
    return next(node.name for node in Namer(sql).children(parent) if node.id == topic)
