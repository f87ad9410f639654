#include "connectors/builtin.h"

#include "connectors/formats/json_loader.h"
#include "connectors/formats/json_writer.h"
#include "connectors/formats/logs/access_loader.h"
#include "connectors/formats/logs/syslog_loader.h"
#include "connectors/formats/text_encoder.h"
#include "connectors/formats/text_loaders.h"
#include "connectors/transports/capture/capture_input.h"
#include "connectors/transports/file_input.h"
#include "connectors/transports/file_output.h"

namespace trough {

void RegisterLocalConnectors(ConnectorRegistry& registry) {
  registry.Add(CaptureInput());
  registry.Add(FileInput());
  registry.Add(FileOutput());
  registry.Add(StandardInput());
  registry.Add(StandardOutput());

  registry.Add(PigStorageLoader());
  registry.Add(TextLoader());
  registry.Add(HStreamLoader());
  registry.Add(HStreamJsonLoader());
  registry.Add(ApacheLogLoader());
  registry.Add(SyslogLoader());

  registry.Add(PigStorageStorer());
  registry.Add(HStreamStorer());
  registry.Add(HStreamJsonStorer());
}

}  // namespace trough
