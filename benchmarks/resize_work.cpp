#include <format>

#include "benchmarks/work.hpp"
#include "core/resize/operator.hpp"

namespace cudafilters::test {
namespace {

Work resize(const std::string& name, const Video& from, const Video& to, ResizeMethod method,
            Orientation orientation = {}, const ColorSpace& light = {}) {
  const auto coding = [](const Video& frame) {
    const Format& format = format_named(frame.format);
    return FrameCoding{
        &format,
        {frame.width, frame.height},
        {.range = format.model == ColorModel::Yuv ? ColorRange::Limited : ColorRange::Full,
         .site = {.cosited_x = true}}};
  };
  ResizeParams params{
      .from = coding(from), .to = coding(to), .placement = {}, .resampling = {method}};
  params.from.space.transfer = light.transfer;
  params.from.space.primaries = light.primaries;
  params.placement =
      place(whole(params.from.size), orientation, params.to.size, 1, Fit::Letterbox, Align::Center);
  return {.name = name,
          .from = from,
          .to = to,
          .run =
              [plan = plan_resize(params, Field::Both)](Backend& backend, const Picture& source,
                                                        const Picture& /*next*/,
                                                        const Picture& target) {
                backend.get<ResizeOperator>().resize(source, target, plan);
              },
          .tolerance = 1};
}

Work scale(const Gpu& gpu, const char* name, Size from, Size to, ResizeMethod method) {
  Work work = resize(name, video("RGBA", from), video("RGBA", to), method);
  work.make_peer = [&gpu, method] { return npp_resize(gpu, method); };
  if (method == ResizeMethod::Area) work.peer_tolerance = 1;
  return work;
}

Work transpose(const Gpu& gpu) {
  const Orientation swap{.transposed = true};
  Work work = resize("Resize, RGBA, 4K transpose", video("RGBA", k4K),
                     video("RGBA", swap.rotate(k4K)), ResizeMethod::Bicubic, swap);
  work.tolerance = 0;
  work.make_peer = [&gpu] { return npp_transpose(gpu); };
  work.peer_tolerance = 0;
  return work;
}

Work convert(const char* from, Size from_size, const char* to, Size to_size,
             const ColorSpace& light = {}) {
  const auto named = [](Size size) { return size == k4K ? "4K" : "1080p"; };
  Work work = resize(std::format("Conversion, {} {}{} to {} {}", named(from_size), from,
                                 light.transfer.is_hdr() ? " in PQ" : "", named(to_size), to),
                     video(from, from_size), video(to, to_size), ResizeMethod::Bicubic, {}, light);
  if (work.to.info().size > work.from.info().size) work.copied = work.to;
  return work;
}

Work beside_npp(Work work, Peer (*make)(const Gpu&), const Gpu& gpu) {
  work.make_peer = [make, &gpu] { return make(gpu); };
  return work;
}

}  // namespace

std::vector<Work> resize_work(const Gpu& gpu) {
  using enum ResizeMethod;
  const ColorSpace hdr{.primaries = {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},
                       .transfer = {Curve::Pq}};
  return {scale(gpu, "Resize, RGBA, 4K to 1080p, bicubic", k4K, k1080p, Bicubic),
          scale(gpu, "Resize, RGBA, 4K to 1080p, Lanczos", k4K, k1080p, Lanczos),
          scale(gpu, "Resize, RGBA, 4K to 1080p, area", k4K, k1080p, Area),
          scale(gpu, "Resize, RGBA, 1080p to 4K, bicubic", k1080p, k4K, Bicubic),
          transpose(gpu),
          resize("Resize, 4K NV12 to letterboxed 640×640 RGB, bilinear", video("NV12", k4K),
                 video("RGB", {640, 640}), Bilinear),

          with_alpha(scale(gpu, "Resize, RGBA, 4K to 1080p, bicubic", k4K, k1080p, Bicubic)),
          beside_npp(convert("NV12", k4K, "RGB", k4K), npp_nv12_to_rgb, gpu),
          convert("RGB", k4K, "NV12", k4K),
          beside_npp(convert("RGB", k4K, "I420", k4K), npp_rgb_to_i420, gpu),
          convert("I420", k4K, "BGRA", k4K),
          convert("BGRA", k4K, "NV12", k4K),
          convert("BGRA", k4K, "RGB", k4K),
          convert("NV12", k4K, "I420", k4K),
          convert("P010_10LE", k4K, "NV12", k4K),
          convert("P010_10LE", k4K, "NV12", k1080p),
          convert("NV12", k4K, "I420", k1080p),
          convert("NV12", k4K, "RGB", k1080p),
          resize("Conversion, 1080p NV12 to letterboxed 640×640 RGB, bilinear",
                 video("NV12", k1080p), video("RGB", {640, 640}), Bilinear),
          convert("BGRA", k4K, "NV12", k1080p),
          convert("NV12", k1080p, "BGRA", k4K),
          convert("P010_10LE", k4K, "NV12", k1080p, hdr),
          convert("P010_10LE", k4K, "NV12", k4K, hdr)};
}

}  // namespace cudafilters::test
