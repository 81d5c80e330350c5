"""The vault's format, as migrations. Append new ones; never change one that was released."""

import secrets

from sqlite_utils import Database, Migrations

FORMAT_VERSION = 2
TOKENIZER = "porter unicode61 remove_diacritics 2"

migrations = Migrations("keepsake")

# Whatever is derived from a memory cascades from its row, so erasing the row takes it all along.
# AUTOINCREMENT stops ids being used again, which the indexes outside SQLite rely on.
_FIRST_TABLES = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    imported TEXT NOT NULL,
    finished INTEGER NOT NULL,
    watched INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    -- Size and modification time when it was last read to its end.
    stamp TEXT,
    records INTEGER NOT NULL DEFAULT 0,
    date_order TEXT
);

CREATE TABLE problems (
    path TEXT NOT NULL,
    position TEXT,
    cause TEXT NOT NULL,
    skipped INTEGER NOT NULL,
    needs_date_order INTEGER NOT NULL
);

CREATE INDEX problems_by_path ON problems (path);

CREATE TABLE memories (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    -- The vault's revision when this row last changed, so that readers can catch up.
    revision INTEGER NOT NULL,
    created TEXT NOT NULL,
    file INTEGER REFERENCES files (id),
    source_id TEXT,
    kind TEXT NOT NULL,
    time TEXT,
    time_origin TEXT NOT NULL,
    -- For ordering only: a time without an offset counts as UTC.
    instant REAL GENERATED ALWAYS AS (unixepoch(time, 'subsec')) STORED,
    author TEXT,
    address TEXT,
    thread TEXT,
    tier TEXT NOT NULL DEFAULT 'buffer' CHECK (tier IN ('buffer', 'active', 'cold')),
    pinned INTEGER NOT NULL DEFAULT 0,
    trashed INTEGER NOT NULL DEFAULT 0,
    weight REAL NOT NULL DEFAULT 1,
    -- Why it states nothing worth citing, such as 'question'. It is kept, and ranked last.
    noise TEXT,
    mark TEXT,
    edited TEXT NOT NULL DEFAULT '[]',
    recipients TEXT NOT NULL DEFAULT '[]',
    title TEXT,
    place TEXT,
    latitude REAL,
    longitude REAL,
    entities TEXT NOT NULL DEFAULT '[]',
    tags TEXT NOT NULL DEFAULT '[]',
    -- These two, like the entities, are worked out from the text where they are not given.
    summary TEXT,
    description TEXT,
    ocr TEXT,
    text TEXT NOT NULL
);

CREATE INDEX memories_by_time ON memories (trashed, instant, number, id);

CREATE INDEX memories_by_revision ON memories (revision);

CREATE INDEX memories_by_file ON memories (file);

CREATE INDEX placed_memories ON memories (instant) WHERE place NOT NULL;

-- Keyed hashes of every record ever imported. A row whose memory is gone is its tombstone.
CREATE TABLE import_keys (
    identity BLOB NOT NULL,
    content BLOB NOT NULL,
    memory INTEGER REFERENCES memories (number) ON DELETE SET NULL,
    PRIMARY KEY (identity, content)
) WITHOUT ROWID;

CREATE INDEX import_keys_by_memory ON import_keys (memory);

-- More keyed hashes of what was erased, which know it in another file or a later version.
CREATE TABLE tombstones (mark BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE media (
    memory INTEGER PRIMARY KEY REFERENCES memories (number) ON DELETE CASCADE,
    fingerprint TEXT,
    stages TEXT NOT NULL,
    thumbnail BLOB,
    -- An attachment, which has no file of its own. Empty once it is needed no longer.
    content BLOB
);

CREATE TABLE pending (
    memory INTEGER NOT NULL REFERENCES media (memory) ON DELETE CASCADE,
    stage TEXT NOT NULL,
    step INTEGER NOT NULL,
    instant REAL,
    attempts INTEGER NOT NULL DEFAULT 0,
    away INTEGER NOT NULL DEFAULT 0,
    failure TEXT,
    draft TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (memory, stage)
);

CREATE INDEX pending_in_order ON pending (instant DESC, memory DESC, step)
WHERE NOT away AND failure IS NULL;

CREATE INDEX failures ON pending (memory) WHERE failure NOT NULL;

-- A recording is kept, so that its citations can be played.
CREATE TRIGGER last_stage_done AFTER DELETE ON pending
WHEN NOT EXISTS (SELECT 1 FROM pending WHERE memory = old.memory)
BEGIN
    UPDATE media SET content = x'', stages = '[]'
    WHERE memory = old.memory AND content NOT NULL AND stages NOT LIKE '%speech%';
END;

CREATE VIEW all_problems (path, position, cause, skipped, needs_date_order, turn) AS
    SELECT *, rowid FROM problems
    UNION ALL SELECT path, title, failure, 0, 0, 0
    FROM pending CROSS JOIN memories ON number = memory JOIN files ON files.id = file
    WHERE failure NOT NULL;

CREATE TABLE mentioned_days (
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,
    PRIMARY KEY (memory, first_day, last_day)
) WITHOUT ROWID;

CREATE INDEX mentioned_days_by_day ON mentioned_days (first_day, last_day);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    traits INTEGER NOT NULL
);

CREATE INDEX passages_by_memory ON passages (memory);

CREATE VIRTUAL TABLE words USING fts5 (body, about, people, tokenize = '{TOKENIZER}');

INSERT INTO words (words, rank) VALUES ('secure-delete', 1);

CREATE VIRTUAL TABLE word_uses USING fts5vocab (words, instance);

CREATE TRIGGER passage_deleted AFTER DELETE ON passages
BEGIN DELETE FROM words WHERE rowid = old.id; END;

CREATE TABLE unembedded (
    passage INTEGER PRIMARY KEY REFERENCES passages (id) ON DELETE CASCADE
);

CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    passage INTEGER NOT NULL UNIQUE REFERENCES passages (id) ON DELETE CASCADE,
    -- Little-endian float16, of unit length, by the embedder named in meta.
    vector BLOB NOT NULL
);

CREATE TABLE summaries (
    id INTEGER PRIMARY KEY,
    created TEXT NOT NULL,
    text TEXT NOT NULL,
    distortion REAL NOT NULL
);

CREATE TABLE summary_sources (
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    summary INTEGER NOT NULL REFERENCES summaries (id) ON DELETE CASCADE,
    PRIMARY KEY (memory, summary)
) WITHOUT ROWID;

CREATE INDEX summary_sources_by_summary ON summary_sources (summary);

CREATE TRIGGER summary_source_deleted AFTER DELETE ON summary_sources
BEGIN DELETE FROM summaries WHERE id = old.summary; END;

CREATE TRIGGER summary_source_changed AFTER UPDATE OF text, ocr, trashed ON memories
BEGIN
    UPDATE tended SET to_summarise = 1 WHERE memory IN (
        SELECT other.memory FROM summary_sources AS own
        JOIN summary_sources AS other USING (summary) WHERE own.memory = new.number
    );
    DELETE FROM summary_sources WHERE memory = new.number;
END;

-- What one sentence says of somebody. It is staged while a run reads, then live, and may be undone.
CREATE TABLE claims (
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    subject TEXT NOT NULL,
    attribute TEXT NOT NULL,
    value TEXT NOT NULL,
    quote TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'staged',
    given TEXT,
    reworded INTEGER NOT NULL DEFAULT 0,
    run INTEGER,
    UNIQUE (memory, subject, attribute, value, quote)
);

CREATE INDEX claims_by_attribute ON claims (subject, attribute);

CREATE INDEX staged_claims ON claims (state) WHERE state = 'staged';

-- The attributes whose facts are behind their claims.
CREATE TABLE unsettled (
    subject TEXT,
    attribute TEXT,
    PRIMARY KEY (subject, attribute)
) WITHOUT ROWID;

CREATE TRIGGER claim_changed AFTER UPDATE ON claims
BEGIN INSERT OR IGNORE INTO unsettled VALUES (new.subject, new.attribute); END;

CREATE TRIGGER claim_reworded AFTER UPDATE OF text ON memories
BEGIN UPDATE claims SET reworded = 1 WHERE memory = new.number; END;

CREATE TRIGGER claim_deleted AFTER DELETE ON claims
BEGIN INSERT OR IGNORE INTO unsettled VALUES (old.subject, old.attribute); END;

CREATE TRIGGER memory_changed AFTER UPDATE OF text, ocr, author, address, time, trashed ON memories
BEGIN
    INSERT OR IGNORE INTO unsettled SELECT subject, attribute FROM claims WHERE memory = new.number;
    INSERT OR IGNORE INTO retriage VALUES (new.number);
END;

CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    attribute TEXT NOT NULL,
    value TEXT NOT NULL,
    valid_from TEXT,
    valid_to TEXT,
    status TEXT NOT NULL CHECK (status IN ('current', 'superseded', 'minority', 'archived')),
    reason TEXT NOT NULL,
    verdict TEXT,
    confirmed_at REAL,
    overruled INTEGER NOT NULL DEFAULT 0,
    unsupported INTEGER NOT NULL DEFAULT 0,
    -- What AUDIT has made of it: archived, or its gravity reduced, and on which ratings.
    retired INTEGER NOT NULL DEFAULT 0,
    standing REAL NOT NULL DEFAULT 1,
    audited TEXT NOT NULL DEFAULT ''
);

CREATE INDEX facts_by_attribute ON facts (subject, attribute);

CREATE TABLE fact_quotes (
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    fact INTEGER NOT NULL REFERENCES facts (id) ON DELETE CASCADE,
    quote TEXT NOT NULL,
    PRIMARY KEY (memory, fact)
) WITHOUT ROWID;

CREATE INDEX fact_quotes_by_fact ON fact_quotes (fact);

CREATE TRIGGER last_quote_deleted AFTER DELETE ON fact_quotes
WHEN NOT EXISTS (SELECT 1 FROM fact_quotes WHERE fact = old.fact)
BEGIN DELETE FROM facts WHERE id = old.fact; END;

CREATE TABLE topics (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    parent INTEGER REFERENCES topics (id) ON DELETE CASCADE,
    level TEXT NOT NULL CHECK (level IN ('domain', 'category', 'trace')),
    memories INTEGER NOT NULL,
    -- Rises whenever a memory joins or leaves, anywhere below.
    revision INTEGER NOT NULL DEFAULT 0,
    -- The name and the mean vector are NULL while they wait to be worked out again.
    name TEXT,
    vector BLOB
);

CREATE INDEX topics_by_parent ON topics (parent, revision);

CREATE INDEX unnamed_topics ON topics (parent) WHERE name IS NULL;

-- Each trace with itself, its category and its domain.
CREATE VIEW topic_paths (trace, topic) AS
    SELECT id, id FROM topics
    UNION ALL SELECT id, parent FROM topics
    UNION ALL SELECT t.id, c.parent FROM topics AS t JOIN topics AS c ON c.id = t.parent;

-- Only memories that have a vector and are neither trashed nor noise. Triggers keep it so.
CREATE TABLE topic_memories (
    memory INTEGER PRIMARY KEY REFERENCES memories (number) ON DELETE CASCADE,
    trace INTEGER NOT NULL REFERENCES topics (id) ON DELETE CASCADE
);

CREATE INDEX topic_memories_by_trace ON topic_memories (trace);

CREATE TABLE unfiled (
    memory INTEGER PRIMARY KEY REFERENCES memories (number) ON DELETE CASCADE
);

CREATE TRIGGER memory_left_topic AFTER DELETE ON topic_memories
BEGIN
    UPDATE topics SET name = NULL, vector = NULL, memories = memories - 1, revision = revision + 1
    WHERE id IN (SELECT topic FROM topic_paths WHERE trace = old.trace);
    DELETE FROM topics
    WHERE memories = 0 AND id IN (SELECT topic FROM topic_paths WHERE trace = old.trace);
END;

CREATE TRIGGER memory_embedded AFTER INSERT ON vectors
BEGIN
    DELETE FROM topic_memories WHERE memory = (SELECT memory FROM passages WHERE id = new.passage);
    INSERT OR IGNORE INTO unfiled SELECT number FROM passages JOIN memories ON number = memory
    WHERE passages.id = new.passage AND NOT trashed AND noise IS NULL;
END;

CREATE TRIGGER memory_rewritten AFTER DELETE ON passages
BEGIN DELETE FROM topic_memories WHERE memory = old.memory; END;

CREATE TRIGGER memory_hidden_or_shown AFTER UPDATE OF trashed, noise ON memories
WHEN new.trashed != old.trashed OR new.noise IS NOT old.noise
BEGIN
    DELETE FROM topic_memories WHERE memory = new.number;
    DELETE FROM unfiled WHERE memory = new.number;
    INSERT INTO unfiled SELECT new.number WHERE NOT new.trashed AND new.noise IS NULL;
END;

CREATE TRIGGER embedder_changed AFTER INSERT ON meta WHEN new.key = 'embedder'
BEGIN DELETE FROM topics; END;

CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    -- A keyed hash of the content, which can therefore be erased without breaking the chain.
    digest BLOB NOT NULL,
    chain BLOB NOT NULL
);

CREATE TABLE history_content (
    entry INTEGER PRIMARY KEY REFERENCES history (id),
    memory INTEGER REFERENCES memories (number) ON DELETE CASCADE,
    content TEXT NOT NULL
);

CREATE INDEX history_content_by_memory ON history_content (memory);

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    updated TEXT NOT NULL
) WITHOUT ROWID;

-- The person's message is a memory. The reply is kept only here, so it is never evidence.
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    message INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    time TEXT NOT NULL,
    reply TEXT NOT NULL DEFAULT '',
    abstained INTEGER NOT NULL DEFAULT 0,
    stopped INTEGER NOT NULL DEFAULT 1,
    erased INTEGER NOT NULL DEFAULT 0,
    feedback INTEGER NOT NULL DEFAULT 0
);

CREATE INDEX turns_by_conversation ON turns (conversation);

CREATE INDEX turns_by_message ON turns (message);

-- Every memory that a reply was shown. Those it cites have a rank.
CREATE TABLE uses (
    turn INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    citation INTEGER,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    -- A keyed hash of what the memory said then.
    digest BLOB NOT NULL,
    PRIMARY KEY (turn, memory)
) WITHOUT ROWID;

CREATE INDEX uses_by_memory ON uses (memory);

-- How each answer that cited a memory was received. It outlasts the turn's conversation.
CREATE TABLE ratings (
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    feedback INTEGER NOT NULL,
    -- The person went on without rating, which counts whenever the feedback is 0.
    silent INTEGER NOT NULL,
    PRIMARY KEY (memory, turn)
) WITHOUT ROWID;

CREATE TRIGGER rebutted_memory_corrected AFTER UPDATE OF text ON memories
BEGIN DELETE FROM ratings WHERE memory = new.number AND feedback < 0; END;

CREATE TABLE fact_uses (
    fact INTEGER NOT NULL REFERENCES facts (id) ON DELETE CASCADE,
    turn INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    PRIMARY KEY (fact, turn)
) WITHOUT ROWID;

CREATE INDEX fact_uses_by_turn ON fact_uses (turn);

-- Each triaged memory: a keyed hash of it, its admission score in each queue, and DECAY's days.
CREATE TABLE tended (
    memory INTEGER PRIMARY KEY REFERENCES memories (number) ON DELETE CASCADE,
    content BLOB NOT NULL,
    to_read REAL,
    to_admit INTEGER NOT NULL DEFAULT 0,
    to_summarise REAL,
    -- It was read without the checker, and is read again once that is there.
    unchecked INTEGER NOT NULL DEFAULT 0,
    needed INTEGER NOT NULL DEFAULT 0,
    due INTEGER
);

CREATE INDEX to_read ON tended (to_read) WHERE to_read NOT NULL;

CREATE INDEX unchecked ON tended (memory) WHERE unchecked;

CREATE INDEX to_admit ON tended (memory) WHERE to_admit;

CREATE INDEX to_summarise ON tended (to_summarise) WHERE to_summarise NOT NULL;

CREATE INDEX to_review ON tended (due) WHERE due NOT NULL;

CREATE TABLE retriage (memory INTEGER PRIMARY KEY REFERENCES memories (number) ON DELETE CASCADE);

CREATE TABLE sketches (
    sketch BLOB NOT NULL,
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    PRIMARY KEY (sketch, memory)
) WITHOUT ROWID;

CREATE INDEX sketches_by_memory ON sketches (memory);

CREATE TRIGGER copy_or_original_changed AFTER UPDATE OF text, author, time, trashed ON memories
BEGIN
    UPDATE tended SET content = x'' WHERE memory IN (
        SELECT number FROM sketches AS own JOIN sketches AS other USING (sketch)
        JOIN memories ON number = other.memory
        WHERE own.memory = new.number AND number >= new.number AND mark = 'duplicate'
    );
END;

CREATE TRIGGER content_outdated AFTER UPDATE OF content ON tended WHEN new.content = x''
BEGIN INSERT OR IGNORE INTO retriage VALUES (new.memory); END;

CREATE TRIGGER memory_needed AFTER INSERT ON uses
BEGIN
    UPDATE tended SET due = 0, needed = unixepoch() / 86400, to_admit = to_read IS NULL
    WHERE memory = new.memory;
END;

CREATE TRIGGER memory_pinned_or_edited AFTER UPDATE OF pinned, edited ON memories
BEGIN
    UPDATE tended SET due = 0, needed = unixepoch() / 86400, to_admit = to_read IS NULL
    WHERE memory = new.number;
END;

CREATE TRIGGER memory_rated AFTER INSERT ON ratings
BEGIN UPDATE tended SET due = 0 WHERE memory = new.memory; END;

CREATE TRIGGER memory_rated_again AFTER UPDATE ON ratings
BEGIN UPDATE tended SET due = 0 WHERE memory = new.memory; END;

CREATE TRIGGER memory_summarised AFTER INSERT ON summary_sources
BEGIN UPDATE tended SET due = 0 WHERE memory = new.memory; END;

-- A fact's only source weighs more than one of several, so these two look at a neighbour too.
CREATE TRIGGER memory_quoted AFTER INSERT ON fact_quotes
BEGIN
    UPDATE tended SET due = 0 WHERE memory = new.memory
    OR memory IN (SELECT memory FROM fact_quotes WHERE fact = new.fact LIMIT 2);
END;

CREATE TRIGGER memory_unquoted AFTER DELETE ON fact_quotes
BEGIN
    UPDATE tended SET due = 0 WHERE memory = old.memory
    OR memory IN (SELECT memory FROM fact_quotes WHERE fact = old.fact LIMIT 1);
END;

CREATE TRIGGER fact_rose_or_fell AFTER UPDATE OF status, standing ON facts
WHEN new.status != old.status OR new.standing != old.standing
BEGIN
    UPDATE tended SET due = 0 WHERE memory IN (SELECT memory FROM fact_quotes WHERE fact = new.id);
END;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    started_by TEXT NOT NULL,
    finished TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs (id),
    job TEXT NOT NULL,
    action TEXT NOT NULL,
    before TEXT,
    after TEXT,
    reason TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    memory INTEGER REFERENCES memories (number) ON DELETE CASCADE,
    fact INTEGER REFERENCES facts (id) ON DELETE CASCADE
);

CREATE INDEX changes_by_run ON changes (run, job, undone);

CREATE INDEX changes_by_memory ON changes (memory);

CREATE INDEX changes_by_fact ON changes (fact) WHERE fact NOT NULL;
"""


@migrations()
def m001_first_tables(db: Database) -> None:
    # One statement at a time: executescript would commit the migration's transaction.
    for statement in _FIRST_TABLES.split(";\n\n"):
        db.execute(statement)
    db.execute("INSERT INTO meta VALUES ('secret', ?), ('revision', 0)", [secrets.token_bytes(32)])
    db.execute("PRAGMA user_version = 1")


_EXPLANATIONS = """
-- How a reply came about. It holds nothing of the question or of any memory.
CREATE TABLE explanations (
    turn INTEGER PRIMARY KEY REFERENCES turns (id) ON DELETE CASCADE,
    general INTEGER NOT NULL,
    reason TEXT NOT NULL,
    model TEXT,
    -- Pairs of a step and its milliseconds.
    timings TEXT NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    first_token_ms REAL NOT NULL,
    ms REAL NOT NULL
);

-- The memories that were weighed for a reply, or offered in its place. Only `uses` makes one used.
CREATE TABLE retrieved (
    turn INTEGER NOT NULL REFERENCES explanations (turn) ON DELETE CASCADE,
    list TEXT NOT NULL CHECK (list IN ('considered', 'nearest')),
    rank INTEGER NOT NULL,
    memory INTEGER NOT NULL REFERENCES memories (number) ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    digest BLOB NOT NULL,
    score REAL NOT NULL,
    allowance TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (turn, list, rank)
) WITHOUT ROWID;

CREATE INDEX retrieved_by_memory ON retrieved (memory);
"""


@migrations()
def m002_explanations(db: Database) -> None:
    for statement in _EXPLANATIONS.split(";\n\n"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 2")


# By format, what shows a vault of the one before it as if migrated: temporary tables, or temporary
# views that shadow the tables which changed.
_STAND_INS = {2: _EXPLANATIONS.replace("CREATE TABLE", "CREATE TEMP TABLE")}


def read_as_current(db: Database) -> None:
    """For a vault that cannot be migrated yet. It lasts for this connection, in memory."""
    db.execute("PRAGMA temp_store = MEMORY")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for later in range(version + 1, FORMAT_VERSION + 1):
        db.executescript(_STAND_INS[later])
