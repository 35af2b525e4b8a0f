#include "tests/check/kernel_tour.hpp"

#include <algorithm>
#include <random>

#include "core/util/error.hpp"
#include "tests/check/results.hpp"

namespace cudafilters::test {
namespace {

/// Ends within a tile, with rows that allow only narrow accesses.
constexpr Size kOdd{147, 75};

/// Whole tiles and the widest accesses.
constexpr Size kAligned{256, 64};

/// The same, over several thread blocks.
constexpr Size kWide{544, 70};

/// Likewise where a thread takes 16 bytes, and at half the size too.
constexpr Size kVeryWide{2112, 44};

/// Several thread blocks on each axis.
constexpr Size kLarge{1061, 277};

/// A cell of the fast preset's flow has 4×4 pixels there, and 2×2 at `kLarge`.
constexpr Size kHuge{963, 541};

/// Strong sharpening would make any other alpha vanish in places, and colours there arbitrary.
BufferPtr opaque(const Fixture& /*fixture*/, const Video& video, int index) {
  return make_opaque_frame(video, index);
}

BufferPtr with_reference(const Fixture& fixture, const Video& video, int index) {
  const CapsPtr caps(gst_caps_from_string(video.caps().c_str()));
  const MiniObjectPtr<GstSample> sample(
      gst_sample_new(make_frame(video, index + 5).get(), caps.get(), nullptr, nullptr));
  g_object_set(fixture.element(), "reference-sample", sample.get(), nullptr);
  return make_frame(video, index);
}

void attach_floats(GstBuffer* frame, const char* name, const Video& video, int channels) {
  std::vector<float> floats(Size{channels * video.width, video.height}.area());
  for (std::size_t i = 0; i < floats.size(); ++i) floats[i] = 2.5F + static_cast<float>(i % 7) / 8;
  attach_values(frame, name, concat("type=float32,channels=", channels),
                {video.width, video.height}, std::as_bytes(std::span(floats)));
}

BufferPtr with_values(const Fixture& /*fixture*/, const Video& video, int index) {
  BufferPtr frame = make_frame(video, index);
  attach_floats(frame.get(), "values", video, 1);
  return frame;
}

/// Its levels are noise, and mostly 0.
BufferPtr with_mask(const Fixture& /*fixture*/, const Video& video, int index) {
  BufferPtr frame = make_frame(video, index);
  std::vector<guint8> mask(Size{video.width, video.height}.area());
  std::mt19937 random(index);
  std::ranges::generate(mask, [&] { return random() % 23 == 0 ? random() : 0; });
  attach_values(frame.get(), "mask", "type=uint8,channels=1", {video.width, video.height},
                std::as_bytes(std::span(mask)));
  return frame;
}

/// A second apart, with a bar that has gone after the first.
BufferPtr with_ghost(const Fixture& /*fixture*/, const Video& video, int index) {
  BufferPtr frame = make_frame(video, 0);
  if (index == 0) gst_buffer_memset(frame.get(), 0, 3, gsize{9} * video.info().stride[0]);
  frame->pts = index * GST_SECOND;
  return frame;
}

BufferPtr with_flow_and_box(const Fixture& /*fixture*/, const Video& video, int index) {
  BufferPtr frame = make_frame(video, index);
  for (const char* name : {"flow-forward", "flow-backward"}) {
    attach_floats(frame.get(), name, video, 2);
  }
  gst_buffer_add_video_region_of_interest_meta(frame.get(), "face", 100, 40, 47, 35);
  return frame;
}

BufferPtr noisy(const Fixture& /*fixture*/, const Video& video, int index) {
  return make_noisy_frame(video, index);
}

/// They would cost more than the whole frame, which is blurred instead and then partly restored.
std::string too_many_boxes() {
  std::string rects = "<0,0,900,200>";
  for (int x = 1; x < 20; ++x) rects += concat(",<", 2 * x, ",0,900,200>");
  return concat("cudagauss region=rects sigma-relative=0 rects=<", rects, ">");
}

struct Stop {
  std::string element;
  std::vector<const char*> formats;
  std::vector<Size> sizes{kOdd};
  const char* output = "";
  Visit::Supply supply = Visit::plain;
  const char* interlacing = "progressive";
  int frames = 3;
};

std::vector<Stop> stops() {
  const std::vector<const char*> every_pixel{"NV12", "RGB", "RGBA", "P010_10LE"};
  const std::vector<const char*> both_depths{"NV12", "GRAY16_LE"};
  const std::string boxes = "cudagauss region=rects rects=<<-3,0,40,31>,<20,9,101,50>> feather=5";
  const std::vector<const char*> in_strips{"NV12", "I420", "RGBA", "ARGB", "BGRx"};
  constexpr const char* kHalved = ",width=1056,height=22";
  constexpr const char* kTwice = ",framerate=50/1";
  return {
      {"cudagauss", every_pixel, {kOdd, kAligned}},
      {"cudagauss", {"NV12", "RGBA"}, {kAligned}, "", misaligned},
      {"cudagauss sigma=40", every_pixel},
      {"cudagauss sigma=9", {"NV12"}, {kLarge}},
      {"cudagauss sigma=30", in_strips, {kWide, kVeryWide}},
      {"cudagauss sigma=30", {"P010_10LE", "I420_10LE"}, {kWide}},
      {"cudagauss sharpen=2", {"P010_10LE", "I420_10LE"}, {kAligned}},
      {"cudagauss sharpen=9", {"NV12"}, {kOdd, kAligned}},
      {"cudagauss order-x=1 gain=30 attach-plane=true", {"NV12"}},
      {"cudagauss kernel=deriche sigma=30", {"GRAY8"}},
      {boxes, every_pixel, {kOdd, kAligned}},
      {boxes, {"NV12", "RGBA"}, {kAligned}, "", misaligned},
      {"cudagauss region=rects rects=<<9,9,400,40>> sigma-relative=0", {"RGBA"}, {kLarge}},
      {too_many_boxes(), {"NV12"}, {kLarge}},
      {boxes + " shape=ellipse region-invert=true", both_depths},
      {boxes + " style=pixelate", both_depths},
      {boxes + " style=pixelate region-invert=true", {"NV12"}},
      {boxes + " style=fill", {"NV12", "RGBA"}},
      {boxes, {"I420"}, {{64, 54}}, "", Visit::plain, "interleaved"},
      {"cudaconvolve kernel-x=<1,2,-1> kernel-y=<2,1,1> multiplier=0.1 border=wrap", both_depths},

      {"cudaresize", every_pixel, {kOdd}, ",width=200,height=51"},
      {"cudaresize", in_strips, {kVeryWide}, kHalved},
      {"cudaresize method=area", in_strips, {kVeryWide}, kHalved},
      {"cudaresize method=nearest", {"NV12"}, {kVeryWide}, kHalved},
      {"cudaresize", {"RGBA", "ARGB"}, {kVeryWide}, kHalved, opaque},
      {"cudaresize", {"NV12"}, {kVeryWide}, kHalved, misaligned},
      {"cudaresize fit=letterbox",
       {"NV12", "RGBA"},
       {kVeryWide},
       ",width=1060,height=22,pixel-aspect-ratio=1/1"},
      {"cudagauss sigma=9", {"RGBA", "ARGB"}, {kWide}, "", opaque},
      {"cudaresize",
       {"P010_10LE", "I420", "BGRA"},
       {kVeryWide},
       ",width=1056,height=22,format=NV12"},
      {"cudaresize method=area", {"RGBA"}, {kLarge}, ",width=9,height=3"},
      {"cudaresize fit=letterbox", both_depths, {kOdd}, ",format=RGB,width=64,height=64"},
      {"cudaresize crop=<3,1,100,50>", {"RGB"}},
      {"cudaresize", {"Y444"}, {kOdd}, ",format=RGB"},
      {"cudaresize video-direction=90r", every_pixel},
      {"cudaresize video-direction=90r", {"NV12", "RGBA"}, {kOdd, kAligned}, "", misaligned},
      {"cudaresize video-direction=180", every_pixel},
      {"cudaresize video-direction=180", {"NV12", "RGBA"}, {kOdd, kAligned}, "", misaligned},

      {"cudaresize",
       {"NV12", "I420", "Y42B", "P010_10LE", "RGBP"},
       {kOdd, kAligned},
       ",format=RGB"},
      {"cudaresize dither=ordered", {"RGB", "BGRx", "GBR_10LE"}, {kOdd, kAligned}, ",format=NV12"},
      {"cudaresize", {"NV12", "RGB"}, {kLarge}, ",format=BGRA", misaligned},
      {"cudaresize", {"NV12", "I420"}, {kWide}, ",format=BGRA"},
      {"cudaresize", {"RGB", "BGRA", "NV12"}, {kWide}, ",format=I420"},
      {"cudaresize", {"I420", "P010_10LE"}, {kWide}, ",format=NV12"},
      {"cudaresize", {"NV12", "I420"}, {kOdd}, ",format=RGB,width=96,height=50"},
      {"cudaresize", {"NV12"}, {kOdd}, ",format=BGRx,width=96,height=50"},
      {"cudaresize fit=stretch", {"NV12", "I420"}, {kWide}, ",format=RGB,width=288,height=45"},
      {"cudaresize fit=stretch", {"NV12", "I420"}, {kAligned}, ",format=BGRA,width=520,height=99"},
      {"cudaresize", {"BGRA"}, {kOdd}, ",format=NV12,width=96,height=50"},
      {"cudaresize", {"P010_10LE"}, {kOdd}, ",format=NV12,width=96,height=50,colorimetry=bt2020"},
      {"cudaresize", {"RGB"}, {kLarge}, ",format=I420", misaligned},
      {"cudaresize", {"NV12", "RGBA"}, {kOdd}, ",format=RGBA,colorimetry=1:1:14:7"},
      {"cudaresize", {"NV12"}, {kOdd}, ",width=90,height=61,colorimetry=bt2100-hlg"},
      {"cudaresize", {"NV12", "P010_10LE"}, {kOdd}, ",format=I420_10LE,width=90,height=61"},
      {"cudaresize video-direction=90r",
       {"RGB", "RGBA"},
       {kOdd},
       ",format=A420,width=40,height=90"},
      {"cudaresize video-direction=90l method=nearest",
       {"NV12"},
       {kOdd},
       ",width=50,height=99",
       with_flow_and_box},
      {"cudaresize", {"NV12"}, {kOdd}, ",width=50,height=99", with_flow_and_box},
      {"cudaresize video-direction=180", {"RGB"}, {kOdd}, ",format=Y444,width=50,height=99"},
      {"cudaresize", {"YUY2", "v210", "GRAY16_BE", "RGBA64_LE"}, {kOdd}, ",width=90,height=61"},
      {"cudagauss sharpen=1", {"RGBA", "ARGB", "A420"}, {kOdd, kAligned}},
      {"cudagauss sharpen=1 channels=luma", {"RGB", "RGBA"}},
      {"cudagauss sigma=9 sharpen=9", {"RGBA"}, {kOdd, kAligned}, "", opaque},
      {"cudagauss sigma=12", {"RGBA"}},
      {"cudagauss sigma=40 sharpen=3", {"RGBA"}, {kOdd}, "", opaque},
      {"cudaconvolve kernel-x=<1,2,1> multiplier=0.2 border=wrap", {"RGBA"}},
      {boxes, {"A420"}},

      {"cudadct", {"NV12", "RGB", "GRAY16_LE"}, {kOdd, kAligned}},
      {"cudadct", {"NV12"}, {kWide}},
      {"cudadct mode=coefficients post-messages=true attach-plane=true", both_depths},
      {"cudadct mode=denoise shifts=4", {"NV12", "RGBA", "GRAY16_LE", "GBR_10LE"}},
      {"cudadct mode=denoise shifts=16", both_depths, {kOdd, kAligned}},
      {"cudadct mode=denoise shifts=64", both_depths},
      {"cudadct mode=denoise sigma=-1", both_depths},

      {"cudadenoise", {"NV12", "RGBA", "A420", "GBR_10LE"}, {kOdd}, "", noisy},
      {"cudadenoise", {"A444_10LE"}, {kOdd}, "", noisy},
      {"cudadenoise preset=best radius=4", {"GRAY8"}, {kOdd}, "", noisy, "progressive", 10},

      {"cudacompare reference=otsu", {"NV12", "P010_10LE", "I420_12LE", "GRAY16_LE"}},
      {"cudacompare reference=otsu", {"GRAY8"}, {kLarge}},
      {"cudacompare", both_depths},
      {"cudacompare reference=sample", both_depths, {kOdd}, "", with_reference},
      {"cudacompare reference=average op=differs", both_depths, {kOdd, kAligned}},
      {"cudacompare reference=background op=differs", both_depths, {kOdd, kAligned}},
      {"cudacompare reference=background op=differs", every_pixel, {kOdd}, "", with_ghost},
      {"cudacompare reference=hsv hsv-range=<300,100,0,1,0.3,0.8>", every_pixel},
      {"cudacompare combine=and post-messages=true", {"NV12"}, {kOdd, kAligned}, "", with_mask},

      {"cudamorph op=open radius=5", both_depths, {kOdd, kVeryWide}},
      {"cudamorph op=gradient", {"RGB", "P010_10LE"}, {kOdd, kAligned}},
      {"cudamorph shape=square op=close", both_depths, {kOdd, kAligned}},
      {"cudamorph shape=square radius=6", both_depths},
      {"cudamorph shape=square radius=40", both_depths, {kOdd, {50, 1100}}},
      {"cudamorph mode=mask op=close radius=3", {"GRAY8"}, {kOdd, {4500, 9}}, "", with_mask},
      {"cudamorph mode=mask op=dilate radius=40", {"GRAY8"}, {kOdd, {4500, 9}}, "", with_mask},
      {"cudamorph mode=mask op=black-hat radius=4", {"GRAY8"}, {kOdd, kAligned}, "", with_mask},
      {"cudamorph op=distance threshold=60 attach-plane=true", both_depths, {kOdd, {4500, 9}}},
      {"cudamorph op=fill-holes", {"NV12", "P010_10LE"}},

      {"cudaintegral", both_depths},
      {"cudaintegral mode=stddev attach-plane=true", both_depths},
      {"cudaintegral mode=stddev window=101", {"GRAY8"}, {kLarge}},
      {"cudaintegral mode=stddev window=1001", {"GRAY8", "GRAY16_LE"}, {kLarge}},
      {"cudaintegral mode=threshold", {"RGB"}},
      {"cudaintegral mode=threshold method=sauvola", {"GRAY8"}, {kAligned}},
      {"cudaintegral mode=stddev source-plane=values", {"GRAY8"}, {kOdd}, "", with_values},

      {"cudalabel output=overlay attach-plane=true", both_depths},
      {"cudalabel output=labels connectivity=4", {"GRAY8"}, {kLarge}},
      {"cudalabel output=overlay connectivity=4 mode=equal max-regions=9", {"GRAY8"}, {kLarge}},
      {"cudalabel output=labels min-area=3", {"GRAY8"}, {kAligned}, ",format=GRAY16_LE"},
      {"cudalabel output=mask", {"GRAY8"}},
      {"cudalabel measure=shape connectivity=4", both_depths, {kWide}},
      {"cudalabel measure=shape mode=equal max-regions=9 batch-size=2", {"GRAY8"}, {kWide}},
      {"cudalabel split=0.5 output=labels", both_depths, {kWide}},
      {"cudalabel output=labels mode=equal", {"GRAY8"}, {kAligned}, ",format=GRAY16_LE"},
      {"cudalabel output=labels mode=equal", {"GRAY8"}},
      {"cudalabel output=mask mode=equal max-regions=9 batch-size=3", both_depths},

      {"cudatensor width=70 height=70", every_pixel, {kOdd, kAligned, kLarge}},
      {"cudatensor width=70 type=float16 layout=hwc", {"I420", "RGBA"}, {kAligned}, "", misaligned},
      {"cudatensor width=33 height=17 type=uint8 method=lanczos region=rects "
       "rects=<<1,3,1000,270>,<7,9,11,5>>",
       both_depths,
       {kLarge}},

      {"cudainterp attach-plane=true", every_pixel, {kOdd}, kTwice},
      {"cudainterp mode=warp preset=fast", every_pixel, {kOdd}, kTwice},
      {"cudainterp preset=fast", {"GRAY8", "GRAY16_LE"}, {kLarge}, kTwice},
      {"cudainterp mode=warp preset=fast", {"GRAY8", "GRAY16_LE", "RGB", "RGBA"}, {kLarge}, kTwice},
      {"cudainterp preset=fast", every_pixel, {kHuge}, kTwice},
      {"cudainterp mode=warp preset=fast", {"NV12", "P010_10LE"}, {kHuge}, kTwice},
      {"cudainterp flow-source=meta", {"GRAY8"}, {kOdd}, kTwice, with_flow_and_box},
      {"cudainterp preset=best", every_pixel, {kOdd}, kTwice},
      {"cudainterp", {"A420"}, {kOdd}, kTwice},
      {"cudainterp mode=repeat cadence=auto", both_depths, {kOdd}, kTwice},
      {"cudainterp mode=blend", both_depths, {kOdd}, kTwice},
  };
}

}  // namespace

BufferPtr misaligned(const Fixture& fixture, const Video& video, int index) {
  GstBuffer* acquired = nullptr;
  gst_buffer_pool_acquire_buffer(fixture.proposed_pool(video).get(), &acquired, nullptr);
  const BufferPtr pooled(acquired);
  BufferPtr frame = make_padded_frame(video, index, {1, 3});
  const gsize size = gst_buffer_get_size(frame.get());
  GstMemory* memory =
      gst_allocator_alloc(gst_buffer_peek_memory(pooled.get(), 0)->allocator, size, nullptr);
  GstMapInfo map;
  gst_memory_map(memory, &map, GST_MAP_WRITE);
  gst_buffer_extract(frame.get(), 0, map.data, size);
  gst_memory_unmap(memory, &map);
  gst_buffer_replace_all_memory(frame.get(), memory);
  return frame;
}

std::vector<Visit> kernel_tour() {
  std::vector<Visit> tour;
  for (const Stop& stop : stops()) {
    for (const char* format : stop.formats) {
      for (const auto [width, height] : stop.sizes) {
        tour.push_back({{stop.element, concat("video/x-raw", stop.output)},
                        {format, width, height, stop.interlacing},
                        stop.supply,
                        stop.frames});
      }
    }
  }
  return tour;
}

}  // namespace cudafilters::test
