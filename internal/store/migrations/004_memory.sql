-- Times are Unix milliseconds. Package memory makes the full-text tables when it
-- first needs them, so that a start does not load the extension.

CREATE TABLE memories (
    position     INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    user_id      TEXT NOT NULL DEFAULT 'owner',
    -- The same for texts that differ only in case, spacing or a full stop.
    fingerprint  BLOB NOT NULL UNIQUE,
    text         TEXT NOT NULL,
    trusted      INTEGER NOT NULL,
    pending      INTEGER NOT NULL,
    labels       INTEGER NOT NULL,
    source       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    turn         TEXT NOT NULL,
    created      INTEGER NOT NULL,
    -- Zero is never.
    expires      INTEGER NOT NULL,
    -- What each edit or promotion replaced, oldest first.
    earlier      TEXT NOT NULL
) STRICT;
CREATE INDEX trusted_memories ON memories (pending, position) WHERE trusted;
CREATE INDEX memories_by_expiry ON memories (expires) WHERE expires > 0;
CREATE INDEX memories_by_turn ON memories (turn);

-- What the judge is shown, and the day on which it was last compared with memory.
CREATE TABLE memory_snapshots (
    user_id TEXT PRIMARY KEY DEFAULT 'owner',
    day     TEXT NOT NULL,
    facts   TEXT NOT NULL
) STRICT;

-- Turns that have ended. A search indexes those that wait, so no turn pays for it.
CREATE TABLE past_turns (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id  TEXT NOT NULL DEFAULT 'owner',
    turn     TEXT NOT NULL UNIQUE,
    waiting  INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX waiting_past_turns ON past_turns (position) WHERE waiting;

INSERT INTO past_turns (turn) SELECT id FROM turns WHERE NOT open ORDER BY rowid;
CREATE TRIGGER turn_ended AFTER UPDATE OF open ON turns
WHEN NOT new.open AND NOT EXISTS (SELECT 1 FROM past_turns WHERE turn = new.id) BEGIN
    INSERT INTO past_turns (turn) VALUES (new.id);
END;
