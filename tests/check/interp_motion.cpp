// What cudainterp makes of flow that is known exactly, and what it passes downstream.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/image/image.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

using Motion = std::array<int, 2>;

/// A square that moves over a panning background, a quarter of its way in each step.
struct Scene {
  static constexpr int kWidth = 160;
  static constexpr int kHeight = 120;
  static constexpr int kSteps = 4;

  [[nodiscard]] static Video video() { return {"GRAY8", kWidth, kHeight}; }

  [[nodiscard]] Rect square(int step) const {
    return {40 + step * square_motion[0], 50 + step * square_motion[1], 40, 40};
  }

  [[nodiscard]] bool on_square(int x, int y, int step) const {
    const Rect box = square(step);
    return x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height;
  }

  [[nodiscard]] Motion motion(int x, int y, int step) const {
    return on_square(x, y, step) ? square_motion : pan;
  }

  [[nodiscard]] Samples samples(int step) const {
    Samples levels;
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        const auto [across, down] = motion(x, y, step);
        const double u = x - step * across + (on_square(x, y, step) ? 700 : 0);
        const double v = y - step * down;
        levels.push_back(std::lround(128 + 50 * std::sin(u / 9 + 2 * std::sin(v / 13)) +
                                     40 * std::sin(v / 4 + 3 * std::sin(u / 17)) +
                                     30 * std::sin(u / 2.3 + v / 31)));
      }
    }
    return levels;
  }

  /// Frame `index` is `kSteps` steps after the one before.
  [[nodiscard]] BufferPtr frame(int index) const { return frame_at(index, index * kSteps); }

  [[nodiscard]] BufferPtr frame_at(int index, int step) const {
    BufferPtr buffer = make_frame(video(), index);
    const Samples levels = samples(step);
    const std::vector<guint8> bytes(levels.begin(), levels.end());
    gst_buffer_fill(buffer.get(), 0, bytes.data(), bytes.size());
    return buffer;
  }

  [[nodiscard]] std::vector<float> flow(int step, int steps) const {
    std::vector<float> values;
    for (int i = 0; i < kWidth * kHeight; ++i) {
      for (const int way : motion(i % kWidth, i / kWidth, step)) {
        values.push_back(static_cast<float>(way * steps));
      }
    }
    return values;
  }

  Motion square_motion{4, -2};
  Motion pan{-1, 0};
};

void attach_flow(GstBuffer* buffer, const char* name, const std::vector<float>& flow,
                 int channels = 2) {
  const BufferPtr values(gst_buffer_new_memdup(flow.data(), flow.size() * sizeof(float)));
  const StructurePtr plane(gst_structure_new(
      "plane", "type", G_TYPE_STRING, "float32", "width", G_TYPE_INT, Scene::kWidth, "height",
      G_TYPE_INT, Scene::kHeight, "channels", G_TYPE_INT, channels, "stride", G_TYPE_INT,
      Scene::kWidth * 8, "buffer", GST_TYPE_BUFFER, values.get(), nullptr));
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, "CudaFiltersPlanes");
  if (meta == nullptr) meta = gst_buffer_add_custom_meta(buffer, "CudaFiltersPlanes");
  gst_structure_set(gst_custom_meta_get_structure(meta), name, GST_TYPE_STRUCTURE, plane.get(),
                    nullptr);
}

/// An output for each step from the first frame to the second, which carries the exact flow.
class Stepped {
 public:
  using Describe = std::function<void(GstBuffer*, int step)>;

  Stepped(const Scene& scene, const std::string& properties, const Describe& describe = {})
      : rig_(on_backend("cudainterp " + properties), "video/x-raw,framerate=100/1") {
    rig_.set_input(Scene::video().caps());
    for (int index = 0; index < 2; ++index) {
      BufferPtr frame = scene.frame(index);
      if (index == 1 && properties.find("flow-source=meta") != std::string::npos) {
        attach_flow(frame.get(), "flow-forward", scene.flow(0, Scene::kSteps));
        attach_flow(frame.get(), "flow-backward", scene.flow(Scene::kSteps, -Scene::kSteps));
      }
      if (describe) describe(frame.get(), index * Scene::kSteps);
      rig_.push(std::move(frame));
    }
    rig_.send(gst_event_new_eos());
    outputs_ = rig_.take_outputs();
  }

  const Output& operator[](int step) const { return outputs_.at(step); }

 private:
  Fixture rig_;
  std::vector<Output> outputs_;
};

/// The mean error where `counts(x, y)`, which is somewhere.
double error_of(const Samples& ours, const Samples& truth,
                const std::function<bool(int, int)>& counts) {
  double sum = 0;
  int pixels = 0;
  for (int i = 0; i < Scene::kWidth * Scene::kHeight; ++i) {
    if (!counts(i % Scene::kWidth, i / Scene::kWidth)) continue;
    sum += std::abs(ours[i] - truth[i]);
    ++pixels;
  }
  expect(pixels > 0);
  return sum / pixels;
}

TEST(exact_flow_gives_the_exact_frames) {
  for (const Scene& scene : {Scene{{4, 0}, {0, 0}}, Scene{{0, -3}, {0, 1}}, Scene{{-5, 0}, {2, 0}},
                             Scene{{-2, 3}, {-2, 3}}}) {
    const Stepped outputs(scene, "flow-source=meta");
    // In two corners a diagonal pan shows what neither frame does.
    const auto seen = [&](int x, int y) {
      return scene.pan[0] * scene.pan[1] == 0 || (x >= 8 && x < Scene::kWidth - 8) ||
             (y >= 12 && y < Scene::kHeight - 12);
    };
    for (int step = 0; step <= Scene::kSteps; ++step) {
      expect(error_of(outputs[step].samples(), scene.samples(step), seen) == 0,
             std::to_string(step));
    }
  }
}

TEST(estimated_flow_takes_occlusions_from_the_frame_that_sees_them) {
  const Scene scene{{4, 0}, {0, 0}};
  const auto hidden_once = [&](int x, int y) {
    return !scene.on_square(x, y, 2) && scene.on_square(x, y, 0) != scene.on_square(x, y, 4);
  };
  const auto error = [&](const char* properties) {
    return error_of(Stepped(scene, properties)[2].samples(), scene.samples(2), hidden_once);
  };
  // Even the right motion, with both frames mixed, is as wrong there as a cross-fade.
  expect(error("") < error("mode=blend") * 2 / 3);
}

TEST(warp_uses_the_earlier_frame_alone) {
  const Scene scene;
  const Stepped outputs(scene, "mode=warp flow-source=meta scene-threshold=1",
                        [](GstBuffer* frame, int step) {
                          if (step > 0) gst_buffer_memset(frame, 0, 0, gst_buffer_get_size(frame));
                        });
  const auto in_first_frame = [&](int x, int y) {
    return scene.on_square(x, y, 3) || (x < Scene::kWidth - 3 && !scene.on_square(x + 3, y, 0));
  };
  expect(error_of(outputs[3].samples(), scene.samples(3), in_first_frame) < 0.5);
}

TEST(attached_flow_describes_the_pair) {
  const Scene scene;
  const Stepped outputs(scene, "attach-plane=true");
  expect(plane_of(outputs[0], "flow-forward") == nullptr);
  for (const int step : {1, Scene::kSteps}) {
    for (const auto& [name, truth] :
         {std::pair{"flow-forward", scene.flow(0, 4)}, {"flow-backward", scene.flow(4, -4)}}) {
      const GstStructure* plane = plane_of(outputs[step], name);
      expect(has_fields(plane, "type=float32,width=160,height=120,channels=2,stride=1280"));
      const std::vector<float> flow = values_of<float>(plane);
      std::size_t close = 0;
      for (std::size_t i = 0; i < truth.size(); ++i) {
        close += std::abs(flow.at(i) - truth[i]) < 0.25 ? 1 : 0;
      }
      expect(close > truth.size() * 85 / 100, name + std::to_string(close));
    }
  }
}

TEST(flow_that_is_missing_or_of_another_kind_is_an_error) {
  const Scene scene;
  for (const bool attached : {false, true}) {
    const Fixture fixture(on_backend("cudainterp flow-source=meta"), "video/x-raw,framerate=50/1");
    fixture.set_input(Scene::video().caps());
    fixture.push(scene.frame(0));
    BufferPtr frame = scene.frame(1);
    if (attached) attach_flow(frame.get(), "flow-forward", scene.flow(0, 4), 1);
    expect(fixture.offer(std::move(frame)) == GST_FLOW_ERROR);
    expect(fixture.reports(attached ? "float32 with channels=2" : "no plane \"flow-forward\""));
  }
}

TEST(unknown_flow_counts_as_none) {
  const Scene still{{0, 0}, {0, 0}};
  for (const float unknown :
       {std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity(), -1e10F}) {
    const Stepped outputs(still, "flow-source=meta", [&](GstBuffer* frame, int /*step*/) {
      attach_flow(frame, "flow-forward", std::vector(still.flow(0, 0).size(), unknown));
    });
    expect(outputs[1].samples() == still.samples(0));
  }
}

Rect face_of(const Output& output, int id) {
  const auto* face = gst_buffer_get_video_region_of_interest_meta_id(output.buffer.get(), id);
  expect(face != nullptr);
  return face == nullptr ? Rect{}
                         : Rect{static_cast<int>(face->x), static_cast<int>(face->y),
                                static_cast<int>(face->w), static_cast<int>(face->h)};
}

Rect hull(Rect a, Rect b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x,
          std::max(a.y + a.height, b.y + b.height) - y};
}

TEST(boxes_of_both_frames_grow_along_their_paths) {
  const Scene scene;
  const auto describe = [&](GstBuffer* frame, int step) {
    const auto [x, y, width, height] = scene.square(step);
    gst_buffer_add_video_region_of_interest_meta(frame, "face", x, y, width, height)->id = step;
    gst_buffer_add_video_region_of_interest_meta(frame, "outside", 900, 5, G_MAXUINT, 5)->id = 9;
  };
  const Stepped exact(scene, "flow-source=meta", describe);
  const Stepped estimated(scene, "", describe);
  const Stepped faded(scene, "mode=blend", describe);
  for (const int source : {0, Scene::kSteps}) {
    expect(face_of(estimated[source], source) == scene.square(source));
    expect(gst_buffer_get_n_meta(estimated[source].buffer.get(),
                                 GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) == 2);
    for (int step = 1; step < Scene::kSteps; ++step) {
      const Rect path = hull(scene.square(source), scene.square(step));
      expect(face_of(exact[step], source) == path && face_of(exact[step], 9).x == 900);
      expect(face_of(faded[step], source) == scene.square(source));
      const Rect found = face_of(estimated[step], source);
      expect(hull(found, path) == found && found.size().area() < 2 * path.size().area());
    }
  }
}

TEST(a_box_covers_what_slows_down_on_its_curve) {
  // On a parabola through these steps of the scene, step 7.5 lies halfway between the last two.
  constexpr std::array kSteps{0, 6, 8};
  const Scene scene{{4, 0}, {0, 0}};
  Fixture fixture(on_backend("cudainterp"), "video/x-raw,framerate=50/1");
  fixture.set_input(Scene::video().caps());
  for (int index = 0; index < 3; ++index) {
    BufferPtr frame = scene.frame_at(index, kSteps.at(index));
    const auto [x, y, width, height] = scene.square(kSteps.at(index));
    gst_buffer_add_video_region_of_interest_meta(frame.get(), "face", x, y, width, height)->id =
        index;
    fixture.push(std::move(frame));
  }
  const Rect found = face_of(fixture.take_outputs().at(3), 1);
  Rect truth = scene.square(7);
  truth.x += 2;
  expect(hull(found, truth) == found);
}

TEST(best_waits_for_one_more_frame_and_loses_none) {
  const Scene scene;
  for (const int count : {1, 2, 4}) {
    Fixture fixture(on_backend("cudainterp preset=best"), "video/x-raw,framerate=50/1");
    fixture.set_input(Scene::video().caps());
    for (int index = 0; index < count; ++index) fixture.push(scene.frame(index));
    expect(gst_harness_query_latency(fixture.harness()) == 2 * kFrameTime);
    const Shots shots = fixture.finish();
    expect(std::ssize(shots) == 2L * count);
    for (int index = 0; index < count; ++index) {
      expect(shots.at(2L * index).samples == scene.samples(index * Scene::kSteps));
    }
  }
}

TEST(captions_and_timecodes_appear_once) {
  for (const char* mode : {"mode=flow", "mode=repeat"}) {
    const Stepped outputs({}, mode, [](GstBuffer* frame, int step) {
      const std::array<guint8, 2> text{0x80, 0x80};
      gst_buffer_add_video_caption_meta(frame, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, text.data(),
                                        text.size());
      gst_buffer_add_video_time_code_meta_full(frame, kFrameRate, 1, nullptr, {}, 0, 0, 0, step, 0);
    });
    for (int step = 0; step < 2 * Scene::kSteps; ++step) {
      for (const GType api : {GST_VIDEO_CAPTION_META_API_TYPE, GST_VIDEO_TIME_CODE_META_API_TYPE}) {
        expect(gst_buffer_get_n_meta(outputs[step].buffer.get(), api) ==
               (step % Scene::kSteps == 0 ? 1 : 0));
      }
    }
  }
}

TEST(a_cut_is_posted_once_and_not_mixed) {
  const Scene scene;
  for (const char* mode : {"mode=flow", "mode=blend", "mode=warp", "scene-threshold=1"}) {
    Fixture fixture(on_backend(std::string("cudainterp ") + mode), "video/x-raw,framerate=100/1");
    const Shots shots = fixture.run(Scene::video(), [&](const Video& video, int index) {
      return index < 2 ? scene.frame(index) : make_frame(video, index);
    });
    const bool detects = mode[0] == 'm';
    expect(shots[1].samples != shots[0].samples, mode);
    for (const int step : {5, 6, 7}) {
      expect((shots[step].samples == shots[4].samples) == detects, mode);
    }
    if (detects) {
      expect(has_fields(pop_result(fixture.bus(), "cudainterp").get(),
                        "scene-cut=true,timestamp=(guint64)80000000"),
             mode);
    }
    expect(pop_result(fixture.bus(), "cudainterp") == nullptr, mode);
  }
}

}  // namespace

void add_interp_motion_tests(TCase* tests) {
  tcase_add_test(tests, exact_flow_gives_the_exact_frames);
  tcase_add_test(tests, estimated_flow_takes_occlusions_from_the_frame_that_sees_them);
  tcase_add_test(tests, warp_uses_the_earlier_frame_alone);
  tcase_add_test(tests, attached_flow_describes_the_pair);
  tcase_add_test(tests, flow_that_is_missing_or_of_another_kind_is_an_error);
  tcase_add_test(tests, unknown_flow_counts_as_none);
  tcase_add_test(tests, boxes_of_both_frames_grow_along_their_paths);
  tcase_add_test(tests, a_box_covers_what_slows_down_on_its_curve);
  tcase_add_test(tests, best_waits_for_one_more_frame_and_loses_none);
  tcase_add_test(tests, captions_and_timecodes_appear_once);
  tcase_add_test(tests, a_cut_is_posted_once_and_not_mixed);
}

}  // namespace cudafilters::test
