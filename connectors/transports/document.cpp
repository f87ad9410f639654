#include "connectors/transports/document.h"

#include <algorithm>

#include "connectors/formats/json_probe.h"
#include "engine/text/ascii.h"

namespace trough {
namespace {

bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

}  // namespace

void JoinLines(std::string& text) {
  while (!text.empty() && IsLineBreak(text.back())) text.pop_back();
  if (text.find('\n') != std::string::npos) std::ranges::replace_if(text, IsLineBreak, ' ');
}

void PushDocument(std::string body, const Framing& framing, std::shared_ptr<Origin> origin, Inlet& inlet) {
  const std::string_view text = Trim(SkipByteOrderMark(body));
  const bool spread = (text.starts_with('{') || text.starts_with('[')) && text.find('\n') != std::string_view::npos;
  if (spread && framing.splittable() && JsonProbe({}).Read(text)) {
    body = std::string(text);
    JoinLines(body);
  }
  const std::unique_ptr<Framer> framer = framing.MakeFramer(std::move(origin), inlet);
  framer->Append(body);
  framer->End(true);
}

}  // namespace trough
