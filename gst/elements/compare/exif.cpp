#include "gst/elements/compare/exif.hpp"

#include <gst/tag/tag.h>

#include <cstring>
#include <string_view>

namespace cudafilters {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kStartOfImage = "\xFF\xD8";
constexpr std::string_view kStartOfScan = "\xFF\xDA";
constexpr std::string_view kApp1 = "\xFF\xE1";
constexpr std::string_view kExifName = "Exif\0\0"sv;

/// A segment is a marker, a length that counts itself, and its content.
std::string_view exif_segment_of(std::string_view jpeg) {
  constexpr std::size_t kMarkerBytes = 2;
  constexpr std::size_t kHeaderBytes = 4;
  if (!jpeg.starts_with(kStartOfImage)) return {};
  jpeg.remove_prefix(kMarkerBytes);
  while (jpeg.size() >= kHeaderBytes && !jpeg.starts_with(kStartOfScan)) {
    guint16 length = 0;
    std::memcpy(&length, &jpeg[kMarkerBytes], sizeof length);
    const std::size_t end = kMarkerBytes + GUINT16_FROM_BE(length);
    if (end < kHeaderBytes || end > jpeg.size()) break;
    const std::string_view content = jpeg.substr(kHeaderBytes, end - kHeaderBytes);
    if (jpeg.starts_with(kApp1) && content.starts_with(kExifName)) {
      return content.substr(kExifName.size());
    }
    jpeg.remove_prefix(end);
  }
  return {};
}

}  // namespace

MiniObjectPtr<GstTagList> exif_of_jpeg(const std::string& path) {
  // A pipe cannot be read twice.
  if (g_file_test(path.c_str(), G_FILE_TEST_IS_REGULAR) == FALSE) return nullptr;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path.c_str(), FALSE, nullptr);
  if (file == nullptr) return nullptr;
  const std::string_view exif =
      exif_segment_of({g_mapped_file_get_contents(file), g_mapped_file_get_length(file)});
  if (exif.empty()) return nullptr;
  const BufferPtr bytes(gst_buffer_new_memdup(exif.data(), exif.size()));
  return MiniObjectPtr<GstTagList>(gst_tag_list_from_exif_buffer_with_tiff_header(bytes.get()));
}

}  // namespace cudafilters
