#include "connectors/builtin.h"

#include "connectors/formats/json_writer.h"
#include "connectors/formats/text_encoder.h"

namespace trough {

void RegisterLocalConnectors(ConnectorRegistry& registry) {
  registry.Add(PigStorageStorer());
  registry.Add(HStreamStorer());
  registry.Add(HStreamJsonStorer());
}

}  // namespace trough
