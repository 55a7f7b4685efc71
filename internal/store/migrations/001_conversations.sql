-- Times are Unix milliseconds.

CREATE TABLE conversations (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL DEFAULT 'owner',
    title      TEXT NOT NULL,
    channel    TEXT NOT NULL,
    labels     INTEGER NOT NULL DEFAULT 0,
    halted     INTEGER NOT NULL DEFAULT 0,
    -- Whether the agent hears answers from sites that are not trusted.
    shared     INTEGER NOT NULL DEFAULT 0,
    -- The summary stands in for the first `summarised` messages, which are kept.
    summary    TEXT NOT NULL DEFAULT '',
    summarised INTEGER NOT NULL DEFAULT 0,
    updated    INTEGER NOT NULL
) STRICT;
CREATE INDEX conversations_by_use ON conversations (updated);

CREATE TABLE messages (
    conversation TEXT NOT NULL,
    position     INTEGER NOT NULL,
    user_id      TEXT NOT NULL DEFAULT 'owner',
    message      TEXT NOT NULL,
    PRIMARY KEY (conversation, position)
) STRICT;

CREATE TABLE turns (
    id           TEXT PRIMARY KEY,
    user_id      TEXT NOT NULL DEFAULT 'owner',
    conversation TEXT NOT NULL,
    open         INTEGER NOT NULL,
    -- The head of the audit log when the turn began.
    audit_seq    INTEGER NOT NULL,
    turn         TEXT NOT NULL,
    -- Where to go on after a restart. An open turn without it was cut by a crash.
    parked       TEXT
) STRICT;
CREATE INDEX turns_by_conversation ON turns (conversation);
CREATE INDEX open_turns ON turns (open) WHERE open;

-- What happened outside a turn, for the next one to pass on.
CREATE TABLE news (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id      TEXT NOT NULL DEFAULT 'owner',
    conversation TEXT NOT NULL,
    news         TEXT NOT NULL
) STRICT;
CREATE INDEX news_by_conversation ON news (conversation);

CREATE TABLE queued_calls (
    id      TEXT PRIMARY KEY,
    user_id TEXT NOT NULL DEFAULT 'owner',
    call    TEXT NOT NULL
) STRICT;

CREATE TABLE grants (
    id      TEXT PRIMARY KEY,
    user_id TEXT NOT NULL DEFAULT 'owner',
    granted TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE TABLE alerts (
    id           TEXT PRIMARY KEY,
    user_id      TEXT NOT NULL DEFAULT 'owner',
    time         INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    conversation TEXT NOT NULL,
    text         TEXT NOT NULL,
    dismissed    INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE usage (
    day      TEXT NOT NULL,
    role     TEXT NOT NULL,
    user_id  TEXT NOT NULL DEFAULT 'owner',
    requests INTEGER NOT NULL,
    input    INTEGER NOT NULL,
    cached   INTEGER NOT NULL,
    output   INTEGER NOT NULL,
    PRIMARY KEY (day, role)
) STRICT, WITHOUT ROWID;

-- The seals that the audit log has been told of, oldest first.
CREATE TABLE seals (
    user_id TEXT NOT NULL DEFAULT 'owner',
    digest  TEXT NOT NULL
) STRICT;
