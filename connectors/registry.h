#pragma once

#include <vector>

#include "connectors/format.h"
#include "connectors/transport.h"
#include "engine/io/catalog.h"

namespace trough {

/// Pairs the transport that a location names with the format that USING names.
class ConnectorRegistry final : public Catalog {
 public:
  void Add(Transport transport);
  void Add(Loader loader);
  void Add(Storer storer);

  struct FramedLoad {
    LoadPlan plan;
    std::shared_ptr<const Framing> framing;
  };

  /// BindLoad, for a caller that brings the bytes itself. If `start` is given, a loader peeks at it and not at the
  /// input.
  FramedLoad BindFramedLoad(const LoadRequest& request, const std::string* start);

  LoadPlan BindLoad(const LoadRequest& request) override { return BindFramedLoad(request, nullptr).plan; }
  StorePlan BindStore(const StoreRequest& request) override;
  StorePlan BindDump(const Type& schema, bool stream) override;

 private:
  std::vector<Transport> inputs_;
  std::vector<Transport> outputs_;
  std::vector<Loader> loaders_;
  std::vector<Storer> storers_;
};

}  // namespace trough
