// GStreamer's own CUDA memory on either pad.
#include <gst/base/gstbasetransform.h>

#include <array>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr int kFrames = 6;
constexpr const char* kCudaCaps = "video/x-raw(memory:CUDAMemory)";

// No noise, whose table of regions would be as large as a frame.
std::string source(const Video& video) {
  return concat("videotestsrc pattern=smpte75 horizontal-speed=3 num-buffers=", kFrames, " ! ",
                video.caps());
}

/// Each pipeline would otherwise create a context, which takes far longer than its frames.
MiniObjectPtr<GstContext> shared_context() {
  const Pipeline pipeline(source({}) + " ! cudaupload name=upload");
  pipeline.preroll();
  const MiniObjectPtr<GstQuery> query(gst_query_new_context("gst.cuda.context"));
  expect(gst_pad_query(GST_BASE_TRANSFORM_SRC_PAD(pipeline.element("upload").get()), query.get()) !=
         FALSE);
  GstContext* context = nullptr;
  gst_query_parse_context(query.get(), &context);
  return MiniObjectPtr<GstContext>(gst_context_ref(context));
}

Shots play_in(GstContext* context, const std::string& description) {
  const Pipeline pipeline(description);
  gst_element_set_context(pipeline.get(), context);
  return pipeline.play();
}

/// The stock cudadownload drops the results.
Shots pictures_of(Shots shots) {
  for (Shot& shot : shots) {
    shot.regions.clear();
    shot.boxes.clear();
    shot.planes.clear();
    shot.tensor.clear();
  }
  return shots;
}

void keep_inputs(const Pipeline& pipeline, const char* element,
                 std::vector<MiniObjectPtr<GstMemory>>& inputs) {
  gst_pad_add_probe(
      GST_BASE_TRANSFORM_SINK_PAD(pipeline.element(element).get()), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer seen) {
        static_cast<std::vector<MiniObjectPtr<GstMemory>>*>(seen)->emplace_back(
            gst_buffer_get_memory(gst_pad_probe_info_get_buffer(info), 0));
        return GST_PAD_PROBE_OK;
      },
      &inputs, nullptr);
}

/// The denoiser's samples of each frame's noise may be as large as a small frame.
int most_downloads(const Subject& subject) { return subject.sets({"cudadenoise"}) ? kFrames : 0; }

void check_pairings(const Subject& subject, const char* format, GstContext* context) {
  const std::string fields = subject.output_caps.substr(std::string_view("video/x-raw").size());
  // GStreamer's CUDA memory has no grey formats.
  Fixture fixture(on_backend(subject.element), subject.output_caps);
  fixture.run({});
  const bool gives_gray = fixture.output_has("format=GRAY8");
  Shots expected;
  for (const bool cuda_in : {false, true}) {
    for (const bool cuda_out : {false, true}) {
      if (cuda_out && gives_gray) continue;
      const std::string text =
          concat(source({format, 322, 242}), cuda_in ? concat(" ! cudaupload ! ", kCudaCaps) : "",
                 " ! ", on_backend(subject.element), " ! ", cuda_out ? kCudaCaps : "video/x-raw",
                 fields, cuda_out ? " ! cudadownload ! video/x-raw" : "");
      traffic().reset();
      const Shots shots = play_in(context, text);
      if (expected.empty()) expected = shots;
      expect(std::ssize(shots) >= kFrames, text);
      expect(cuda_out ? pictures_of(shots) == pictures_of(expected) : shots == expected, text);
      expect(!cuda_in || traffic().uploads == 0, text);
      expect(!cuda_out || traffic().downloads <= most_downloads(subject), text);
    }
  }
}

TEST(all_pairings_of_memory_give_the_same_bytes) {
  const MiniObjectPtr<GstContext> context = shared_context();
  constexpr std::array kFormats{"NV12", "I420", "P010_10LE", "RGBA", "RGB"};
  // All modes share the handling of memory, so they take turns with the formats.
  for (std::size_t i = 0; i < subjects().size(); ++i) {
    check_pairings(subjects()[i], kFormats.at(i % kFormats.size()), context.get());
  }
}

TEST(a_chain_between_cuda_elements_makes_no_transfer) {
  const std::string chain =
      " ! cudainterp ! video/x-raw(ANY),framerate=50/1 ! cudaresize ! "
      "video/x-raw(ANY),width=400,height=300"
      " ! cudagauss ! cudadct ! cudalabel output=overlay";
  const std::string frames = source({"NV12", 640, 480});
  traffic().reset();
  const Shots shots = Pipeline(concat(frames, " ! cudaupload ! ", kCudaCaps, chain, " ! ",
                                      kCudaCaps, " ! cudadownload ! video/x-raw"))
                          .play();
  expect(traffic().uploads == 0 && traffic().downloads == 0 && traffic().tables < kFrames);
  expect(std::ssize(shots) == 2L * kFrames &&
         shots == pictures_of(Pipeline(frames + chain + " ! video/x-raw").play()));
}

TEST(a_chain_in_cuda_memory_stays_on_one_stream_and_reuses_its_events) {
  constexpr int kMany = 200;
  constexpr int kElements = 3;
  const std::string link = concat(" ! ", kCudaCaps, " ! ");
  const std::string frames =
      concat("videotestsrc num-buffers=", kMany, " ! ", Video{"NV12"}.caps());
  traffic().reset();
  const Shots shots = Pipeline(concat(frames, " ! cudaupload", link, "cudagauss", link, "cudadct",
                                      link, "queue ! cudadct ! ", kCudaCaps))
                          .play();
  const std::string counts =
      concat(traffic().stream_waits.load(), " waits, ", traffic().fences.load(), " fences, ",
             traffic().new_events.load(), " events");
  expect(traffic().stream_waits == kElements && traffic().fences < kMany / 2 &&
             traffic().new_events <= 4 * kElements,
         counts);
  expect(shots == Pipeline(frames + " ! cudagauss ! cudadct ! cudadct ! video/x-raw").play());
}

TEST(a_frame_without_a_stream_is_kept_from_its_pool_while_it_is_read) {
  const std::string frames = source({"NV12", 640, 480});
  const Pipeline pipeline(concat(frames, " ! cudaupload ! ", kCudaCaps,
                                 " ! identity drop-allocation=true ! cudadct name=ours ! ",
                                 kCudaCaps));
  std::vector<MiniObjectPtr<GstMemory>> inputs;
  keep_inputs(pipeline, "ours", inputs);
  traffic().reset();
  const Shots shots = pipeline.play();
  expect(traffic().stream_waits == 1 && traffic().fences < kFrames);
  expect(std::ssize(inputs) == kFrames && inputs[0] != inputs[1]);
  expect(shots == Pipeline(frames + " ! cudadct ! video/x-raw").play());
}

// Each producer has a stream of its own, and the background passes from one to the other.
TEST(inputs_may_alternate_between_streams) {
  const MiniObjectPtr<GstContext> context = shared_context();
  const Video video{"NV12", 1920, 1080};
  const std::string element = "cudacompare reference=average op=differs tolerance=3";
  const std::string uploaded =
      concat(source(video), " ! cudaupload ! ", kCudaCaps, " ! cudagauss sigma=30 ! ", kCudaCaps);
  const std::array producers{Pipeline(uploaded), Pipeline(uploaded)};
  for (const Pipeline& producer : producers) {
    gst_element_set_context(producer.get(), context.get());
    producer.set_state(GST_STATE_PLAYING);
  }
  Fixture fixture(element + " backend=cuda");
  fixture.set_input(kCudaCaps + video.caps().substr(std::string_view("video/x-raw").size()));
  for (int i = 0; i < kFrames; ++i) {
    expect(producers.at(1 - i % 2).pull().has_value());
    if (auto output = producers.at(i % 2).pull()) fixture.push(std::move(output->buffer));
  }
  expect(fixture.finish() ==
         Pipeline(concat(source(video), " ! cudagauss sigma=30 ! ", element)).play());
}

TEST(an_original_in_cuda_memory_comes_back_without_a_transfer) {
  const std::string frames = source({"NV12", 640, 480});
  const std::string hidden = " ! cudagauss region=rects rects=<<100,100,200,200>>";
  traffic().reset();
  const Shots shots =
      Pipeline(
          concat(frames, " ! cudaupload ! ", kCudaCaps,
                 " ! cudaresize keep-source=true ! video/x-raw,format=GRAY8,width=320,height=240"
                 " ! cudaresize restore=true",
                 hidden, " ! ", kCudaCaps, " ! cudadownload ! video/x-raw"))
          .play();
  expect(traffic().uploads == 0 && traffic().downloads == 0);
  expect(std::ssize(shots) == kFrames && shots == Pipeline(frames + hidden).play());
}

TEST(branches_of_a_tee_read_cuda_memory_at_once) {
  const MiniObjectPtr<GstContext> context = shared_context();
  const std::string head = concat(source({"NV12", 1920, 1080}), " ! cudaupload ! ", kCudaCaps,
                                  " ! cudagauss sigma=20 ! ", kCudaCaps);
  constexpr std::array<std::string_view, 3> kBranches{
      "cudadct mode=denoise ! video/x-raw", "cudalabel output=overlay ! video/x-raw",
      "cudadownload ! video/x-raw ! videobalance brightness=0.2"};
  for (const std::string_view watched : kBranches) {
    std::string text = head + " ! tee name=split";
    for (const std::string_view other : kBranches) {
      if (other != watched) text += concat(" split. ! queue ! ", other, " ! fakesink");
    }
    const Shots shots = play_in(context.get(), concat(text, " split. ! queue ! ", watched));
    const std::string alone = concat(head, " ! ", watched);
    expect(std::ssize(shots) == kFrames && shots == play_in(context.get(), alone), alone);
  }
}

TEST(pools_of_two_cuda_buffers_are_recycled_at_full_speed) {
  const std::string frames = source({"NV12", 1920, 1080});
  const std::string work = "cudadct mode=denoise shifts=64";
  std::array<bool, 2> limited{};
  const Pipeline pipeline(concat(frames, " ! cudaupload ! ", kCudaCaps, " ! queue name=before ! ",
                                 work, " ! ", kCudaCaps,
                                 " ! queue name=after ! cudadownload ! video/x-raw"));
  limit_pool_to_two(pipeline.element("before").get(), limited[0]);
  limit_pool_to_two(pipeline.element("after").get(), limited[1]);
  const Shots shots = pipeline.play();
  expect(limited[0] && limited[1] && std::ssize(shots) == kFrames &&
         shots == Pipeline(concat(frames, " ! ", work, " ! video/x-raw")).play());
}

// The producer's pipeline has a context of its own, which no query reveals to the element.
TEST(memory_of_another_context_is_used_where_it_is) {
  const Video video{"NV12", 640, 480};
  const Pipeline producer(concat(source(video), " ! cudaupload ! ", kCudaCaps));
  producer.set_state(GST_STATE_PLAYING);
  Fixture fixture("cudadct backend=cuda");
  fixture.set_input(kCudaCaps + video.caps().substr(std::string_view("video/x-raw").size()));
  traffic().reset();
  while (auto output = producer.pull()) fixture.push(std::move(output->buffer));
  expect(traffic().uploads == 0);
  expect(fixture.finish() == Pipeline(source(video) + " ! cudadct backend=cpu").play());
}

TEST(nv21_of_an_odd_height_gets_all_its_rows) {
  const MiniObjectPtr<GstContext> context = shared_context();
  for (const Video& video : {Video{"NV21", 512, 241}, {"NV21", 4096, 683}, {"NV21", 33, 1}}) {
    const std::string work = source(video) + " ! cudadct ! ";
    const Shots expected = play_in(context.get(), work + "video/x-raw");
    expect(play_in(context.get(), work + kCudaCaps) == expected, video.caps());
    expect(play_in(context.get(), concat(work, kCudaCaps, " ! cudadownload ! video/x-raw")) ==
               expected,
           video.caps());
  }
}

/// What `element` proposes for CUDA memory. It may be null.
PoolPtr pool_proposed_by(GstElement* element) {
  const CapsPtr caps(gst_pad_get_current_caps(GST_BASE_TRANSFORM_SINK_PAD(element)));
  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  expect(gst_pad_query(GST_BASE_TRANSFORM_SINK_PAD(element), query.get()) != FALSE);
  GstBufferPool* pool = nullptr;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, nullptr, nullptr, nullptr);
  return PoolPtr(pool);
}

TEST(every_allocation_query_gets_the_same_stream) {
  const Pipeline pipeline(
      concat(source({"NV12", 320, 240}), " ! cudaupload ! ", kCudaCaps, " ! cudadct name=ours"));
  expect(std::ssize(pipeline.play()) == kFrames);
  const auto stream_of = [](const PoolPtr& pool) {
    const StructurePtr config(gst_buffer_pool_get_config(pool.get()));
    return g_value_get_boxed(gst_structure_get_value(config.get(), "cuda-stream"));
  };
  const PoolPtr first = pool_proposed_by(pipeline.element("ours").get());
  const PoolPtr second = pool_proposed_by(pipeline.element("ours").get());
  expect(stream_of(first) != nullptr && stream_of(first) == stream_of(second));
}

TEST(motion_behind_a_decoder_leaves_every_frame_on_the_gpu) {
  // GST_CUDA_MEMORY_TRANSFER_NEED_DOWNLOAD, which a map on the host would clear.
  constexpr guint kOnlyOnGpu = GST_MEMORY_FLAG_LAST;
  const Pipeline pipeline(concat(
      "filesrc location=tests/check/two_sizes.h264 ! h264parse ! nvh264dec ! cudagauss name=first"
      " ! cudacompare reference=average output=passthrough ! cudalabel mode=mask ! ",
      kCudaCaps));
  std::vector<MiniObjectPtr<GstMemory>> memories;
  keep_inputs(pipeline, "first", memories);
  traffic().reset();
  pipeline.play_in_step([&](const Output& output) {
    memories.emplace_back(gst_buffer_get_memory(output.buffer.get(), 0));
  });
  expect(traffic().crossings == 0 && memories.size() == 8);
  for (const MiniObjectPtr<GstMemory>& memory : memories) {
    expect(GST_MEMORY_FLAG_IS_SET(memory.get(), kOnlyOnGpu));
  }
}

// Two contexts of one GPU stand in for two GPUs.
TEST(a_decoder_in_another_context_is_offered_no_pool) {
  const auto decoded = [](bool apart, bool& offered) {
    const Pipeline pipeline(concat("filesrc location=tests/check/two_sizes.h264 ! h264parse ! ",
                                   "nvh264dec name=decoder ! queue ! ", kCudaCaps,
                                   " ! cudadct name=ours ! video/x-raw"));
    const MiniObjectPtr<GstContext> context = shared_context();
    gst_element_set_context(pipeline.element("ours").get(), context.get());
    gst_element_set_context(pipeline.element("decoder").get(),
                            apart ? shared_context().get() : context.get());
    gst_pad_add_probe(
        GST_BASE_TRANSFORM_SINK_PAD(pipeline.element("ours").get()),
        combine(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, GST_PAD_PROBE_TYPE_PULL),
        [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer first_offer) {
          GstQuery* query = gst_pad_probe_info_get_query(info);
          if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
          g_autoptr(GstBufferPool) pool = nullptr;
          gst_query_parse_nth_allocation_pool(query, 0, &pool, nullptr, nullptr, nullptr);
          *static_cast<bool*>(first_offer) = pool != nullptr;
          return GST_PAD_PROBE_REMOVE;
        },
        &offered, nullptr);
    return pipeline.play();
  };
  bool together = false;
  bool apart = true;
  const Shots expected = decoded(false, together);
  expect(together && !expected.empty());
  expect(decoded(true, apart) == expected && !apart);
}

TEST(the_cpu_backend_negotiates_system_memory) {
  const std::string frames = source({"NV12", 640, 480});
  expect(Pipeline(frames + " ! cudaupload ! cudadownload ! cudadct backend=cpu ! cudaupload ! "
                           "cudadownload ! video/x-raw")
             .play() == Pipeline(frames + " ! cudadct backend=cpu").play());
}

}  // namespace

void add_interop_tests(TCase* tests) {
  tcase_add_test(tests, all_pairings_of_memory_give_the_same_bytes);
  tcase_add_test(tests, a_chain_between_cuda_elements_makes_no_transfer);
  tcase_add_test(tests, a_chain_in_cuda_memory_stays_on_one_stream_and_reuses_its_events);
  tcase_add_test(tests, a_frame_without_a_stream_is_kept_from_its_pool_while_it_is_read);
  tcase_add_test(tests, inputs_may_alternate_between_streams);
  tcase_add_test(tests, an_original_in_cuda_memory_comes_back_without_a_transfer);
  tcase_add_test(tests, branches_of_a_tee_read_cuda_memory_at_once);
  tcase_add_test(tests, pools_of_two_cuda_buffers_are_recycled_at_full_speed);
  tcase_add_test(tests, memory_of_another_context_is_used_where_it_is);
  tcase_add_test(tests, nv21_of_an_odd_height_gets_all_its_rows);
  tcase_add_test(tests, every_allocation_query_gets_the_same_stream);
  tcase_add_test(tests, motion_behind_a_decoder_leaves_every_frame_on_the_gpu);
  tcase_add_test(tests, a_decoder_in_another_context_is_offered_no_pool);
  tcase_add_test(tests, the_cpu_backend_negotiates_system_memory);
}

}  // namespace cudafilters::test
