#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/allocator.hpp"
#include "cli/commands.hpp"
#include "cli/validate.hpp"

namespace {

using tactile::log::Level;

void add_log_level(CLI::App& command, Level& level) {
  static const std::map<std::string, Level> kLevels = {
      {"debug", Level::debug}, {"info", Level::info}, {"warn", Level::warn}, {"error", Level::error}};
  command
      .add_option_function<std::string>(
          "--log-level", [&level](const std::string& name) { level = kLevels.at(name); },
          "debug, info (default), warn or error")
      ->type_name("LEVEL")
      ->check(CLI::IsMember(kLevels).description(""));
}

CLI::App* add_run(CLI::App& app, tactile::cli::RunOptions& options) {
  CLI::App* run = app.add_subcommand("run", "Follow a cluster, and keep HAProxy in step with it");
  run->footer(
      "Examples:\n  tactile run --local /tmp/tactile --http-port 8080 --https-port 8443\n  tactile run "
      "--config haproxytemplateconfig/ingress/tactile");
  run->add_option("--local", options.local_dir,
                  "Run HAProxy on this host, with its files in DIR, and no fleet")
      ->type_name("DIR");
  run->add_option("--haproxy", options.haproxy, "The HAProxy binary (default: haproxy on PATH)")
      ->type_name("BIN");
  const auto add_port = [run](const char* name, std::optional<int>& port, const char* description) {
    run->add_option(name, port, description)->type_name("N")->check(CLI::Range(1, 65535).description(""));
  };
  add_port("--http-port", options.http_port, "The port for HTTP, in place of the option httpPort");
  add_port("--https-port", options.https_port, "The port for HTTPS, in place of the option httpsPort");
  add_port("--healthz-port", options.healthz_port,
           "The port of /healthz and /readyz, in place of controller.healthzPort");
  add_port("--metrics-port", options.metrics_port,
           "The port of /metrics, in place of controller.metricsPort");
  add_port("--debug-port", options.debug_port,
           "The loopback port for `tactile status`, in place of controller.debugPort");
  add_port("--webhook-port", options.webhook_port, "The webhooks' port, in place of controller.webhookPort");
  run->add_option("--cert-dir", options.cert_dir,
                  "Serve the admission webhooks, with this folder's tls.crt, tls.key and token")
      ->type_name("DIR");
  run->add_option("--webhook-service", options.webhook_service,
                  "Serve them with the controller's credentials instead, and register them at this Service")
      ->type_name("NAME")
      ->excludes("--cert-dir", "--local");
  run->add_option("--issue-credentials", options.issue_credentials,
                  "Make the Secrets NAME-controller and NAME-agent, and renew them")
      ->type_name("NAME")
      ->excludes("--local");
  run->add_option(
         "--config", options.config,
         "A file, configmap/NS/NAME or haproxytemplateconfig/NS/NAME (default: the bundled libraries)")
      ->type_name("SOURCE");
  run->add_option(
         "--namespace", options.ns,
         "Of the pods, Secrets and Lease (default: the configuration's, else the kubeconfig's or the pod's)")
      ->type_name("NS");
  run->add_option("--identity", options.identity,
                  "This replica's unique name in the Lease (default: from the host's)")
      ->type_name("NAME");
  run->add_option("--kubeconfig", options.kubeconfig,
                  "Cluster access (default: $KUBECONFIG, ~/.kube/config, then the pod's service account)")
      ->type_name("FILE");
  add_log_level(*run, options.log_level);
  return run;
}

CLI::App* add_agent(CLI::App& app, tactile::cli::AgentOptions& options, Level& level) {
  CLI::App* agent = app.add_subcommand("agent", "Apply a controller's updates to the HAProxy beside it");
  agent->footer("Example:\n  tactile agent --dir /run/tactile --tls-dir /etc/tactile/tls --haproxy haproxy");
  agent->add_option("--dir", options.dir, "HAProxy's working directory")->type_name("DIR")->required();
  agent
      ->add_option("--tls-dir", options.tls_dir,
                   "Holds ca.crt, tls.crt and tls.key, which may change at any time")
      ->type_name("DIR")
      ->required();
  agent->add_option("--listen", options.listen, "Where controllers connect (default: :5555)")
      ->type_name("[IP]:PORT");
  agent->add_option("--healthz", options.healthz, "Where /healthz and /readyz answer (default: :8183)")
      ->type_name("[IP]:PORT");
  agent
      ->add_option("--haproxy", options.haproxy,
                   "Start and stop this HAProxy (default: something else runs it)")
      ->type_name("BIN");
  agent
      ->add_option("--drift-interval", options.drift_interval,
                   "How often to read HAProxy's state back and repair it (default: 30s; 0: never)")
      ->type_name("DURATION");
  agent
      ->add_option("--stop-timeout", options.stop_timeout,
                   "How long HAProxy's connections have to end after SIGTERM (default: 5s)")
      ->type_name("DURATION");
  agent->add_flag(
      "--respawn", options.respawn,
      "Work in a child process and restart that if it dies, so that a container keeps its HAProxy");
  add_log_level(*agent, level);
  return agent;
}

CLI::App* add_status(CLI::App& app, tactile::cli::StatusOptions& options) {
  CLI::App* status =
      app.add_subcommand("status", "Show a running controller's configuration, leader, pods and rejections");
  status->footer("Example:\n  kubectl exec -n ingress deploy/tactile -- tactile status");
  status->add_option("--address", options.address, "The controller's debug port (default: 127.0.0.1:8182)")
      ->type_name("IP:PORT");
  status->add_flag("--json", options.json, "Print JSON");
  return status;
}

CLI::App* add_manifests(CLI::App& app, tactile::cli::ManifestsOptions& options) {
  CLI::App* manifests =
      app.add_subcommand("manifests", "Print the CRD, and a controller's rights and webhooks");
  manifests->footer("Example:\n  tactile manifests --namespace ingress | kubectl apply --server-side -f -");
  auto* ns = manifests
                 ->add_option("--namespace", options.ns,
                              "Add a service account there, with the rights that it needs")
                 ->type_name("NS");
  manifests
      ->add_option("--name", options.name,
                   "Of the configuration's object and the service account (default: tactile)")
      ->type_name("NAME")
      ->needs(ns);
  manifests
      ->add_option("--config", options.config,
                   "The configuration whose resources to cover (default: the bundled libraries)")
      ->type_name("FILE")
      ->needs(ns);
  auto* files = manifests->add_option("--cert-dir", options.cert_dir, "Holds the webhooks' token, and ca.crt")
                    ->type_name("DIR")
                    ->needs(ns);
  auto* url = manifests->add_option("--webhook-url", options.webhook_url, "Add the webhooks, at this address")
                  ->type_name("BASE_URL")
                  ->needs(files);
  manifests
      ->add_option("--webhook-service", options.webhook_service,
                   "Add the webhooks, at port 443 of this Service")
      ->type_name("NAME")
      ->needs(files)
      ->excludes(url);
  return manifests;
}

void add_inputs(CLI::App& command, tactile::cli::Inputs& inputs, tactile::cli::Surroundings& surroundings) {
  command
      .add_option("MANIFEST", inputs.manifests,
                  "YAML or JSON files, folders of them, or - for standard input")
      ->type_name("");
  command
      .add_option("--config", inputs.config,
                  "A file, or with --cluster, configmap/NS/NAME or haproxytemplateconfig/NS/NAME (default: "
                  "the bundled libraries)")
      ->type_name("SOURCE");
  command.add_flag("--cluster", inputs.cluster,
                   "Read the live cluster, and lay the manifests over its objects");
  command
      .add_option("--kubeconfig", surroundings.kubeconfig,
                  "Access to it (default: $KUBECONFIG, ~/.kube/config, then the pod's service account)")
      ->type_name("FILE");
  command
      .add_option("--namespace", surroundings.ns,
                  "Of the Secrets that http.fetch's `auth` names (default: the configuration's, else the "
                  "kubeconfig's)")
      ->type_name("NS");
  command.add_option("--url", inputs.urls, "What http.fetch gets at a URL; may be repeated")
      ->type_name("URL=FILE")
      ->allow_extra_args(false);
  command.add_flag("--fetch", surroundings.fetch, "Fetch the other URLs, as --cluster does too");
  command
      .add_option("--haproxy", surroundings.haproxy,
                  "The HAProxy whose version to render for (default: haproxy on PATH, else 3.4.0)")
      ->type_name("BIN");
  // Without a cluster to read, it would be passed over, and the output would seem to be the cluster's.
  command.callback([&command] {
    const CLI::Option* second = command.get_option_no_throw("--to-cluster");
    if (command.count("--kubeconfig") > 0 && command.count("--cluster") == 0 &&
        (second == nullptr || second->empty()))
      throw CLI::RequiresError("--kubeconfig", "--cluster");
  });
}

CLI::App* add_render(CLI::App& app, tactile::cli::RenderOptions& options) {
  CLI::App* render = app.add_subcommand("render", "Render HAProxy's files from manifests or from a cluster");
  render->footer(
      "Examples:\n  tactile render manifests/\n"
      "  tactile render --cluster --config haproxytemplateconfig/ingress/tactile -o out");
  add_inputs(*render, options.inputs, options.surroundings);
  render->add_option("-o,--output", options.output_dir, "Write the files, keys too, instead of printing them")
      ->type_name("DIR");
  render->add_flag("--profile", options.inputs.profile,
                   "Report the time per template, and the loops that can't be incremental");
  return render;
}

CLI::App* add_diff(CLI::App& app, tactile::cli::DiffOptions& options) {
  CLI::App* diff = app.add_subcommand("diff", "Show what a change does to the files, and whether it reloads");
  diff->footer(
      "The second side has the first's inputs, but for those that a --to option gives.\n\n"
      "Examples:\n  tactile diff old/ --to new/\n  tactile diff --cluster --to ingress.yaml "
      "--fail-on-reload\n"
      "  tactile diff manifests/ --config old.yaml --to-config new.yaml");
  add_inputs(*diff, options.from, options.surroundings);
  diff->add_option("--to", options.to.manifests, "The second side's manifests")->type_name("MANIFEST");
  diff->add_option("--to-config", options.to.config, "Its configuration")->type_name("SOURCE");
  diff->add_flag("--to-cluster", options.to.cluster,
                 "It is the live cluster, with only the manifests of --to");
  diff->add_option("--to-url", options.to.urls, "Its content of a URL")
      ->type_name("URL=FILE")
      ->allow_extra_args(false);
  diff->add_flag("--fail-on-reload", options.fail_on_reload,
                 "Exit with status 3 if the change reloads HAProxy");
  return diff;
}

CLI::App* add_explain(CLI::App& app, tactile::cli::ExplainOptions& options) {
  CLI::App* explain =
      app.add_subcommand("explain", "Trace an output line to its sources, or an object to its lines");
  explain->footer(
      "Examples:\n  tactile explain haproxy.cfg:112 manifests/\n  tactile explain "
      "maps/routes.map:shop.example manifests/\n"
      "  tactile explain ingress/shop/web --cluster");
  explain->add_option("SUBJECT", options.subject, "FILE:LINE, FILE:TEXT, KIND/NAMESPACE/NAME or KIND/NAME")
      ->type_name("")
      ->required();
  add_inputs(*explain, options.inputs, options.surroundings);
  return explain;
}

CLI::App* add_migrate(CLI::App& app, tactile::cli::MigrateOptions& options) {
  CLI::App* migrate = app.add_subcommand("migrate", "Report what becomes of other controllers' annotations");
  migrate->footer(
      "Examples:\n  tactile migrate --cluster\n  tactile migrate manifests/ --json\n  tactile migrate "
      "--list");
  add_inputs(*migrate, options.inputs, options.surroundings);
  migrate->add_flag("--list", options.list, "List every annotation that the libraries know");
  migrate->add_flag("--json", options.json, "Print JSON");
  return migrate;
}

CLI::App* add_validate(CLI::App& app, tactile::cli::ValidateOptions& options) {
  CLI::App* validate =
      app.add_subcommand("validate", "Check a configuration and run its tests, without a cluster");
  validate->footer(
      "Examples:\n  tactile validate --config tactile.yaml\n  tactile validate --config tactile.yaml "
      "--libraries --format junit > report.xml");
  validate->add_option("--config", options.config, "The configuration (default: the bundled libraries)")
      ->type_name("FILE");
  validate->add_option("--haproxy", options.haproxy, "The HAProxy to test with (default: haproxy on PATH)")
      ->type_name("BIN");
  validate->add_option("--test", options.tests, "Run only the tests with this name or glob")
      ->type_name("NAME");
  validate->add_flag("--libraries", options.libraries,
                     "Run the bundled libraries' tests too, as without --config");
  validate->add_option("--format", options.format, "text (default), json or junit")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"text", "json", "junit"}).description(""));
  return validate;
}

}  // namespace

int main(int argc, char** argv) {
  static constexpr int kUsageError = 2;
  CLI::App app("A template-driven HAProxy ingress controller for Kubernetes.", "tactile");
  app.set_version_flag("--version", "tactile " TACTILE_VERSION);
  app.require_subcommand(0, 1);
  tactile::cli::RunOptions run_options;
  tactile::cli::AgentOptions agent_options;
  tactile::cli::StatusOptions status_options;
  tactile::cli::ManifestsOptions manifests_options;
  tactile::cli::RenderOptions render_options;
  tactile::cli::DiffOptions diff_options;
  tactile::cli::ExplainOptions explain_options;
  tactile::cli::MigrateOptions migrate_options;
  tactile::cli::ValidateOptions validate_options;
  const CLI::App* run = add_run(app, run_options);
  const CLI::App* agent = add_agent(app, agent_options, run_options.log_level);
  const CLI::App* status = add_status(app, status_options);
  const CLI::App* manifests = add_manifests(app, manifests_options);
  const CLI::App* render = add_render(app, render_options);
  const CLI::App* diff = add_diff(app, diff_options);
  const CLI::App* explain = add_explain(app, explain_options);
  const CLI::App* migrate = add_migrate(app, migrate_options);
  const CLI::App* validate = add_validate(app, validate_options);
  app.footer("'tactile COMMAND --help' gives a command's options and an example.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }

  tactile::log::set_level(run_options.log_level);
  // A reader of the log that goes away must not take the proxy with it.
  if (run->parsed() || agent->parsed()) std::signal(SIGPIPE, SIG_IGN);
  if (run->parsed() || agent->parsed()) tactile::cli::return_freed_pages();
  if (render->parsed() || diff->parsed() || explain->parsed() || migrate->parsed())
    tactile::cli::prefer_large_pages();
  if (run->parsed()) return tactile::cli::run(run_options);
  if (agent->parsed()) return tactile::cli::run_agent(agent_options);
  if (status->parsed()) return tactile::cli::status(status_options);
  if (manifests->parsed()) return tactile::cli::manifests(manifests_options);
  if (render->parsed()) return tactile::cli::render(render_options);
  if (diff->parsed()) return tactile::cli::diff(diff_options);
  if (explain->parsed()) return tactile::cli::explain(explain_options);
  if (migrate->parsed()) return tactile::cli::migrate(migrate_options);
  if (validate->parsed()) return tactile::cli::validate(validate_options);
  std::cerr << app.help();
  return kUsageError;
}
