-- The ten most frequent long words in the last minute of Bluesky's posts, from its Jetstream WebSocket.
--
--   trough run examples/bluesky-words.pig
--   curl -N http://localhost:50000/
%default feed 'wss://jetstream1.us-east.bsky.network/subscribe?wantedCollections=app.bsky.feed.post'
%default port 50000

events  = LOAD '$feed' USING HStreamJson();
posts   = FILTER events BY $0#'commit'#'operation' == 'create';
words   = FOREACH posts GENERATE FLATTEN(TOKENIZE(REPLACE((chararray)$0#'commit'#'record'#'text', '\n', ' '))) AS word;
longer  = FILTER words BY word MATCHES '.{5,}';
by_word = GROUP longer BY word WINDOW 60;
counts  = FOREACH by_word GENERATE group AS word, COUNT(longer) AS count;
ranked  = ORDER counts BY count DESC, word;
top     = LIMIT ranked 10;
STORE top INTO 'http://localhost:$port/';
