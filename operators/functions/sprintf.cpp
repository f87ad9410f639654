#include "engine/data/cast.h"
#include "operators/functions/compiled_argument.h"
#include "operators/functions/function.h"
#include "operators/functions/java_format.h"

namespace trough {
namespace {

using Text = std::string_view;

Column FormatRows(CompiledArgument<JavaFormat> formats, const Chunk& arguments, Scratch& scratch) {
  const bool* nulls = AnyNull(arguments.columns, scratch.arena);
  const std::span<Value> values = scratch.arena.Allocate<Value>(arguments.columns.size() - 1);
  ColumnWriter<Text> results(arguments.size, scratch.arena);
  std::string out;
  for (Row row = 0; row < arguments.size; ++row) {
    const bool null = nulls != nullptr && nulls[row];
    const JavaFormat* format = null ? nullptr : formats.For(arguments.columns[0].cells<Text>()[row], scratch);
    if (format == nullptr) {
      results.SetNull(row);
      continue;
    }
    for (size_t i = 0; i < values.size(); ++i) values[i] = Box(arguments.columns[i + 1], row, scratch.arena);
    out.clear();
    if (format->Append(values, out)) {
      results.Set(row, scratch.arena.Copy(out));
    } else {
      scratch.Warn(Warning::kBadArgument);
      results.SetNull(row);
    }
  }
  return results.Finish();
}

Named BindSprintf(const Invocation& call) {
  call.RequireCount(1, SIZE_MAX);
  std::vector<Kind> kinds = {Kind::kChararray};
  for (const Named& argument : std::span(call.arguments).subspan(1)) kinds.push_back(argument.value->type.kind());
  const CompiledArgument<JavaFormat> formats(
      call.arguments[0].value, [kinds](Text format) { return JavaFormat(format, std::span(kinds).subspan(1)); });
  const auto kernel = [formats](const Chunk& arguments, Scratch& scratch) {
    return FormatRows(formats, arguments, scratch);
  };
  return call.Apply({{kinds, Kind::kChararray, kernel}});
}

}  // namespace

void RegisterSprintf(FunctionRegistry& registry) {
  registry.Add(
      {"SPRINTF", "format, value, ...",
       "The values written by Java's format: `%s`, `%b`, `%c`, `%d`, `%o`, `%x`, `%e`, `%f`, `%g`, and `%t` for a "
       "datetime or epoch milliseconds. Halves round away from zero. A width or precision is 10,000 at most.",
       "SPRINTF('%s: %,d (%.1f%%)', 'hits', 12345, 0.15)", "hits: 12,345 (0.2%)"},
      BindSprintf);
}

}  // namespace trough
