# Bundles the browser's page into the build folder, from where assets.cpp embeds it in trough_web.
find_program(NPM npm REQUIRED)
set(ui ${CMAKE_CURRENT_LIST_DIR})
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/ui)
set(assets ${bundle}/index.html ${bundle}/app.js ${bundle}/app.css)
file(MAKE_DIRECTORY ${bundle})
file(GLOB_RECURSE ui_sources CONFIGURE_DEPENDS ${ui}/src/*)

add_custom_command(
  OUTPUT ${bundle}/node_modules/.package-lock.json
  COMMAND ${CMAKE_COMMAND} -E copy ${ui}/package.json ${ui}/package-lock.json ${bundle}
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
  DEPENDS ${ui}/package.json ${ui}/package-lock.json
  WORKING_DIRECTORY ${bundle}
  COMMENT "Installing the page's npm packages"
  VERBATIM)

add_custom_command(
  OUTPUT ${assets}
  COMMAND ${CMAKE_COMMAND} -E copy ${ui}/src/index.html ${bundle}
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${bundle}/node_modules node_modules/.bin/esbuild ${ui}/src/app.ts
          ${ui}/src/app.css --bundle --minify --target=es2022 --log-level=warning --outdir=.
  DEPENDS ${bundle}/node_modules/.package-lock.json ${ui_sources}
  WORKING_DIRECTORY ${bundle}
  COMMENT "Bundling the page"
  VERBATIM)

target_sources(trough_web PRIVATE ${assets})
set_source_files_properties(assets.cpp PROPERTIES COMPILE_DEFINITIONS TROUGH_ASSETS="${bundle}" OBJECT_DEPENDS "${assets}")
