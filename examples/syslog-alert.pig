-- Counts syslog errors by host. A webhook is called when the set of hosts with many errors changes: when the trouble
-- starts, when it spreads, and with no rows when it is over.
--
--   trough run -p webhook=https+post://alerts.example.com/hook examples/syslog-alert.pig
--   for i in 1 2 3 4 5; do logger --udp --server 127.0.0.1 --port 5514 --priority user.err 'disk full'; done
--   curl -N http://localhost:50000/
%default syslog_port 5514
%default port 50000
%default webhook 'http+post://localhost:9000/alert'
%default seconds 60
%default threshold 5

messages = LOAD 'udp://localhost:$syslog_port' USING Syslog();
errors   = FILTER messages BY severity <= 3;  -- Emergency, alert, critical and error.
by_host  = GROUP errors BY host WINDOW $seconds;
counts   = FOREACH by_host GENERATE group AS host, COUNT(errors) AS errors;
STORE counts INTO 'http://localhost:$port/';

-- The alert leaves the count out, or else each new error would be a change, and a call.
failing  = FILTER counts BY errors >= $threshold;
alert    = FOREACH failing GENERATE host;
STORE alert INTO '$webhook';
