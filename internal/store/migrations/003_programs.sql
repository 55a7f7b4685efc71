-- A program is named by the fingerprint of its key.

CREATE TABLE program_conversations (
    conversation TEXT PRIMARY KEY,
    user_id      TEXT NOT NULL DEFAULT 'owner',
    program      TEXT NOT NULL
) STRICT;

-- Tools that wait for the owner. Only the sealed registry makes one callable.
CREATE TABLE offered_tools (
    hash    TEXT PRIMARY KEY,
    user_id TEXT NOT NULL DEFAULT 'owner',
    program TEXT NOT NULL,
    app     TEXT NOT NULL,
    tool    TEXT NOT NULL
) STRICT;
