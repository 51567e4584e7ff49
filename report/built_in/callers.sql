-- Who calls most, and how many tries it takes to get through.

CREATE TEMP TABLE callers AS
SELECT
    caller,
    count(*) AS calls,
    sum(duration) AS seconds,
    min(time) FILTER (WHERE duration >= :target_seconds) AS first_success
FROM calls
WHERE caller <> 'anonymous'
GROUP BY caller;

CREATE TABLE top_callers (
    caller_rank INTEGER PRIMARY KEY,
    telephone TEXT,
    calls INTEGER,
    seconds INTEGER
);

-- Of two numbers, the shorter is the smaller.
INSERT INTO top_callers
SELECT row_number() OVER (ORDER BY seconds DESC, length(caller) ASC, caller ASC), caller, calls, seconds
FROM (
    SELECT * FROM callers ORDER BY seconds DESC, length(caller) ASC, caller ASC LIMIT :top_callers
);

CREATE TABLE session_steps (steps INTEGER, subscribers INTEGER);

-- Only the calls up to a number's first success are sorted. Its session began at the last long gap.
WITH tries AS (
    SELECT
        c.caller,
        c.duration,
        row_number() OVER in_order AS place,
        unixepoch(c.time) - lag(unixepoch(c.time)) OVER in_order AS gap
    FROM callers AS s
    CROSS JOIN calls AS c ON s.caller = c.caller AND s.first_success >= c.time
    WINDOW in_order AS (PARTITION BY c.caller ORDER BY c.time, c.callee, c.duration)
),

counted AS (
    SELECT
        min(place) FILTER (WHERE duration >= :target_seconds)
        - max(place) FILTER (WHERE gap IS NULL OR gap > :session_gap_seconds) AS steps
    FROM tries
    GROUP BY caller
    UNION ALL
    SELECT NULL AS steps FROM callers WHERE first_success IS NULL
)

INSERT INTO session_steps
SELECT steps, count(*) FROM counted GROUP BY steps;
