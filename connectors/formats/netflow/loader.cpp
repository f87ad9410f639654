#include "connectors/formats/netflow/loader.h"

#include "connectors/formats/fixed_fields.h"
#include "connectors/formats/netflow/flow_columns.h"
#include "connectors/formats/netflow/framer.h"

namespace trough {
namespace netflow {
namespace {

class FlowDecoder final : public Decoder {
 public:
  FlowDecoder(FixedFields fields, Demand demand) : fields_(std::move(fields)), demand_(std::move(demand)) {}

  Decoded Decode(const Block& block, std::string_view bytes, Scratch& scratch) override {
    if (!block.notes) return {};  // A transport has pushed rejects of its own.
    const auto& notes = static_cast<const FlowNotes&>(*block.notes);
    Arena& arena = scratch.arena;
    const std::span<Record> records = arena.Allocate<Record>(notes.flows);
    runs_.clear();
    Row rows = 0;
    for (const Run& run : notes.runs) {
      const RunReader& reader = runs_.emplace_back(run, bytes, rows, arena);
      for (const Row end = rows + run.count; rows < end; ++rows) records[rows] = {reader.Text(rows), run.message};
    }

    const std::span<Column> columns = arena.Filled(fields_.size(), Column());
    for (size_t i = 0; i < columns.size(); ++i) {
      if (fields_.Needs(i, demand_)) columns[i] = FlowColumns()[i].decode({runs_, rows, arena}, demand_.Field(i));
    }
    return fields_.Finish({.rows = {rows}, .records = records, .lines = notes.messages}, columns, demand_, scratch);
  }

 private:
  FixedFields fields_;
  Demand demand_;
  std::vector<RunReader> runs_;
};

LoaderPlan Bind(const LoaderRequest& request) {
  std::vector<Field> own;
  for (const FlowColumn& column : FlowColumns()) own.push_back(column.field);
  const FixedFields fields(std::move(own), request);
  return {fields.schema(), MakeFraming(),
          [fields](const Demand& demand) { return std::make_unique<FlowDecoder>(fields, demand); }};
}

}  // namespace
}  // namespace netflow

Loader NetflowLoader() { return {.name = "Netflow", .usage = "Netflow([options])", .bind = netflow::Bind}; }

}  // namespace trough
