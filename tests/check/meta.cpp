// Results as an application reads them, by the names and offsets in docs/metadata.md.
#include <array>

#include "core/error.hpp"
#include "tests/check/rig.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr int kWidth = 100;
constexpr int kHeight = 80;

/// A dot at (0, 0), and a rectangle of 30 by 20 at (30, 40).
BufferPtr two_regions() {
  BufferPtr frame = make_frame({"GRAY8", kWidth, kHeight}, 5);
  gst_buffer_memset(frame.get(), 0, 0, gsize{kWidth} * kHeight);
  gst_buffer_memset(frame.get(), 0, 255, 1);
  for (gsize y = 40; y < 60; ++y) gst_buffer_memset(frame.get(), y * kWidth + 30, 200, 30);
  return frame;
}

Output through(Rig& rig, BufferPtr frame) {
  rig.set_input(Video{"GRAY8", kWidth, kHeight}.caps());
  rig.push(std::move(frame));
  return std::move(rig.take_outputs().at(0));
}

Output through(const std::string& element, BufferPtr frame,
               const std::string& caps = "video/x-raw") {
  Rig rig(element, caps);
  return through(rig, std::move(frame));
}

const GstStructure* meta_of(const Output& output, const char* name) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(output.buffer.get(), name);
  return meta != nullptr ? gst_custom_meta_get_structure(meta) : nullptr;
}

bool has_fields(const GstStructure* structure, const char* fields) {
  expect(structure != nullptr, fields);
  const std::string text = concat(gst_structure_get_name(structure), ",", fields);
  return gst_structure_is_subset(
             structure, StructurePtr(gst_structure_from_string(text.c_str(), nullptr)).get()) !=
         FALSE;
}

GST_START_TEST(the_region_table_has_its_documented_layout) {
  const Output output = through(on_backend("cudalabel"), two_regions());
  const GstStructure* regions = meta_of(output, "CudaFiltersRegions");
  expect(
      has_fields(regions, "count=(uint)2,truncated=false,width=100,height=80,row-size=(uint)56"));

  gsize size = 0;
  const auto* table = static_cast<const guint8*>(g_bytes_get_data(
      static_cast<GBytes*>(g_value_get_boxed(gst_structure_get_value(regions, "table"))), &size));
  expect(size == 112 && GST_READ_UINT32_LE(table + 48) == 1);
  const auto whole = [&](int offset) { return GST_READ_UINT32_LE(table + 56 + offset); };
  const auto real = [&](int offset) { return GST_READ_DOUBLE_LE(table + 56 + offset); };
  expect(std::array{whole(0), whole(4), whole(8), whole(12), whole(16), whole(20), whole(48)} ==
         std::array<guint32, 7>{2, 30, 40, 30, 20, 600, 0});
  expect(std::array{real(24), real(32), real(40)} == std::array{44.5, 49.5, 200.0});
}
GST_END_TEST

GST_START_TEST(the_label_plane_numbers_every_pixel) {
  const Output output = through(on_backend("cudalabel attach-plane=true"), two_regions());
  const GstStructure* plane = gst_value_get_structure(
      gst_structure_get_value(meta_of(output, "CudaFiltersPlanes"), "labels"));
  expect(has_fields(plane, "type=uint32,width=100,height=80,channels=1,stride=400"));

  std::vector<guint32> expected(gsize{kWidth} * kHeight);
  expected[0] = 1;
  for (gsize y = 40; y < 60; ++y) std::fill_n(&expected[y * kWidth + 30], 30, 2);
  GstBuffer* labels = gst_value_get_buffer(gst_structure_get_value(plane, "buffer"));
  expect(gst_buffer_memcmp(labels, 0, expected.data(), expected.size() * sizeof(guint32)) == 0);
}
GST_END_TEST

GST_START_TEST(limits_keep_the_count_and_the_largest_box) {
  Rig rig(on_backend("cudalabel max-regions=1 max-boxes=1"));
  const Output output = through(rig, two_regions());
  expect(has_fields(meta_of(output, "CudaFiltersRegions"), "count=(uint)2,truncated=true"));
  expect(gst_buffer_get_n_meta(output.buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) ==
         1);
  const auto* box = gst_buffer_get_video_region_of_interest_meta_id(output.buffer.get(), 2);
  expect(box != nullptr && box->x == 30 && box->y == 40 && box->w == 30 && box->h == 20);

  rig.push(two_regions());
  expect(pop_complaint(rig.bus(), GST_MESSAGE_WARNING).has_value());
  expect(!pop_complaint(rig.bus(), GST_MESSAGE_WARNING).has_value());
}
GST_END_TEST

GST_START_TEST(the_message_has_the_count_and_the_times) {
  Rig rig(on_backend("cudalabel post-messages=true"));
  through(rig, two_regions());
  const MiniObjectPtr<GstMessage> message(gst_bus_pop_filtered(rig.bus(), GST_MESSAGE_ELEMENT));
  expect(message && gst_message_has_name(message.get(), "cudalabel") != FALSE);
  expect(has_fields(
      gst_message_get_structure(message.get()),
      "count=(uint)2,truncated=false,timestamp=(guint64)200000000,duration=(guint64)40000000,"
      "stream-time=(guint64)200000000,running-time=(guint64)200000000"));
}
GST_END_TEST

GST_START_TEST(results_last_only_while_the_geometry_does) {
  const auto results_after = [](const std::string& element, const char* caps) {
    Output labelled = through(on_backend("cudalabel attach-plane=true"), two_regions());
    const Output output = through(element, std::move(labelled.buffer), caps);
    return std::array{meta_of(output, "CudaFiltersRegions") != nullptr,
                      meta_of(output, "CudaFiltersPlanes") != nullptr};
  };
  constexpr std::array kKept{true, true};
  constexpr std::array kDropped{false, false};
  expect(results_after(on_backend("cudagauss"), "video/x-raw") == kKept);
  expect(results_after("videoconvert", "video/x-raw,format=RGB") == kKept);
  expect(results_after(on_backend("cudaresize"), "video/x-raw,width=50,height=40") == kDropped);
  expect(results_after("videoscale", "video/x-raw,width=50,height=40") == kDropped);
  expect(results_after("videoflip method=horizontal-flip", "video/x-raw") == kDropped);
  expect(results_after("videocrop left=10", "video/x-raw") == kDropped);
}
GST_END_TEST

GST_START_TEST(boxes_follow_the_picture_between_borders) {
  Output labelled = through(on_backend("cudalabel"), two_regions());
  const Output output = through(on_backend("cudaresize"), std::move(labelled.buffer),
                                "video/x-raw,width=50,height=100,pixel-aspect-ratio=1/1");
  const auto* box = gst_buffer_get_video_region_of_interest_meta_id(output.buffer.get(), 2);
  expect(box != nullptr && box->x == 15 && box->y == 50 && box->w == 15 && box->h == 10);
}
GST_END_TEST

GST_START_TEST(metas_about_memory_stay_behind) {
  BufferPtr frame = two_regions();
  gst_buffer_add_parent_buffer_meta(frame.get(), two_regions().get());
  const Output output = through(on_backend("cudagauss"), std::move(frame));
  expect(gst_buffer_get_parent_buffer_meta(output.buffer.get()) == nullptr);
}
GST_END_TEST

}  // namespace

void add_meta_tests(TCase* tests) {
  tcase_add_test(tests, the_region_table_has_its_documented_layout);
  tcase_add_test(tests, the_label_plane_numbers_every_pixel);
  tcase_add_test(tests, limits_keep_the_count_and_the_largest_box);
  tcase_add_test(tests, the_message_has_the_count_and_the_times);
  tcase_add_test(tests, results_last_only_while_the_geometry_does);
  tcase_add_test(tests, boxes_follow_the_picture_between_borders);
  tcase_add_test(tests, metas_about_memory_stay_behind);
}

}  // namespace cudafilters::test
