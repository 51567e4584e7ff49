-- Each number's habits, from its total for each day.

CREATE TABLE portrait (
    telephone TEXT PRIMARY KEY,
    total_seconds INTEGER,
    active_days INTEGER,
    effective_seconds INTEGER,
    effective_days INTEGER,
    average_effective_seconds REAL,
    first_day TEXT,
    newest_day TEXT,
    last_effective_day TEXT,
    last_effective_seconds INTEGER,
    previous_effective_day TEXT,
    previous_effective_seconds INTEGER,
    max_day TEXT,
    max_day_seconds INTEGER,
    last7_seconds INTEGER,
    last7_days INTEGER
) WITHOUT ROWID;

CREATE TEMP TABLE summary (
    telephone TEXT PRIMARY KEY,
    total_seconds INTEGER,
    active_days INTEGER,
    effective_seconds INTEGER,
    effective_days INTEGER,
    first_day TEXT,
    newest_day TEXT,
    last_day TEXT,
    max_seconds INTEGER,
    last7_seconds INTEGER,
    last7_days INTEGER
) WITHOUT ROWID;

INSERT INTO summary
SELECT
    telephone,
    sum(seconds),
    count(*),
    coalesce(sum(seconds) FILTER (WHERE seconds >= :effective_seconds), 0),
    count(*) FILTER (WHERE seconds >= :effective_seconds),
    min(day),
    max(day),
    max(day) FILTER (WHERE seconds >= :effective_seconds),
    max(seconds) FILTER (WHERE seconds >= :effective_seconds),
    coalesce(sum(seconds) FILTER (WHERE day >= :last7_from AND day < :as_of AND seconds >= :effective_seconds), 0),
    count(*) FILTER (WHERE day >= :last7_from AND day < :as_of AND seconds >= :effective_seconds)
FROM daily
GROUP BY telephone;

-- These days can be found only once the summary is known.
WITH marks AS (
    SELECT
        s.telephone,
        max(d.day) FILTER (WHERE d.day < s.last_day AND d.seconds >= :effective_seconds) AS previous_day,
        min(d.day) FILTER (WHERE d.seconds = s.max_seconds) AS max_day
    FROM summary AS s
    CROSS JOIN daily AS d ON s.telephone = d.telephone
    GROUP BY s.telephone
)

INSERT INTO portrait
SELECT
    s.telephone,
    s.total_seconds,
    s.active_days,
    s.effective_seconds,
    s.effective_days,
    CAST(s.effective_seconds AS DOUBLE) / nullif(s.effective_days, 0),
    s.first_day,
    s.newest_day,
    s.last_day,
    l.seconds,
    m.previous_day,
    p.seconds,
    m.max_day,
    s.max_seconds,
    s.last7_seconds,
    s.last7_days
FROM marks AS m
CROSS JOIN summary AS s ON m.telephone = s.telephone
LEFT JOIN daily AS l
    ON s.telephone = l.telephone AND substr(s.last_day, 1, 7) = l.month AND s.last_day = l.day
LEFT JOIN daily AS p
    ON s.telephone = p.telephone AND substr(m.previous_day, 1, 7) = p.month AND m.previous_day = p.day;
