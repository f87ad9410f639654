trough_layer(web USES engine operators connectors)

find_package(nlohmann_json REQUIRED)
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)
target_link_libraries(trough_web PRIVATE nlohmann_json::nlohmann_json ${PROMETHEUS_CORE})
include(ui/bundle.cmake)
