find_package(nlohmann_json REQUIRED)

trough_layer(connectors USES engine)
target_link_libraries(trough_connectors PRIVATE nlohmann_json::nlohmann_json)
