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

  LoadPlan BindLoad(const LoadRequest& request) override;
  StorePlan BindStore(const StoreRequest& request) override;
  StorePlan BindDump(const Type& schema, bool stream) override;

 private:
  std::vector<Transport> inputs_;
  std::vector<Transport> outputs_;
  std::vector<Loader> loaders_;
  std::vector<Storer> storers_;
};

}  // namespace trough
