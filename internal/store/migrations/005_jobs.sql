-- Times are Unix milliseconds.

CREATE TABLE jobs (
    name     TEXT PRIMARY KEY,
    user_id  TEXT NOT NULL DEFAULT 'owner',
    -- Never changed: a job is only added and removed.
    job      TEXT NOT NULL,
    -- The first slot that is not on record. It only moves forward.
    next     INTEGER NOT NULL,
    -- The runs that have failed since the last good one.
    failures INTEGER NOT NULL DEFAULT 0,
    -- Why the job is paused, if it is.
    paused   TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE job_runs (
    id      TEXT PRIMARY KEY,
    user_id TEXT NOT NULL DEFAULT 'owner',
    job     TEXT NOT NULL,
    -- Whether it has yet to end, or the owner to hear of it.
    open    INTEGER NOT NULL,
    run     TEXT NOT NULL
) STRICT;
CREATE INDEX job_runs_by_job ON job_runs (job);
CREATE INDEX open_job_runs ON job_runs (open) WHERE open;

CREATE TABLE reminders (
    id      TEXT PRIMARY KEY,
    user_id TEXT NOT NULL DEFAULT 'owner',
    due     INTEGER NOT NULL,
    channel TEXT NOT NULL,
    text    TEXT NOT NULL
) STRICT;
