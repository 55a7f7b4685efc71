-- The judge's verdicts, by a hash of everything that they depend on.
CREATE TABLE judge_verdicts (
	key         BLOB PRIMARY KEY,
	user_id     TEXT NOT NULL DEFAULT 'owner',
	verdict     TEXT NOT NULL,
	explanation TEXT NOT NULL,
	confidence  TEXT NOT NULL,
	expires     INTEGER NOT NULL -- Unix seconds
) STRICT, WITHOUT ROWID;
CREATE INDEX judge_verdicts_by_expiry ON judge_verdicts (expires);

-- One row for each recent malformed reply.
CREATE TABLE judge_failures (
	user_id      TEXT NOT NULL DEFAULT 'owner',
	conversation TEXT NOT NULL,
	expires      INTEGER NOT NULL -- Unix seconds
) STRICT;
