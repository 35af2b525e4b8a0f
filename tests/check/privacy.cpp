// Which boxes of its input's metas cudagauss hides. The reference tests check how.
#include <array>
#include <functional>

#include "core/image/image.hpp"
#include "core/util/error.hpp"
#include "include/gst/cudafilters/regions.h"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"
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
    add_detected_box(frame.get(), type, box, confidence);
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
  Fixture fixture(on_backend("cudagauss region=meta " + properties));
  fixture.set_input(video().caps());
  for (int i = 0; i < std::ssize(frames); ++i) fixture.push(frame_with(frames[i], i));
  std::string parts;
  for (const Shot& shot : fixture.finish()) parts += blurred_parts(shot.samples) + ",";
  return parts;
}

/// The next warning of a blur that has seen two such frames, if there is exactly one.
std::string only_warning_of(const std::string& properties, const std::vector<Found>& found) {
  const Fixture fixture(on_backend("cudagauss " + properties));
  fixture.set_input(video().caps());
  for (int i = 0; i < 2; ++i) fixture.push(frame_with(found, i));
  const std::string first = pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).value_or("");
  expect(!pop_complaint(fixture.bus(), GST_MESSAGE_WARNING), properties);
  return first;
}

TEST(boxes_are_chosen_by_type_and_confidence) {
  const std::vector<std::vector<Found>> frames{
      {{"face", kLeft, 0.7}, {"number plate", kRight, 0.4}}};
  expect(blurred_in("", frames) == "LR,");
  expect(blurred_in("region-types=face", frames) == "L,");
  expect(blurred_in("region-types=\"number plate\"", frames) == "R,");
  expect(blurred_in("min-confidence=0.7", frames) == "L,");
}

TEST(any_obvious_list_of_types_works_without_a_warning) {
  const std::vector<Found> found{{"Face", kLeft}, {"plate", kRight}, {"dog", {4, 28, 20, 20}}};
  for (const char* list : {"face,plate", "FACE; Plate", "face plate", "[face,plate]",
                           "<face, plate>", "{face,plate}", "['face', 'plate']", "(face, plate)"}) {
    const std::string types = concat("region-types=\"", list, "\"");
    expect(blurred_in(types, {found}) == "LR,", list);
    expect(only_warning_of("region=meta " + types, found).empty(), list);
  }
}

TEST(a_box_without_a_type_is_hidden_but_never_kept_sharp) {
  const std::vector<Found> found{{nullptr, kLeft}, {"dog", kRight}};
  expect(blurred_in("region-types=face", {found}) == "L,");
  expect(blurred_in("region-types=dog region-invert=true", {found}) == "LB,");
}

TEST(a_type_that_nobody_looked_for_hides_the_frame_and_is_named_once) {
  const std::vector<Found> found{{"face", kLeft}, {"plate", kRight}};
  for (const char* types : {"region-types=fcae", "region-types=plate,fcae"}) {
    expect(blurred_in(types, {found}) == "LRB,", types);
    expect(only_warning_of(concat("region=meta on-missing-meta=pass ", types), found)
               .starts_with(
                   R"(No box has had the type "fcae" so far. The types seen are "face", "plate".)"),
           types);
  }
}

TEST(a_mark_does_not_hide_that_the_boxes_have_another_name) {
  const auto warns = [](const char* wanted, const char* marked, const char* boxed) {
    const Fixture fixture(
        on_backend(concat("cudagauss region=meta region-types=\"", wanted, "\"")));
    fixture.set_input(video().caps());
    BufferPtr frame = frame_with({{boxed, kLeft}});
    gst_cuda_filters_mark_examined(frame.get(), marked);
    fixture.push(std::move(frame));
    return pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).has_value();
  };
  expect(warns("fcae", "*", "face") && warns("face", "face", "human face"));
  expect(!warns("face", "face,dog", "dog") && !warns("face", "*", "face") &&
         !warns("face", "*", nullptr));
}

TEST(a_mark_survives_what_shows_nothing_new) {
  std::vector<std::string> elements{on_backend("cudaresize")};
  // Before, stock elements drop the metas that they cannot scale.
  if (GST_CHECK_VERSION(1, 28, 0)) {
    elements.insert(elements.end(), {"videoscale add-borders=false",
                                     "videocrop left=5 top=3 ! videoscale add-borders=false"});
    for (const char* direction : {"horiz", "vert", "90r", "90l", "180", "ul-lr", "ur-ll"}) {
      elements.push_back(
          concat("videoflip video-direction=", direction, " ! ", on_backend("cudaresize")));
    }
  }
  for (const std::string& between : elements) {
    for (const bool in_tiles : {false, true}) {
      const Pipeline pipeline(concat("videotestsrc name=source num-buffers=1 ! ", video().caps(),
                                     " ! ", between, " ! video/x-raw,width=101,height=77 ! ",
                                     on_backend("cudagauss region=meta on-missing-meta=error")));
      bool tiles = in_tiles;
      gst_pad_add_probe(
          GST_PAD(pipeline.element("source")->srcpads->data), GST_PAD_PROBE_TYPE_BUFFER,
          [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer split) {
            GstBuffer* frame = gst_pad_probe_info_get_buffer(info);
            if (*static_cast<bool*>(split)) {
              gst_cuda_filters_mark_area_examined(frame, "face", 0, 0, 21, 48);
              gst_cuda_filters_mark_area_examined(frame, "face", 21, 0, 43, 48);
            } else {
              gst_cuda_filters_mark_examined(frame, "face");
            }
            return GST_PAD_PROBE_OK;
          },
          &tiles, nullptr);
      expect(pipeline.play().size() == 1, between);
    }
  }
}

// As videoscale does before 1.28.
TEST(a_scaler_that_may_have_added_borders_in_silence_leaves_no_evidence) {
  const auto blurred_after_scaling = [](const Video& before) {
    const BufferPtr examined = make_frame(before, 0);
    gst_cuda_filters_mark_examined(examined.get(), "face");
    BufferPtr scaled = frame_with({{"face", kLeft}});
    GstVideoInfo from = before.info();
    GstVideoInfo to = video().info();
    GstVideoMetaTransform sizes{&from, &to};
    GstMeta* mark = &gst_buffer_get_custom_meta(examined.get(), "CudaFiltersExamined")->meta;
    mark->info->transform_func(scaled.get(), mark, examined.get(),
                               gst_video_meta_transform_scale_get_quark(), &sizes);
    Fixture fixture(on_backend("cudagauss region=meta"));
    fixture.set_input(video().caps());
    fixture.push(std::move(scaled));
    return blurred_parts(fixture.finish().at(0).samples);
  };
  expect(blurred_after_scaling({"GRAY8", 129, 96}) == "L");
  expect(blurred_after_scaling({"GRAY8", 128, 72}) == "LRB");
  expect(blurred_after_scaling({"GRAY8", 96, 96}) == "LRB");
}

TEST(a_rectangle_outside_the_frame_is_named_once) {
  expect(only_warning_of("region=rects rects=<<4,4,9,9>,<64,0,9,9>>", {})
             .starts_with("The rectangle <64,0,9,9> lies outside the frame of 64x48."));
  expect(only_warning_of("region=rects rects=<<63,47,9,9>>", {}).empty());
}

/// For a frame without boxes that `mark` has seen, after `before`.
std::string blurred_after(const std::string& before, const std::string& properties,
                          const std::function<void(GstBuffer*)>& mark) {
  Fixture first(before);
  first.set_input(video().caps());
  BufferPtr frame = frame_with({});
  mark(frame.get());
  first.push(std::move(frame));
  Fixture blur(on_backend("cudagauss region=meta " + properties));
  blur.set_input(video().caps());
  blur.push(std::move(first.take_outputs().at(0).buffer));
  return blurred_parts(blur.finish().at(0).samples);
}

TEST(rectangles_on_a_rotated_video_are_questioned_once) {
  const Video video;
  const Fixture fixture(on_backend("cudagauss region=rects rects=\"<<1,1,9,9>>\""));
  fixture.set_input(video.caps());
  for (const auto& [orientation, warns] :
       {std::pair{"rotate-0", false}, {"rotate-90", true}, {"rotate-90", false}}) {
    fixture.send(
        gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, orientation, nullptr)));
    fixture.push(make_frame(video, 0));
    expect(pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).has_value() == warns, orientation);
  }
}

TEST(a_detector_may_say_what_it_looked_for_and_where) {
  const auto marked = [](const char* types) {
    return [types](GstBuffer* frame) { gst_cuda_filters_mark_examined(frame, types); };
  };
  expect(blurred_after("identity", "", marked("face")).empty());
  expect(blurred_after("identity", "region-types=face,plate", marked("Plate, face")).empty());
  expect(blurred_after("identity", "region-types=face", marked("*")).empty());
  expect(blurred_after("identity", "region-types=face,plate", marked("face")) == "LRB");
  expect(blurred_after("identity", "", marked(nullptr)) == "LRB");

  const auto left_half = [](GstBuffer* frame) {
    gst_cuda_filters_mark_area_examined(frame, "face", 0, 0, 32, 24);
    gst_cuda_filters_mark_area_examined(frame, "face", 0, 24, 32, 24);
  };
  expect(blurred_after("identity", "shape=ellipse", left_half) == "R");
  expect(blurred_after("identity", "on-missing-meta=pass", left_half).empty());
  const std::string mirror = on_backend("cudaresize video-direction=horiz");
  expect(blurred_after(mirror, "", left_half) == "LB");
  // Before, stock elements drop the metas.
  expect(blurred_after("videoflip video-direction=horiz", "", left_half) ==
         (GST_CHECK_VERSION(1, 28, 0) ? "LB" : "LRB"));
  expect(blurred_after("identity", "", [](GstBuffer* frame) {
           gst_structure_set(gst_cuda_filters_mark_examined(frame, "face"), "x", G_TYPE_STRING, "0",
                             nullptr);
         }) == "LRB");
}

TEST(a_build_that_cannot_read_analytics_does_not_trust_their_mark) {
  std::array<const char*, 1> no_tags{};
  const GstMetaInfo* foreign = gst_meta_register(
      gst_meta_api_type_register("GstAnalyticsRelationMetaAPI", no_tags.data()), "ForeignAnalytics",
      sizeof(GstMeta), [](GstMeta*, gpointer, GstBuffer*) -> gboolean { return TRUE; }, nullptr,
      nullptr);
  expect(blurred_after("identity", "", [&](GstBuffer* frame) {
           gst_buffer_add_meta(frame, foreign, nullptr);
           gst_cuda_filters_mark_examined(frame, "face");
         }) == "LRB");

  // The loss is noted on a frame that has nothing else, for a later detector's mark to meet.
  const Video video;
  Fixture fixture(on_backend("cudadct"));
  fixture.set_input(video.caps());
  BufferPtr frame = make_frame(video, 0);
  gst_buffer_add_meta(frame.get(), foreign, nullptr);
  fixture.push(std::move(frame));
  const std::vector<Output> outputs = fixture.take_outputs();
  expect(gst_buffer_get_custom_meta(outputs.at(0).buffer.get(), "CudaFiltersLostBoxes") != nullptr);
}

TEST(the_labeller_vouches_only_for_regions_that_all_have_boxes) {
  const auto unmarked = [](GstBuffer* /*frame*/) {};
  const std::string finds_none = on_backend("cudalabel min-area=9999");
  expect(blurred_after(finds_none, "", unmarked).empty());
  expect(blurred_after(finds_none, "region-types=region", unmarked).empty());
  expect(blurred_after(finds_none, "region-types=face", unmarked) == "LRB");

  // Each white pixel is a region.
  const std::string finds_too_many = on_backend("cudalabel connectivity=4");
  expect(blurred_after(finds_too_many, "", unmarked) == "LRB");
  expect(blurred_after(finds_too_many, "region-types=face", [](GstBuffer* frame) {
           gst_cuda_filters_mark_examined(frame, "face");
         }).empty());
}

TEST(one_detector_does_not_vouch_for_another_that_skips) {
  Fixture label(on_backend("cudalabel min-area=9999"));
  Fixture blur(on_backend("cudagauss region=meta hold=0"));
  label.set_input(video().caps());
  blur.set_input(video().caps());
  label.push(frame_with({{"face", kLeft}}, 0));
  label.push(frame_with({}, 1));
  for (Output& output : label.take_outputs()) blur.push(std::move(output.buffer));
  const Shots shots = blur.finish();
  expect(blurred_parts(shots.at(0).samples) == "L" && blurred_parts(shots.at(1).samples) == "LRB");
}

TEST(a_detector_is_known_by_the_boxes_that_it_lost) {
  Fixture before(on_backend("cudagauss sigma=0"));
  Fixture label(on_backend("cudalabel min-area=9999"));
  Fixture blur(on_backend("cudagauss region=meta hold=0"));
  for (const Fixture* fixture : {&before, &label, &blur}) fixture->set_input(video().caps());
  before.push(frame_with({{"face", kLeft}}, 0));
  BufferPtr bare(gst_buffer_make_writable(before.take_outputs().at(0).buffer.release()));
  for (GstMeta* meta : {gst_buffer_get_meta(bare.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
                        &gst_buffer_get_custom_meta(bare.get(), "CudaFiltersExamined")->meta}) {
    gst_buffer_remove_meta(bare.get(), meta);
  }
  label.push(std::move(bare));
  label.push(frame_with({}, 1));
  for (Output& output : label.take_outputs()) blur.push(std::move(output.buffer));
  expect(blurred_parts(blur.finish().at(1).samples) == "LRB");
}

TEST(boxes_are_held_unless_inverted) {
  const std::vector<std::vector<Found>> frames{{{"face", kLeft}}, {{"face", kRight}}, {}, {}, {}};
  expect(blurred_in("hold=2 hold-growth=0 on-missing-meta=pass", frames) == "L,LR,LR,R,,");
  expect(blurred_in("hold=0 on-missing-meta=pass", frames) == "L,R,,,,");
  expect(blurred_in("region-invert=true on-missing-meta=pass", frames) == "RB,LB,LRB,LRB,LRB,");
}

/// Whether default settings cover `face` in the last of `frames`, which all count as examined.
bool covers(const std::vector<std::vector<Rect>>& frames, Rect face) {
  const Video large{"GRAY8", 256, 256};
  Fixture fixture(on_backend("cudagauss region=meta style=fill"));
  fixture.set_input(large.caps());
  for (const std::vector<Rect>& boxes : frames) {
    BufferPtr frame = make_frame(large, 0);
    gst_buffer_memset(frame.get(), 0, 255, large.info().size);
    for (const auto [x, y, width, height] : boxes) {
      gst_buffer_add_video_region_of_interest_meta(frame.get(), "face", x, y, width, height);
    }
    gst_cuda_filters_mark_examined(frame.get(), "face");
    fixture.push(std::move(frame));
  }
  const Samples samples = fixture.finish().back().samples;
  for (int i = 0; i < face.width * face.height; ++i) {
    if (samples.at((face.y + i / face.width) * 256 + face.x + i % face.width) != 0) return false;
  }
  return true;
}

TEST(a_face_that_moves_while_it_is_missed_stays_covered) {
  for (const auto& speed : {std::pair{10, 0}, {-10, 0}, {0, 10}, {-10, -10}}) {
    const int dx = speed.first;
    const int dy = speed.second;
    const auto face_at = [&](int step) { return Rect{100 + dx * step, 100 + dy * step, 40, 40}; };
    std::vector<std::vector<Rect>> frames{{face_at(0)}};
    for (int missed = 1; missed <= 5; ++missed) {
      frames.emplace_back();
      expect(covers(frames, face_at(missed)), concat(dx, ",", dy, " after ", missed));
    }
    frames.emplace_back();
    expect(!covers(frames, face_at(0)));
  }
}

TEST(only_the_box_of_a_missed_face_grows) {
  const Rect still{100, 100, 40, 40};
  const Rect beside{90, 100, 10, 40};
  expect(!covers({{still}, {still}, {{104, 100, 40, 40}}}, beside));
  expect(!covers({{still, {101, 100, 40, 40}}, {{104, 100, 40, 40}, {105, 100, 40, 40}}}, beside));
  expect(covers({{still, {104, 100, 40, 40}}, {{104, 100, 40, 40}}}, beside), "one of two");
}

TEST(a_frame_without_metas_is_blurred_whole) {
  expect(blurred_in("", {{{"face", kLeft}}, {}, {{"face", kRight}}}) == "L,LRB,LR,");
}

// As stock scalers leave a box that began left of the frame.
constexpr Rect kGarbled{33'554'430, 20, 20, 20};

TEST(a_garbled_box_counts_as_a_missing_meta) {
  const std::vector<Found> found{{"face", kLeft}, {"face", kGarbled}};
  expect(blurred_in("", {found}) == "LRB,");
  expect(blurred_in("on-missing-meta=pass", {found}) == "L,");
}

TEST(every_element_passes_on_that_a_box_was_lost) {
  const Subject& subject = subjects()[instance];
  Fixture fixture = subject.fixture();
  fixture.set_input(video().caps());
  for (int i = 0; i < 2; ++i) fixture.push(frame_with({{"face", kLeft}, {"face", kGarbled}}, i));
  if (subject.looks_ahead()) fixture.send(gst_event_new_eos());
  const std::vector<Output> outputs = fixture.take_outputs();
  expect(outputs.size() >= 2, subject.element);
  for (const Output& output : outputs) {
    const Fixture blur(on_backend("cudagauss region=meta on-missing-meta=error"));
    gst_harness_set_src_caps(blur.harness(), gst_video_info_to_caps(&output.info));
    expect(blur.offer(share(output.buffer.get())) == GST_FLOW_ERROR &&
               blur.reports("lost some of its boxes"),
           subject.element);
  }
}

TEST(a_box_that_is_dropped_after_any_of_our_elements_is_missed) {
  const Subject& subject = subjects()[instance];
  for (const std::string& caps : {subject.output_caps, std::string("video/x-raw")}) {
    Fixture fixture(on_backend(subject.element), caps);
    fixture.set_input(video().caps());
    for (int i = 0; i < 2; ++i) fixture.push(frame_with({{"face", kLeft}, {"face", kRight}}, i));
    if (subject.looks_ahead()) fixture.send(gst_event_new_eos());
    Output output = std::move(fixture.take_outputs().at(0));
    BufferPtr frame(gst_buffer_make_writable(output.buffer.release()));
    gst_buffer_remove_meta(
        frame.get(), gst_buffer_get_meta(frame.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));
    const Fixture blur(on_backend("cudagauss region=meta region-types=face on-missing-meta=error"));
    gst_harness_set_src_caps(blur.harness(), gst_video_info_to_caps(&output.info));
    expect(blur.offer(std::move(frame)) == GST_FLOW_ERROR && blur.reports("lost some of its boxes"),
           subject.element);
  }
}

TEST(a_frame_made_from_one_without_metas_is_blurred_whole) {
  Fixture interp(on_backend("cudainterp mode=blend"), "video/x-raw,framerate=50/1");
  interp.set_input(video().caps());
  for (int i = 0; i < 4; ++i) {
    interp.push(frame_with(i == 2 ? std::vector<Found>() : std::vector<Found>{{"face", kLeft}}, i));
  }
  Fixture blur(on_backend("cudagauss region=meta hold=0"));
  blur.set_input(video().caps());
  for (Output& output : interp.take_outputs()) blur.push(std::move(output.buffer));
  std::string parts;
  for (const Shot& shot : blur.finish()) parts += blurred_parts(shot.samples) + ",";
  expect(parts == "L,L,L,LRB,LRB,LRB,", parts);
}

TEST(too_many_boxes_blur_the_whole_frame) {
  std::vector<Found> found{{"face", kLeft}};
  for (int i = 0; i < 9000; ++i) found.push_back({"face", {100 + i, 0, 1, 1}});
  expect(blurred_in("hold=1", {found, found}) == "L,LRB,");
}

TEST(a_flush_forgets_held_boxes_and_a_new_size_scales_them) {
  Fixture fixture(on_backend("cudagauss region=meta on-missing-meta=pass hold-growth=0"));
  const Video half{"GRAY8", 32, 24};
  fixture.set_input(half.caps());
  BufferPtr small = make_frame(half, 0);
  gst_buffer_add_video_region_of_interest_meta(small.get(), "face", 18, 10, 10, 10);
  fixture.push(std::move(small));
  fixture.set_input(video().caps());
  fixture.push(frame_with({}));
  expect(blurred_parts(fixture.take_shots().at(1).samples) == "R");

  fixture.send(gst_event_new_flush_start());
  fixture.send(gst_event_new_flush_stop(TRUE));
  fixture.set_input(video().caps());
  fixture.push(frame_with({}));
  expect(blurred_parts(fixture.take_shots().at(0).samples).empty());
}

TEST(every_element_passes_on_that_nothing_was_found) {
  const Subject& subject = subjects()[instance];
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

}  // namespace

void add_privacy_tests(TCase* tests) {
  tcase_add_test(tests, boxes_are_chosen_by_type_and_confidence);
  tcase_add_test(tests, any_obvious_list_of_types_works_without_a_warning);
  tcase_add_test(tests, a_box_without_a_type_is_hidden_but_never_kept_sharp);
  tcase_add_test(tests, a_type_that_nobody_looked_for_hides_the_frame_and_is_named_once);
  tcase_add_test(tests, a_mark_does_not_hide_that_the_boxes_have_another_name);
  tcase_add_test(tests, a_mark_survives_what_shows_nothing_new);
  tcase_add_test(tests, a_scaler_that_may_have_added_borders_in_silence_leaves_no_evidence);
  tcase_add_test(tests, a_rectangle_outside_the_frame_is_named_once);
  tcase_add_test(tests, rectangles_on_a_rotated_video_are_questioned_once);
  tcase_add_test(tests, a_detector_may_say_what_it_looked_for_and_where);
  if (!built_with_analytics()) {
    tcase_add_test(tests, a_build_that_cannot_read_analytics_does_not_trust_their_mark);
  }
  tcase_add_test(tests, the_labeller_vouches_only_for_regions_that_all_have_boxes);
  tcase_add_test(tests, one_detector_does_not_vouch_for_another_that_skips);
  tcase_add_test(tests, a_detector_is_known_by_the_boxes_that_it_lost);
  tcase_add_test(tests, a_face_that_moves_while_it_is_missed_stays_covered);
  tcase_add_test(tests, only_the_box_of_a_missed_face_grows);
  tcase_add_loop_test(tests, a_box_that_is_dropped_after_any_of_our_elements_is_missed, 0,
                      static_cast<int>(subjects().size()));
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
