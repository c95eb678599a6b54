-- Every statement here runs with the fleet's schema as its search path.

-- A version is a random number that is new at each write, so the XOR of a range's versions identifies its contents.
CREATE TABLE records (key bytea PRIMARY KEY, value bytea NOT NULL, version bigint NOT NULL);

-- One row, which changes only under lock_all().
CREATE TABLE fleet (
    format integer NOT NULL,
    last_epoch bigint NOT NULL DEFAULT 0,
    -- The epoch of a command that works alone.
    owner bigint,
    -- With the sum of receipts.messages, the number of message records.
    messages bigint NOT NULL DEFAULT 0,
    leases_version uuid NOT NULL DEFAULT gen_random_uuid(),
    -- Any role may LISTEN to a channel whose name it knows.
    mail_channel text NOT NULL DEFAULT 'greenroom_' || replace(gen_random_uuid()::text, '-', '')
);
INSERT INTO fleet (format) VALUES (2);

-- A lease has ended for good once its row is gone. Renewing and deleting both lock the row, so only one of them wins.
-- Nothing else locks it, which is why the cards are apart.
CREATE TABLE nodes (
    epoch bigint PRIMARY KEY,
    slot integer NOT NULL UNIQUE,
    -- By which a join that is sent again finds its epoch.
    ticket bigint NOT NULL,
    lease interval NOT NULL,
    joined timestamptz NOT NULL DEFAULT clock_timestamp(),
    renewed timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE cards (
    epoch bigint PRIMARY KEY,
    name text NOT NULL,
    card bytea NOT NULL,
    card_version uuid NOT NULL DEFAULT gen_random_uuid(),
    report bytea NOT NULL DEFAULT '{}',
    report_version uuid NOT NULL DEFAULT gen_random_uuid()
);

CREATE TABLE leases (bot text PRIMARY KEY, login text NOT NULL UNIQUE, holder bigint NOT NULL, node text NOT NULL);

CREATE TABLE locks (name bytea PRIMARY KEY, holder bigint NOT NULL);

-- The last call that took effect on each line, which is a worker's succession of connections.
CREATE TABLE receipts (
    line bigint PRIMARY KEY,
    connection bigint NOT NULL,
    call bigint NOT NULL DEFAULT 0,
    -- How many more message records it has added than removed.
    messages bigint NOT NULL DEFAULT 0,
    used timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- No keys: a restore.
CREATE TABLE shelf_changes (
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    epoch bigint NOT NULL,
    keys bytea[],
    made timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON shelf_changes (xid);
CREATE INDEX ON shelf_changes (made);

-- Those too long for a notification.
CREATE UNLOGGED TABLE letters (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    body bytea NOT NULL,
    sent timestamptz NOT NULL DEFAULT clock_timestamp()
);
