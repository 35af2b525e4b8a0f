#include "tests/support/expect.hpp"

#include <stdexcept>

#include "core/util/error.hpp"

namespace cudafilters::test {

void expect(bool condition, const std::string& subject, std::source_location where) {
  // Tests catch a pipeline's runtime errors, and must not catch this.
  if (!condition) {
    throw std::logic_error(concat(where.file_name(), ":", where.line(), ": ", subject));
  }
}

void run_test(void (*body)(int), int instance) {
  // It has to outlive the jump.
  static std::string failure;
  try {
    body(instance);
    return;
  } catch (const std::exception& error) {
    failure = error.what();
  }
  // Check dies of a longer message.
  ck_abort_msg("%.2000s", failure.c_str());
}

}  // namespace cudafilters::test
