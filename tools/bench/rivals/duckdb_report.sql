-- The report's tables in DuckDB, from exported CSV. It builds no keys or indexes.
SET preserve_insertion_order = false;

CREATE TEMP TABLE calls AS FROM read_csv('calls.csv', header = true,
    columns = {'caller': 'TEXT', 'callee': 'TEXT', 'time': 'TIMESTAMP', 'duration': 'INTEGER'});

CREATE TEMP VIEW both_views AS
SELECT caller AS telephone, callee AS peer, time, duration FROM calls
UNION ALL
SELECT callee, caller, time, duration FROM calls WHERE caller <> callee;

CREATE TEMP TABLE daily AS
SELECT telephone, time::DATE AS day, count(*) AS calls, sum(duration)::BIGINT AS seconds
FROM both_views GROUP BY ALL;

CREATE TABLE tb_contacts AS
SELECT row_number() OVER () AS id, telephone, '' AS name FROM (SELECT DISTINCT telephone FROM daily);

CREATE TABLE tb_dimension_date AS
SELECT row_number() OVER () AS id, year, coalesce(month, -1) AS month, coalesce(day, -1) AS day
FROM (SELECT DISTINCT year(day) AS year, month(day) AS month, day(day) AS day FROM daily)
GROUP BY year, ROLLUP (month, day);

CREATE TABLE tb_call AS
SELECT d.id || '_' || c.id AS id_date_contact, d.id AS id_date_dimension, c.id AS id_contact,
    calls AS call_sum, seconds AS call_duration_sum
FROM (
    SELECT telephone, year(day) AS year, month(day) AS month, day(day) AS day, calls, seconds FROM daily
    UNION ALL
    SELECT telephone, year(day), month(day), -1, sum(calls)::BIGINT, sum(seconds)::BIGINT FROM daily GROUP BY 1, 2, 3
    UNION ALL
    SELECT telephone, year(day), -1, -1, sum(calls)::BIGINT, sum(seconds)::BIGINT FROM daily GROUP BY 1, 2
) JOIN tb_contacts AS c USING (telephone) JOIN tb_dimension_date AS d USING (year, month, day);

CREATE TABLE tb_intimacy AS
SELECT row_number() OVER () AS id, intimacy_rank, a.id AS id_contact1, b.id AS id_contact2, call_count,
    call_duration_count
FROM (
    SELECT telephone, peer, count(*) AS call_count, sum(duration)::BIGINT AS call_duration_count,
        row_number() OVER (PARTITION BY telephone ORDER BY sum(duration) DESC, peer) AS intimacy_rank
    FROM both_views GROUP BY telephone, peer QUALIFY intimacy_rank <= 10
) AS p JOIN tb_contacts AS a ON a.telephone = p.telephone JOIN tb_contacts AS b ON b.telephone = p.peer;

CREATE TABLE portrait AS
SELECT * EXCLUDE (days, totals), days[1] AS last_effective_day, totals[1] AS last_effective_seconds,
    days[2] AS previous_effective_day, totals[2] AS previous_effective_seconds
FROM (
    SELECT telephone, sum(seconds) AS total_seconds, count(*) AS active_days,
        coalesce(sum(seconds) FILTER (effective), 0) AS effective_seconds,
        count(*) FILTER (effective) AS effective_days,
        avg(seconds) FILTER (effective) AS average_effective_seconds,
        min(day) AS first_day, max(day) AS newest_day,
        max(day, 2) FILTER (effective) AS days, arg_max(seconds, day, 2) FILTER (effective) AS totals,
        arg_max(day, seconds * 100000 - (day - DATE '1970-01-01')) FILTER (effective) AS max_day,
        max(seconds) FILTER (effective) AS max_day_seconds,
        coalesce(sum(seconds) FILTER (effective AND recent), 0) AS last7_seconds,
        count(*) FILTER (effective AND recent) AS last7_days
    FROM (SELECT *, seconds >= 5 AS effective, DATE :as_of - day BETWEEN 1 AND 7 AS recent FROM daily)
    GROUP BY telephone
);

CREATE TABLE portrait_week AS
SELECT telephone, strftime(date_trunc('week', day), '%G-W%V') AS period, sum(seconds)::BIGINT AS effective_seconds,
    count(*) AS effective_days, avg(seconds) AS average_effective_seconds, min(day) AS first_day,
    max(day) AS newest_day
FROM daily WHERE seconds >= 5 GROUP BY telephone, date_trunc('week', day);

CREATE TABLE portrait_month AS
SELECT telephone, strftime(date_trunc('month', day), '%Y-%m') AS period, sum(seconds)::BIGINT AS effective_seconds,
    count(*) AS effective_days, avg(seconds) AS average_effective_seconds, min(day) AS first_day,
    max(day) AS newest_day
FROM daily WHERE seconds >= 5 GROUP BY telephone, date_trunc('month', day);

CREATE TABLE top_callers AS
SELECT row_number() OVER (ORDER BY seconds DESC, telephone) AS caller_rank, *
FROM (
    SELECT caller AS telephone, count(*) AS calls, sum(duration) AS seconds
    FROM calls GROUP BY caller ORDER BY seconds DESC, telephone LIMIT 100
);

CREATE TEMP TABLE first_target AS
SELECT caller, min(time) FILTER (WHERE duration >= 5) AS target_time FROM calls GROUP BY caller;
CREATE UNIQUE INDEX by_caller ON first_target (caller);

CREATE TABLE session_steps AS
WITH early AS MATERIALIZED (
    SELECT
        caller, duration,
        row_number() OVER in_order AS place,
        epoch(time) - lag(epoch(time)) OVER in_order AS gap
    FROM calls JOIN first_target USING (caller)
    WHERE time <= target_time
    WINDOW in_order AS (PARTITION BY caller ORDER BY time, callee, duration)
), target AS (
    SELECT caller, min(place) AS target_place FROM early WHERE duration >= 5 GROUP BY caller
), counted AS (
    SELECT min(target_place - place) AS steps
    FROM early JOIN target USING (caller)
    WHERE place <= target_place AND coalesce(gap > 1800, true)
    GROUP BY caller
    UNION ALL
    SELECT NULL FROM first_target WHERE target_time IS NULL
)
SELECT steps, count(*) AS subscribers FROM counted GROUP BY steps;
