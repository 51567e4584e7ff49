-- Each number's closest peers, by seconds in both directions.

CREATE TABLE tb_intimacy (
    id INTEGER PRIMARY KEY,
    intimacy_rank INTEGER,
    id_contact1 INTEGER,
    id_contact2 INTEGER,
    call_count INTEGER,
    call_duration_count INTEGER
);

CREATE INDEX tb_intimacy_by_contact ON tb_intimacy (id_contact1);

INSERT INTO tb_intimacy
SELECT
    (own.id - 1) * :closest_peers + peers.peer_rank,
    peers.peer_rank,
    own.id,
    other.id,
    peers.calls,
    peers.seconds
FROM tb_contacts AS own
CROSS JOIN peers ON own.telephone = peers.telephone AND peers.peer_rank <= :closest_peers
CROSS JOIN tb_contacts AS other ON peers.peer = other.telephone
WHERE own.telephone <> 'anonymous';
