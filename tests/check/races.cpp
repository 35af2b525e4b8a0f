// Pipelines and branches that compete, for buffers and for the device. Each must give the bytes
// that it gives alone.
#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <latch>

#include "core/util/error.hpp"
#include "cuda/runtime/device.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr int kFrames = 24;

/// A GPU is done with a small frame before the host can do anything wrong to it.
Video large() { return {"NV12", 1920, 1080}; }

std::string source(const Video& video = {"NV12", 160, 120}, int frames = kFrames) {
  return concat("videotestsrc pattern=ball background-color=0xff304050 num-buffers=", frames, " ! ",
                video.caps());
}

/// Some elements have little to do without boxes.
std::string detector() { return on_backend("cudalabel"); }

TEST(pipelines_in_one_process_do_not_touch_each_other) {
  constexpr int kPipelines = 32;
  const std::vector<Video> videos = every_format_in(97, 61);
  std::vector<std::string> texts;
  for (int i = 0; i < kPipelines; ++i) {
    const Subject& subject = subject_in_turn(i);
    texts.push_back(concat(source(videos[i % videos.size()], 8), " ! ",
                           on_backend(concat("cudagauss sigma=", 0.5 + i / 4.0)), " ! ", detector(),
                           " ! queue ! ", on_backend(subject.element), " ! ", subject.output_caps));
  }
  std::latch ready(kPipelines);
  std::vector<std::future<Shots>> together;
  together.reserve(kPipelines);
  for (const std::string& text : texts) {
    together.push_back(std::async(std::launch::async, [&] {
      ready.arrive_and_wait();
      return Pipeline(text).play();
    }));
  }
  for (const auto& run : together) run.wait();
  for (int i = 0; i < kPipelines; ++i) {
    const Shots shots = together[i].get();
    expect(shots.size() >= 8 && shots == Pipeline(texts[i]).play(), texts[i]);
  }
}

TEST(branches_of_a_tee_read_one_frame_at_once) {
  constexpr int kLargeFrames = 8;
  const std::string head = source(large(), kLargeFrames) + " ! " + on_backend("cudagauss sigma=1");
  const std::vector<std::string> branches{
      on_backend("cudadct quality=10"), on_backend("cudalabel output=overlay"),
      "cudaintegral backend=cpu", "videobalance brightness=0.2"};
  for (const std::string& watched : branches) {
    std::string text = head + " ! tee name=split";
    for (const std::string& other : branches) {
      if (other != watched) text += concat(" split. ! queue ! ", other, " ! fakesink");
    }
    const Shots shots = Pipeline(concat(text, " split. ! queue ! ", watched)).play();
    expect(shots.size() == kLargeFrames && shots == Pipeline(concat(head, " ! ", watched)).play(),
           watched);
  }
}

bool prerolls(const Pipeline& pipeline) {
  pipeline.set_state(GST_STATE_PAUSED);
  return gst_element_get_state(pipeline.get(), nullptr, nullptr, 60 * GST_SECOND) ==
         GST_STATE_CHANGE_SUCCESS;
}

TEST(default_queues_after_a_tee_have_room_for_the_frames_that_are_held) {
  const std::array holders{
      on_backend("cudadenoise preset=fast"), on_backend("cudalabel batch-size=8"),
      on_backend("boxtracker backfill=6") + " ! " + on_backend("boxtracker backfill=30")};
  // A sink takes no second frame until the other has its first.
  const Pipeline pipeline(concat(source(large(), instance == 2 ? 40 : 10),
                                 " ! tee name=both ( both. ! queue name=other ! fakesink )",
                                 " ( both. ! queue name=own ) own. ! ", holders.at(instance)));
  const auto bytes_allowed = [&] {
    guint bytes = 0;
    g_object_get(pipeline.element("other").get(), "max-size-bytes", &bytes, nullptr);
    return bytes;
  };
  const guint usual = bytes_allowed();
  expect(prerolls(pipeline));
  pipeline.set_state(GST_STATE_NULL);
  expect(bytes_allowed() == usual);
}

TEST(those_queues_have_room_for_frames_that_have_grown) {
  const Pipeline pipeline(concat(source(), " ! tee name=both ! ", on_backend("cudaresize"), " ! ",
                                 large().caps(), " ! queue ! fakesink both. ! queue ! ",
                                 on_backend("cudadenoise")));
  expect(prerolls(pipeline));
}

TEST(a_limit_that_the_application_gave_a_queue_stays) {
  // A queue is only widened once it is full by its default limits, which takes large frames.
  std::atomic_flag is_full;
  const Pipeline pipeline(concat(
      source(large()), " ! tee name=both ! queue name=other max-size-buffers=10",
      " ! fakesink both. ! queue max-size-bytes=0 ! ", on_backend("cudalabel batch-size=2")));
  const auto note_full = +[](GstElement* /*queue*/, std::atomic_flag* flag) {
    flag->test_and_set();
    flag->notify_one();
  };
  g_signal_connect_after(pipeline.element("other").get(), "overrun", G_CALLBACK(note_full),
                         &is_full);
  pipeline.preroll();
  is_full.wait(false);
  guint buffers = 0;
  g_object_get(pipeline.element("other").get(), "max-size-buffers", &buffers, nullptr);
  expect(buffers == 10);
}

TEST(every_element_shares_a_frame_and_its_boxes_with_all_others) {
  const std::vector<Subject> elements = default_subjects();
  const auto branch_of = [](const Subject& subject) {
    return concat(on_backend(subject.element), " ! ", subject.output_caps);
  };
  const std::string head = concat(source({}, 8), " ! ", detector());
  std::string text = head + " ! tee name=split";
  for (const Subject& other : elements) {
    text += concat(" split. ! queue ! ", branch_of(other), " ! fakesink async=false");
  }
  const std::string watched = branch_of(elements[instance]);
  const Shots shots = Pipeline(concat(text, " split. ! queue ! ", watched)).play();
  expect(shots.size() >= 8 && !shots.front().boxes.empty() &&
             shots == Pipeline(concat(head, " ! ", watched)).play(),
         watched);
}

void check_pool_of_two(const Video& video, const std::string& element, const std::string& caps) {
  // The last element frees the source's buffers, one of which appsink would keep.
  const std::string text =
      concat(source(video, 12), " ! queue name=after-source ! ", on_backend(element), " ! ", caps,
             " ! ", on_backend("cudaconvolve kernel-x=<0.5,0.5>"));
  bool limited = false;
  const Pipeline pipeline(text);
  limit_pool_to_two(pipeline.element("after-source").get(), limited);
  const Shots shots = pipeline.play();
  expect(limited && shots.size() >= 12 && shots == Pipeline(text).play(), element);
}

TEST(a_pool_of_two_is_recycled_at_full_speed) {
  const Subject& subject = subjects()[instance];
  if (subject.sets({"cudadenoise"})) {
    check_pool_of_two({}, subject.element + " live=true", subject.output_caps);
  } else if (!subject.looks_ahead()) {
    check_pool_of_two({}, subject.element, subject.output_caps);
  }
}

TEST(a_pool_of_two_large_frames_is_recycled_at_full_speed) {
  check_pool_of_two(large(), "cudagauss sigma=20", "video/x-raw");
}

TEST(buffers_are_mapped_after_the_pipeline_is_gone) {
  const Subject& subject = subjects()[instance];
  const std::string text = concat(source({}, 4), " ! ", on_backend("cudagauss sigma=1"), " ! ",
                                  on_backend(subject.element), " ! ", subject.output_caps);
  std::vector<Output> outputs;
  {
    const Pipeline pipeline(text);
    pipeline.set_state(GST_STATE_PLAYING);
    while (std::optional<Output> output = pipeline.pull()) outputs.push_back(std::move(*output));
  }
  // On a thread that has never used the device.
  const Shots shots = std::async(std::launch::async, [&] {
                        const std::vector<Output> last_owner = std::move(outputs);
                        return Shots(last_owner.begin(), last_owner.end());
                      }).get();
  expect(shots.size() >= 4 && shots == Pipeline(text).play(), subject.element);
}

// Between two of our elements, no download has begun.
TEST(frames_are_downloaded_after_the_pipeline_is_gone) {
  const std::string head = concat(source(), " ! ", on_backend("cudagauss name=first sigma=1"));
  std::vector<Output> outputs;
  {
    const Pipeline pipeline(concat(head, " ! ", on_backend("cudadct")));
    const ObjectPtr<GstPad> pad(gst_element_get_static_pad(pipeline.element("first").get(), "src"));
    gst_pad_add_probe(
        pad.get(), GST_PAD_PROBE_TYPE_BUFFER,
        [](GstPad* from, GstPadProbeInfo* info, gpointer kept) {
          static_cast<std::vector<Output>*>(kept)->emplace_back(
              gst_pad_probe_info_get_buffer(info), CapsPtr(gst_pad_get_current_caps(from)).get());
          return GST_PAD_PROBE_OK;
        },
        &outputs, nullptr);
    expect(pipeline.play().size() == kFrames);
  }
  const Shots shots(outputs.begin(), outputs.end());
  expect(shots == Pipeline(head).play());
}

std::string error_of(const std::string& text) {
  try {
    static_cast<void>(Pipeline(text).play());
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return {};
}

/// All the device's memory but a piece too small for a frame.
std::vector<Block> use_up(Device& device) {
  std::vector<Block> blocks;
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 1 << 16; bytes /= 2) {
    try {
      while (true) blocks.push_back(device.allocate(Side::Device, bytes));
    } catch (const Error& error) {
      expect(error.kind() == Error::Kind::NoMemory, error.what());
    }
  }
  return blocks;
}

TEST(a_full_device_is_an_error_until_there_is_room) {
  const auto text_of = [](const Subject& subject) {
    return concat(source({"NV12", 640, 480}, 2), " ! ", on_backend(subject.element), " ! ",
                  subject.output_caps);
  };
  std::vector<Subject> elements = default_subjects();
  // It allocates nothing there.
  std::erase_if(elements, [](const Subject& subject) { return subject.sets({"boxtracker"}); });
  std::vector<Shots> before;
  before.reserve(elements.size());
  for (const Subject& subject : elements) before.push_back(Pipeline(text_of(subject)).play());
  {
    const std::shared_ptr<Device> device = cuda::open_device(cuda::kAnyDevice);
    const std::vector<Block> everything = use_up(*device);
    for (const Subject& subject : elements) {
      const std::string error = error_of(text_of(subject));
      expect(error.find("too little memory") != std::string::npos,
             concat(subject.element, ": ", error));
    }
  }
  for (std::size_t i = 0; i < elements.size(); ++i) {
    expect(Pipeline(text_of(elements[i])).play() == before[i], elements[i].element);
  }
}

TEST(a_full_device_is_no_reason_to_choose_the_cpu) {
  const std::vector<Block> everything = use_up(*cuda::open_device(cuda::kAnyDevice));
  const std::string error = error_of(source({"NV12", 640, 480}, 2) + " ! cudagauss backend=auto");
  expect(error.find("too little memory") != std::string::npos, error);
}

TEST(a_device_that_is_not_there_is_an_error) {
  const std::string text = source() + " ! cudagauss";
  expect(error_of(text + " cuda-device-id=99").find("There is no GPU 99") != std::string::npos);
  expect(Pipeline(text + " cuda-device-id=0").play().size() == kFrames);
}

}  // namespace

void add_race_tests(TCase* tests) {
  const auto count = static_cast<int>(subjects().size());
  tcase_add_test(tests, pipelines_in_one_process_do_not_touch_each_other);
  tcase_add_test(tests, branches_of_a_tee_read_one_frame_at_once);
  tcase_add_loop_test(tests, default_queues_after_a_tee_have_room_for_the_frames_that_are_held, 0,
                      3);
  tcase_add_test(tests, those_queues_have_room_for_frames_that_have_grown);
  tcase_add_test(tests, a_limit_that_the_application_gave_a_queue_stays);
  tcase_add_loop_test(tests, every_element_shares_a_frame_and_its_boxes_with_all_others, 0,
                      static_cast<int>(default_subjects().size()));
  tcase_add_loop_test(tests, a_pool_of_two_is_recycled_at_full_speed, 0, count);
  tcase_add_test(tests, a_pool_of_two_large_frames_is_recycled_at_full_speed);
  tcase_add_loop_test(tests, buffers_are_mapped_after_the_pipeline_is_gone, 0, count);
  tcase_add_test(tests, frames_are_downloaded_after_the_pipeline_is_gone);
  if (tested_backend() != "cuda") return;
  tcase_add_test(tests, a_full_device_is_an_error_until_there_is_room);
  tcase_add_test(tests, a_full_device_is_no_reason_to_choose_the_cpu);
  tcase_add_test(tests, a_device_that_is_not_there_is_an_error);
}

}  // namespace cudafilters::test
