#pragma once

#include <utility>

#include <boost/container/flat_map.hpp>

#include "connectors/formats/netflow/records.h"

namespace trough::netflow {

/// The most sampling rates that one domain can have.
inline constexpr size_t kMostRates = 1024;

/// The sampling rates that a domain's options records have announced.
struct Sampling {
  /// What a rate applies to: a value of Role::kSampler or Role::kInInterface, or else kWholeDomain.
  using Scope = std::pair<Role, int64_t>;
  static constexpr Scope kWholeDomain{Role::kCount, 0};

  static Scope ScopeOf(const RecordView& record) {
    for (const Role role : {Role::kSampler, Role::kInInterface}) {
      if (const std::optional<int64_t> id = record.Number(role)) return {role, *id};
    }
    return kWholeDomain;
  }

  std::optional<int64_t> Find(const Scope& scope) const {
    const auto found = rates.find(scope);
    return found == rates.end() ? std::nullopt : std::optional(found->second);
  }

  /// The rate of the narrowest scope that holds the flow. A domain's only rate also serves flows that name no sampler.
  std::optional<int64_t> RateOf(const RecordView& flow) const {
    for (const Role role : {Role::kSampler, Role::kInInterface}) {
      const std::optional<int64_t> id = flow.Number(role);
      if (const std::optional<int64_t> rate = id ? Find({role, *id}) : std::nullopt) return rate;
    }
    return rates.size() == 1 && !flow.Number(Role::kSampler) ? rates.begin()->second : Find(kWholeDomain);
  }

  size_t weight() const { return sizeof(Sampling) + rates.capacity() * sizeof(*rates.begin()); }

  boost::container::flat_map<Scope, int64_t> rates;
};

}  // namespace trough::netflow
