#include "connectors/registry.h"
#include "connectors/transports/http/source.h"
#include "connectors/transports/network.h"
#include "connectors/transports/tcp_client.h"
#include "connectors/transports/tcp_source.h"
#include "connectors/transports/udp_source.h"

namespace trough {

void RegisterNetworkConnectors(ConnectorRegistry& registry, Network& network) {
  const auto add_input = [&](const char* scheme, InputPlan (*bind)(const InputRequest&, Network&)) {
    registry.Add(Transport{scheme, [&network, bind](const InputRequest& request) { return bind(request, network); }});
  };
  add_input("udp", BindUdpInput);
  add_input("tcp", BindTcpInput);
  add_input("tcp+connect", BindTcpClientInput);
  add_input("http", BindHttpInput);
  add_input("https", BindHttpInput);
}

}  // namespace trough
