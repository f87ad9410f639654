#include <maxminddb.h>
#include <netinet/in.h>

#include <array>
#include <cstring>

#include <fmt/core.h>

#include "engine/text/address.h"
#include "engine/text/number.h"
#include "operators/functions/compiled_argument.h"
#include "operators/functions/function.h"

namespace trough {
namespace {

using Text = std::string_view;
using Address = std::string_view;  // 4 or 16 bytes.

/// An IPv4 address that a dual-stack server logged as ::ffff:a.b.c.d counts as a.b.c.d.
Address Unmapped(Address address) {
  constexpr Text kMappedPrefix("\0\0\0\0\0\0\0\0\0\0\xFF\xFF", 12);
  return address.starts_with(kMappedPrefix) ? address.substr(kMappedPrefix.size()) : address;
}

/// The address with all but its first `bits` cleared.
std::array<char, 16> Masked(Address address, size_t bits) {
  std::array<char, 16> masked{};
  std::copy_n(address.begin(), bits / 8, masked.begin());
  if (bits % 8 != 0) masked[bits / 8] = static_cast<char>(address[bits / 8] & (0xFF00 >> (bits % 8)));
  return masked;
}

/// Subnets with commas between them, such as "10.0.0.0/8, 2001:db8::/32".
class Subnets {
 public:
  explicit Subnets(Text list) {
    for (size_t begin = 0, end = 0; end != Text::npos; begin = end + 1) {
      end = list.find(',', begin);
      Add(Trim(list.substr(begin, end - begin)));
    }
  }

  bool Contain(Address address) const {
    return std::ranges::any_of(subnets_, [&](const Subnet& subnet) {
      return subnet.size == address.size() && Masked(address, subnet.bits) == subnet.network;
    });
  }

 private:
  struct Subnet {
    std::array<char, 16> network;
    size_t size;
    size_t bits;
  };

  void Add(Text text) {
    Arena arena;
    const size_t slash = text.find('/');
    const Address address = ParseAddress(text.substr(0, slash), arena).value_or("");
    const auto most = static_cast<int32_t>(address.size() * 8);
    const int32_t bits = slash == Text::npos ? most : ParseNumber<int32_t>(text.substr(slash + 1)).value_or(-1);
    if (address.empty() || bits < 0 || bits > most) {
      throw BindError(fmt::format("'{}' is no subnet", text), "write it as in '10.0.0.0/8' or '2001:db8::/32'");
    }
    subnets_.push_back({Masked(address, static_cast<size_t>(bits)), address.size(), static_cast<size_t>(bits)});
  }

  std::vector<Subnet> subnets_;
};

std::optional<Text> SubnetOf(Scratch& scratch, Address address, int32_t v4_bits, int32_t v6_bits) {
  address = Unmapped(address);
  const auto bits = static_cast<size_t>(address.size() == 4 ? v4_bits : v6_bits);
  if (bits > address.size() * 8) {
    scratch.Warn(Warning::kBadArgument);
    return std::nullopt;
  }
  std::string text(FormatAddress({Masked(address, bits).data(), address.size()}, scratch.arena));
  AppendNumber(static_cast<int64_t>(bits), text += '/');
  return scratch.arena.Copy(text);
}

/// A file in MaxMind's format, mapped into memory. Threads may share it.
class GeoDatabase {
 public:
  explicit GeoDatabase(Text path) {
    auto database = std::make_unique<MMDB_s>();
    const int status = MMDB_open(std::string(path).c_str(), MMDB_MODE_MMAP, database.get());
    if (status != MMDB_SUCCESS) throw BindError(fmt::format("cannot read '{}': {}", path, MMDB_strerror(status)));
    database_ = {database.release(), [](MMDB_s* opened) { MMDB_close(std::unique_ptr<MMDB_s>(opened).get()); }};
  }

  using Path = std::array<const char*, 3>;  // Ended by a null.

  /// The first of `paths` that the address's record has: a chararray, a long, or null.
  Value Find(Address address, std::span<const Path> paths) const {
    sockaddr_in v4{.sin_family = AF_INET};
    sockaddr_in6 v6{.sin6_family = AF_INET6};
    const bool is_v4 = address.size() == sizeof(v4.sin_addr);
    std::memcpy(is_v4 ? static_cast<void*>(&v4.sin_addr) : &v6.sin6_addr, address.data(), address.size());
    int status = 0;
    const auto* socket = is_v4 ? reinterpret_cast<const sockaddr*>(&v4) : reinterpret_cast<const sockaddr*>(&v6);
    MMDB_lookup_result_s result = MMDB_lookup_sockaddr(database_.get(), socket, &status);
    if (status != MMDB_SUCCESS || !result.found_entry) return {};
    for (const Path& path : paths) {
      MMDB_entry_data_s data{};
      if (MMDB_aget_value(&result.entry, &data, path.data()) != MMDB_SUCCESS || !data.has_data) continue;
      if (data.type == MMDB_DATA_TYPE_UTF8_STRING) return Value(Text(data.utf8_string, data.data_size));
      if (data.type == MMDB_DATA_TYPE_UINT32) return Value(int64_t{data.uint32});
    }
    return {};
  }

 private:
  std::shared_ptr<MMDB_s> database_;
};

/// For an overload whose first parameter is an address, though its C++ type is that of text.
Overload OnAddress(Overload overload) {
  overload.parameters.front() = Kind::kAddress;
  return overload;
}

Function::Binder GeoBinder(Kind result, std::vector<GeoDatabase::Path> paths) {
  return [result, paths = std::move(paths)](const Invocation& call) {
    call.RequireCount(2, 2);
    const std::optional<Text> file = ConstantText(call.arguments[1].value);
    if (!file) throw BindError(fmt::format("the file of {} must be a constant", call.name));
    const auto find = [paths, database = GeoDatabase(*file)](Address address, Text /*file*/) {
      return database.Find(Unmapped(address), paths);
    };
    return Named{CastTo(call.Apply({OnAddress(Scalar(find))}).value, result)};
  };
}

Named BindInSubnet(const Invocation& call) {
  call.RequireCount(2, 2);
  return call.Apply({OnAddress(Scalar([lists = CompiledArgument<Subnets>(call.arguments[1].value)](
                                          Scratch& scratch, Address address, Text list) mutable {
    const Subnets* subnets = lists.For(list, scratch);
    return subnets != nullptr ? std::optional(subnets->Contain(Unmapped(address))) : std::nullopt;
  }))});
}

}  // namespace

void RegisterAddressFunctions(FunctionRegistry& registry) {
  registry.BeginFamily("IP addresses");
  registry.Add({"InSubnet", "address, subnets", "Whether the address is in one of the comma-separated subnets.",
                "InSubnet('192.0.2.7', '10.0.0.0/8, 192.0.2.0/29')", "true"},
               BindInSubnet);
  registry.Add(
      {"Subnet", "address, bits[, ipv6_bits]", "The address's subnet of that prefix length.",
       "Subnet('192.0.2.77', 26)", "192.0.2.64/26"},
      {OnAddress(Scalar([](Scratch& s, Address address, int32_t bits) { return SubnetOf(s, address, bits, bits); })),
       OnAddress(
           Scalar([](Scratch& s, Address address, int32_t v4, int32_t v6) { return SubnetOf(s, address, v4, v6); }))});
  registry.Add(
      {"Country", "address, file",
       "The ISO code of the address's country, from a MaxMind-format file such as GeoLite2-Country.mmdb.",
       "Country('192.0.2.7', 'geo.mmdb')", "PT"},
      GeoBinder(Kind::kChararray, {{"country", "iso_code"}, {"registered_country", "iso_code"}, {"country_code"}}));
  registry.Add({"AsNumber", "address, file", "The number of the address's autonomous system, from such a file.",
                "AsNumber('192.0.2.7', 'geo.mmdb')", "64500"},
               GeoBinder(Kind::kLong, {{"autonomous_system_number"}, {"traits", "autonomous_system_number"}}));
  registry.Add(
      {"AsName", "address, file", "The name of the organisation that runs that system.",
       "AsName('192.0.2.7', 'geo.mmdb')", "Example Net"},
      GeoBinder(Kind::kChararray,
                {{"autonomous_system_organization"}, {"traits", "autonomous_system_organization"}, {"as_name"}}));
}

}  // namespace trough
