#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "core/file_delta.hpp"
#include "core/issuing.hpp"
#include "core/pem.hpp"
#include "haproxy/fault.hpp"
#include "haproxy/text.hpp"

namespace tactile::haproxy {

inline void PrintTo(const Fault& fault, std::ostream* out) {
  *out << fault.line.path << '[' << fault.line.chunk << "]+" << fault.line.offset << ": " << fault.message;
}

inline const auto kSeries = ::testing::Values("3.0", "3.4");
inline std::string binary_of(const std::string& series) { return ".tools/haproxy-" + series + "/haproxy"; }

/// The same for a name throughout a run.
inline const std::string& key_pair(const std::string& name) {
  static std::map<std::string, std::string> made;
  if (!made.contains(name)) made[name] = generate_self_signed(name).value();
  return made[name];
}

/// Sets chunks of one file. An empty text removes its chunk.
inline FileDelta edit(const std::string& path, const std::map<std::string, std::string>& chunks) {
  FileEdit file;
  for (const auto& [key, text] : chunks) file.chunks[key] = text.empty() ? std::nullopt : std::optional(text);
  return {{path, file}};
}
inline FileDelta config(const std::map<std::string, std::string>& chunks) {
  return edit("haproxy.cfg", chunks);
}
inline FileDelta whole(const std::string& path, const std::string& text) {
  return {{path, {.reset = true, .chunks = {{"", text}}}}};
}
inline FileDelta removed(const std::string& path) { return {{path, {.exists = false}}}; }
inline FileDelta operator+(FileDelta earlier, FileDelta later) {
  merge(earlier, std::move(later));
  return earlier;
}

inline constexpr const char* kDefaults = R"(global
  quiet
  nbthread 2
  maxconn 500
  httpclient.ssl.verify none
defaults base
  mode http
  option idle-close-on-response
  timeout connect 5s
  timeout client 30s
  timeout server 30s
)";

/// A frontend that routes by path, with `bind` as its address, and the backend "web".
inline FileDelta site(const std::string& bind = "unix@http.sock") {
  return config({{"a", kDefaults},
                 {"b", "frontend main from base\n  bind " + bind +
                           "\n  use_backend %[path,map_beg(maps/routes.map)]\n  default_backend missing\n"
                           "backend missing from base\n  http-request return status 404\n"},
                 {"web", "backend web from base\n"}}) +
         edit("maps/routes.map", {{"web", "/web/ web\n"}});
}

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  int below(std::size_t bound) { return static_cast<int>(engine_() % bound); }
  bool one_in(int count) { return below(count) == 0; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937 engine_;
};

/// A valid set of files that changes at random, in its meaning and in how it is cut into chunks.
class World {
 public:
  explicit World(unsigned seed) : random_(seed) {}

  static std::vector<std::string> backends() { return {"b0", "b1", "b2", "b3"}; }
  static std::vector<std::string> paths() { return {"/", "/a/", "/a/b/", "/c;d/", "/e\\f/", "/<<"}; }
  static std::vector<std::string> hosts() { return {"a.test", "b.test", "c.test", "*.test"}; }

  /// Makes a few edits and returns the chunks that differ.
  FileDelta step() {
    for (int edits = 1 + random_.below(3); edits > 0; --edits) mutate();
    if (random_.one_in(6)) salt_ = random_.below(10);
    FileDelta delta;
    const auto next = render();
    for (const auto& [path, chunks] : files_.files()) {
      delta[path].exists = next.contains(path);
      for (const auto& [key, text] : chunks) delta[path].chunks[key];
    }
    for (const auto& [path, chunks] : next) {
      FileEdit& file = delta[path];
      for (const auto& [key, text] : chunks) {
        const bool same = file.chunks.contains(key) && files_.files().at(path).at(key) == text;
        same ? void(file.chunks.erase(key)) : void(file.chunks[key] = text);
      }
    }
    files_.apply(delta);
    return delta;
  }

  [[nodiscard]] const FileSet& files() const { return files_; }
  [[nodiscard]] bool has_backend(const std::string& name) const { return backends_.contains(name); }

 private:
  /// By their place in the file.
  using Lines = std::map<std::string, std::string>;

  void toggle(Lines& lines, const std::string& place, const std::string& text) {
    random_.one_in(3) ? void(lines.erase(place)) : void(lines[place] = text);
  }

  void mutate() {
    const std::string backend = random_.pick(backends());
    const std::string place = std::to_string(random_.below(6));
    const std::string path = random_.pick(random_.one_in(2) ? paths() : Words{"/a/"});
    switch (random_.below(11)) {
      case 0:
        if (!backends_.insert(backend).second) {
          backends_.erase(backend);
          for (const char* map : {"maps/routes.map", "maps/suffixes.map"}) {
            std::erase_if(lists_[map], [&](const auto& line) { return line.second.ends_with(backend); });
          }
        }
        return;
      case 1:
      case 2:
      case 3: {
        const int number = random_.below(3);
        return toggle(
            servers_[backend], std::to_string(number),
            fmt::format("server s{} {}:{} {}", number, random_.pick({"127.0.0.1", "127.0.0.2", "[::1]"}),
                        9 + random_.below(2), random_.pick({"", "", "weight 5", "disabled"})));
      }
      case 4:
        if (has_backend(backend)) toggle(lists_["maps/routes.map"], place, path + " " + backend);
        return;
      case 5:
        if (has_backend(backend)) toggle(lists_["maps/suffixes.map"], place, path + "\t" + backend);
        return;
      case 6:
        return toggle(lists_[random_.pick({"maps/side.map", "maps/regex.map"})], place,
                      (path == "/e\\f/" ? "/a/" : path) + " " + random_.pick({"x", "y z", "a;b\\c <<", "#"}));
      case 7:
        return toggle(lists_["maps/deny.acl"], place, path);
      case 8:
        return toggle(bindings_, random_.pick(hosts()), random_.pick({"p", "q", "r"}));
      case 9:
        for (auto& [file, lines] : lists_) {
          std::erase_if(lines, [&](const auto& line) { return split(line.second, " \t")[0] == path; });
        }
        return;
      default:
        ++renewals_[random_.pick({"p", "q", "r", "fallback"})];
    }
  }

  std::map<std::string, FileSet::Chunks> render() {
    std::map<std::string, Lines> files = lists_;
    Lines& lines = files["haproxy.cfg"];
    lines["0"] = std::string(kDefaults) + R"(defaults weighted from base
  default-server weight 7 init-addr none
defaults checked from base
  default-server check inter 1h fall 100
frontend main from base
  bind unix@https.sock ssl crt-list maps/crt.list
  http-request deny if { path -f maps/deny.acl }
  http-request set-header x %[path,map(maps/side.map)]%[path,map_reg(maps/regex.map)]
  http-request set-var(txn.to) path,map_beg(maps/routes.map)
  http-request set-var(txn.to) path,map_end(maps/suffixes.map) unless { var(txn.to) -m found }
  use_backend %[var(txn.to)])";
    for (const std::string& name : backends_) {
      lines["1" + name] = "backend " + name + " from " +
                          (name == "b0"   ? "weighted"
                           : name == "b1" ? "checked"
                                          : "base");
      for (const auto& [place, text] : servers_[name]) {
        lines[fmt::format("1{}{}", name, place)] = std::string(salt_, ' ') + text;
      }
    }
    // One line for each name of "p" and "q", and one for all those of "r".
    Lines& list = files["maps/crt.list"];
    list["!"] = "ssl/fallback.pem !*";
    std::map<std::string, FileSet::Chunks> rendered;
    const auto store = [&](const std::string& name) {
      rendered["ssl/" + name + ".pem"][""] = key_pair(name + std::to_string(renewals_[name] % 3)) + "\n";
    };
    store("fallback");
    for (const auto& [host, name] : bindings_) {
      list.try_emplace(name == "r" ? name : host, "ssl/" + name + ".pem").first->second += " " + host;
      store(name);
    }

    for (const auto& [path, by_place] : files) {
      FileSet::Chunks& chunks = rendered[path];
      std::string key;
      for (const auto& [place, text] : by_place) {
        const std::string own = std::to_string(salt_) + place;
        if (key.empty() || std::hash<std::string>()(own) % 3 != 0) key = own;
        chunks[key] = std::string(chunks[key]) + (salt_ % 2 == 0 ? "" : "# note\n\n") + text + "\n";
      }
    }
    return rendered;
  }

  Random random_;
  int salt_ = 0;
  std::set<std::string> backends_{"b0", "b1", "b2"};
  std::map<std::string, Lines> servers_;
  std::map<std::string, Lines> lists_{{"maps/routes.map", {}},
                                      {"maps/suffixes.map", {}},
                                      {"maps/side.map", {}},
                                      {"maps/regex.map", {}},
                                      {"maps/deny.acl", {}}};
  Lines bindings_;
  std::map<std::string, int> renewals_;
  FileSet files_;
};

}  // namespace tactile::haproxy
