#include "connectors/formats/json_path.h"

namespace trough {

std::vector<JsonPath> PathsOf(const std::string& name) {
  JsonPath path(1);
  for (const char c : name) {
    if (c == '.') {
      path.emplace_back();
    } else {
      path.back() += c;
    }
  }
  return path.size() == 1 ? std::vector<JsonPath>{path} : std::vector<JsonPath>{path, JsonPath{name}};
}

Demand DemandOf(std::span<const std::string> path) {
  return path.empty() ? Demand::Whole() : Demand::OfKey(path.front(), DemandOf(path.subspan(1)));
}

}  // namespace trough
