#include "core/encoding.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

namespace tactile {
namespace {

const unsigned char* in(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* out(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(out(text), in(bytes), static_cast<int>(bytes.size()));
  return text;
}

Result<std::string> base64_decode(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
  // OpenSSL decodes '=' as zero bits wherever it stands.
  const std::size_t padding = digits.ends_with("==") ? 2 : (digits.ends_with('=') ? 1 : 0);
  std::string bytes(digits.size() / 4 * 3, '\0');
  if (digits.size() % 4 != 0 || digits.find('=') < digits.size() - padding ||
      EVP_DecodeBlock(out(bytes), in(digits), static_cast<int>(digits.size())) != std::ssize(bytes)) {
    return fail("invalid base64");
  }
  bytes.resize(bytes.size() - padding);
  return bytes;
}

std::string sha256(std::string_view bytes) {
  static constexpr std::string_view kDigits = "0123456789abcdef";
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(in(bytes), bytes.size(), digest.data());
  std::string text;
  for (const unsigned char byte : digest) text += {kDigits[byte / 16], kDigits[byte % 16]};
  return text;
}

}  // namespace tactile
