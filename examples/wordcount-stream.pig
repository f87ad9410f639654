-- Each second, the most frequent words in that second's posts. An empty line ends each second's rows.
--
--   trough streamgen tweets http://localhost:8000/sample.json &
--   trough run examples/wordcount-stream.pig

%default feed http://localhost:8000/sample.json
%default top 10

posts   = LOAD '$feed' USING HStreamJson('{"batchMsec":"1000"}') AS (text:chararray);
words   = FOREACH posts GENERATE FLATTEN(TOKENIZE(REPLACE(text, '\n', ' '))) AS word;
by_word = GROUP words BY word;
counts  = FOREACH by_word GENERATE COUNT(words) AS count, group AS word;
ranked  = ORDER counts BY count DESC, word;
most    = LIMIT ranked $top;
STORE most INTO 'stdout:' USING HStream();
