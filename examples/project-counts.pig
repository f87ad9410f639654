-- Counts the requests for each project over the last minute, from Apache log lines that arrive by UDP.
-- The project is the third part of the path: "pig" in /repos/asf/pig/trunk/README.md.
--
--   trough run examples/project-counts.pig
--   trough streamgen apachelog localhost
--   curl http://localhost:50000/

%default log_port 10000
%default http_port 50000

hits = LOAD 'udp://localhost:$log_port' USING ApacheLog();
named = FOREACH hits GENERATE REGEX_EXTRACT(uri, '^/[^/?]*/[^/?]*/([^/?]+)', 1) AS project;
projects = FILTER named BY project IS NOT NULL;
by_project = GROUP projects BY project WINDOW 60;
counts = FOREACH by_project GENERATE group AS project, COUNT(projects) AS count;
ranked = ORDER counts BY count DESC, project;
STORE ranked INTO 'http://localhost:$http_port/' USING HStream();
