// Usage: check SUITE cpu|cuda
//
// The plugin is linked in, so that the calls that it makes to the GPU can be counted or simulated.
#include <cstdlib>
#include <iostream>
#include <map>
#include <span>
#include <string_view>

#include "core/util/error.hpp"
#include "cuda/runtime/device.hpp"
#include "gst/memory/cuda_link.hpp"
#include "tests/check/suites.hpp"
#include "tests/support/data.hpp"

extern "C" {
GST_PLUGIN_STATIC_DECLARE(cudafilters);
}

namespace cudafilters::test {
namespace {

constexpr int kSkipped = 77;

std::string& chosen_backend() {
  static std::string name;
  return name;
}

bool has_element(const char* name) {
  return ObjectPtr<GstElementFactory>(gst_element_factory_find(name)) != nullptr;
}

/// Empty if the suite can run.
std::string obstacle_to(std::string_view suite) {
  if (suite == "analytics" && !built_with_analytics()) return "It needs the analytics feature.";
  if ((suite.ends_with("soak") || suite == "growth") && kSanitized) {
    return "AddressSanitizer hides the size of the heap.";
  }
  if (suite.ends_with("soak") && g_getenv("GLIBC_TUNABLES") == nullptr) {
    return "It needs GLIBC_TUNABLES=glibc.malloc.tcache_count=0, or freed blocks count as held.";
  }
  if (suite == "decoder-soak" && !(has_element("h264parse") && has_element(h264_decoder()))) {
    return concat("It needs h264parse and ", h264_decoder(), ".");
  }
  if (tested_backend() != "cuda") return {};
  try {
    cuda::open_device(cuda::kAnyDevice);
  } catch (const Error& error) {
    return error.what();
  }
  if ((suite == "interop" || suite == "decoder-soak") &&
      !(built_with_cuda_memory() && has_element("cudaconvert"))) {
    return "It needs the cuda-memory feature and the stock cudaconvert.";
  }
  return {};
}

int run(std::span<char*> arguments) {
  const std::map<std::string_view, void (*)(TCase*)> suites{
      {"properties", add_property_tests},
      {"bad-input", add_bad_input_tests},
      {"disturbance", add_disturbance_tests},
      {"random-times", add_interp_random_time_tests},
      {"races", add_race_tests},
      {"soak", add_soak_tests},
      {"decoder-soak", add_decoder_soak_tests},
      {"growth", add_growth_tests},
      {"agreement", add_agreement_tests},
      {"kernels", add_kernel_tests},
      {"conformance", add_conformance_tests},
      {"fixation", add_fixation_tests},
      {"interop", add_interop_tests},
      {"denoise", add_denoise_tests},
      {"time", add_interp_time_tests},
      {"playback", add_interp_playback_tests},
      {"videorate", add_interp_videorate_tests},
      {"cadence", add_interp_cadence_tests},
      {"motion", add_interp_motion_tests},
      {"memory", add_memory_tests},
      {"mirror", add_mirror_tests},
      {"operators", add_operator_tests},
      {"meta", add_meta_tests},
      {"planes", add_plane_tests},
      {"privacy", add_privacy_tests},
      {"privacy-chains", add_privacy_chain_tests},
      {"round-trip", add_round_trip_tests},
      {"geometry", add_geometry_tests},
      {"analytics", add_analytics_tests},
      {"compare", add_compare_tests},
      {"dct", add_dct_tests},
      {"integral", add_integral_tests},
      {"tensor", add_tensor_tests},
      {"track", add_track_tests},
      {"device-map", add_device_map_tests},
      {"label", add_label_tests},
      {"batches", add_label_batch_tests},
      {"real-batches", add_real_batch_tests}};
  if (arguments.size() != 3 || !suites.contains(arguments[1])) {
    std::cerr << "Usage: check SUITE cpu|cuda\n";
    return EXIT_FAILURE;
  }
  const char* name = arguments[1];
  chosen_backend() = arguments[2];

  // CUDA does not survive a fork.
  g_setenv("CK_FORK", "no", TRUE);
  init_gstreamer();
  GST_PLUGIN_STATIC_REGISTER(cudafilters);
  if (std::string_view(name).starts_with("real-") && !data_folder()) {
    std::cout << "Skipped: set CUDAFILTERS_TEST_DATA, or Meson's test-data option.\n";
    return kSkipped;
  }
  if (const std::string obstacle = obstacle_to(name); !obstacle.empty()) {
    const bool required = g_strcmp0(g_getenv("CUDAFILTERS_REQUIRE_GPU"), "1") == 0;
    std::cout << (required ? "Failed: " : "Skipped: ") << obstacle << '\n';
    return required ? EXIT_FAILURE : kSkipped;
  }

  Suite* suite = suite_create(name);
  TCase* tests = tcase_create(tested_backend().c_str());
  suite_add_tcase(suite, tests);
  suites.at(name)(tests);
  return gst_check_run_suite(suite, name, __FILE__) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

const std::string& tested_backend() { return chosen_backend(); }

Traffic& traffic() {
  static Traffic counts;
  return counts;
}

}  // namespace cudafilters::test

int main(int argc, char** argv) try {
  return cudafilters::test::run({argv, static_cast<std::size_t>(argc)});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
