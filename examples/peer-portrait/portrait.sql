CREATE TABLE peer_portrait (
    telephone TEXT,
    peer TEXT,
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
    last7_days INTEGER,
    PRIMARY KEY (telephone, peer)
) WITHOUT ROWID;

WITH marked AS (
    SELECT
        *,
        seconds >= :effective_seconds AS effective,
        day >= :last7_from AND day < :as_of AS in_last7
    FROM pair_days
),

ranked AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY telephone, peer, effective ORDER BY day DESC) AS by_age,
        row_number() OVER (PARTITION BY telephone, peer ORDER BY seconds DESC, day ASC) AS by_length
    FROM marked
)

INSERT INTO peer_portrait
SELECT
    telephone,
    peer,
    sum(seconds),
    count(*),
    coalesce(sum(seconds) FILTER (WHERE effective), 0),
    count(*) FILTER (WHERE effective),
    avg(seconds) FILTER (WHERE effective),
    min(day),
    max(day),
    max(day) FILTER (WHERE effective AND by_age = 1),
    max(seconds) FILTER (WHERE effective AND by_age = 1),
    max(day) FILTER (WHERE effective AND by_age = 2),
    max(seconds) FILTER (WHERE effective AND by_age = 2),
    max(day) FILTER (WHERE effective AND by_length = 1),
    max(seconds) FILTER (WHERE effective),
    coalesce(sum(seconds) FILTER (WHERE effective AND in_last7), 0),
    count(*) FILTER (WHERE effective AND in_last7)
FROM ranked
GROUP BY telephone, peer;
