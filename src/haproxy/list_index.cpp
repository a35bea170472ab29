#include "haproxy/list_index.hpp"

#include <cctype>

namespace tactile::haproxy {
namespace {

constexpr std::string_view kBlanks = " \t";
/// HAProxy silently reads the rest of a longer line as another entry.
constexpr std::size_t kMaxEntryBytes = 16382;
/// HAProxy's trees count a key's bits in 15 of their own. A longer key matches what it shouldn't.
constexpr std::size_t kMaxKeyBytes = 4094;
constexpr std::size_t kMaxBindingBytes = 65534;
constexpr std::size_t kMaxBindingWords = 2047;

std::string_view trim_start(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(kBlanks)));
}

/// Only a `#` in the first column makes a comment.
std::string_view content_of(std::string_view line) {
  return line.starts_with('#') ? std::string_view() : trim_start(line.substr(0, line.find('\r')));
}

std::string_view value_of(std::string_view line) {
  line = content_of(line);
  line = trim_start(line.substr(std::min(line.size(), line.find_first_of(kBlanks))));
  return line.substr(0, line.find_last_not_of(kBlanks) + 1);
}

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lowered;
}

template <typename Counts, typename Key>
void count(Counts& counts, const Key& key, int step) {
  const auto counted = counts.try_emplace(key).first;
  counted->second += step;
  if (counted->second == 0) counts.erase(counted);
}

}  // namespace

Binding::Binding(std::string_view line) : certificate(line.substr(0, line.find_first_of(" ["))) {
  line = trim_start(line.substr(certificate.size()));
  if (line.starts_with('[') && contains(line, "]")) {
    options = line.substr(1, line.find(']') - 1);
    line.remove_prefix(options.size() + 2);
  }
  names = split(line, " ");
}

ListIndex::Kind ListIndex::kind_for(Uses uses) {
  switch (uses & (use::kAnyMap | use::kPatterns | use::kCrtList)) {
    case use::kMap:
      return Kind::map;
    case use::kOrderedMap:
    case use::kAnyMap:
      return Kind::ordered_map;
    case use::kPatterns:
      return Kind::patterns;
    case use::kCrtList:
      return Kind::crt_list;
    default:
      return Kind::none;
  }
}

std::string ListIndex::key_of(std::string_view line) const {
  line = content_of(line);
  if (kind_ == Kind::patterns) return std::string(line);
  if (kind_ != Kind::crt_list) return std::string(line.substr(0, line.find_first_of(kBlanks)));
  const auto words = split(line.substr(0, line.find('#')), kBlanks);
  return join(Words(words.begin(), words.end()), ' ');
}

void ListIndex::remember(std::string_view text) {
  if (kind_before_ == Kind::none || kind_ == Kind::none) return;
  for (const std::string_view line : split(text, "\n")) {
    const std::string key = key_of(line);
    if (!key.empty() && !before_.contains(key)) before_.emplace(key, entry(key));
  }
}

void ListIndex::remove(const FileSet::Chunks& chunks, const FileEdit& edit) {
  // All are remembered first, while their neighbours are still there.
  for (const auto& [key, text] : edit.chunks) {
    if (text) remember(*text);
    if (const auto old = chunks.find(key); old != chunks.end()) remember(old->second);
  }
  for (const auto& [key, text] : edit.chunks) {
    if (const auto old = chunks.find(key); old != chunks.end()) link(*old, -1);
  }
}

void ListIndex::add(const FileSet::Chunks& chunks, const FileEdit& edit) {
  for (const auto& [key, text] : edit.chunks) {
    if (text) link(*chunks.find(key), 1);
  }
}

void ListIndex::set_kind(Kind kind, const FileSet::Chunks& chunks) {
  if (kind == kind_) return;
  for (const int step : {-1, 1}) {
    for (const Chunk& chunk : chunks) remember(chunk.second);
    for (const Chunk& chunk : chunks) link(chunk, step);
    kind_ = kind;
  }
}

void ListIndex::commit() {
  before_.clear();
  kind_before_ = kind_;
  first_key_before_ = first_key();
}

std::string_view ListIndex::line_fault(Place place, std::string_view key) const {
  const std::string_view line = place.text();
  if (line.find('\0') != std::string_view::npos) return "the line holds a NUL byte";
  if (kind_ == Kind::map && key.size() > kMaxKeyBytes) return "the key is longer than 4,094 bytes";
  if (kind_ != Kind::crt_list)
    return line.size() > kMaxEntryBytes ? "the line is longer than 16,382 bytes" : "";
  if (line.size() > kMaxBindingBytes) return "the line is longer than 65,534 bytes";
  if (!place.terminated()) return "the line lacks its newline";
  const Binding binding(key);
  if (binding.names.size() > kMaxBindingWords) return "the line has more than 2,047 names";
  const auto has_bracket = [](std::string_view word) { return contains(word, "[") || contains(word, "]"); };
  if ((!key.empty() && binding.certificate.empty()) || has_bracket(binding.certificate) ||
      has_bracket(binding.options) || std::ranges::any_of(binding.names, has_bracket)) {
    return "options go in one pair of brackets, after the certificate";
  }
  return {};
}

void ListIndex::link(const Chunk& chunk, int step) {
  if (kind_ == Kind::none) return;
  bytes_parsed_ += chunk.second.size();
  for_each_line(chunk, [&](Place place) {
    const std::string key = key_of(place.text());
    if (step > 0) {
      if (const auto fault = line_fault(place, key); !fault.empty()) faults_.emplace(place, fault);
      if (!place.terminated()) unterminated_.insert(place);
    } else {
      faults_.erase(place);
      unterminated_.erase(place);
    }
    if (key.empty()) return;
    if (step < 0) {
      order_.erase(place);
      rows_.erase({key, place});
    }
    if (winner(key) != nullptr) count(duplicates_, key, step);
    if (step > 0) {
      const Row& row = *rows_.emplace(key, place).first;
      if (is_ordered()) order_.emplace(place, &row);
    }
    if (kind_ == Kind::crt_list) {
      link_binding(key, place, step);
    } else if (kind_ != Kind::patterns) {
      for (const auto token : tokens(value_of(place.text()))) {
        count(value_tokens_, std::hash<std::string_view>()(token), step);
      }
    }
  });
}

void ListIndex::link_binding(const std::string& key, Place place, int step) {
  const Binding binding(key);
  const std::string target = std::string(binding.certificate) + ' ' + std::string(binding.options);
  for (const std::string_view name : binding.names) {
    if (!name.starts_with('!')) count(bindings_, std::pair(lower(name), target), step);
  }
  // The certificate and the options name files as they would on a server's line.
  Words words{"server", "crt", std::string(binding.certificate)};
  for (const std::string_view option : split(binding.options, " ")) words.emplace_back(option);
  for (const Mention& mention : mentions_in(words)) {
    step > 0 ? uses_.add(mention, {path_, place}) : uses_.remove(mention, {path_, place});
  }
}

void ListIndex::report(const FileSet::Chunks& chunks, Faults& faults) const {
  for (const auto& [place, message] : faults_) faults.push_back({place.in(path_), std::string(message)});
  for (const Place& place : unterminated_) {
    if (place.chunk != &*chunks.rbegin() && !faults_.contains(place)) {
      faults.push_back({place.in(path_), "the line lacks its newline"});
    }
  }
}

const ListIndex::Row* ListIndex::winner(const std::string& key) const {
  const auto row = rows_.lower_bound({key, kFirstPlace});
  return row != rows_.end() && row->first == key ? &*row : nullptr;
}

std::size_t ListIndex::key_count() const {
  std::size_t count = rows_.size();
  for (const auto& [key, further] : duplicates_) count -= further;
  return count;
}

ListIndex::Entry ListIndex::entry(const std::string& key) const {
  const Row* row = winner(key);
  if (row == nullptr) return {};
  const auto duplicates = duplicates_.find(key);
  Entry entry{.copies = duplicates == duplicates_.end() ? 1 : duplicates->second + 1};
  if (kind_ == Kind::map || kind_ == Kind::ordered_map) entry.value = value_of(row->second.text());
  const auto earlier =
      std::find_if(std::make_reverse_iterator(order_.lower_bound(row->second)), order_.rend(),
                   [&](const auto& line) { return winner(line.second->first) == line.second; });
  if (earlier != order_.rend()) entry.follows = earlier->second->first;
  return entry;
}

std::vector<std::string> ListIndex::keys_in_order() const {
  std::vector<std::string> keys;
  for (const auto& [place, row] : order_) {
    if (winner(row->first) == row) keys.push_back(row->first);
  }
  return keys;
}

bool ListIndex::may_hold(std::string_view token) const {
  return value_tokens_.contains(std::hash<std::string_view>()(token));
}

bool ListIndex::is_contested(std::string_view key) const {
  return std::ranges::any_of(Binding(key).names, [&](std::string_view written) {
    const std::string name = lower(written);
    const auto second = std::ranges::next(bindings_.lower_bound({name, ""}), 1, bindings_.end());
    return second != bindings_.end() && second->first.first == name;
  });
}

bool ListIndex::has_contested_line(const std::string& certificate) const {
  for (auto row = rows_.lower_bound({certificate, kFirstPlace});
       row != rows_.end() && row->first.starts_with(certificate); ++row) {
    if (Binding(row->first).certificate == certificate && is_contested(row->first)) return true;
  }
  return false;
}

}  // namespace tactile::haproxy
