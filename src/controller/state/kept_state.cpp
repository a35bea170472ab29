#include "controller/state/kept_state.hpp"

#include "core/encoding.hpp"
#include "core/issuing.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/pem.hpp"

namespace tactile::controller {

Result<StateLoadedEvent> decode_state(const StateFiles& files) {
  StateLoadedEvent state;
  if (const auto kept = files.find(kFallbackFile); kept != files.end()) {
    const auto pair = normalize_key_pair(kept->second);
    if (pair) state.fallback_certificate = pair->pem;
    if (!pair) log::warn("replacing the fallback certificate", {{"error", pair.error().message}});
  }
  if (state.fallback_certificate.empty()) {
    const auto made = generate_self_signed("Tactile fallback certificate");
    if (!made) return fail(made.error());
    state.fallback_certificate = *made;
  }
  if (const auto kept = files.find(kLastValidFile); kept != files.end()) {
    const Value source = parse_json(kept->second).value_or(Value());
    const auto text = base64_decode(source["text"].as_string());
    if (source["text"].is_string() && text) {
      state.last_valid = {std::string(source["name"].as_string()), *text, source["isObject"].as_bool()};
    } else {
      log::warn("the last valid configuration is unreadable");
    }
  }
  return state;
}

StateFiles encode_state(const StateLoadedEvent& state) {
  StateFiles files = {{std::string(kFallbackFile), state.fallback_certificate}};
  if (const auto& source = state.last_valid) {
    // In base64, since a file may be UTF-16.
    files.emplace(kLastValidFile, to_json(Value::map({{"name", source->name},
                                                      {"text", base64_encode(source->text)},
                                                      {"isObject", source->is_object}})));
  }
  return files;
}

}  // namespace tactile::controller
