-- The twenty source addresses with the most flows in the last minute, served to netcat.
--
--   trough run examples/netflow-sources.pig
--   trough streamgen netflow localhost --rate 100000
--   nc localhost 50000
--
-- For a real router, add -p host=0.0.0.0 and have it export to UDP port 10000.

%default host localhost
%default flow_port 10000
%default result_port 50000

flows     = LOAD 'udp://$host:$flow_port' USING Netflow();
by_source = GROUP flows BY src_addr WINDOW 60;
counts    = FOREACH by_source GENERATE group AS source, COUNT_STAR(flows) AS flows, SUM(flows.bytes) AS bytes;
ranked    = ORDER counts BY flows DESC, source;
busiest   = LIMIT ranked 20;
STORE busiest INTO 'tcp://localhost:$result_port' USING HStream();
