-- The ten wikis that people (not bots) edited most in the last minute, from Wikimedia's Server-Sent Events.
--
--   trough run examples/wikimedia-edits.pig
--   curl -N http://localhost:50000/
%default feed 'https://stream.wikimedia.org/v2/stream/recentchange'
%default port 50000

changes = LOAD '$feed' USING HStreamJson() AS (type:chararray, wiki:chararray, bot:boolean, meta:map[]);
-- The service's own test events have the domain 'canary'.
edits   = FILTER changes BY type == 'edit' AND NOT bot AND meta#'domain' != 'canary';
by_wiki = GROUP edits BY wiki WINDOW 60;
counts  = FOREACH by_wiki GENERATE group AS wiki, COUNT(edits) AS edits;
ranked  = ORDER counts BY edits DESC, wiki;
busiest = LIMIT ranked 10;
STORE busiest INTO 'http://localhost:$port/';
