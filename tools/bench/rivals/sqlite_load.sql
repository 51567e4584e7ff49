-- For the sqlite3 shell: from exported CSV, the tables that calllog's load gives its steps.
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA secure_delete = OFF;
PRAGMA cache_size = -128000;
PRAGMA temp.cache_size = -128000;

CREATE TEMP TABLE calls (caller TEXT, callee TEXT, time TEXT, duration INTEGER);
.import --csv --skip 1 --schema temp calls.csv calls

CREATE TEMP VIEW both_views AS
SELECT caller AS telephone, callee AS peer, time, duration FROM calls
UNION ALL
SELECT callee, caller, time, duration FROM calls WHERE caller <> callee;

CREATE TEMP TABLE daily (
    telephone TEXT, month TEXT, day TEXT, calls INTEGER, seconds INTEGER,
    PRIMARY KEY (telephone, month, day)
) WITHOUT ROWID;
INSERT INTO daily
SELECT telephone, substr(substr(time, 1, 10), 1, 7), substr(time, 1, 10) AS day, count(*), sum(duration)
FROM both_views GROUP BY telephone, day;

CREATE TEMP TABLE peers (
    telephone TEXT, peer_rank INTEGER, peer TEXT, calls INTEGER, seconds INTEGER,
    PRIMARY KEY (telephone, peer_rank)
) WITHOUT ROWID;
INSERT INTO peers
SELECT * FROM (
    SELECT
        telephone,
        row_number() OVER (PARTITION BY telephone ORDER BY sum(duration) DESC, peer) AS peer_rank,
        peer, count(*), sum(duration)
    FROM both_views GROUP BY telephone, peer
) WHERE peer_rank <= 10;

CREATE TEMP TABLE days AS SELECT DISTINCT day FROM daily;
CREATE TEMP TABLE contacts (telephone TEXT PRIMARY KEY, name TEXT);
CREATE TEMP TABLE number_ids (id INTEGER PRIMARY KEY, telephone TEXT);
INSERT INTO number_ids (telephone) SELECT DISTINCT telephone FROM daily;
CREATE INDEX temp.by_caller ON calls (caller, time);
