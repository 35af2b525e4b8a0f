#include "tests/support/expect.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <sstream>
#include <stdexcept>

#include "core/util/error.hpp"

namespace cudafilters::test {
namespace {

bool is_in_shard(int instance) {
  const char* setting = g_getenv("CUDAFILTERS_SHARD");
  if (setting == nullptr) return true;
  int own = 0;
  char slash = 0;
  int shards = 0;
  std::istringstream(setting) >> own >> slash >> shards;
  expect(slash == '/' && own >= 1 && own <= shards, "Give CUDAFILTERS_SHARD as in 1/4.");
  return instance % shards == own - 1;
}

}  // namespace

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
    if (is_in_shard(instance)) body(instance);
    return;
  } catch (const std::exception& error) {
    failure = error.what();
  }
  // Check dies of a longer message.
  ck_abort_msg("%.2000s", failure.c_str());
}

}  // namespace cudafilters::test
