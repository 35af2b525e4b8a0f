// Tests for gst-check that unwind when they fail, so that their suite can go on.
//
// Check's own assertions jump past the destructors. The next test would then wait for ever for the
// threads of a pipeline that was left playing.
#pragma once

#include <gst/check/gstcheck.h>
// The standard streams have a method of that name.
#undef fail

#include <source_location>
#include <string>

/// Goes before a test's body, in which `instance` counts the turns of a loop test.
#define TEST(name)                                       \
  void name##_body(int instance);                        \
  GST_START_TEST(name) { run_test(name##_body, __i__); } \
  GST_END_TEST                                           \
  void name##_body([[maybe_unused]] int instance)

namespace cudafilters::test {

void init_gstreamer();

/// Ends the test as failed, saying which of its many cases it was in. Only for the test's own
/// thread, and not for a callback from C.
void expect(bool condition, const std::string& subject = {},
            std::source_location where = std::source_location::current());

/// Tells Check of a failed expectation or any other exception. CUDAFILTERS_SHARD=K/N runs only
/// every Nth turn of a loop test, from the Kth. A plain test belongs to the first shard.
void run_test(void (*body)(int), int instance);

}  // namespace cudafilters::test
