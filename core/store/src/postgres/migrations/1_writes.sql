-- Advisory locks are numbered within this. 0 is all records, 1 a restore, 2 exports, 3 a migration, and the rest are
-- groups of keys.
CREATE FUNCTION lock_space() RETURNS integer LANGUAGE sql STABLE AS $$ SELECT hashtext(current_schema()::text) $$;

-- Every write holds lock 0 from before its fence check until it has committed. So whoever gets it here sees all writes
-- that passed, and no more can pass until it is done.
CREATE FUNCTION lock_all() RETURNS void LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock(lock_space(), 0) $$;

CREATE FUNCTION lives(_epoch bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM nodes WHERE epoch = _epoch AND renewed + lease > clock_timestamp()) THEN
        RETURN true;
    END IF;
    -- This waits for a renewal that is under way, so that a "no" is final.
    DELETE FROM nodes WHERE epoch = _epoch AND renewed + lease <= clock_timestamp();
    RETURN EXISTS (SELECT FROM nodes WHERE epoch = _epoch);
END $$;

-- The fence. With a bot, the epoch must hold it, or else it must be free and `_may_be_free`.
CREATE FUNCTION passes_fence(_epoch bigint, _bot text DEFAULT NULL, _may_be_free boolean DEFAULT false)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    _holder bigint;
BEGIN
    IF NOT lives(_epoch) THEN
        RETURN EXISTS (SELECT FROM fleet WHERE owner = _epoch);
    ELSIF _bot IS NULL THEN
        RETURN true;
    END IF;
    SELECT holder INTO _holder FROM leases WHERE bot = _bot;
    IF _holder = _epoch THEN
        RETURN true;
    END IF;
    RETURN _may_be_free AND NOT lives(_holder);
END $$;

-- Records that a call took effect. It undoes a call from a connection that its line has given up.
CREATE FUNCTION sign_receipt(_receipt bigint[], _messages bigint DEFAULT 0) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE receipts SET call = _receipt[3], messages = messages + _messages, used = clock_timestamp()
    WHERE line = _receipt[1] AND connection = _receipt[2];
    IF NOT FOUND THEN
        RAISE serialization_failure USING MESSAGE = 'the connection has been replaced';
    END IF;
END $$;

-- Applies an operation's writes if all that it read is still so. Otherwise it returns the place of each read that is
-- stale, from 1, or the place 0 if the writer is fenced off. A read with no end is of one key.
CREATE FUNCTION conclude(
    _epoch bigint, _bot text, _may_be_free boolean,
    _starts bytea[], _ends bytea[], _digests bigint[],
    _receipt bigint[], _locks integer[], _exclusive boolean[],
    _keys bytea[], _values bytea[], _versions bigint[], _removed bytea[], _shelved bytea[]
) RETURNS TABLE (place bigint, fresh_version bigint, fresh_value bytea) LANGUAGE plpgsql AS $$
DECLARE
    _messages bigint;
BEGIN
    PERFORM CASE WHEN is_exclusive THEN pg_advisory_xact_lock(lock_space(), id)
                 ELSE pg_advisory_xact_lock_shared(lock_space(), id) END
    FROM unnest(_locks, _exclusive) AS wanted (id, is_exclusive);

    IF _epoch IS NOT NULL AND NOT passes_fence(_epoch, _bot, _may_be_free) THEN
        place := 0;
        RETURN NEXT;
        RETURN;
    END IF;

    -- The answer stays small enough for a socket's buffer, or a frozen client would keep the locks held.
    RETURN QUERY
    SELECT n, digest, CASE WHEN sum(octet_length(value)) OVER (ORDER BY n) <= 32768 THEN value END
    FROM (
        SELECT seen.n, present.digest, (SELECT value FROM records WHERE seen.until IS NULL AND key = seen.start)
        FROM unnest(_starts, _ends, _digests) WITH ORDINALITY AS seen (start, until, digest, n),
        LATERAL (
            SELECT coalesce(bit_xor(version), 0) AS digest FROM records
            WHERE key >= seen.start AND key < coalesce(seen.until, seen.start || decode('00', 'hex'))
        ) AS present
        WHERE present.digest <> seen.digest
    ) AS stale;
    IF FOUND OR _receipt IS NULL THEN
        RETURN;
    END IF;

    WITH removed AS (
        DELETE FROM records WHERE key = ANY (_removed) RETURNING key, -1 AS more
    ), put AS (
        INSERT INTO records SELECT * FROM unnest(_keys, _values, _versions)
        ON CONFLICT (key) DO UPDATE SET value = excluded.value, version = excluded.version
        RETURNING key, (xmax = 0)::integer AS more
    )
    SELECT coalesce(sum(more), 0) INTO _messages
    FROM (TABLE removed UNION ALL TABLE put) AS written WHERE get_byte(key, 0) = ascii('m');
    IF cardinality(_shelved) > 0 THEN
        INSERT INTO shelf_changes (epoch, keys) VALUES (_epoch, _shelved);
    END IF;
    PERFORM sign_receipt(_receipt, _messages);
END $$;

-- Makes the table `spare` the records. The caller has lock_all().
CREATE FUNCTION swap_in_spare(_receipt bigint[], _epoch bigint, _messages bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE records;
    ALTER TABLE spare RENAME TO records;
    UPDATE fleet SET messages = _messages - (SELECT coalesce(sum(messages), 0) FROM receipts);
    INSERT INTO shelf_changes (epoch) VALUES (_epoch);
    PERFORM sign_receipt(_receipt);
END $$;
