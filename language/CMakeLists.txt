trough_layer(language USES engine operators)
target_compile_options(trough_language PRIVATE $<$<CONFIG:Release>:-O1>)  # It runs once, and builds quicker so.
