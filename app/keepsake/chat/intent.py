"""What a message is: small talk, something to remember, a question, or a follow-up to one."""

import re
from datetime import date
from typing import Literal

from keepsake.recall import english, periods
from keepsake.records import Memory

Intent = Literal["small talk", "statement", "question"]

_CLAUSE = re.compile(r"[^.!?？\n]+[.!?？]*")
_PLEASANTRY = re.compile(
    r"(?:(?:hi|hello|hey|hiya|yo|howdy)(?: there| again)?|good (?:morning|afternoon|evening|night)"
    r"|(?:many )?thanks?(?: you)?(?: so much| very much| a lot)?"
    r"(?: for (?:that|(?:the|your) help))?"
    r"|thx|cheers|bye|goodbye|see you(?: later| soon| tomorrow)?|talk (?:to you )?(?:later|soon)"
    r"|have a (?:good|nice|great) \w+|ok|okay|alright|yes|yeah|yep|no|nope|sure|oh|ah|hmm+|wow|lol"
    r"|(?:ha)+|sorry|please|never mind|got it|i see|well done|good job|keepsake"
    r"|(?:that s |that is |that was |you re |you are )?(?:very |really |so )?"
    r"(?:great|cool|nice|good|perfect|awesome|helpful|lovely|brilliant|interesting|amazing)"
    r"|i (?:m|am) (?:doing )?(?:fine|good|well|ok|okay|great)|(?:and|how about|what about) you"
    r"|how (?:are|r) (?:you|u|things)(?: doing| feeling)?(?: today| this \w+)?|how s it going"
    r"|how(?: s| is| was) your \w+(?: going)?|what s up|nice to meet you|are you there"
    r"|(?:who|what) are you|what(?: s| is) your name|what (?:can|do) you do|how do you work"
    r"|(?:how )?can you help(?: me)?|what can you help(?: me)? with)(?: |$)"
)
_TO_REMEMBER = re.compile(
    r"(?:(?:can|could|will|would) you (?:please )?(?:remember|note) (?:that|this)"
    r"|remember (?!when|what|where|who|how)|note |(?:do not|don t) forget)"
)
_ASKING = re.compile(
    r"(?:(?:and|but|so|also|then) )*(?:"
    # "When I was ten…" and "What a day" tell; "When was I…" asks.
    rf"(?:{'|'.join(english.QUESTION_WORDS)})(?! (?:i|we|he|she|they|my|our|a|an)\b)"
    r"|(?:am|is|are|was|were|do|does|did|have|has|can|could|will|would|should) "
    r"(?:i|we|you|he|she|they|it|there)"
    r"|tell|show|list|find|summari[sz]e|explain|describe|(?:remind|give|help|write) me|write an?"
    r"|i wonder|i (?:want|need) to know)\b"
)
_GENERAL = re.compile(
    r"(?:^|\bplease |\b(?:can|could|would|will|do) you )"
    r"(?:write|draft|compose|explain|translate|suggest|recommend|brainstorm)\b"
    r"|\b(?:tell me (?:an?|another|something)|give me (?:an?|some)|any (?:tips|ideas|advice))\b"
    r"|\b(?:should i|how (?:to|(?:do|can) (?:i|you))|(?:do|are) you (?:like|think|an?|real))\b"
)
_BIDDING = re.compile(r"\b(?:tell|show|give|remind|help|to) (?:me|us)\b")
_RECOUNTING = re.compile(
    r"(?:(?:please|can you|could you) )*(?:tell me (?:\w+ )?about|summari[sz]e|sum up"
    r"|what do (?:you|i) (?:know|remember|have) (?:about|of|on)|what happened (?:with|at|on|in)) "
)
_ABOUT_TIME = re.compile(
    r"\b(?:when|how (?:long|old|often)|(?:what|which) (?:date|day|time|week|month|year|season)"
    r"|ago|since|until|between|first|last|latest|recent\w*|before|order)\b"
)
_FOR_A_FIGURE = re.compile(
    r"\bhow (?:much|many|old)\b(?!.*\b(?:like|love|enjoy|mean|care))"
    r"|^(?!(?:who|where|when|why|how|did|is|was|does|do)\b).*\b(?:cost(?:ing)?|price|charge)\b"
    r"|^(?!(?:who|whose|where|when|why|how|did|is|was|does|do)\b).*\b(?:number|pin|postcode)\b"
)
_REBUTTING = re.compile(
    r"(?:no |nope |sorry )?(?:(?:that|this|it|you)(?: s| is| was| re| are) "
    r"(?:wrong|incorrect|mistaken|not (?:right|true|correct))|that isn t (?:right|true|correct)"
    r"|(?:wrong|incorrect|not true)(?: answer)?$)\b"
)
_BARE_CORRECTION = re.compile(
    r"(?:(?:no|nope|actually|sorry) )*(?:it|that|he|she|they) (?:s|is|was|re|are|were)\b"
    r"|(?:no|nope|actually)(?: \w+){1,3}$"
)
_FACT = re.compile(r"\d|\b(?:remember|password|code)\b|^(?:my|our|the)(?: \w+){1,4} (?:is|are) ")
_CHANGE = re.compile(
    r"\b(?:now|actually|correction|change[sd]?|switched|move[sd]?|instead|no longer|any ?more|new"
    r"|upped|rises?|raised|(?:in|de)crease[sd]|(?:goes|going|gone|went) (?:up|down)|revised)\b"
    r"|^no\b"
)
_FORMERLY = re.compile(
    r"\b(?:old|previous(?:ly)?|former(?:ly)?|before|used to|first|original\w*)\b"
)
_REPLACED = re.compile(r"\b(?:(?<!how )old|previous(?:ly)?|former(?:ly)?|used to|original\w*)\b")
_THE_DATE = re.compile(
    r"what(?: s| is) (?:the date(?: today)?|today s date|today)"
    r"|what (?:day|date|year|month) is (?:it(?: today| now)?|today)"
)
_FORGETTING = re.compile(r"(?:(?:please|can you|could you) )*(?:forget|erase|delete) (?!it$)")
_CONTINUING = re.compile(r"(?:and|but|so|also|then|what about|how about|what else|anything else)\b")
_POINTING_BACK = english.THIRD_PERSON | {"then", "else", "more", "again"}
# These point back in "When was that?", but not in "What was that restaurant?".
_POINTING_BACK_ALONE = {"that", "this", "those", "there", "one"}
_AFTER_A_PRONOUN = {"with", "for", "in", "on", "at", "about", "cost", "happen", "take", "mean"}
_BARE_QUESTION = {"long", "often", "old", "far", "day", "date", "time", "year", "exactly"}


def classify(message: str) -> Intent:
    kinds = _clause_kinds(message)
    return "question" if "question" in kinds else "statement" if kinds else "small talk"


def noise(message: str) -> str | None:
    """Why the message is no evidence for later answers, or None if it tells something."""
    return None if "statement" in _clause_kinds(message) else classify(message)


def is_rebuttal(message: str) -> bool:
    return bool(_REBUTTING.match(" ".join(english.words(message))))


def is_bare_correction(message: str) -> bool:
    """It leaves out what it is about, as in "Actually it's 4411"."""
    words = " ".join(english.words(message))
    return bool(_BARE_CORRECTION.match(words) or _REBUTTING.match(words))


def is_plain_fact(statement: str) -> bool:
    """It wants keeping rather than a reply. Told a code or a password, a model may even refuse."""
    words = " ".join(english.words(statement))
    return is_bare_correction(statement) or bool(_FACT.search(words))


def announces_change(statement: str) -> bool:
    return bool(_CHANGE.search(" ".join(english.words(statement))))


def asks_about_the_past(question: str) -> bool:
    return bool(_FORMERLY.search(" ".join(english.words(question))))


def asks_for_what_was_replaced(question: str) -> bool:
    return bool(_REPLACED.search(" ".join(english.words(question))))


def is_foreign(question: str) -> bool:
    """A question shows its language sooner than other text, as it has a word to ask with."""
    if (is_english := english.is_english(question)) is not None:
        return not is_english
    words = english.words(question)
    return len(words) > 3 and "?" in question and english.ENGLISH_ONLY.isdisjoint(words)


def asks_the_date(message: str) -> bool:
    return bool(_THE_DATE.fullmatch(" ".join(english.words(message))))


def to_forget(message: str) -> str | None:
    """What it asks to have forgotten. Empty for "forget that"."""
    words = " ".join(english.words(message))
    if not (request := _FORGETTING.match(words)):
        return None
    idle = english.STOP_WORDS | {"everything", "all", "anything", "said", "told", "know", "memory"}
    return " ".join(word for word in words[request.end() :].split() if word not in idle)


def is_general(message: str) -> bool:
    """Whether it is a request that needs no knowledge of the person."""
    words = english.words(message)
    is_own = not {"my", "our", "we"}.isdisjoint(words) or ("the" in words and "i" in words)
    return not is_own and bool(_GENERAL.search(" ".join(words)))


def is_personal(message: str) -> bool:
    words = " ".join(english.words(message))
    return not english.FIRST_PERSON.isdisjoint(_BIDDING.sub("", words).split())


def asks(message: str) -> bool:
    """In so many words, and not by a keyword or two."""
    return message.rstrip().endswith("?") or bool(_ASKING.match(" ".join(english.words(message))))


def wants_a_figure(question: str) -> bool:
    return bool(_FOR_A_FIGURE.search(" ".join(english.words(question))))


def is_about_time(question: str) -> bool:
    return bool(_ABOUT_TIME.search(" ".join(english.words(question))))


def to_recount(message: str) -> str | None:
    """What it wants an account of, as in "Tell me about Ana"."""
    words = " ".join(english.words(message))
    return words[request.end() :] if (request := _RECOUNTING.match(words)) else None


def asks_only_what_happened(question: str, best: Memory, today: date) -> bool:
    """As in "What did I do last spring?", which any memory of that time answers."""
    day = best.time and best.time.date()
    for period in periods.find(question, today):
        if day and period.first <= day <= period.last:
            rest = english.words(question[: period.start] + " " + question[period.end :])
            return set(rest) <= english.STOP_WORDS | {"happened", "up", "go", "doing"}
    return False


def is_follow_up(message: str) -> bool:
    """Whether it cannot be understood without what was said before."""
    words = english.words(message)
    telling = [word for word in words if word not in english.STOP_WORDS]
    if set(telling) <= _BARE_QUESTION and english.FIRST_PERSON.isdisjoint(words):
        return True
    if _CONTINUING.match(" ".join(words)) and len(telling) <= 3:
        return True
    # In "What did Ana give her brother?" the pronoun points at Ana, not back.
    has_own_subject = False
    for position, word in enumerate(english.WORD.findall(message)):
        ends_phrase = position >= len(words) - 1 or words[position + 1] in _AFTER_A_PRONOUN
        if word.lower() in _POINTING_BACK or (word.lower() in _POINTING_BACK_ALONE and ends_phrase):
            return not has_own_subject and len(telling) <= 5
        is_name = position > 0 and word[0].isupper() and word != "I"
        has_own_subject |= is_name or word.lower() in ("my", "our", "the")
    return False


def _clause_kinds(message: str) -> set[Intent]:
    kinds: set[Intent] = set()
    # A dot inside a number or an address does not end a sentence, nor does a title's.
    joined = re.sub(r"\.(?=\S)|(?<=\b[DMS][rst])\.|(?<=\bMrs)\.", " ", message)
    clauses = _CLAUSE.findall(joined)
    for clause in clauses:
        words = " ".join(english.words(clause))
        while formula := _PLEASANTRY.match(words) or _REBUTTING.match(words):
            words = words[formula.end() :].lstrip()
        if not words:
            continue
        asks = clause.endswith(("?", "？")) or _ASKING.match(words) or _FORGETTING.match(words)
        if _TO_REMEMBER.match(words):
            kinds.add("statement")
        elif asks or (len(clauses) == 1 and _is_bare_keywords(clause)):
            kinds.add("question")
            if _tells_before_asking(clause):
                kinds.add("statement")
        else:
            kinds.add("statement")
    return kinds


def _is_bare_keywords(clause: str) -> bool:
    """As in "wifi password"; but "Ana called" and "locker 12" tell something."""
    words = english.words(clause)
    plain = all(
        word.isascii() and word.isalpha() and word not in english.STOP_WORDS for word in words
    )
    return len(words) <= 2 and plain and not english.is_past(words[-1]) and clause[-1].isalpha()


def _tells_before_asking(clause: str) -> bool:
    """As in "I moved to Porto, where should I eat?" and "Did you know I have a twin?"."""
    return bool(
        re.match(r"(?:i|we|my|our|did you know)\b(?! wonder| want| need)", clause.strip().lower())
    )
