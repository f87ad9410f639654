#include "cli/command.h"
#include "cli/runner.h"
#include "cli/signals.h"
#include "cli/streamgen/generated_transport.h"
#include "engine/base/log.h"

namespace trough {
namespace {

constexpr const char* kScript = R"pig(
posts   = LOAD 'streamgen:tweets' USING HStreamJson('{"batchMsec":"1000"}');
words   = FOREACH posts GENERATE FLATTEN(TOKENIZE(REPLACE((chararray)($0#'text'), '\n', ' '))) AS word;
telling = FILTER words BY word MATCHES '.{5,}';
by_word = GROUP telling BY word WINDOW 60;
counts  = FOREACH by_word GENERATE COUNT(telling) AS count, group AS word;
ranked  = ORDER counts BY count DESC, word;
top     = LIMIT ranked 10;
STORE top INTO 'http://localhost:$port/' USING HStream();
)pig";

}  // namespace

void Execute(const DemoCommand& command) {
  const std::stop_token stop = StopOnSignal();
  Runner runner(command.job);
  runner.connectors().Add(MakeGeneratedTransport(command.pace, command.seed));
  const Plan plan = runner.Compile({"demo", kScript}, {.parameters = {{"port", std::to_string(command.port)}}});
  LogInfo("counting the longer words of the last minute's generated posts; curl the URL below, and stop with Ctrl-C");
  runner.Run("demo", plan, stop);
}

}  // namespace trough
