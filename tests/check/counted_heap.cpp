// These take the place of glibc's functions in the whole process, so that a peak of the heap is
// exact. Watching from another thread would miss some.
#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>

#include "tests/check/suites.hpp"

namespace {

constinit std::atomic<bool> is_counting = false;
constinit std::atomic<std::ptrdiff_t> added_bytes = 0;
constinit std::atomic<std::ptrdiff_t> most_added_bytes = 0;

std::ptrdiff_t size_of(void* block) {
  return static_cast<std::ptrdiff_t>(malloc_usable_size(block));
}

void* count_new(void* block) {
  if (!is_counting) return block;
  const std::ptrdiff_t now = added_bytes += size_of(block);
  std::ptrdiff_t most = most_added_bytes;
  while (most < now && !most_added_bytes.compare_exchange_weak(most, now)) {
  }
  return block;
}

void* count_old(void* block) {
  if (is_counting) added_bytes -= size_of(block);
  return block;
}

}  // namespace

std::size_t cudafilters::test::most_heap_added_by(const std::function<void()>& work) {
  added_bytes = most_added_bytes = 0;
  is_counting = true;
  work();
  is_counting = false;
  return most_added_bytes;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name):
// glibc's names.
extern "C" {

void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_realloc(void* block, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void* block);

void* malloc(size_t bytes) noexcept { return count_new(__libc_malloc(bytes)); }

void* calloc(size_t count, size_t bytes) noexcept { return count_new(__libc_calloc(count, bytes)); }

void* realloc(void* block, size_t bytes) noexcept {
  return count_new(__libc_realloc(count_old(block), bytes));
}

void* memalign(size_t alignment, size_t bytes) noexcept {
  return count_new(__libc_memalign(alignment, bytes));
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept { return memalign(alignment, bytes); }

int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  void* const found = memalign(alignment, bytes);
  if (found == nullptr) return ENOMEM;
  *block = found;
  return 0;
}

void free(void* block) noexcept { __libc_free(count_old(block)); }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
