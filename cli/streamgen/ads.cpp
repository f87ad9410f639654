#include "cli/streamgen/ads.h"

#include <array>

#include <fmt/compile.h>

#include "cli/streamgen/random.h"

namespace trough {
namespace {

constexpr size_t kCampaigns = 100;
constexpr size_t kAdsPerCampaign = 10;
constexpr size_t kUsers = 10'000;
constexpr size_t kPages = 1'000;
constexpr std::array<std::string_view, 5> kAdTypes = {"banner", "modal", "sponsored-search", "mail", "mobile"};
constexpr std::array<std::string_view, 3> kEventTypes = {"view", "click", "purchase"};

/// UUIDs of version 4.
std::vector<std::string> MakeIds(size_t count, Random& random) {
  std::vector<std::string> ids(count, "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx");
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (std::string& id : ids) {
    for (char& place : id) {
      if (place == 'x') place = kDigits[random.Below(16)];
      if (place == 'y') place = kDigits[8 + random.Below(4)];
    }
  }
  return ids;
}

class AdGenerator final : public Generator {
 public:
  explicit AdGenerator(uint64_t seed) : random_(seed) {
    // The ads of a campaign share their first eight digits, so a script can tell the campaign without a table.
    for (size_t ad = 0; ad < ads_.size(); ++ad) ads_[ad].replace(0, 8, ads_[ad - ad % kAdsPerCampaign], 0, 8);
  }

  void Generate(size_t count, Millis now, Messages& out) override {
    std::array<char, 512> line{};
    for (size_t i = 0; i < count; ++i) {
      // One draw a statement, as the order in which arguments are evaluated differs between compilers.
      const size_t user = random_.Below(kUsers);
      const std::string_view page = Draw(pages_);
      const std::string_view ad = Draw(ads_);
      const std::string_view ad_type = Draw(kAdTypes);
      const std::string_view event_type = Draw(kEventTypes);
      char* const end =
          fmt::format_to(line.data(),
                         FMT_COMPILE(R"({{"user_id":"{}","page_id":"{}","ad_id":"{}","ad_type":"{}","event_type":"{}",)"
                                     R"("event_time":{},"ip_address":"198.18.{}.{}"}})"
                                     "\n"),
                         users_[user], page, ad, ad_type, event_type, now, user / 250, 1 + user % 250);
      out.bytes.append(line.data(), end);
      out.EndMessage();
    }
  }

 private:
  std::string_view Draw(const auto& choices) { return choices[random_.Below(choices.size())]; }

  Random random_;
  std::vector<std::string> ads_ = MakeIds(kCampaigns * kAdsPerCampaign, random_);
  std::vector<std::string> users_ = MakeIds(kUsers, random_);
  std::vector<std::string> pages_ = MakeIds(kPages, random_);
};

}  // namespace

std::unique_ptr<Generator> MakeAdGenerator(uint64_t seed) { return std::make_unique<AdGenerator>(seed); }

}  // namespace trough
