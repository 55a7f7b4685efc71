-- What programs need to take their undoable calls back.
CREATE TABLE program_undo (
    id      TEXT PRIMARY KEY,
    user_id TEXT NOT NULL DEFAULT 'owner',
    turn    TEXT NOT NULL,
    kept    TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE INDEX program_undo_by_expiry ON program_undo (expires);
