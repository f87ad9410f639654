#include <cmath>
#include <limits>

#include "engine/text/number.h"
#include "operators/expression/arithmetic.h"
#include "operators/functions/function.h"
#include "operators/functions/shortest_decimal.h"

namespace trough {
namespace {

/// The least integer wraps around to itself, as in Java.
template <typename Number>
Number Magnitude(Number number) {
  if constexpr (std::is_integral_v<Number>) {
    return number < 0 ? static_cast<Number>(-static_cast<std::make_unsigned_t<Number>>(number)) : number;
  } else {
    return std::abs(number);
  }
}

Value BoxedMagnitude(Scratch& scratch, Value cell) {
  if (IsBig(cell.kind())) return Value::Big(cell.kind(), cell.text().substr(cell.text().starts_with('-') ? 1 : 0));
  const Value number = AsNumber(cell);
  if (number.null()) {
    scratch.Warn(Warning::kBadCast);
    return number;
  }
  return number.is_integer() ? Value(Magnitude(number.integer())) : Value(Magnitude(number.real()));
}

Named BindAbs(const Invocation& call) {
  call.RequireCount(1, 1);
  const Type& type = call.arguments[0].value->type;
  if (type.json() || IsBig(type.kind())) return {Call("ABS", type, call.values(), Scalar(&BoxedMagnitude).kernel)};
  return call.Apply({Scalar([](int32_t number) { return Magnitude(number); }),
                     Scalar([](int64_t number) { return Magnitude(number); }),
                     Scalar([](float number) { return Magnitude(number); }),
                     Scalar([](double number) { return Magnitude(number); })});
}

/// Java's Math.round. Adding a half first would round 0.49999999999999994 up.
template <typename Integer>
Integer RoundHalfUp(double real) {
  if (std::isnan(real)) return 0;
  const double below = std::floor(real);
  const Integer limit = real < 0 ? std::numeric_limits<Integer>::min() : std::numeric_limits<Integer>::max();
  return FitInteger<Integer>(real - below >= 0.5 ? below + 1 : below).value_or(limit);
}

template <typename Real>
std::optional<Real> RoundTo(Scratch& scratch, Real real, int32_t places, int32_t mode) {
  if (std::isfinite(real) && mode >= 0 && mode <= static_cast<int32_t>(Rounding::kUnnecessary)) {
    ShortestDecimal decimal(real);
    if (decimal.Round(places, static_cast<Rounding>(mode))) return decimal.To<Real>();
  }
  scratch.Warn(Warning::kBadArgument);
  return std::nullopt;
}

Named BindRoundTo(const Invocation& call) {
  call.RequireCount(2, 3);
  std::vector<Expr> values = call.values();
  if (values.size() < 3) values.push_back(Constant(Value(static_cast<int32_t>(Rounding::kHalfEven))));
  return {CallBest(call.name, std::array{Scalar(&RoundTo<float>), Scalar(&RoundTo<double>)}, std::move(values))};
}

/// glibc's cbrt for doubles misses even exact roots, such as that of 27.
double CubeRoot(double real) { return static_cast<double>(std::cbrt(static_cast<long double>(real))); }

}  // namespace

void RegisterMathFunctions(FunctionRegistry& registry) {
  registry.BeginFamily("Maths");
  registry.Add({"ABS", "number", "The number without its sign, of the same type.", "ABS(-7)", "7"}, BindAbs);
  registry.Add(
      {"ROUND", "number", "The nearest whole number, with halves going upward: a long for a double, else an int.",
       "ROUND(-2.5)", "-2"},
      {Scalar([](float real) { return RoundHalfUp<int32_t>(real); }),
       Scalar([](double real) { return RoundHalfUp<int64_t>(real); })});
  registry.Add({"ROUND_TO", "number, places[, mode]",
                "The number rounded to so many decimal places, which may be negative. The modes are 0 away from zero, "
                "1 toward zero, 2 upward, 3 downward, 4 halves away from zero, 5 halves toward zero, 6 halves to even "
                "(the default) and 7 null unless exact.",
                "ROUND_TO(2.675, 2)", "2.68"},
               BindRoundTo);

  const auto add = [&](const FunctionDoc& doc, double (*function)(double)) { registry.Add(doc, {Scalar(function)}); };
  add({"FLOOR", "number", "The whole number at or below it, as a double.", "FLOOR(-2.5)", "-3.0"}, std::floor);
  add({"CEIL", "number", "The whole number at or above it, as a double.", "CEIL(2.1)", "3.0"}, std::ceil);
  add({"SQRT", "number", "The square root; NaN for a negative number.", "SQRT(16)", "4.0"}, std::sqrt);
  add({"CBRT", "number", "The cube root.", "CBRT(-27)", "-3.0"}, CubeRoot);
  add({"EXP", "number", "e to that power.", "EXP(0)", "1.0"}, std::exp);
  add({"LOG", "number", "The natural logarithm; -Infinity for 0, and NaN below.", "LOG(1)", "0.0"}, std::log);
  add({"LOG10", "number", "The logarithm to base 10.", "LOG10(1000)", "3.0"}, std::log10);
  add({"SIN", "radians", "The sine.", "SIN(0.5)", "0.479425538604203"}, std::sin);
  add({"COS", "radians", "The cosine.", "COS(0)", "1.0"}, std::cos);
  add({"TAN", "radians", "The tangent.", "TAN(0.5)", "0.5463024898437905"}, std::tan);
  add({"ASIN", "number", "The arc sine, in radians.", "ASIN(1)", "1.5707963267948966"}, std::asin);
  add({"ACOS", "number", "The arc cosine, in radians.", "ACOS(-1)", "3.141592653589793"}, std::acos);
  add({"ATAN", "number", "The arc tangent, in radians.", "ATAN(1)", "0.7853981633974483"}, std::atan);
  add({"SINH", "number", "The hyperbolic sine.", "SINH(0.5)", "0.5210953054937474"}, std::sinh);
  add({"COSH", "number", "The hyperbolic cosine.", "COSH(0)", "1.0"}, std::cosh);
  add({"TANH", "number", "The hyperbolic tangent.", "TANH(0.5)", "0.46211715726000974"}, std::tanh);
}

}  // namespace trough
