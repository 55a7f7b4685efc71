-- What the ids of listed events, and of changes that can be undone, stand for.
CREATE TABLE calendar_ids (
    id      TEXT PRIMARY KEY,
    user_id TEXT NOT NULL DEFAULT 'owner',
    record  TEXT NOT NULL,
    issued  INTEGER NOT NULL
) STRICT;

CREATE INDEX calendar_ids_by_age ON calendar_ids (issued);
