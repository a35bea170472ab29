#include "agent/wire.hpp"

#include <algorithm>
#include <climits>

#include "agent/bytes.hpp"
#include "haproxy/layout.hpp"

namespace tactile::agent {
namespace {

/// The first number of a message. Another format would take new ones.
enum Type : std::uint8_t { kDelta = 1, kSnapshot, kAck, kPacedDelta };
enum FileFlag : std::uint8_t { kReset = 1, kExists = 2 };

constexpr std::size_t kMaxRefusals = 100;
/// They go to the log and the status.
constexpr std::size_t kMaxReasonBytes = 8192;
constexpr std::size_t kMaxVersionBytes = 64;

/// A key is written as the length of the start that it shares with the key before, and the rest.
void put_chunks(std::string& bytes, const FileEdit& edit) {
  put(bytes, edit.chunks.size());
  std::string_view previous;
  for (const auto& [key, text] : edit.chunks) {
    const std::size_t shared = std::ranges::mismatch(previous, key.view()).in1 - previous.begin();
    put(bytes, 2 * shared + (text ? 1 : 0));
    put(bytes, key.view().substr(shared));
    if (text) put(bytes, *text);
    previous = key;
  }
}

/// What an update may still take up once decoded.
struct Budget {
  std::size_t chunks = kMaxChunks;
  std::size_t key_bytes = kMaxMessageBytes;
};

Result<> read_chunks(Reader& reader, FileEdit& edit, Budget& budget) {
  const std::uint64_t count = reader.count();
  if (count > budget.chunks) return fail("an update has more than {} chunks", kMaxChunks);
  budget.chunks -= count;
  std::string key;
  for (std::uint64_t i = 0; i < count && !reader.failed(); ++i) {
    const std::uint64_t head = reader.number(2 * key.size() + 1);
    key.resize(head / 2);
    key += reader.text();
    if (key.size() > budget.key_bytes) return fail("an update's keys are over {} bytes", kMaxMessageBytes);
    budget.key_bytes -= key.size();
    auto& text = edit.chunks.try_emplace(edit.chunks.end(), key)->second;
    if (head % 2 == 1) text = reader.text();
  }
  return {};
}

}  // namespace

std::string encode(const Update& update) {
  std::string bytes;
  put(bytes, update.snapshot ? kSnapshot : (update.paced ? kPacedDelta : kDelta));
  put(bytes, update.term);
  put(bytes, update.sequence);
  put(bytes, update.files.size());
  for (const auto& [path, edit] : update.files) {
    put(bytes, path);
    put(bytes, (edit.reset ? kReset : 0) | (edit.exists ? kExists : 0));
    put_chunks(bytes, edit);
  }
  return bytes;
}

Result<Update> decode_update(std::string_view bytes) {
  if (bytes.size() > kMaxMessageBytes) return fail("an update is over {} bytes", kMaxMessageBytes);
  Reader reader(bytes);
  const std::uint64_t type = reader.number();
  if (type != kDelta && type != kPacedDelta && type != kSnapshot)
    return fail("the message is no update in a known format");
  Update update{.term = reader.number(),
                .sequence = reader.number(),
                .snapshot = type == kSnapshot,
                .paced = type == kPacedDelta};
  const std::uint64_t files = reader.count();
  if (files > kMaxFiles) return fail("an update has more than {} files", kMaxFiles);
  Budget budget;
  for (std::uint64_t i = 0; i < files; ++i) {
    const std::string_view path = reader.text();
    const std::uint64_t flags = reader.number(kReset | kExists);
    if (reader.failed()) break;
    if (!haproxy::is_output_path(path)) return fail("an update names a file outside HAProxy's folders");
    FileEdit& edit = update.files[std::string(path)];
    edit = {.reset = (flags & kReset) != 0, .exists = (flags & kExists) != 0};
    if (auto read = read_chunks(reader, edit, budget); !read) return fail(read.error());
  }
  if (!reader.complete()) return fail("an update is cut short or damaged");
  return update;
}

std::string encode(const Ack& ack) {
  std::string bytes;
  for (const std::uint64_t number :
       {std::uint64_t{kAck}, ack.term, ack.sequence, static_cast<std::uint64_t>(ack.outcome), ack.commands,
        ack.old_workers, std::uint64_t{ack.bad_text}}) {
    put(bytes, number);
  }
  put(bytes, std::string_view(ack.reason).substr(0, kMaxReasonBytes));
  put(bytes, ack.haproxy_version);
  for (const haproxy::Refusal& refusal : ack.refusals) {
    std::string more;
    for (const std::string* text :
         {&refusal.line.path, &refusal.line.chunk, &refusal.digest, &refusal.text, &refusal.message})
      put(more, *text);
    put(more, refusal.line.offset);
    if (bytes.size() + more.size() <= kMaxAckBytes) bytes += more;
  }
  return bytes;
}

Result<Ack> decode_ack(std::string_view bytes) {
  Reader reader(bytes);
  if (reader.number() != kAck) return fail("the message is no acknowledgement in a known format");
  Ack ack{.term = reader.number(), .sequence = reader.number()};
  ack.outcome = static_cast<Ack::Outcome>(reader.number(static_cast<std::uint64_t>(Ack::Outcome::refused)));
  ack.commands = reader.number();
  ack.old_workers = reader.number();
  ack.bad_text = reader.number(1) == 1;
  ack.reason = reader.text().substr(0, kMaxReasonBytes);
  ack.haproxy_version = reader.text().substr(0, kMaxVersionBytes);
  while (!reader.complete() && !reader.failed() && ack.refusals.size() < kMaxRefusals) {
    haproxy::Refusal& refusal = ack.refusals.emplace_back();
    for (std::string* text :
         {&refusal.line.path, &refusal.line.chunk, &refusal.digest, &refusal.text, &refusal.message})
      *text = reader.text();
    refusal.line.offset = static_cast<int>(reader.number(INT_MAX));
  }
  if (!reader.complete()) return fail("an acknowledgement is cut short or damaged");
  return ack;
}

}  // namespace tactile::agent
