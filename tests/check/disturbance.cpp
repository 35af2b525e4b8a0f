// What an application may do to a pipeline while it plays, at random and from other threads.
#include <gst/app/gstappsink.h>
#include <gst/base/gstbasetransform.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>

#include "core/util/error.hpp"
#include "tests/check/dice.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/settings.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

struct Setting {
  GParamSpec* spec;
  std::string value;

  [[nodiscard]] std::string text() const { return concat(" ", spec->name, "=", value); }
  void apply_to(GstElement* element) const {
    gst_util_set_object_arg(G_OBJECT(element), spec->name, value.c_str());
  }
};

/// Switches a property back and forth as fast as it can, and leaves it as it was.
std::jthread flicker(GstElement* element, const Setting& setting) {
  return std::jthread([element, setting](const std::stop_token& token) {
    g_auto(GValue) before = G_VALUE_INIT;
    g_object_get_property(G_OBJECT(element), setting.spec->name, &before);
    while (!token.stop_requested()) {
      setting.apply_to(element);
      std::this_thread::yield();
      g_object_set_property(G_OBJECT(element), setting.spec->name, &before);
      std::this_thread::yield();
    }
  });
}

BufferPtr still_frame(int index) {
  BufferPtr frame = make_frame({}, 0);
  frame->pts = index * kFrameTime;
  return frame;
}

/// Empty if the setting does not go with the subject's.
std::optional<Samples> picture_of(const Subject& subject, const Setting* setting = nullptr) {
  Fixture fixture = subject.fixture();
  if (setting != nullptr) setting->apply_to(fixture.element());
  fixture.set_input(Video().caps());
  if (fixture.offer(still_frame(0)) != GST_FLOW_OK) return std::nullopt;
  return fixture.finish().at(0).samples;
}

/// For each property that may change while playing, a value that goes with the subject's settings.
std::vector<Setting> changes_for(const Subject& subject, Dice& dice) {
  std::vector<Setting> changes;
  for (GParamSpec* spec : own_properties(subject.fixture().element())) {
    const std::vector<std::string> values = ordinary_values(spec);
    if ((spec->flags & GST_PARAM_MUTABLE_PLAYING) == 0 || values.empty()) continue;
    const Setting change{spec, dice.pick(values)};
    if (picture_of(subject, &change)) changes.push_back(change);
  }
  return changes;
}

TEST(the_denoiser_loses_no_frame_while_its_settings_change) {
  constexpr int kFrames = 20;
  const Subject subject{"cudadenoise", "video/x-raw"};
  Dice dice(instance);
  for (const Setting& change : changes_for(subject, dice)) {
    Fixture fixture = subject.fixture();
    const std::jthread other = flicker(fixture.element(), change);
    expect(tile(fixture.run({}, make_noisy_frame, kFrames), 0, kFrames * kFrameTime),
           change.text());
  }
}

TEST(a_frame_has_the_old_setting_or_the_new_one) {
  const Subject& subject = subjects()[instance];
  // Its frames also have a part of their neighbours' settings.
  if (subject.sets({"cudadenoise"})) return;
  Dice dice(instance);
  const std::optional<Samples> before = picture_of(subject);
  for (const Setting& change : changes_for(subject, dice)) {
    const std::optional<Samples> after = picture_of(subject, &change);
    Fixture fixture = subject.fixture();
    fixture.set_input(Video().caps());
    int index = 0;
    const auto play = [&](int frames) {
      for (const int end = index + frames; index < end; ++index) fixture.push(still_frame(index));
      return fixture.take_shots();
    };
    {
      const std::jthread other = flicker(fixture.element(), change);
      for (const Shot& shot : play(subject.estimates_flow() ? 6 : 16)) {
        expect(shot.samples == before || shot.samples == after, subject.element + change.text());
      }
    }
    change.apply_to(fixture.element());
    Shots shots = play(3);
    std::ranges::copy(fixture.finish(), std::back_inserter(shots));
    expect(shots.back().samples == after, subject.element + change.text());
  }
}

// A pipeline stops from its end, so upstream may still negotiate with an element that has stopped.
TEST(upstream_may_ask_for_a_pool_while_it_stops) {
  const Fixture fixture = subjects()[instance].fixture();
  const CapsPtr caps(gst_caps_from_string(Video().caps().c_str()));
  std::atomic<int> answers = 0;
  const std::jthread upstream([&](const std::stop_token& token) {
    while (!token.stop_requested()) {
      gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(fixture.element()));
      const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
      answers += gst_pad_query(GST_BASE_TRANSFORM_SINK_PAD(fixture.element()), query.get());
      std::this_thread::yield();
    }
  });
  for (int cycle = 0; cycle < 10; ++cycle) {
    fixture.set_input(Video().caps());
    for (answers = 0; answers == 0;) std::this_thread::yield();
    gst_element_set_state(fixture.element(), GST_STATE_READY);
    gst_element_set_state(fixture.element(), GST_STATE_PLAYING);
  }
  expect(!pop_complaint(fixture.bus(), GST_MESSAGE_ERROR), subjects()[instance].element);
}

TEST(an_event_that_meets_it_half_stopped_is_no_error) {
  const Subject& subject = subjects()[instance];
  const CapsPtr caps(gst_caps_from_string(Video{"NV12", 32, 24}.caps().c_str()));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (const EventPtr& event :
       {EventPtr(gst_event_new_caps(caps.get())), EventPtr(gst_event_new_segment(&segment))}) {
    const Fixture fixture = subject.fixture();
    fixture.set_input(Video().caps());
    fixture.push(still_frame(0));
    gst_pad_set_active(GST_BASE_TRANSFORM_SRC_PAD(fixture.element()), FALSE);
    gst_pad_store_sticky_event(fixture.harness()->srcpad, event.get());
    expect(fixture.offer(still_frame(1)) == GST_FLOW_FLUSHING,
           concat(subject.element, " ", GST_EVENT_TYPE_NAME(event.get())));
  }
}

/// A source of endless video, and three elements: `middle` between two picked at random.
class Chain {
 public:
  Chain(const Subject& middle, bool with_boxes, Dice& dice) {
    text_ = "videotestsrc pattern=ball ! capsfilter name=shape caps-change-mode=delayed caps=" +
            Video().caps();
    if (with_boxes) text_ += " ! " + on_backend("cudalabel");
    for (const char* name : kNames) {
      subjects_.push_back(subjects_.size() == 1 ? middle : dice.pick(subjects()));
      text_ += concat(dice.one_in(2) ? " ! queue max-size-buffers=2 ! " : " ! ",
                      on_backend(subjects_.back().element), " name=", name, " ! ",
                      subjects_.back().output_caps);
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  /// One property of each element. Adds them to `log`.
  std::vector<std::jthread> flicker_in(const Pipeline& pipeline, Dice& dice,
                                       std::string& log) const {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < kNames.size(); ++i) {
      const Setting change = dice.pick(changes_for(subjects_[i], dice));
      log += concat(";", kNames[i], change.text());
      threads.push_back(flicker(pipeline.element(kNames[i]).get(), change));
    }
    return threads;
  }

 private:
  static constexpr std::array kNames{"first", "second", "third"};

  std::vector<Subject> subjects_;
  std::string text_;
};

void set_shape(const Pipeline& pipeline, const Video& video) {
  gst_util_set_object_arg(G_OBJECT(pipeline.element("shape").get()), "caps", video.caps().c_str());
}

void seek(const Pipeline& pipeline, double rate, GstSeekFlags flags, int first, int last) {
  gst_element_seek(pipeline.get(), rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
                   static_cast<gint64>(first * kFrameTime), GST_SEEK_TYPE_SET,
                   static_cast<gint64>(last * kFrameTime));
}

gboolean forgive_when_half_stopped(GstPad* pad, GstObject* filter, GstEvent* event) {
  const auto stock = reinterpret_cast<GstPadEventFunction>(pad->eventdata);
  const bool passed = stock(pad, filter, event) != FALSE;
  return static_cast<gboolean>(passed ||
                               gst_pad_is_active(GST_BASE_TRANSFORM_SRC_PAD(filter)) == FALSE);
}

/// A stock capsfilter refuses an event that meets it half stopped, and the source or a queue then
/// posts an error. Without those, every error is ours.
void mend_capsfilters(const Pipeline& pipeline) {
  for (const GList* item = GST_BIN_CHILDREN(pipeline.get()); item != nullptr; item = item->next) {
    if (std::string_view(G_OBJECT_TYPE_NAME(item->data)) != "GstCapsFilter") continue;
    GstPad* pad = GST_BASE_TRANSFORM_SINK_PAD(item->data);
    gst_pad_set_event_function_full(pad, forgive_when_half_stopped,
                                    reinterpret_cast<gpointer>(GST_PAD_EVENTFUNC(pad)), nullptr);
  }
}

void disturb(const Pipeline& pipeline, Dice& dice) {
  const int action = dice.below(3);
  if (action == 0) {
    const GstState state = dice.pick({GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED});
    // The bus forgets its errors in NULL.
    if (state == GST_STATE_NULL) pipeline.set_state(GST_STATE_READY);
    pipeline.set_state(state);
    g_usleep(dice.below(1000));
    // A paused segment may be over, and then no frame comes.
    if (state != GST_STATE_PAUSED) pipeline.preroll();
    pipeline.set_state(GST_STATE_PLAYING);
  } else if (action == 1) {
    set_shape(pipeline, dice.pick(every_format_in(16 + dice.below(80), 16 + dice.below(60))));
  } else {
    const int first = dice.below(100);
    seek(pipeline, dice.pick({1.0, 2.0, -1.0}),
         dice.pick({GST_SEEK_FLAG_FLUSH, combine(GST_SEEK_FLAG_FLUSH, GST_SEEK_FLAG_SEGMENT)}),
         first, first + dice.pick({2, 1000}));
  }
}

Shots first_frames_of(const Pipeline& pipeline) {
  gst_app_sink_set_drop(GST_APP_SINK(pipeline.element("sink").get()), FALSE);
  seek(pipeline, 1, GST_SEEK_FLAG_FLUSH, 0, 4);
  return pipeline.play();
}

TEST(a_disturbed_pipeline_plays_like_a_new_one) {
  // Each backend gets other chains.
  Dice dice(2 * instance + (tested_backend() == "cuda" ? 1 : 0));
  const bool with_boxes = instance < std::ssize(default_subjects());
  const Chain chain(subject_in_turn(instance), with_boxes, dice);
  std::string log = chain.text();
  try {
    const Pipeline pipeline(chain.text());
    mend_capsfilters(pipeline);
    // So it runs freely, and each disturbance meets it somewhere else.
    gst_app_sink_set_drop(GST_APP_SINK(pipeline.element("sink").get()), TRUE);
    pipeline.preroll();
    pipeline.set_state(GST_STATE_PLAYING);
    {
      const std::vector<std::jthread> others = chain.flicker_in(pipeline, dice, log);
      for (int step = 0; step < 20; ++step) {
        g_usleep(dice.below(4000));
        disturb(pipeline, dice);
      }
    }
    set_shape(pipeline, {});
    const Shots shots = first_frames_of(pipeline);
    const Pipeline fresh(chain.text());
    fresh.preroll();
    expect(shots.size() >= 4 && shots == first_frames_of(fresh), log);
  } catch (const std::runtime_error& error) {
    expect(false, concat(log, ": ", error.what()));
  }
}

}  // namespace

void add_disturbance_tests(TCase* tests) {
  tcase_add_test(tests, the_denoiser_loses_no_frame_while_its_settings_change);
  tcase_add_loop_test(tests, a_frame_has_the_old_setting_or_the_new_one, 0,
                      static_cast<int>(subjects().size()));
  tcase_add_loop_test(tests, upstream_may_ask_for_a_pool_while_it_stops, 0,
                      static_cast<int>(subjects().size()));
  tcase_add_loop_test(tests, an_event_that_meets_it_half_stopped_is_no_error, 0,
                      static_cast<int>(subjects().size()));
  tcase_add_loop_test(tests, a_disturbed_pipeline_plays_like_a_new_one, 0,
                      (on_real_gpu() ? 3 : 2) * static_cast<int>(default_subjects().size()));
}

}  // namespace cudafilters::test
