#include <stdexcept>

#include "tests/check/suites.hpp"

std::size_t cudafilters::test::most_heap_added_by(const std::function<void()>& /*work*/) {
  throw std::logic_error("A sanitizer has its own heap.");
}
