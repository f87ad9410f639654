#include "operators/expression/scalar.h"

#include <fmt/format.h>

#include "engine/base/error.h"

namespace trough {
namespace {

constexpr int kNoFit = 1000;

/// How far an argument is from a parameter. Numbers widen; an untyped value is best read as a double.
int Distance(Kind argument, Kind parameter) {
  if (argument == parameter || (argument == Kind::kAddress && parameter == Kind::kChararray)) return 0;
  if (argument == Kind::kChararray && parameter == Kind::kAddress) return 1;
  if (IsBig(parameter)) return IsNumber(argument) && argument < parameter ? 19 : kNoFit;  // Only as a last resort.
  if (IsBig(argument) && IsNumber(parameter)) return parameter == Kind::kDouble ? 18 : kNoFit;
  const int widening = static_cast<int>(parameter) - static_cast<int>(argument);
  if (IsNumber(argument) && IsNumber(parameter)) return widening > 0 ? widening : kNoFit;
  if (parameter == Kind::kBytearray) return 20;
  if (argument == Kind::kBytearray || argument == Kind::kNull) {
    return IsNumber(parameter) ? 11 + static_cast<int>(Kind::kDouble) - static_cast<int>(parameter) : 10;
  }
  return kNoFit;
}

std::string Signature(std::span<const Kind> kinds) {
  std::vector<std::string_view> names;
  std::ranges::transform(kinds, std::back_inserter(names), KindName);
  return fmt::format("({})", fmt::join(names, ", "));
}

}  // namespace

Expr CallBest(std::string_view name, std::span<const Overload> overloads, std::vector<Expr> arguments) {
  std::vector<Kind> given;
  for (const Expr& argument : arguments) given.push_back(argument->type.kind());
  const Overload* best = nullptr;
  int least = kNoFit;
  for (const Overload& overload : overloads) {
    if (overload.parameters.size() != given.size()) continue;
    int distance = 0;
    for (size_t i = 0; i < given.size(); ++i) distance += Distance(given[i], overload.parameters[i]);
    if (distance < least) {
      least = distance;
      best = &overload;
    }
  }
  if (best == nullptr) {
    std::vector<std::string> accepted;
    for (const Overload& overload : overloads) accepted.push_back(Signature(overload.parameters));
    throw BindError(fmt::format("{} cannot take {}", name, Signature(given)),
                    fmt::format("it takes {}", fmt::join(accepted, " or ")));
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i] != best->parameters[i]) arguments[i] = CastTo(arguments[i], best->parameters[i]);
  }
  return Call(std::string(name), best->result, std::move(arguments), best->kernel);
}

}  // namespace trough
