pkg_check_modules(XXHASH REQUIRED libxxhash)  # Used as a header.

trough_layer(operators USES engine)
