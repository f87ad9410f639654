pkg_check_modules(XXHASH REQUIRED libxxhash)  # Used as a header.
pkg_check_modules(MAXMINDDB REQUIRED IMPORTED_TARGET libmaxminddb)

trough_layer(operators USES engine)
target_link_libraries(trough_operators PRIVATE PkgConfig::MAXMINDDB)

# The Python side of UDFs goes into the binary as text.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS external/udf_host.py)
file(READ external/udf_host.py udf_host)
file(CONFIGURE OUTPUT udf_host.h CONTENT "inline constexpr const char* kUdfHost = R\"python(@udf_host@)python\";\n" @ONLY)
set_source_files_properties(external/python_module.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
