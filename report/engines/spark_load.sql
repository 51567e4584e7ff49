-- The tables that every step sees on Spark. The job gives `sightings`: a row for each record in
-- each row of the table, so most records come twice. The engine gives `contacts` and `erased`.

CREATE TABLE calls AS
WITH inside AS (
    SELECT * FROM sightings WHERE time BETWEEN :from_time AND :to_time
),

-- A call without further fields is one record, and is the same as any other record of that call.
gathered AS (
    SELECT caller, time, callee, duration, collect_set(fields) AS all_fields
    FROM inside
    GROUP BY caller, time, callee, duration
),

-- A rule's hash has four digits before those of SHA-256. It is empty for a rule on all numbers.
numbers AS (
    SELECT substr(hash, 5) AS digest, from_time, to_time FROM erased WHERE hash <> ''
)

SELECT caller, time, callee, duration, coalesce(one_record, '{}') AS fields
FROM (
    SELECT g.*
    FROM gathered AS g
    LEFT ANTI JOIN erased AS e ON e.hash = '' AND g.time BETWEEN e.from_time AND e.to_time
    LEFT ANTI JOIN numbers AS a
        ON a.digest = left(sha2(g.caller, 256), 32) AND g.time BETWEEN a.from_time AND a.to_time
    LEFT ANTI JOIN numbers AS b
        ON b.digest = left(sha2(g.callee, 256), 32) AND g.time BETWEEN b.from_time AND b.to_time
)
LATERAL VIEW OUTER explode(all_fields) AS one_record;

DROP TABLE erased;

CREATE TEMP VIEW both_sides AS
SELECT caller AS telephone, callee AS peer, time, duration FROM calls
UNION ALL
SELECT callee AS telephone, caller AS peer, time, duration FROM calls WHERE caller <> callee;

CREATE TABLE daily AS
SELECT telephone, left(day, 7) AS month, day, count(*) AS calls, sum(duration) AS seconds
FROM (SELECT *, left(time, 10) AS day FROM both_sides)
GROUP BY telephone, day;

CREATE TABLE peers AS
SELECT
    telephone,
    bigint(row_number() OVER (
        PARTITION BY telephone ORDER BY sum(duration) DESC, octet_length(peer) ASC, peer ASC
    )) AS peer_rank,
    peer,
    count(*) AS calls,
    sum(duration) AS seconds
FROM both_sides
WHERE peer <> 'anonymous'
GROUP BY telephone, peer;

CREATE TABLE days (day TEXT PRIMARY KEY, calls INTEGER, seconds INTEGER) WITHOUT ROWID;

INSERT INTO days SELECT left(time, 10), count(*), sum(duration) FROM calls GROUP BY 1;

CREATE TABLE buckets (bucket INTEGER PRIMARY KEY, row_count INTEGER);

INSERT INTO buckets
SELECT id, coalesce(row_count, 0)
FROM (SELECT explode(sequence(0, :buckets - 1)) AS id)
LEFT JOIN (
    SELECT
        (int(right('0' || regexp_replace(owner, '[^0-9]', ''), 4)) ^ int(replace(left(time, 7), '-')))
        % :buckets AS id,
        count(*) AS row_count
    FROM (SELECT DISTINCT caller, time, callee, duration FROM calls)
    LATERAL VIEW explode(array(caller, callee)) AS owner
    GROUP BY 1
) USING (id);

-- A window over all numbers would run in one task. So each range of them is counted by itself:
-- the high bits of `place` are the range, and the low 33 are the place in it.
CREATE TEMP TABLE placed AS
SELECT telephone, monotonically_increasing_id() AS place
FROM (SELECT DISTINCT telephone FROM daily ORDER BY telephone);

CREATE TABLE number_ids AS
SELECT place - first_place + earlier + 1 AS id, telephone
FROM placed
INNER JOIN (
    SELECT
        shiftright(place, 33) AS part,
        min(place) AS first_place,
        sum(count(*)) OVER (ORDER BY min(place)) - count(*) AS earlier
    FROM placed
    GROUP BY 1
) ON shiftright(place, 33) = part;
