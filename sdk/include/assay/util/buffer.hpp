#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace assay {

/// Uninitialised memory. Large blocks ask for huge pages, since faulting in small ones can cost more
/// than the work done on them.
std::shared_ptr<void> allocate(std::size_t bytes);

/// A flat array of plain values that starts uninitialised. Copies share the memory.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : memory_(allocate(size * sizeof(T))), size_(size) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return static_cast<T*>(memory_.get()); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](std::size_t index) const { return data()[index]; }
  std::span<T> span() const { return {data(), size_}; }
  /// The same memory, with only its first items in view.
  Buffer first(std::size_t count) const {
    Buffer start = *this;
    start.size_ = count;
    return start;
  }
  const std::shared_ptr<void>& memory() const { return memory_; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

}  // namespace assay
