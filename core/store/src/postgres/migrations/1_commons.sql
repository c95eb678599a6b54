-- A function here that takes an epoch returns NULL if that epoch is fenced off.

CREATE FUNCTION end_lapsed() RETURNS void LANGUAGE sql AS $$
    DELETE FROM nodes WHERE renewed + lease <= clock_timestamp()
$$;

-- Returns the new epoch, or else the names of the nodes that live.
CREATE FUNCTION take_ownership(_receipt bigint[], OUT owning bigint, OUT living text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_all();
    PERFORM end_lapsed();
    SELECT string_agg(name, ', ' ORDER BY epoch) INTO living FROM nodes JOIN cards USING (epoch);
    IF living IS NULL THEN
        UPDATE fleet SET last_epoch = last_epoch + 1, owner = last_epoch + 1 RETURNING owner INTO owning;
    END IF;
    PERFORM sign_receipt(_receipt);
END $$;

-- Returns no row if every slot is taken.
CREATE FUNCTION join_fleet(_receipt bigint[], _ticket bigint, _name text, _card bytea, _seconds float8, _slots integer)
RETURNS SETOF nodes LANGUAGE plpgsql AS $$
DECLARE
    _epoch bigint;
BEGIN
    PERFORM lock_all();
    PERFORM end_lapsed();
    -- Its lease has been running since an answer that was lost.
    UPDATE nodes SET renewed = clock_timestamp() WHERE ticket = _ticket;
    IF NOT FOUND AND (SELECT count(*) FROM nodes) < _slots THEN
        UPDATE fleet SET last_epoch = last_epoch + 1, owner = NULL RETURNING last_epoch INTO _epoch;
        -- Slots go round, so that a dead node's is not used again soon.
        INSERT INTO nodes (epoch, slot, ticket, lease)
        SELECT _epoch, n % _slots, _ticket, make_interval(secs => _seconds)
        FROM generate_series(_epoch, _epoch + _slots - 1) AS n
        WHERE n % _slots NOT IN (SELECT slot FROM nodes) ORDER BY n LIMIT 1;
        INSERT INTO cards (epoch, name, card) VALUES (_epoch, _name, _card);
    END IF;
    PERFORM sign_receipt(_receipt);
    RETURN QUERY SELECT * FROM nodes WHERE ticket = _ticket;
END $$;

CREATE FUNCTION leave_fleet(_epoch bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_all();
    DELETE FROM nodes WHERE epoch = _epoch;
    DELETE FROM cards WHERE epoch = _epoch;
    DELETE FROM locks WHERE holder = _epoch;
END $$;

CREATE FUNCTION publish(_receipt bigint[], _epoch bigint, _name text, _card bytea, _report bytea)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF NOT passes_fence(_epoch) THEN
        RETURN NULL;
    END IF;
    UPDATE cards SET name = _name, card = _card, card_version = DEFAULT WHERE epoch = _epoch AND card <> _card;
    UPDATE cards SET report = _report, report_version = DEFAULT WHERE epoch = _epoch AND report <> _report;
    PERFORM sign_receipt(_receipt);
    RETURN true;
END $$;

CREATE FUNCTION take_bots(_receipt bigint[], _epoch bigint, _bots text[], _logins text[])
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    _offer record;
    _has_taken boolean := false;
BEGIN
    PERFORM lock_all();
    IF NOT passes_fence(_epoch) THEN
        RETURN NULL;
    END IF;
    PERFORM end_lapsed();
    FOR _offer IN SELECT * FROM unnest(_bots, _logins) AS offer (bot, login) LOOP
        -- A holder may change its own bot's login.
        CONTINUE WHEN EXISTS (SELECT FROM leases JOIN nodes ON epoch = holder WHERE login = _offer.login)
            OR EXISTS (SELECT FROM leases JOIN nodes ON epoch = holder WHERE bot = _offer.bot AND holder <> _epoch);
        DELETE FROM leases WHERE bot = _offer.bot;
        DELETE FROM leases WHERE login = _offer.login;
        INSERT INTO leases SELECT _offer.bot, _offer.login, epoch, name FROM cards WHERE epoch = _epoch;
        _has_taken := true;
    END LOOP;
    UPDATE fleet SET leases_version = DEFAULT WHERE _has_taken;
    PERFORM sign_receipt(_receipt);
    RETURN ARRAY(
        SELECT bot FROM unnest(_bots, _logins) WITH ORDINALITY AS offer (bot, login, n) JOIN leases USING (bot, login)
        WHERE holder = _epoch ORDER BY n
    );
END $$;

CREATE FUNCTION release_bots(_receipt bigint[], _epoch bigint, _bots text[]) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_all();
    IF NOT passes_fence(_epoch) THEN
        RETURN NULL;
    END IF;
    DELETE FROM leases WHERE bot = ANY (_bots) AND holder = _epoch;
    IF FOUND THEN
        UPDATE fleet SET leases_version = DEFAULT;
    END IF;
    PERFORM sign_receipt(_receipt);
    RETURN true;
END $$;

CREATE FUNCTION try_lock(_receipt bigint[], _epoch bigint, _name bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    _holder bigint := (SELECT holder FROM locks WHERE name = _name AND holder <> _epoch);
BEGIN
    IF _holder IS NOT NULL
        AND NOT EXISTS (SELECT FROM nodes WHERE epoch = _holder AND renewed + lease > clock_timestamp())
    THEN
        PERFORM lock_all();
        IF NOT lives(_holder) THEN
            DELETE FROM locks WHERE holder = _holder;
        END IF;
    END IF;
    IF NOT passes_fence(_epoch) THEN
        RETURN NULL;
    END IF;
    INSERT INTO locks VALUES (_name, _epoch) ON CONFLICT DO NOTHING;
    IF NOT EXISTS (SELECT FROM locks WHERE name = _name AND holder = _epoch) THEN
        RETURN false;
    END IF;
    PERFORM sign_receipt(_receipt);
    RETURN true;
END $$;

CREATE FUNCTION unlock(_receipt bigint[], _epoch bigint, _name bytea) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF NOT passes_fence(_epoch) THEN
        RETURN NULL;
    END IF;
    DELETE FROM locks WHERE name = _name AND holder = _epoch;
    PERFORM sign_receipt(_receipt);
    RETURN true;
END $$;

CREATE FUNCTION listen_as(_epoch bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    _channel text := (SELECT mail_channel FROM fleet);
BEGIN
    EXECUTE format('LISTEN %I', _channel);
    EXECUTE format('LISTEN %I', _channel || '_' || _epoch);
END $$;

-- A long letter's id is added to the notification.
CREATE FUNCTION post(_epoch bigint, _to bigint, _payload text, _long bytea) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF NOT passes_fence(_epoch) THEN
        RETURN NULL;
    END IF;
    IF _long IS NOT NULL THEN
        INSERT INTO letters (body) VALUES (_long) RETURNING _payload || id INTO _payload;
    END IF;
    PERFORM pg_notify(concat_ws('_', mail_channel, _to), _payload) FROM fleet;
    RETURN true;
END $$;

-- A dead node's leases stay, since they tell whose each bot was.
CREATE FUNCTION tidy() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM letters WHERE sent < now() - interval '1 minute';
    DELETE FROM shelf_changes WHERE made < now() - interval '30 minutes';
    IF EXISTS (SELECT FROM cards WHERE epoch NOT IN (SELECT epoch FROM nodes WHERE renewed + lease > now()))
        OR EXISTS (SELECT FROM receipts WHERE used < now() - interval '1 day')
    THEN
        PERFORM lock_all();
        PERFORM end_lapsed();
        DELETE FROM cards WHERE epoch NOT IN (SELECT epoch FROM nodes);
        DELETE FROM locks WHERE holder NOT IN (SELECT epoch FROM nodes);
        WITH unused AS (DELETE FROM receipts WHERE used < now() - interval '1 day' RETURNING messages)
        UPDATE fleet SET messages = messages + (SELECT coalesce(sum(messages), 0) FROM unused);
    END IF;
END $$;
