#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile::kube {

/// A credential, given inline or as a file. A file is read again now and then, so it may rotate.
struct Material {
  std::string text;
  std::filesystem::path file;

  [[nodiscard]] Result<std::string> read() const;
};

/// A program that prints an `ExecCredential`.
struct ExecPlugin {
  std::string api_version;
  /// The program and its arguments.
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
  /// What it is told about the cluster, or undefined.
  Value cluster;
  std::string install_hint;
};

struct User {
  Material token;
  Material certificate;
  Material key;
  std::optional<ExecPlugin> exec;
};

/// Where the API server is, and who we are to it.
struct Access {
  /// A URL with no final slash.
  std::string server;
  Material authorities;
  bool skip_verification = false;
  std::string server_name;
  std::string proxy_url;
  User user;
  /// That of the kubeconfig's context, or the pod's.
  std::string ns = "default";
};

/// The places to look, in order.
struct AccessSources {
  /// `--kubeconfig`.
  std::string file;
  /// `KUBECONFIG`: files separated by colons. The first to define a name wins.
  std::string search_path;
  std::filesystem::path home;
  /// What the kubelet gives a pod.
  std::string service_host;
  std::string service_port;
  std::filesystem::path service_account = "/var/run/secrets/kubernetes.io/serviceaccount";

  static AccessSources from_environment(std::string file);
};

/// An error never quotes a credential.
Result<Access> find_access(const AccessSources& sources);

}  // namespace tactile::kube
