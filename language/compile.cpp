#include "language/compile.h"

#include "engine/base/secrets.h"
#include "language/bind/binder.h"
#include "language/plan/instantiate.h"
#include "language/plan/optimizer.h"
#include "language/syntax/parser.h"

namespace trough {

Plan Compile(const Script& script, const CompileOptions& options, Catalog& catalog) {
  Declarations declarations{options.parameters};
  Names names;
  Plan plan = Bind(Parse(script, declarations), names, catalog, catalog);
  if (options.optimize) Optimize(plan);
  return plan;
}

std::string SubstituteParameters(const Script& script, const CompileOptions& options) {
  Declarations declarations{options.parameters};
  return MaskSecrets(Preprocess(script, declarations)->text());
}

std::unique_ptr<Job> MakeJob(const Plan& plan, const JobOptions& options) {
  return std::make_unique<Job>(Instantiate(plan, options.threads), options);
}

}  // namespace trough
