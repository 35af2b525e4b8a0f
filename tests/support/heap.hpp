#pragma once

#include <malloc.h>

#include <cstddef>

namespace cudafilters::test {

/// Of all threads, with the blocks that are mapped on their own.
inline std::size_t heap_bytes_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace cudafilters::test
