// Which boxes of its input's metas cudagauss hides. The reference tests check how.
#include "core/error.hpp"
#include "core/image.hpp"
#include "tests/check/results.hpp"
#include "tests/check/rig.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr Rect kLeft{4, 4, 20, 20};
constexpr Rect kRight{36, 20, 20, 20};

Video video() { return {"GRAY8", 64, 48}; }

struct Found {
  const char* type;
  Rect box;
  double confidence = 1;
};

/// A checkerboard, which any blur changes.
BufferPtr frame_with(const std::vector<Found>& boxes, int index = 0) {
  BufferPtr frame = make_frame(video(), index);
  for (int i = 0; i < 64 * 48; ++i) gst_buffer_memset(frame.get(), i, (i + i / 64) % 2 * 255, 1);
  for (const auto& [type, box, confidence] : boxes) {
    auto* roi = gst_buffer_add_video_region_of_interest_meta(frame.get(), type, box.x, box.y,
                                                             box.width, box.height);
    gst_video_region_of_interest_meta_add_param(
        roi, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, confidence, nullptr));
  }
  return frame;
}

/// "L", "R" and "B" for the left box, the right one and the background, where they are blurred.
std::string blurred_parts(const Samples& samples) {
  const auto is_grey = [&](int x, int y) { return samples.at(y * 64 + x) % 255 != 0; };
  return concat(is_grey(14, 14) ? "L" : "", is_grey(46, 30) ? "R" : "", is_grey(14, 38) ? "B" : "");
}

/// For each frame, with a comma after it.
std::string blurred_in(const std::string& properties,
                       const std::vector<std::vector<Found>>& frames) {
  Rig rig(on_backend("cudagauss region=meta " + properties));
  rig.set_input(video().caps());
  for (int i = 0; i < std::ssize(frames); ++i) rig.push(frame_with(frames[i], i));
  std::string parts;
  for (const Shot& shot : rig.finish()) parts += blurred_parts(shot.samples) + ",";
  return parts;
}

GST_START_TEST(boxes_are_chosen_by_type_and_confidence) {
  const std::vector<std::vector<Found>> frames{
      {{"face", kLeft, 0.7}, {"number plate", kRight, 0.4}}};
  expect(blurred_in("", frames) == "LR,");
  expect(blurred_in("region-types=face", frames) == "L,");
  expect(blurred_in("region-types=\"<dog, number plate>\"", frames) == "R,");
  expect(blurred_in("region-types=\"dog;face\"", frames) == "L,");
  expect(blurred_in("region-types=dog", frames) == ",");
  expect(blurred_in("min-confidence=0.7", frames) == "L,");
}
GST_END_TEST

GST_START_TEST(boxes_are_held_unless_inverted) {
  const std::vector<std::vector<Found>> frames{{{"face", kLeft}}, {{"face", kRight}}, {}, {}, {}};
  expect(blurred_in("hold=2 on-missing-meta=pass", frames) == "L,LR,LR,R,,");
  expect(blurred_in("hold=0 on-missing-meta=pass", frames) == "L,R,,,,");
  expect(blurred_in("region-invert=true on-missing-meta=pass", frames) == "RB,LB,LRB,LRB,LRB,");
}
GST_END_TEST

GST_START_TEST(a_frame_without_metas_is_blurred_whole) {
  expect(blurred_in("", {{{"face", kLeft}}, {}, {{"face", kRight}}}) == "L,LRB,LR,");
}
GST_END_TEST

// As stock scalers leave a box that began left of the frame.
constexpr Rect kGarbled{33'554'430, 20, 20, 20};

GST_START_TEST(a_garbled_box_counts_as_a_missing_meta) {
  const std::vector<Found> found{{"face", kLeft}, {"face", kGarbled}};
  expect(blurred_in("", {found}) == "LRB,");
  expect(blurred_in("on-missing-meta=pass", {found}) == "L,");
}
GST_END_TEST

GST_START_TEST(every_element_passes_on_that_a_box_was_lost) {
  const Subject& subject = subjects()[__i__];
  Rig rig = subject.rig();
  rig.set_input(video().caps());
  for (int i = 0; i < 2; ++i) rig.push(frame_with({{"face", kLeft}, {"face", kGarbled}}, i));
  const std::vector<Output> outputs = rig.take_outputs();
  expect(outputs.size() >= 2, subject.element);
  for (const Output& output : outputs) {
    const Rig blur(on_backend("cudagauss region=meta on-missing-meta=error"));
    gst_harness_set_src_caps(blur.harness(), gst_video_info_to_caps(&output.info));
    expect(blur.offer(share(output.buffer.get())) == GST_FLOW_ERROR &&
               blur.reports("lost some of its boxes"),
           subject.element);
  }
}
GST_END_TEST

GST_START_TEST(a_frame_made_from_one_without_metas_is_blurred_whole) {
  Rig interp(on_backend("cudainterp mode=blend"), "video/x-raw,framerate=50/1");
  interp.set_input(video().caps());
  for (int i = 0; i < 4; ++i) {
    interp.push(frame_with(i == 2 ? std::vector<Found>() : std::vector<Found>{{"face", kLeft}}, i));
  }
  Rig blur(on_backend("cudagauss region=meta hold=0"));
  blur.set_input(video().caps());
  for (Output& output : interp.take_outputs()) blur.push(std::move(output.buffer));
  std::string parts;
  for (const Shot& shot : blur.finish()) parts += blurred_parts(shot.samples) + ",";
  expect(parts == "L,L,L,LRB,LRB,LRB,", parts);
}
GST_END_TEST

GST_START_TEST(too_many_boxes_blur_the_whole_frame) {
  expect(blurred_in("hold=1", {std::vector<Found>(9000, {"face", kLeft}),
                               std::vector<Found>(9000, {"face", kLeft})}) == "L,LRB,");
}
GST_END_TEST

GST_START_TEST(a_flush_forgets_held_boxes_and_a_new_size_scales_them) {
  Rig rig(on_backend("cudagauss region=meta on-missing-meta=pass"));
  const Video half{"GRAY8", 32, 24};
  rig.set_input(half.caps());
  BufferPtr small = make_frame(half, 0);
  gst_buffer_add_video_region_of_interest_meta(small.get(), "face", 18, 10, 10, 10);
  rig.push(std::move(small));
  rig.set_input(video().caps());
  rig.push(frame_with({}));
  expect(blurred_parts(rig.take_shots().at(1).samples) == "R");

  rig.send(gst_event_new_flush_start());
  rig.send(gst_event_new_flush_stop(TRUE));
  rig.set_input(video().caps());
  rig.push(frame_with({}));
  expect(blurred_parts(rig.take_shots().at(0).samples).empty());
}
GST_END_TEST

GST_START_TEST(every_element_passes_on_that_nothing_was_found) {
  const Subject& subject = subjects()[__i__];
  // A later labeller has its own findings.
  if (subject.element.starts_with("cudalabel")) return;
  const Pipeline pipeline(concat("videotestsrc pattern=black num-buffers=3 ! ", Video().caps(),
                                 " ! ", on_backend("cudalabel"), " ! ", on_backend(subject.element),
                                 " ! ", subject.output_caps, " ! ",
                                 on_backend("cudagauss region=meta on-missing-meta=error")));
  pipeline.set_state(GST_STATE_PLAYING);
  int count = 0;
  for (; const auto output = pipeline.pull(); ++count) {
    expect(has_fields(meta_of(*output, "CudaFiltersRegions"), "count=(uint)0"), subject.element);
  }
  expect(count >= 3, subject.element);
}
GST_END_TEST

}  // namespace

void add_privacy_tests(TCase* tests) {
  tcase_add_test(tests, boxes_are_chosen_by_type_and_confidence);
  tcase_add_test(tests, boxes_are_held_unless_inverted);
  tcase_add_test(tests, a_frame_without_metas_is_blurred_whole);
  tcase_add_test(tests, a_garbled_box_counts_as_a_missing_meta);
  tcase_add_loop_test(tests, every_element_passes_on_that_a_box_was_lost, 0,
                      static_cast<int>(subjects().size()));
  tcase_add_test(tests, a_frame_made_from_one_without_metas_is_blurred_whole);
  tcase_add_test(tests, too_many_boxes_blur_the_whole_frame);
  tcase_add_test(tests, a_flush_forgets_held_boxes_and_a_new_size_scales_them);
  tcase_add_loop_test(tests, every_element_passes_on_that_nothing_was_found, 0,
                      static_cast<int>(subjects().size()));
}

}  // namespace cudafilters::test
