-- Posts by country in the last minute, shown by a page of your own that reads /countries/data.
--
--   trough streamgen tweets http://localhost:8000/sample.json &
--   trough run --pages examples/pages examples/own-page.pig
--
-- Then open http://localhost:50000/index.html in a browser.

%default feed http://localhost:8000/sample.json
%default port 50000

posts      = LOAD '$feed' USING HStreamJson('{"batchMsec":"1000"}') AS (country:chararray);
by_country = GROUP posts BY country WINDOW 60;
countries  = FOREACH by_country GENERATE group AS country, COUNT_STAR(posts) AS posts;
STORE countries INTO 'http://localhost:$port/countries' USING HStream();
