#pragma once

#include "engine/data/demand.h"
#include "operators/expression/expression.h"
#include "operators/steps/row_store.h"

namespace trough {

/// GROUP on the general path: its rows are the keys, followed by a bag with the group's rows in the order of the input.
class Group final : public Operator, public Stage {
 public:
  /// `schema` is the input's, and `demand` what is read of the bags.
  Group(std::vector<Expr> keys, Type schema, Demand demand, size_t workers, Operator& next);

  void Push(const Chunk& rows, Worker& worker) override;
  bool Close(const Tick& tick, Executor& executor) override;

 private:
  void Emit(const Table& partition, Worker& worker) const;

  std::vector<Expr> keys_;
  std::vector<Type> key_types_;
  Type schema_;
  Demand demand_;
  std::vector<PerBatch<KeptRows>> partitions_;  // Of the keys. Two columns: the encoded key, and the row as a tuple.
  Operator& next_;
};

}  // namespace trough
