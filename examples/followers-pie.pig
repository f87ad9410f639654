-- The average number of followers of those who posted in the last minute, by language, as a live pie.
--
--   trough streamgen tweets http://localhost:8000/sample.json &
--   trough run examples/followers-pie.pig
--
-- Then open http://localhost:50000/ in a browser.

%default feed http://localhost:8000/sample.json
%default port 50000

posts       = LOAD '$feed' USING HStreamJson('{"batchMsec":"1000"}') AS (lang:chararray, user:map[]);
authors     = FOREACH posts GENERATE lang, (long)(user#'followers_count') AS followers;
by_language = GROUP authors BY lang WINDOW 60;
averages    = FOREACH by_language GENERATE group AS language, AVG(authors.followers) AS followers;
STORE averages INTO 'http://localhost:$port/'
  USING VisStream('PieChart', '', '', '{title: "Average followers by language", pieSliceText: "value"}');
