#include "core/shared_text.hpp"

#include <new>

namespace tactile {

SharedText::Head* SharedText::make(std::string_view text) {
  if (text.empty()) return nullptr;
  auto* head =
      new (::operator new(sizeof(Head) + text.size())) Head{1, static_cast<std::uint32_t>(text.size())};
  text.copy(reinterpret_cast<char*>(head + 1), text.size());
  return head;
}

void SharedText::release() {
  if (head_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) ::operator delete(head_);
}

}  // namespace tactile
