find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE trough_language trough_connectors GTest::gtest_main)
target_compile_options(unit_tests PRIVATE $<$<CONFIG:Release>:-O1>)

include(GoogleTest)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)
