-- Asterisk has no field for the trunk, but its channel PJSIP/carrier-0000002a names it.
CREATE TEMP VIEW records AS
SELECT
    json_extract(fields, '$.trunk') AS trunk,
    json_extract(fields, '$.dstchannel') AS channel,
    upper(json_extract(fields, '$.disposition')) AS disposition,
    time
FROM calls;

-- A call failed if the network could not put it through. One that was answered, found the line
-- busy, or rang in vain did not fail. These are the words of Asterisk, FreeSWITCH and Twilio for
-- such calls; add those of your own switch.
CREATE TEMP VIEW attempts AS
SELECT
    coalesce(trunk, substr(channel, 1, length(channel) - length('-0000002a')), 'unknown') AS trunk,
    substr(time, 1, 13) || ':00' AS hour,
    CASE
        WHEN disposition IN (
            'ANSWERED', 'BUSY', 'NO ANSWER', 'CANCEL',
            'NORMAL_CLEARING', 'USER_BUSY', 'NO_ANSWER', 'NO_USER_RESPONSE', 'ORIGINATOR_CANCEL',
            'CALL_REJECTED', 'LOSE_RACE',
            'COMPLETED', 'NO-ANSWER', 'CANCELED'
        ) THEN 0
        ELSE 1
    END AS failed
FROM records
WHERE disposition IS NOT NULL;

CREATE TABLE failed_calls (
    trunk TEXT,
    hour TEXT,
    calls INTEGER,
    failed INTEGER,
    failed_percent REAL,
    PRIMARY KEY (trunk, hour)
) WITHOUT ROWID;

INSERT INTO failed_calls
SELECT trunk, hour, count(*), sum(failed), round(100 * avg(failed), 1)
FROM attempts
GROUP BY trunk, hour
HAVING sum(failed) > 0;

-- The worst hours go to the log.
SELECT * FROM failed_calls ORDER BY failed DESC, hour ASC, trunk ASC LIMIT 10;
