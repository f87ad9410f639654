#include "web/assets.h"

// The assembler copies the file in as a C string, which is far quicker than compiling it as a literal.
#define TROUGH_EMBED(symbol, file)        \
  asm(".pushsection .rodata\n" #symbol    \
      ":\n"                               \
      ".incbin \"" TROUGH_ASSETS "/" file \
      "\"\n"                              \
      ".byte 0\n"                         \
      ".popsection");                     \
  extern "C" const char symbol[]  // NOLINT(bugprone-macro-parentheses,modernize-avoid-c-arrays)

TROUGH_EMBED(kTroughIndexHtml, "index.html");
TROUGH_EMBED(kTroughAppJs, "app.js");
TROUGH_EMBED(kTroughAppCss, "app.css");

namespace trough {

std::string_view Asset(std::string_view name) {
  if (name == "index.html") return kTroughIndexHtml;
  if (name == "app.js") return kTroughAppJs;
  if (name == "app.css") return kTroughAppCss;
  return {};
}

}  // namespace trough
