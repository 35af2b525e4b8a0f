#include "tests/support/data.hpp"

#include <stdexcept>

#include "tests/support/pipeline.hpp"

namespace cudafilters::test {

std::optional<std::string> data_folder() {
  const char* folder = g_getenv("CUDAFILTERS_TEST_DATA");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder;
}

GrayImage read_data_image(const std::string& path) {
  const Pipeline pipeline("filesrc name=file ! pngdec ! video/x-raw,format=GRAY8");
  const std::string location = data_folder().value_or(".") + "/" + path;
  g_object_set(pipeline.element("file").get(), "location", location.c_str(), nullptr);
  pipeline.set_state(GST_STATE_PLAYING);
  const std::optional<Output> image = pipeline.pull();
  if (!image) throw std::runtime_error(location + " holds no image.");
  const Samples levels = image->samples();
  return {{image->info.width, image->info.height}, {levels.begin(), levels.end()}};
}

}  // namespace cudafilters::test
