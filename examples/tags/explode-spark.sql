CREATE TABLE tags AS
SELECT DISTINCT profiles.telephone, pair.key, pair.value
FROM profiles LATERAL VIEW inline(explode_pairs(profiles.tags, char(3), char(4))) pair;
