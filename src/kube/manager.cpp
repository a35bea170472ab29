#include "kube/manager.hpp"

#include <CLI/CLI.hpp>
#include <cctype>
#include <iostream>

#include "core/yaml_writer.hpp"
#include "kube/runtime/installation.hpp"
#include "kube/runtime/run.hpp"

namespace tactile::kube {
namespace {

constexpr int kUsageError = 2;

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* run = app.add_subcommand("run", "Reconcile, and serve the webhooks");
  const auto port = CLI::Range(1, 65535).description("");
  run->add_option("--kubeconfig", options.kubeconfig,
                  "Cluster access (default: $KUBECONFIG, ~/.kube/config, then the pod's service account)")
      ->type_name("FILE");
  auto* certificates = run->add_option("--cert-dir", options.cert_dir,
                                       "Serve the webhooks with this folder's tls.crt and tls.key")
                           ->type_name("DIR");
  run->add_option("--webhook-port", options.webhook_port, "The webhooks' port (default: 9443)")
      ->type_name("N")
      ->check(port)
      ->needs(certificates);
  run->add_option("--probe-port", options.probe_port, "Serve /healthz, /readyz and /metrics")
      ->type_name("N")
      ->check(port);
  run->add_option("--workers", options.workers, "Reconciles at once, for each controller (default: 8)")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  run->add_flag("--leader-elect", options.leader_elect, "Reconcile only while holding the Lease");
  return run;
}

CLI::App* add_manifests(CLI::App& app, InstallOptions& options) {
  CLI::App* manifests =
      app.add_subcommand("manifests", "Print what installs it. With no option, the definitions alone");
  auto* url = manifests->add_option("--webhook-url", options.webhook_url, "Add the webhooks of a local run")
                  ->type_name("BASE_URL");
  auto* authority =
      manifests->add_option("--ca-file", options.ca_file, "The authority of the webhooks' certificate")
          ->type_name("FILE");
  url->needs(authority);
  auto* image =
      manifests
          ->add_option("--image", options.image,
                       "Add all that runs it in the cluster. Webhooks need cert-manager, or --ca-file "
                       "and a TLS Secret called NAME-tls")
          ->type_name("IMAGE")
          ->excludes(url);
  manifests->add_option("--namespace", options.ns, "Where it runs (default: NAME-system)")
      ->type_name("NS")
      ->needs(image);
  return manifests;
}

Result<> print_manifests(const Parts& parts, const InstallOptions& options) {
  const auto objects = installation(parts, options);
  if (!objects) return fail(objects.error());
  if (std::cout << to_yaml(*objects) << std::flush) return {};
  return fail("cannot write to standard output");
}

}  // namespace

Webhook Manager::describe_webhook(std::string name, const Type& type, bool create, bool update, bool remove) {
  const Resource resource = type.resource();
  Webhook webhook{std::move(name),
                  fmt::format("/validate-{}-{}-{}", resource.group(), resource.version(), type.kind),
                  resource};
  for (char& c : webhook.path)
    c = c == '.' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (create) webhook.operations.emplace_back("CREATE");
  if (update) webhook.operations.emplace_back("UPDATE");
  if (remove) webhook.operations.emplace_back("DELETE");
  return webhook;
}

int Manager::main(int argc, char** argv) const {
  CLI::App app("A Kubernetes controller.", parts_.name);
  app.require_subcommand(1);
  RunOptions run_options;
  InstallOptions install_options;
  const CLI::App* run_command = add_run(app, run_options);
  add_manifests(app, install_options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  const Result<> outcome =
      run_command->parsed() ? run(parts_, run_options) : print_manifests(parts_, install_options);
  if (!outcome) std::cerr << "error: " << outcome.error().to_string() << '\n';
  return outcome ? 0 : 1;
}

}  // namespace tactile::kube
