#pragma once

#include <utility>

namespace tactile::render {

/// A place on a Roster, which it leaves when it is destroyed.
class Enrolled {
 public:
  Enrolled() = default;
  Enrolled(const Enrolled&) = delete;
  ~Enrolled() { leave(); }

  void leave() {
    if (pointed_from_ == nullptr) return;
    if (next_ != nullptr) next_->pointed_from_ = pointed_from_;
    *std::exchange(pointed_from_, nullptr) = std::exchange(next_, nullptr);
  }

 private:
  template <typename T>
  friend class Roster;

  Enrolled* next_ = nullptr;
  Enrolled** pointed_from_ = nullptr;
};

/// A list of `T`s in no particular order, in the room of one pointer.
template <typename T>
class Roster {
 public:
  Roster() = default;
  Roster(const Roster&) = delete;
  ~Roster() {
    while (first_ != nullptr) first_->leave();
  }

  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  void add(Enrolled& member) {
    member.next_ = std::exchange(first_, &member);
    member.pointed_from_ = &first_;
    if (member.next_ != nullptr) member.next_->pointed_from_ = &member.next_;
  }
  void for_each(const auto& visit) const {
    for (Enrolled* member = first_; member != nullptr; member = member->next_)
      visit(static_cast<T&>(*member));
  }

 private:
  Enrolled* first_ = nullptr;
};

}  // namespace tactile::render
