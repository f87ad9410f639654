#include "language/plan/instantiate.h"

#include <map>

#include "language/plan/demand_analysis.h"
#include "operators/steps/group.h"
#include "operators/steps/limit.h"
#include "operators/steps/row_wise.h"
#include "operators/steps/window.h"

namespace trough {
namespace {

class Builder {
 public:
  explicit Builder(size_t workers) : workers_(workers) {}

  /// The node's inputs have been added.
  void Add(const Node& node) {
    node_ = &node;
    next_ = consumers_[&node] = &dataflow_.Make<Fanout>();
    if (node.stream) streams_[&node] = node.inputs.empty() ? NewStream() : streams_.at(node.input().get());
    std::visit([this](const auto& step) { Build(step); }, node.step);
  }

  Dataflow Finish() { return std::move(dataflow_); }

 private:
  size_t NewStream() {
    dataflow_.streams.emplace_back();
    return dataflow_.streams.size() - 1;
  }

  /// Where the current node does its work: in its stream, or else after all static work so far.
  Flow& flow() { return node_->stream ? dataflow_.streams[streams_.at(node_)] : dataflow_.static_flows.emplace_back(); }

  template <typename Step, typename... Arguments>
  Step& Wire(Arguments&&... arguments) {
    Step& step = dataflow_.Make<Step>(std::forward<Arguments>(arguments)...);
    consumers_.at(node_->input().get())->Add(step);
    if constexpr (std::derived_from<Step, Stage>) flow().stages.push_back(&step);
    return step;
  }

  void Build(const step::Load& load) {
    flow().inputs.push_back({node_->alias, load.location, load.plan, LoaderDemand(*node_), next_});
  }
  void Build(const step::Project& project) { Wire<Project>(project.columns, *next_); }
  void Build(const step::Filter& filter) { Wire<Filter>(filter.condition, node_->demand, *next_); }
  void Build(const step::Unnest& unnest) { Wire<Unnest>(unnest.column, *next_); }
  void Build(const step::Window& window) { Wire<Window>(window.batches, node_->demand, workers_, *next_); }
  void Build(const step::Aggregation& spec) { Wire<Aggregation>(spec, workers_, *next_); }
  void Build(const step::Sort& ordering) { Wire<Sort>(ordering, DemandOn(*node_, 0), workers_, *next_); }
  void Build(const step::Limit& limit) { Wire<Limit>(limit.count, workers_, *next_); }

  void Build(const step::Group& group) {
    Wire<Group>(group.keys, node_->input()->schema, node_->demand.Field(group.keys.size()), workers_, *next_);
  }

  void Build(const step::Store& store) {
    const bool waits = store.plan.standard_output && printing_;
    printing_ |= store.plan.standard_output && !node_->stream;
    Output& output = Wire<Output>(store.plan.make_sink(), !node_->stream && !waits, workers_);
    flow().outputs.push_back(&output);
  }

  size_t workers_;
  Dataflow dataflow_;
  std::map<const Node*, Fanout*> consumers_;
  std::map<const Node*, size_t> streams_;
  bool printing_ = false;  // An earlier static output has the standard output.
  const Node* node_ = nullptr;
  Fanout* next_ = nullptr;
};

}  // namespace

Dataflow Instantiate(const Plan& plan, size_t workers) {
  Builder builder(workers);
  for (const Node* node : plan.Nodes()) builder.Add(*node);
  return builder.Finish();
}

}  // namespace trough
