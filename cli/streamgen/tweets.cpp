#include "cli/streamgen/tweets.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

#include <fmt/compile.h>

#include "cli/streamgen/random.h"
#include "cli/streamgen/vocabulary.h"
#include "engine/text/iso_time.h"

namespace trough {
namespace {

constexpr uint64_t kFirstId = 1'500'000'000'000'000'000;  // Past 2^53, like real ones: a double cannot hold it.
constexpr size_t kUsers = 500'000;
constexpr size_t kMostWords = 18;  // In a sentence.
constexpr size_t kTrends = 5;
constexpr uint64_t kPostsPerTrend = 10'000;

/// A short text that is copied as one block of fixed size, so that the copy has no branch on its length.
class Word {
 public:
  explicit Word(std::string_view text) : size_(text.copy(bytes_.data(), bytes_.size())) {}

  /// Returns the end of the text, and may overwrite up to sizeof(Word) bytes.
  char* CopyTo(char* out) const {
    std::memcpy(out, this, sizeof(Word));
    return out + size_;
  }

 private:
  std::array<char, 15> bytes_{};
  uint8_t size_;
};

std::vector<Word> SplitList(std::string_view list) {
  std::vector<Word> items;
  for (const auto item : std::views::split(list, ' ')) items.emplace_back(std::string_view(item.begin(), item.end()));
  return items;
}

/// The items of a list, drawn by their rank in it.
class RankedList {
 public:
  explicit RankedList(std::string_view list) : items_(SplitList(list)), ranks_(items_.size()) {}

  const Word& Draw(Random& random) const { return items_[ranks_.Draw(random)]; }

 private:
  std::vector<Word> items_;
  Zipf ranks_;
};

struct Language {
  std::string_view code;
  RankedList countries;
  RankedList words;
};

class TweetGenerator final : public Generator {
 public:
  explicit TweetGenerator(uint64_t seed) : random_(seed) {
    for (const auto& [code, countries, words] : Vocabularies()) {
      languages_.push_back({code, RankedList(countries), RankedList(words)});
    }
    for (size_t i = 0; i < kTrends; ++i) StartTrend();
  }

  void Generate(size_t count, Millis now, Messages& out) override {
    std::string created_at;
    AppendIsoTime({now, 0}, created_at);
    const std::string times = fmt::format(R"("created_at":"{}","ts":{})", created_at, now);
    for (size_t i = 0; i < count; ++i) {
      if (++posts_ % kPostsPerTrend == 0) StartTrend();
      AppendPost(times, out.bytes);
      out.EndMessage();
    }
  }

 private:
  /// Puts a topic that is not among the trends at their top, and so moves the others down.
  void StartTrend() {
    std::swap(topics_[kTrends + random_.Below(topics_.size() - kTrends)], topics_[kTrends - 1]);
    std::rotate(topics_.begin(), topics_.begin() + kTrends - 1, topics_.begin() + kTrends);
  }

  const Word& DrawTrend() { return topics_[trend_ranks_.Draw(random_)]; }

  void AppendPost(std::string_view times, std::string& out) {
    const Language& language = languages_[language_ranks_.Draw(random_)];
    char* end = fmt::format_to(line_.data(), FMT_COMPILE(R"({{"id":{},)"), kFirstId + posts_);
    end = Write(R"(,"text":")", Write(times, end));
    end = WriteSentence(language, end);
    if (random_.Percent(10)) end = WriteSentence(language, Write(R"(\n)", end));
    if (random_.Percent(30)) {
      const Word& hashtag = DrawTrend();
      end = hashtag.CopyTo(Write(" #", end));
      end = hashtag.CopyTo(Write(R"(","hashtags":[")", end));
      end = Write(R"("])", end);
    } else {
      end = Write(R"(","hashtags":[])", end);
    }
    end = Write(language.code, Write(R"(,"lang":")", end));
    end = language.countries.Draw(random_).CopyTo(Write(R"(","country":")", end));

    const size_t user = 1 + random_.Below(kUsers);
    const size_t followers = 40 * kUsers / user;  // A power law, and the same whenever this user posts.
    end = fmt::format_to(end, FMT_COMPILE(R"(","user":{{"id":{},"screen_name":"user{}","followers_count":{})"), user,
                         user, followers);
    end = Write(followers >= 10'000 ? R"(,"verified":true}})" : R"(,"verified":false}})", end);
    *end++ = '\n';
    out.append(line_.data(), end);
  }

  char* WriteSentence(const Language& language, char* out) {
    const size_t words = 4 + random_.Below(kMostWords - 3);
    const size_t trend_at = random_.Below(kMostWords);  // Past the end of some sentences, which then name no trend.
    for (size_t i = 0; i < words; ++i) {
      out = (i == trend_at ? DrawTrend() : language.words.Draw(random_)).CopyTo(out);
      *out++ = ' ';
    }
    return out - 1;
  }

  static char* Write(std::string_view piece, char* out) { return out + piece.copy(out, piece.size()); }

  Random random_;
  std::vector<Language> languages_;
  Zipf language_ranks_{static_cast<uint32_t>(Vocabularies().size())};
  std::vector<Word> topics_ = SplitList(Topics());  // The first kTrends are trending, the newest first.
  Zipf trend_ranks_{kTrends};
  uint64_t posts_ = 0;
  std::array<char, 2 * kMostWords * sizeof(Word) + 512> line_{};  // Two sentences, and room to spare for the rest.
};

}  // namespace

std::unique_ptr<Generator> MakeTweetGenerator(uint64_t seed) { return std::make_unique<TweetGenerator>(seed); }

}  // namespace trough
