// Random chains between a detector and the privacy blur. Faces are sought by their pixels.
#include <gst/app/gstappsrc.h>

#include <array>
#include <stdexcept>

#include "core/util/error.hpp"
#include "include/gst/cudafilters/regions.h"
#include "tests/check/dice.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr int kFrames = 12;
constexpr Size kScene{320, 240};
constexpr int kCellSide = 6;

/// One crosses the middle, and the other goes along the edge, where stock elements drop boxes.
std::array<Rect, 2> faces_in(int frame) {
  return {Rect{110 + 4 * frame, 90, 48, 48}, Rect{0, 20 + 2 * frame, 48, 48}};
}

/// Faces are checkerboards on grey, which is what a blur makes of them.
BufferPtr scene(int index) {
  const Video video{"I420", kScene.width, kScene.height};
  std::vector<guint8> bytes(video.info().size, 128);
  for (const Rect face : faces_in(index)) {
    for (int y = 0; y < face.height; ++y) {
      for (int x = 0; x < face.width; ++x) {
        const bool white = (x / kCellSide + y / kCellSide) % 2 == 0;
        bytes[(face.y + y) * kScene.width + face.x + x] = white ? 235 : 16;
      }
    }
  }
  BufferPtr frame(gst_buffer_new_memdup(bytes.data(), bytes.size()));
  frame->pts = index * kFrameTime;
  frame->duration = kFrameTime;
  return frame;
}

/// By three white cells. A box that a crop has cut down to one cell stays white, and tells nothing.
bool shows_a_face(const Output& output) {
  constexpr int kLeastWhite = 190;
  const Samples samples = output.samples();
  const int width = output.info.width;
  const auto is_white = [&](int x, int y) { return samples[y * width + x] > kLeastWhite; };
  // Each convex patch has one top left corner.
  int corners = 0;
  for (int y = 1; y < output.info.height; ++y) {
    for (int x = 1; x + 1 < width; ++x) {
      if (is_white(x, y) && !is_white(x - 1, y) && !is_white(x, y - 1) && !is_white(x + 1, y - 1)) {
        ++corners;
      }
    }
  }
  return corners >= 3;
}

struct Detector {
  bool uses_analytics = false;
  bool marks_frames = false;
  bool leaves_empty_metas = false;
  int stride = 1;  ///< It skips the frames in between.
  int stalls_from = kFrames;
  Rect view = whole(kScene);

  void examine(GstBuffer* frame) const {
    const auto index = static_cast<int>(frame->pts / kFrameTime);
    if (index == stalls_from) g_usleep(5000);
    if (leaves_empty_metas) add_empty_analytics(frame);
    if (index % stride != 0 || index >= stalls_from) return;
    for (const Rect face : faces_in(index)) {
      // Each scaler rounds the edges of a box to the nearest pixel.
      constexpr int kRim = 3;
      Rect box = intersection(
          {face.x - kRim, face.y - kRim, face.width + 2 * kRim, face.height + 2 * kRim}, view);
      if (box == Rect{}) continue;
      box.x -= view.x;
      box.y -= view.y;
      if (uses_analytics) {
        add_analytics_face(frame, box);
      } else {
        gst_buffer_add_video_region_of_interest_meta(frame, "face", box.x, box.y, box.width,
                                                     box.height);
      }
    }
    if (marks_frames) gst_cuda_filters_mark_examined(frame, "face");
  }
};

struct Outcome {
  int frames = 0;
  int frames_with_faces = 0;
  std::string error;
};

/// `chain` has an identity named "detector". One named "pool" gets a pool of two.
Outcome play(const std::string& chain, Detector detector) {
  bool limited = false;
  const Pipeline pipeline(concat("appsrc name=source format=time max-bytes=0 caps=",
                                 Video{"I420", kScene.width, kScene.height}.caps(), " ! ", chain,
                                 " ! videoconvert ! video/x-raw,format=I420"));
  gst_pad_add_probe(
      GST_PAD(pipeline.element("detector")->srcpads->data), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer examiner) {
        info->data = gst_buffer_make_writable(gst_pad_probe_info_get_buffer(info));
        static_cast<const Detector*>(examiner)->examine(gst_pad_probe_info_get_buffer(info));
        return GST_PAD_PROBE_OK;
      },
      &detector, nullptr);
  if (const auto pool = pipeline.element("pool")) limit_pool_to_two(pool.get(), limited);

  Outcome outcome;
  try {
    pipeline.set_state(GST_STATE_PLAYING);
    const ObjectPtr<GstElement> element = pipeline.element("source");
    GstAppSrc* source = GST_APP_SRC(element.get());
    for (int i = 0; i < kFrames; ++i) gst_app_src_push_buffer(source, scene(i).release());
    gst_app_src_end_of_stream(source);
    for (; const auto output = pipeline.pull(); ++outcome.frames) {
      if (shows_a_face(*output)) ++outcome.frames_with_faces;
    }
  } catch (const std::runtime_error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

struct Link {
  std::string text;
  bool is_ours = false;
  bool cuts = false;  ///< Whether it is a stock element that may drop a box at the edge.
};

Link ours(const std::string& element, const std::string& caps = "") {
  return {concat(on_backend(element), " ! video/x-raw", caps), true};
}

std::vector<Link> links() {
  std::vector<Link> all{
      {"queue max-size-buffers=1"},
      {"videorate ! video/x-raw,framerate=60/1"},
      {"videorate ! video/x-raw,framerate=10/1"},
      {"videoconvert ! video/x-raw,format=RGB ! videoconvert ! video/x-raw,format=I420"},
      {"videoscale ! video/x-raw,width=400,height=300"},
      {"videoscale ! video/x-raw,width=320,height=320,pixel-aspect-ratio=1/1", false, true},
      {"videocrop left=20 top=10 ! identity drop-allocation=true", false, true},
      {"videobox left=16 right=-20 top=-10", false, true},
      {"compositor sink_0::xpos=-20 background=black ! video/x-raw,format=I420", false, true},
      {"jpegenc ! jpegdec"},
      {"vp8enc deadline=1 max-quantizer=4 ! vp8dec"},
      ours("cudaresize", ",width=256,height=192"),
      ours("cudaresize fit=letterbox", ",width=300,height=300"),
      ours("cudaresize crop=<20,10,130,130>", ",width=260,height=260"),
      ours("cudaresize video-direction=90r"),
      ours("cudagauss sigma=0"),
      ours("cudadct quality=95"),
      ours("cudalabel threshold=250 batch-size=2"),
      ours("cudacompare output=passthrough"),
      ours("cudainterp mode=blend", ",framerate=50/1"),
      ours("cudainterp preset=fast", ",framerate=40/1")};
  for (const char* direction : {"horiz", "vert", "90r", "180", "ul-lr"}) {
    all.push_back({concat("videoflip video-direction=", direction), false, true});
  }
  return all;
}

constexpr const char* kDetector = "identity name=detector";

TEST(faces_are_hidden_or_the_pipeline_complains) {
  Dice dice(instance);
  Detector detector{.uses_analytics = built_with_analytics() && dice.one_in(2),
                    .marks_frames = dice.one_in(2),
                    .leaves_empty_metas = dice.one_in(4),
                    .stride = dice.pick({1, 1, 3}),
                    .stalls_from = dice.pick({4, kFrames, kFrames})};
  std::string chain = kDetector;
  bool was_counted = detector.marks_frames;
  if (dice.one_in(3)) {
    detector.view = dice.pick({whole(kScene), Rect{30, 40, 200, 160}});
    const auto [x, y, width, height] = detector.view;
    chain =
        concat(on_backend(concat("cudaresize keep-source=true crop=<", x, ",", y, ",", width, ",",
                                 height, ">")),
               " ! video/x-raw,format=RGB ! ", chain, " ! ", on_backend("cudaresize restore=true"));
    was_counted = true;
  }
  for (int i = 0, count = 1 + dice.below(4); i < count; ++i) {
    const Link link = dice.pick(links());
    // That is the case of the next test.
    if (link.cuts && !was_counted) chain += " ! " + on_backend("cudagauss sigma=0");
    was_counted = was_counted || link.is_ours || link.cuts;
    chain += " ! " + link.text;
    if (dice.one_in(6)) {
      chain += concat(" ! tee name=t", i, " t", i, ". ! queue ! fakesink t", i, ". ! queue");
    }
  }
  if (dice.one_in(4)) chain += " ! " + on_backend("cudaconvolve") + " ! queue name=pool";
  const bool may_refuse = dice.one_in(5);
  // Before 1.28 a stock element can leave no trace of the detector, and cudalabel is a second one.
  const bool names_type =
      dice.one_in(2) || (GST_VERSION_MINOR < 28 && chain.find("cudalabel") != std::string::npos);
  chain += " ! " + on_backend(concat(
                       "cudagauss region=meta", names_type ? " region-types=face" : "",
                       dice.pick({"", " hold=0"}), may_refuse ? " on-missing-meta=error" : ""));

  const Outcome outcome = play(chain, detector);
  const std::string name = concat("case ", instance, ": ", chain, ": ", outcome.error);
  expect(outcome.frames_with_faces == 0, name);
  expect(outcome.error.empty()
             ? outcome.frames > 0
             : may_refuse && outcome.error.find("on-missing-meta") != std::string::npos,
         name);
}

// It takes a detector that does not mark its frames, and none of our elements before the stock one.
TEST(only_a_box_that_is_dropped_before_we_have_seen_it_leaves_no_sign) {
  const auto faces_after = [](const std::string& between, bool marks_frames) {
    return play(concat(kDetector, " ! ", between, "videocrop left=20 ! ",
                       on_backend("cudagauss region=meta")),
                {.marks_frames = marks_frames})
        .frames_with_faces;
  };
  expect(faces_after("", true) == 0);
  expect(faces_after(on_backend("cudagauss sigma=0") + " ! ", false) == 0);
  // Before, videocrop drops all boxes.
  expect(faces_after("", false) == (GST_CHECK_VERSION(1, 28, 0) ? kFrames : 0));
}

// Without this, the first test could pass by not seeing faces, or by hiding every frame.
TEST(faces_show_without_a_blur_and_our_elements_lose_no_evidence) {
  const Link link = links().at(instance);
  const std::string chain = concat(kDetector, " ! ", link.text);
  const Outcome sharp = play(chain, {});
  expect(sharp.frames > 0 && sharp.frames_with_faces == sharp.frames, chain);
  if (!link.is_ours) return;
  const Outcome hidden =
      play(chain + " ! " + on_backend("cudagauss region=meta on-missing-meta=error"), {});
  expect(hidden.error.empty() && hidden.frames == sharp.frames && hidden.frames_with_faces == 0,
         chain + hidden.error);
}

}  // namespace

void add_privacy_chain_tests(TCase* tests) {
  tcase_add_loop_test(tests, faces_show_without_a_blur_and_our_elements_lose_no_evidence, 0,
                      static_cast<int>(links().size()));
  tcase_add_test(tests, only_a_box_that_is_dropped_before_we_have_seen_it_leaves_no_sign);
  tcase_add_loop_test(tests, faces_are_hidden_or_the_pipeline_complains, 0, kSanitized ? 40 : 200);
}

}  // namespace cudafilters::test
