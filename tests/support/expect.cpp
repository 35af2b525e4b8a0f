#include "tests/support/expect.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <stdexcept>

#include "core/util/error.hpp"

namespace cudafilters::test {

#ifdef __SANITIZE_ADDRESS__
// Before the libraries load. GLib 2.74 abandons its first table of quarks when that is full, and
// GStreamer 1.22 never frees the factory of a tracer that it starts.
[[gnu::used, gnu::section(".preinit_array")]] static void (*ignore_leaks)() = __lsan_disable;
#endif

void init_gstreamer() {
  gst_check_init(nullptr, nullptr);
#ifdef __SANITIZE_ADDRESS__
  __lsan_enable();
#endif
}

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
