-- Times are Unix milliseconds.

CREATE TABLE channel_pairings (
    channel      TEXT PRIMARY KEY,
    user_id      TEXT NOT NULL DEFAULT 'owner',
    -- The messenger's immutable id of the owner. Empty admits nobody.
    sender       TEXT NOT NULL DEFAULT '',
    -- Where replies go, and the name that the sender showed, which decides nothing.
    chat         TEXT NOT NULL DEFAULT '',
    name         TEXT NOT NULL DEFAULT '',
    -- When the code and the latest message were sent, by the messenger's clock.
    paired       INTEGER NOT NULL DEFAULT 0,
    heard        INTEGER NOT NULL DEFAULT 0,
    conversation TEXT NOT NULL DEFAULT '',
    -- The reply of the last job that the owner was sent, until the agent has seen it too.
    briefing     TEXT NOT NULL DEFAULT '',
    code         TEXT NOT NULL DEFAULT '',
    code_expires INTEGER NOT NULL DEFAULT 0,
    tries_left   INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A handled message keeps its id and loses its content, so that a repeat is known.
CREATE TABLE channel_inbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id  TEXT NOT NULL DEFAULT 'owner',
    channel  TEXT NOT NULL,
    id       TEXT NOT NULL,
    received INTEGER NOT NULL,
    -- An urgent message does not wait for the turns before it.
    urgent   INTEGER NOT NULL,
    turn     TEXT NOT NULL,
    message  TEXT,
    UNIQUE (channel, id)
) STRICT;
CREATE INDEX channel_inbox_waiting ON channel_inbox (channel, position) WHERE message IS NOT NULL;

-- A sent message keeps its id in the same way.
CREATE TABLE channel_outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id  TEXT NOT NULL DEFAULT 'owner',
    channel  TEXT NOT NULL,
    id       TEXT NOT NULL,
    part     INTEGER NOT NULL,
    queued   INTEGER NOT NULL,
    -- Set while nobody knows whether a send arrived.
    in_doubt INTEGER NOT NULL DEFAULT 0,
    message  TEXT,
    UNIQUE (id, part)
) STRICT;
CREATE INDEX channel_outbox_waiting ON channel_outbox (channel, position) WHERE message IS NOT NULL;

CREATE TABLE channel_buttons (
    id       TEXT PRIMARY KEY,
    user_id  TEXT NOT NULL DEFAULT 'owner',
    channel  TEXT NOT NULL,
    sender   TEXT NOT NULL,
    -- The id of the approval.
    card     TEXT NOT NULL,
    answer   TEXT NOT NULL,
    expires  INTEGER NOT NULL
) STRICT;
