#include "render/redaction.hpp"

#include <algorithm>

#include "core/encoding.hpp"

namespace tactile::render {
namespace {

constexpr std::string_view kMask = "<secret>";
constexpr std::string_view kQuotes = "'\"`";
/// A shorter value is masked only in quotes, since it may be part of any word.
constexpr std::size_t kShortestBareValue = 6;

void mask(std::string& message, const std::string& value) {
  for (std::size_t at = 0; value.size() >= kShortestBareValue && at < message.size(); at += kMask.size()) {
    at = message.find(value, at);
    if (at == std::string::npos) break;
    message.replace(at, value.size(), kMask);
  }
  // HAProxy and the filters quote the word that they refuse, which may be just a part of the value.
  for (std::size_t open = message.find_first_of(kQuotes); open != std::string::npos;
       open = message.find_first_of(kQuotes, open + 1)) {
    const std::size_t close = message.find(message[open], open + 1);
    if (close == std::string::npos || close == open + 1) continue;
    const std::size_t size = close - open - 1;
    if (value.find(std::string_view(message).substr(open + 1, size)) != std::string::npos) {
      message.replace(open + 1, size, kMask);
    }
  }
}

/// As stored, and decoded. None unless it is a Secret.
std::vector<std::string> secret_values(const Value& object) {
  std::vector<std::string> values;
  if (object["kind"] != "Secret") return values;
  for (const Value& encoded : object["data"].values()) {
    values.emplace_back(encoded.as_string());
    values.push_back(base64_decode(encoded.as_string()).value_or(""));
  }
  return values;
}

void mask_all_of(std::string& text, const Value& object) {
  for (const std::string& value : secret_values(object)) mask(text, value);
}

void mask_read(std::string& text, const Collection& collection, Aspect aspect) {
  if (aspect == Aspect::everything) {
    for (const auto& [position, entry] : collection.entries()) mask_all_of(text, entry.value);
  } else if (const Entry* entry = collection.first_visible()) {
    mask_all_of(text, entry->value);
  }
}

/// `safe` hides where a text came from, so all that a fragment and those around it have read counts.
void mask_reads(std::string& text, const Fragment* fragment, const Inputs& inputs) {
  for (; fragment != nullptr; fragment = fragment->parent == nullptr ? nullptr : &fragment->parent->owner) {
    mask_all_of(text, inputs.object(fragment->subject));
    for (const Dependency& read : fragment->reads) mask_read(text, *read.on, read.aspect);
  }
}

}  // namespace

std::string without_secrets(const Value& text, const Inputs& inputs) {
  std::string result(text.as_string());
  std::vector<OutsideSpan> spans(text.outside_spans().begin(), text.outside_spans().end());
  if (text.origin() != kAuthor) spans = {{0, static_cast<std::uint32_t>(result.size()), text.origin()}};
  for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
    const Value& object = inputs.object(span->origin);
    const std::string part = result.substr(span->begin, span->end - span->begin);
    if (part.empty() || object["metadata"]["name"] == part || object["metadata"]["namespace"] == part)
      continue;
    const auto overlaps = [&](const std::string& value) {
      return value.find(part) != std::string::npos ||
             (!value.empty() && part.find(value) != std::string::npos);
    };
    if (std::ranges::any_of(secret_values(object), overlaps)) result.replace(span->begin, part.size(), kMask);
  }
  return result;
}

Error redacted(const Problem& problem, const Inputs& inputs) {
  Error error = problem.error;
  for (const Origin suspect : problem.suspects) mask_all_of(error.message, inputs.object(suspect));
  for (const Fragment* fragment : problem.fragments) mask_reads(error.message, fragment, inputs);
  return error;
}

bool holds_a_secret(const Value& text, const Fragment& running, const Tracker::Reads& reads,
                    const Inputs& inputs) {
  std::string masked = without_secrets(text, inputs);
  for (const auto& [collection, aspect] : reads) mask_read(masked, *collection, aspect);
  mask_all_of(masked, inputs.object(running.subject));
  if (running.parent != nullptr) mask_reads(masked, &running.parent->owner, inputs);
  return masked != text.as_string();
}

}  // namespace tactile::render
