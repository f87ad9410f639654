-- Visits to a web site: the requests of one client, until it has been away for half an hour.
--
--   trough run -p log=access.log examples/visits.pig
--   trough run -p log=tail:/var/log/nginx/access.log examples/visits.pig

%default log 'access.log'

hits    = LOAD '$log' USING ApacheLog('{"batchMsec":"60000","timeField":"time"}');
by_host = GROUP hits BY host WINDOW SESSION 30 MINUTES;
visits  = FOREACH by_host {
  pages = DISTINCT hits.uri;
  GENERATE group AS host, MIN(hits.time) AS began, SecondsBetween(MAX(hits.time), MIN(hits.time)) AS seconds,
      COUNT_STAR(hits) AS requests, COUNT(pages) AS pages;
};
STORE visits INTO 'stdout:';
