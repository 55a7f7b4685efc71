CREATE TABLE contacts (
	id TEXT PRIMARY KEY,
	user_id TEXT NOT NULL DEFAULT 'owner',
	name TEXT NOT NULL, -- folded, as is words
	words TEXT NOT NULL,
	profile TEXT NOT NULL,
	trust TEXT NOT NULL,
	card TEXT UNIQUE -- the digest of the vCard that it came from
);
CREATE INDEX contacts_by_name ON contacts (name);

CREATE TABLE contact_addresses (
	address TEXT PRIMARY KEY,
	user_id TEXT NOT NULL DEFAULT 'owner',
	contact TEXT NOT NULL
);
CREATE INDEX contact_addresses_by_contact ON contact_addresses (contact);

CREATE TABLE contact_exchanges (
	id INTEGER PRIMARY KEY,
	user_id TEXT NOT NULL DEFAULT 'owner',
	contact TEXT NOT NULL,
	noted INTEGER NOT NULL,
	summary TEXT NOT NULL
);
CREATE INDEX contact_exchanges_by_contact ON contact_exchanges (contact);

-- The mails that have had their one reply without a question.
CREATE TABLE mail_answered (
	mail TEXT PRIMARY KEY,
	user_id TEXT NOT NULL DEFAULT 'owner'
);

CREATE TABLE mail_cursors (
	account TEXT PRIMARY KEY,
	user_id TEXT NOT NULL DEFAULT 'owner',
	since INTEGER NOT NULL, -- when the watch that it belongs to was turned on
	validity INTEGER NOT NULL,
	uid INTEGER NOT NULL
);

CREATE TABLE mail_arrivals (
	turn TEXT PRIMARY KEY,
	user_id TEXT NOT NULL DEFAULT 'owner',
	mail TEXT NOT NULL,
	identity TEXT UNIQUE, -- NULL unless it was admitted
	sender TEXT NOT NULL,
	subject TEXT NOT NULL,
	received INTEGER NOT NULL,
	state TEXT NOT NULL,
	reason TEXT NOT NULL DEFAULT '',
	started INTEGER NOT NULL DEFAULT 0,
	failures INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX mail_arrivals_by_state ON mail_arrivals (state);
