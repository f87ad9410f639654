#include "operators/functions/function.h"

#include <fmt/core.h>

#include "engine/base/error.h"

namespace trough {

void Invocation::RequireCount(size_t least, size_t most) const {
  if (arguments.size() >= least && arguments.size() <= most) return;
  std::string wanted = std::to_string(least);
  if (most != least) wanted += most == SIZE_MAX ? " or more" : fmt::format(" to {}", most);
  throw BindError(fmt::format("{} takes {} argument{}, not {}", name, wanted, most == 1 ? "" : "s", arguments.size()));
}

const FunctionRegistry& FunctionRegistry::Builtin() {
  static const FunctionRegistry kRegistry = [] {
    FunctionRegistry registry;
    RegisterAggregateFunctions(registry);
    RegisterStringFunctions(registry);
    RegisterTokenize(registry);
    RegisterPatternFunctions(registry);
    RegisterDateTimeFunctions(registry);
    RegisterAddressFunctions(registry);
    RegisterWindowFunctions(registry);
    return registry;
  }();
  return kRegistry;
}

void FunctionRegistry::Add(const FunctionDoc& doc, Function::Binder bind) {
  functions_.push_back({doc, family_, std::move(bind)});
}

void FunctionRegistry::Add(const FunctionDoc& doc, std::vector<Overload> overloads) {
  Add(doc, [overloads = std::move(overloads)](const Invocation& call) { return call.Apply(overloads); });
}

const Function* FunctionRegistry::Find(std::string_view name) const {
  const auto found = std::ranges::find(functions_, name, [](const Function& function) { return function.doc.name; });
  return found == functions_.end() ? nullptr : &*found;
}

}  // namespace trough
