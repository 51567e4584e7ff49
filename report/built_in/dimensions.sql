-- An id for each number, and for each year, month and day, that has a call.

CREATE TABLE tb_contacts (
    id INTEGER PRIMARY KEY,
    telephone TEXT UNIQUE,
    name TEXT
);

INSERT INTO tb_contacts
SELECT numbers.id, numbers.telephone, coalesce(contacts.name, '') AS name
FROM number_ids AS numbers
LEFT JOIN contacts ON numbers.telephone = contacts.telephone;

-- A period is 2018, 2018-03 or 2018-03-27.
CREATE TABLE period_ids (period TEXT PRIMARY KEY, id INTEGER) WITHOUT ROWID;

INSERT INTO period_ids
SELECT period, row_number() OVER (ORDER BY period) AS id
FROM (
    SELECT day AS period FROM days
    UNION
    SELECT substr(day, 1, 7) AS period FROM days
    UNION
    SELECT substr(day, 1, 4) AS period FROM days
);

-- -1 is the whole year or month.
CREATE TABLE tb_dimension_date (
    id INTEGER PRIMARY KEY,
    year INTEGER,
    month INTEGER,
    day INTEGER
);

INSERT INTO tb_dimension_date
SELECT
    id,
    CAST(substr(period, 1, 4) AS INTEGER) AS year,
    CASE WHEN length(period) > 4 THEN CAST(substr(period, 6, 2) AS INTEGER) ELSE -1 END AS month,
    CASE WHEN length(period) > 7 THEN CAST(substr(period, 9, 2) AS INTEGER) ELSE -1 END AS day
FROM period_ids;
