#include "connectors/registry.h"
#include "connectors/transports/http/post_source.h"
#include "connectors/transports/http/source.h"
#include "connectors/transports/http/webhook.h"
#include "connectors/transports/http/websocket_source.h"
#include "connectors/transports/network.h"
#include "connectors/transports/tcp_client.h"
#include "connectors/transports/tcp_output.h"
#include "connectors/transports/tcp_source.h"
#include "connectors/transports/udp_output.h"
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
  add_input("ws", BindWebSocketInput);
  add_input("wss", BindWebSocketInput);
  add_input("http+listen", BindPostInput);

  const auto add_output = [&](const char* scheme, StorePlan (*bind)(const OutputRequest&, Network&)) {
    registry.Add(Transport{.scheme = scheme, .bind_output = [&network, bind](const OutputRequest& request) {
                             return bind(request, network);
                           }});
  };
  add_output("udp", BindUdpOutput);
  add_output("tcp+connect", BindTcpClientOutput);
  add_output("http+post", BindWebhookOutput);
  add_output("https+post", BindWebhookOutput);
}

}  // namespace trough
