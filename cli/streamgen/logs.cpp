#include "cli/streamgen/logs.h"

#include <array>

#include <fmt/chrono.h>
#include <fmt/compile.h>

#include "cli/streamgen/random.h"
#include "engine/text/iso_time.h"

namespace trough {
namespace {

/// Items that are drawn by their rank.
template <typename Item>
class Ranked {
 public:
  Ranked(std::initializer_list<Item> items) : items_(items), ranks_(items.size()) {}

  const Item& Draw(Random& random) const { return items_[ranks_.Draw(random)]; }

 private:
  std::vector<Item> items_;
  Zipf ranks_;
};

using RankedTexts = Ranked<std::string_view>;

/// Clients from 198.18.0.0/15, which is set aside for benchmarks, and a few from IPv6's range for documentation.
class Clients {
 public:
  /// Valid until the next draw.
  std::string_view Draw(Random& random) {
    const size_t rank = ranks_.Draw(random);
    const size_t spread = (rank + 1) * 40503 % (size_t{1} << 17);
    char* end = rank % 16 == 15 ? fmt::format_to(text_.data(), FMT_COMPILE("2001:db8::{:x}"), rank)
                                : fmt::format_to(text_.data(), FMT_COMPILE("198.{}.{}.{}"), 18 + (spread >> 16),
                                                 (spread >> 8) % 256, spread % 256);
    return {text_.data(), end};
  }

 private:
  Zipf ranks_{5000};
  std::array<char, 16> text_{};
};

class AccessLogGenerator final : public Generator {
 public:
  explicit AccessLogGenerator(uint64_t seed) : random_(seed) {}

  void Generate(size_t count, Millis now, Messages& out) override {
    const std::string time = fmt::format("{:%d/%b/%Y:%H:%M:%S} +0000", fmt::gmtime(now / 1000));
    for (size_t i = 0; i < count; ++i) {
      AppendLine(time, out.bytes);
      out.EndMessage();
    }
  }

 private:
  int DrawStatus() {
    constexpr auto kPerThousand = std::to_array<std::pair<size_t, int>>(
        {{90, 304}, {40, 404}, {20, 301}, {10, 206}, {10, 403}, {10, 500}, {5, 502}, {5, 503}});
    size_t ticket = random_.Below(1000);
    for (const auto& [share, status] : kPerThousand) {
      if (ticket < share) return status;
      ticket -= share;
    }
    return 200;
  }

  // Each draw is a statement, since the order in which arguments are evaluated differs between compilers.
  void AppendLine(std::string_view time, std::string& out) {
    const std::string_view client = clients_.Draw(random_);
    const bool signed_in = random_.Percent(5);
    const std::string_view user = signed_in ? users_.Draw(random_) : "-";
    const std::string_view method = signed_in ? "POST" : random_.Percent(3) ? "HEAD" : "GET";
    const std::string_view project = projects_.Draw(random_);
    const std::string_view file = files_.Draw(random_);
    const std::string_view protocol = random_.Percent(30) ? "2.0" : "1.1";
    const int status = DrawStatus();
    char* end = fmt::format_to(line_.data(), FMT_COMPILE(R"({} - {} [{}] "{} /repos/asf/{}/{} HTTP/{}" {} )"), client,
                               user, time, method, project, file, protocol, status);
    if (status == 304 || method == "HEAD") {
      *end++ = '-';
    } else {
      const size_t scale = size_t{256} << (status < 300 ? random_.Below(10) : 0);
      end = fmt::format_to(end, FMT_COMPILE("{}"), scale + random_.Below(scale));
    }
    const std::string_view referer = referers_.Draw(random_);
    end = fmt::format_to(end, FMT_COMPILE(" \"{}\" \"{}\"\n"), referer, agents_.Draw(random_));
    out.append(line_.data(), end);
  }

  Random random_;
  Clients clients_;
  RankedTexts users_{"ci", "release", "mirror", "docs"};
  RankedTexts projects_{"httpd",  "hadoop", "spark", "kafka",  "tomcat", "lucene", "maven",      "pig",
                        "flink",  "arrow",  "hbase", "camel",  "hive",   "solr",   "subversion", "zookeeper",
                        "groovy", "ant",    "avro",  "thrift", "storm",  "nifi",   "activemq",   "couchdb"};
  RankedTexts files_{"trunk/README.md",      "trunk/",          "site/index.html",
                     "trunk/pom.xml",        "site/style.css",  "trunk/CHANGES.txt",
                     "site/images/logo.png", "tags/?sort=date", "trunk/LICENSE",
                     "site/download.html",   "branches/",       "dist/latest.tar.gz"};
  RankedTexts referers_{"-", "https://www.example.org/projects.html", "https://search.example.com/?q=source+code",
                        "https://news.example.net/releases"};
  RankedTexts agents_{
      "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36",
      "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
      "SVN/1.14.2 (x86_64-pc-linux-gnu) serf/1.3.9", "curl/8.5.0",
      "Mozilla/5.0 (compatible; ExampleBot/2.1; +https://bot.example.com/)"};
  std::array<char, 512> line_{};
};

/// What a program logs. Its text is `before`, a client's address and `after`.
struct Event {
  int facility;
  int severity;
  std::string_view app;
  std::string_view before;
  std::string_view after;
  std::string_view msgid;  // If it has one, the program writes RFC 5424.
};

class SyslogGenerator final : public Generator {
 public:
  explicit SyslogGenerator(uint64_t seed) : random_(seed) {}

  void Generate(size_t count, Millis now, Messages& out) override {
    const std::string bsd_time = fmt::format("{:%b %e %H:%M:%S}", fmt::gmtime(now / 1000));
    std::string iso_time;
    AppendIsoTime({now, 0}, iso_time);
    for (size_t i = 0; i < count; ++i) {
      if (messages_++ % kMessagesPerIncident == 0) ailing_host_ = hosts_.Draw(random_);
      AppendMessage(bsd_time, iso_time, out.bytes);
      out.EndMessage();
    }
  }

 private:
  static constexpr uint64_t kMessagesPerIncident = 10'000;

  void AppendMessage(std::string_view bsd_time, std::string_view iso_time, std::string& out) {
    const std::string_view host = hosts_.Draw(random_);
    const Event& event = (random_.Percent(host == ailing_host_ ? 30 : 2) ? errors_ : routine_).Draw(random_);
    const int priority = event.facility * 8 + event.severity;
    const size_t process = 300 + random_.Below(30'000);
    char* end = line_.data();
    if (event.msgid.empty()) {
      end = fmt::format_to(end, FMT_COMPILE("<{}>{} {} {}[{}]: "), priority, bsd_time, host, event.app, process);
    } else {
      // 32473 is the enterprise number that is set aside for examples.
      end = fmt::format_to(end, FMT_COMPILE(R"(<{}>1 {} {} {} {} {} [request@32473 id="{}" ms="{}"] )"), priority,
                           iso_time, host, event.app, process, event.msgid, messages_, 1 + random_.Below(400));
    }
    end = fmt::format_to(end, FMT_COMPILE("{}{}{}\n"), event.before, clients_.Draw(random_), event.after);
    out.append(line_.data(), end);
  }

  Random random_;
  Clients clients_;
  RankedTexts hosts_{"web01", "web02", "web03", "api01", "api02", "db01", "mail01", "db02", "cache01", "backup01"};
  Ranked<Event> routine_{{16, 6, "orders", "stored an order from ", "", "STORED"},
                         {4, 6, "sshd", "Accepted publickey for deploy from ", " port 50222 ssh2"},
                         {2, 6, "postfix/smtpd", "connect from unknown[", "]"},
                         {4, 5, "sshd", "Failed password for invalid user admin from ", " port 41870 ssh2"},
                         {16, 4, "orders", "slow reply to ", "", "SLOW"},
                         {3, 7, "named", "client ", ": query: www.example.org IN A"}};
  Ranked<Event> errors_{{16, 3, "orders", "the database timed out while serving ", "", "TIMEOUT"},
                        {23, 3, "nginx", "connect() failed (111: Connection refused), client: ", ""},
                        {4, 3, "sshd", "error: maximum authentication attempts exceeded for root from ", ""},
                        {16, 2, "orders", "no space left for the order from ", "", "DISK"}};
  std::string_view ailing_host_;
  uint64_t messages_ = 0;
  std::array<char, 512> line_{};
};

}  // namespace

std::unique_ptr<Generator> MakeAccessLogGenerator(uint64_t seed) { return std::make_unique<AccessLogGenerator>(seed); }
std::unique_ptr<Generator> MakeSyslogGenerator(uint64_t seed) { return std::make_unique<SyslogGenerator>(seed); }

}  // namespace trough
