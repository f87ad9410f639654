-- Each second, the most frequent words in the posts of the last minute, served over HTTP.
--
--   trough streamgen tweets http://localhost:8000/sample.json &
--   trough run examples/wordcount-window.pig &
--   curl http://localhost:50000/

%default feed http://localhost:8000/sample.json
%default seconds 60
%default top 10
%default port 50000

posts   = LOAD '$feed' USING HStreamJson('{"batchMsec":"1000"}') AS (text:chararray);
words   = FOREACH posts GENERATE FLATTEN(TOKENIZE(REPLACE(text, '\n', ' '))) AS word;
by_word = GROUP words BY word WINDOW $seconds;
counts  = FOREACH by_word GENERATE COUNT(words) AS count, group AS word;
ranked  = ORDER counts BY count DESC, word;
most    = LIMIT ranked $top;
STORE most INTO 'http://localhost:$port/' USING HStream();
