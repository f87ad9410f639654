pkg_check_modules(XXHASH REQUIRED libxxhash)  # Used as a header.
pkg_check_modules(MAXMINDDB REQUIRED IMPORTED_TARGET libmaxminddb)

trough_layer(operators USES engine)
target_link_libraries(trough_operators PRIVATE PkgConfig::MAXMINDDB)
