#include <kube/manager.hpp>

#include "sum.hpp"
#include "webhook.hpp"

namespace calculator {
namespace {

tactile::Result<kube::Next> reconcile(const kube::Key& request, kube::Cluster& cluster) {
  tactile::log::info("reconciling", {{"sum", request.to_string()}});
  // For a Sum that was deleted, this does nothing.
  const auto written =
      cluster.update_status<Sum>(request, [](Sum& sum) { sum.status.result = add(sum.spec); });
  if (!written) return tactile::fail(written.error());
  return kube::Next();
}

}  // namespace
}  // namespace calculator

int main(int argc, char** argv) {
  using namespace calculator;
  kube::Manager manager("sum-controller");
  manager.define<Sum>();
  manager.control<Sum>(reconcile);
  manager.validate<Sum>("vsum.kb.io", {.create = validate, .update = validate_update});
  return manager.main(argc, argv);
}
