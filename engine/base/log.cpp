#include "engine/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "engine/base/secrets.h"

namespace trough {
namespace {

void Log(spdlog::level::level_enum level, std::string_view prefix, std::string_view message) {
  static spdlog::logger logger = [] {
    spdlog::logger made("trough", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%n: %v");
    return made;
  }();
  std::string line(prefix);
  for (const char c : MaskSecrets(message)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += c;
    }
  }
  logger.log(level, line);
}

}  // namespace

void LogInfo(std::string_view message) { Log(spdlog::level::info, "", message); }
void LogWarning(std::string_view message) { Log(spdlog::level::warn, "warning: ", message); }
void LogError(std::string_view message) { Log(spdlog::level::err, "error: ", message); }

}  // namespace trough
