"""The retrieved memories, each as the reader sees it, and the parts of it that may be shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from keepsake import forms
from keepsake.chat import intent
from keepsake.jobs import Job
from keepsake.models import Checker, Reader, Reading, Reranker, Text
from keepsake.recall import english
from keepsake.recall.findings import Finding, Findings
from keepsake.recall.question import Question
from keepsake.records import Allowance, Hit
from keepsake.store import words

# Hardly any answer lies further down, and each costs the reader's time.
READ = 8
_LONGEST_PROMPTING = 160


@dataclass(frozen=True, slots=True)
class Candidate:
    finding: Finding
    reading: Reading = field(default_factory=Reading)
    # The reranker's verdict, whoever said it.
    relevance: float = 0.0

    @property
    def hit(self) -> Hit:
        return self.finding.hit

    @property
    def marked(self) -> str:
        """The words that the reader takes for the answer."""
        return self.hit.passage[self.reading.start : self.reading.end]

    @property
    def span(self) -> tuple[int, int]:
        """Where they are in the memory's body."""
        return self.hit.start + self.reading.start, self.hit.start + self.reading.end

    @property
    def sentence(self) -> Hit:
        """The sentence that holds them, or the two that they run across."""
        start, end = self.span
        holding = [one for one in self.sentences if one.start < end and one.end > start]
        return replace(holding[0], end=holding[-1].end) if holding and start < end else self.hit

    @property
    def sentences(self) -> list[Hit]:
        hit = self.hit
        return [
            replace(hit, start=hit.start + match.end() - len(text), end=hit.start + match.end())
            for match in english.SENTENCE.finditer(hit.passage)
            if (text := match[0].lstrip())
        ] or [hit]

    def parts(self, allowance: Allowance) -> list[Hit]:
        """In the order in which they were written."""
        match allowance:
            case "nothing":
                return []
            case "sentence":
                return [self.sentence]
            case "passage":
                return [self.hit]
            case "context":
                return [hit for hit in (self.finding.before, self.hit, self.finding.after) if hit]


def study(found: Findings, reader: Reader, reranker: Reranker, job: Job) -> list[Candidate]:
    """The best, and then their rivals.

    The question is put as the person named would ask it, so that a memory is judged by what it
    says. Who said it is a signal of its own.
    """
    best = found.best[:READ]
    findings = [*best, *(rival for rival in found.rivals if rival not in best)]
    if not found.question:
        return []
    asked = found.question.as_asked_by(found.question.names[:1])
    texts = _texts(findings, found.question)
    relevances = reranker.score(asked, [text.lead + text.body for text in texts]).tolist()
    readings = reader.read(asked, texts, job)
    return [Candidate(*parts) for parts in zip(findings, readings, relevances, strict=True)]


def check(one: Candidate, question: Question, checker: Checker, job: Job) -> tuple[float, float]:
    """Whether the memory bears out its marked words as the answer.

    The reader is easily satisfied: asked for a dog's name, it marks the cat's.
    """
    [text] = _texts([one.finding], question)
    claim = f"{question.as_asked_by(question.names[:1])} {one.marked}"
    return checker.weigh(text.lead + text.body, [claim], job)[0]


def _texts(findings: Sequence[Finding], question: Question) -> list[Text]:
    texts = []
    for finding in findings:
        memory = finding.hit.memory
        is_speech = memory.kind == "message" and question.names
        heading = forms.heading(replace(memory, author=None) if is_speech else memory, "schema")
        lead = _prompting(finding) + (heading and f"{heading}: ")
        texts.append(Text(lead, finding.hit.passage, _new_words(finding.hit.passage, question)))
    return texts


def _new_words(text: str, question: Question) -> tuple[int, ...]:
    """What only repeats the question is no answer, unless the question offers a choice."""
    asked = set() if " or " in question.text else set(question.terms)
    found = [w for w in english.WORD.finditer(text) if w[0].lower() not in english.STOP_WORDS]
    if intent.wants_a_figure(question.text):
        found = [word for word in found if english.FIGURE.search(word[0])]
    terms = words.terms_of([word[0] for word in found])
    return tuple(w.start() for w, of in zip(found, terms, strict=True) if not asked.issuperset(of))


def _prompting(finding: Finding) -> str:
    """A reply often leaves out what it is about, which the question before it says."""
    before = finding.before
    if not before or before.memory.id == finding.hit.memory.id:
        return ""
    asked = [s.strip() for s in english.SENTENCE.findall(before.passage) if s.endswith("?")]
    return f"{asked[-1][-_LONGEST_PROMPTING:]} " if asked else ""
