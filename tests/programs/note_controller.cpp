// Uses the parts of the controller library that the Sum example doesn't, for tests/e2e/test_library.py.
#include <atomic>
#include <kube/manager.hpp>

namespace {

namespace kube = tactile::kube;

struct ConfigMap {
  static inline const kube::Type kType{"v1", "ConfigMap", "configmaps"};
  kube::ObjectMeta metadata;
  std::map<std::string, std::string> data;
};
TACTILE_FIELDS(ConfigMap, metadata, data)

/// The one named "signature" signs every Note of its namespace.
struct Secret {
  static inline const kube::Type kType{"v1", "Secret", "secrets"};
  kube::ObjectMeta metadata;
};
TACTILE_FIELDS(Secret, metadata)

struct NoteSpec {
  std::string text;
  /// How many reconciles fail, and how many more ask to come again.
  int failures = 0;
  int requeues = 0;
  bool locked = false;
};
TACTILE_FIELDS(NoteSpec, text, failures, requeues, locked)

struct NoteStatus {
  int attempts = 0;
  std::vector<kube::Condition> conditions;
};
TACTILE_FIELDS(NoteStatus, attempts, conditions)

struct Note {
  static inline const kube::Type kType{"library.test/v1", "Note", "notes"};
  kube::ObjectMeta metadata;
  NoteSpec spec;
  NoteStatus status;
};
TACTILE_FIELDS(Note, metadata, spec, status)

tactile::Result<kube::Next> reconcile(const kube::Key& request, kube::Cluster& cluster) {
  static std::atomic<int> attempts = 0;
  const auto found = cluster.get<Note>(request);
  if (!found) return tactile::fail(found.error());
  if (!*found) return kube::Next();
  const Note& note = **found;
  const int planned = note.spec.failures + note.spec.requeues;
  if (attempts < planned) {
    if (++attempts <= note.spec.failures) return tactile::fail("as planned");
    return kube::Next{std::chrono::milliseconds(10)};
  }

  // Read, edited and applied, as users of other libraries are used to.
  ConfigMap copy =
      cluster.get<ConfigMap>(request).value_or(std::nullopt).value_or(ConfigMap{{request.name, request.ns}});
  const bool is_signed = cluster.get<Secret>({request.ns, "signature"}).value_or(std::nullopt).has_value();
  copy.data = {{"text", note.spec.text + (is_signed ? ", signed" : "")}};
  kube::set_owner(copy, note);
  auto written = note.spec.text.empty() ? cluster.remove<ConfigMap>(request) : cluster.apply(copy);
  // The second write starts from a cache that has hardly seen the first, and so meets a conflict.
  if (written)
    written = cluster.update_status<Note>(request, [](Note& latest) { latest.status.attempts = attempts; });
  if (written) {
    written = cluster.update_status<Note>(request, [](Note& latest) {
      latest.status.conditions = {{"Copied", "True", "Copied", latest.spec.text}};
    });
  }
  if (!written) return tactile::fail(written.error());
  return kube::Next();
}

std::vector<kube::Key> notes_beside(const kube::Key& secret, const kube::Cluster& cluster) {
  std::vector<kube::Key> keys;
  const std::vector<Note> notes = cluster.list<Note>(secret.ns).value();
  keys.reserve(notes.size());
  for (const Note& note : notes) keys.push_back(note.metadata.key());
  return keys;
}

}  // namespace

int main(int argc, char** argv) {
  kube::Manager manager("note-controller");
  manager.define<Note>();
  manager.control<Note>(reconcile).owns<ConfigMap>().reads<Secret>(notes_beside);
  manager.validate<Note>("note.library.test", {.remove = [](const Note& note) {
                           return note.spec.locked ? kube::Verdict::deny("it is locked")
                                                   : kube::Verdict::allow();
                         }});
  return manager.main(argc, argv);
}
