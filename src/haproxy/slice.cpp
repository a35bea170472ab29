#include "haproxy/slice.hpp"

namespace tactile::haproxy {
namespace {

using Kind = SectionId::Kind;

class Slicer {
 public:
  explicit Slicer(const Model& model) : model_(model), config_(model.config()) {}

  FileSet run() {
    for (const Kind kind : {Kind::global, Kind::defaults, Kind::other}) {
      const auto& sections = config_.sections();
      for (auto at = sections.lower_bound({kind}); at != sections.end() && at->first.kind == kind; ++at)
        add(at->first);
    }
    for (const auto& [id, before] : config_.before().sections) add(id);
    for (const auto& [id, before] : config_.before().servers) add({Kind::backend, id.backend});
    for (const auto& [path, edit] : model_.undo()) add_a_user_of(path);
    while (!due_.empty()) {
      for (const Place place : config_.lines_of(due_.extract(due_.begin()).value())) add_line(place);
    }
    write_config();
    FileSet slice;
    slice.apply(files_);
    return slice;
  }

 private:
  void add(const SectionId& id) {
    if (!config_.section(id).headers.empty() && sections_.insert(id).second) due_.insert(id);
  }

  void add_a_user_of(const std::string& path) {
    const auto sites = model_.uses().requiring(path);
    if (sites.empty()) return;
    const auto& [file, place] = *sites.begin();
    if (file == kConfigPath) return add(config_.section_at(place));
    // A certificate, which a crt-list names.
    if (std::string list(file); list != path) {
      add_chunk(list, *place.chunk);
      add_a_user_of(list);
    }
  }

  void add_line(Place place) {
    lines_.insert(place);
    const Words words = split_config_line(place.text()).words;
    for (const Mention& mention : mentions_in(words)) add_file(mention.path);
    // Rules name proxies in many ways, such as `use_backend a`, `track a/b` and `table a`.
    for (std::size_t i = SectionId::of_header(words) ? words.size() : 1; i < words.size(); ++i) {
      for (const std::string_view token : split(words[i], "%[](),/")) {
        add({Kind::backend, std::string(token)});
        add({Kind::frontend, std::string(token)});
      }
    }
  }

  void add_file(const std::string& path) {
    if (!named_.insert(path).second) return;
    if (path == kUnnamedFiles) return add_unnamed_files();
    const auto list = model_.lists().find(path);
    if (list == model_.lists().end()) {
      // With a folder's files, or those that go with a certificate.
      const auto& all = model_.files().files();
      for (auto file = all.lower_bound(path); file != all.end() && file->first.starts_with(path); ++file) {
        files_[file->first].chunks = {file->second.begin(), file->second.end()};
      }
      return;
    }
    const FileSet::Chunks& chunks = model_.chunks(path);
    files_.try_emplace(path);
    // A `bind` needs some certificate.
    if (!chunks.empty()) add_chunk(path, *chunks.begin());
    const auto undo = model_.undo().find(path);
    if (undo == model_.undo().end()) return;
    if (!undo->second.exists) {
      for (const Chunk& chunk : chunks) add_chunk(path, chunk);
    }
    for (const auto& [key, before] : undo->second.chunks) {
      if (const auto chunk = chunks.find(key); chunk != chunks.end()) add_chunk(path, *chunk);
    }
  }

  /// A script may load a module or open a map while it is checked.
  void add_unnamed_files() {
    const auto& all = model_.files().files();
    for (const std::string_view folder : {kFilesFolder, kMapsFolder}) {
      for (auto file = all.lower_bound(folder); file != all.end() && file->first.starts_with(folder);
           ++file) {
        const Uses uses = model_.uses().of(file->first);
        if (uses == 0 || (uses & use::kAnyMap) != 0) add_file(file->first);
      }
    }
  }

  void add_chunk(const std::string& path, const Chunk& chunk) {
    files_[path].chunks.insert(chunk);
    const ListIndex& list = model_.lists().at(path);
    if (list.kind() != ListIndex::Kind::crt_list) return;
    for_each_line(chunk, [&](Place place) {
      const std::string key = list.key_of(place.text());
      for (const std::string_view word : split(key, " []")) {
        if (model_.exists(word)) add_file(std::string(word));
      }
    });
  }

  void write_config() {
    FileEdit& config = files_[std::string(kConfigPath)];
    for (const Place kept : lines_) {
      const auto [chunk, fresh] = config.chunks.try_emplace(kept.chunk->first, "");
      if (!fresh) continue;
      std::string text;
      for_each_line(*kept.chunk, [&](Place place) {
        text.append(lines_.contains(place) || split_config_line(place.text()).words.empty() ? place.text()
                                                                                            : "") += '\n';
      });
      chunk->second = text;
    }
  }

  const Model& model_;
  const ConfigIndex& config_;
  std::set<SectionId> sections_;
  std::set<SectionId> due_;
  std::set<Place> lines_;
  /// The paths that a line has named.
  std::set<std::string> named_;
  FileDelta files_;
};

}  // namespace

FileSet slice_of_changes(const Model& model) {
  // The text alone doesn't tell what such a configuration holds or reads.
  const bool opaque = !model.config().section({Kind::conditional}).headers.empty() ||
                      !model.config().section({Kind::preamble}).lines.empty() ||
                      model.uses().of(kUnnamedCertificates) != 0;
  if (opaque) return model.files();
  return Slicer(model).run();
}

}  // namespace tactile::haproxy
