#include "core/image/format.hpp"

#include <algorithm>

#include "core/util/error.hpp"

namespace cudafilters {
namespace {

using enum Component;
using enum ColorModel;

constexpr SampleType k8{1, 8, 0};
constexpr SampleType k10Low{2, 10, 0};
constexpr SampleType k10High{2, 10, 6};
constexpr SampleType k16{2, 16, 0};

template <class... Components>
constexpr PlaneFormat subsampled(int step_x, int step_y, Components... components) {
  return {sizeof...(components), {components...}, step_x, step_y};
}

template <class... Components>
constexpr PlaneFormat full(Components... components) {
  return subsampled(1, 1, components...);
}

template <class... Planes>
constexpr Format format(std::string_view name, ColorModel model, SampleType sample,
                        Planes... planes) {
  return {name, model, sample, sizeof...(planes), {planes...}};
}

// In order of preference: a source that can make anything takes the first.
constexpr std::array kFormats{
    format("NV12", Yuv, k8, full(Y), subsampled(2, 2, U, V)),
    format("NV21", Yuv, k8, full(Y), subsampled(2, 2, V, U)),
    format("I420", Yuv, k8, full(Y), subsampled(2, 2, U), subsampled(2, 2, V)),
    format("YV12", Yuv, k8, full(Y), subsampled(2, 2, V), subsampled(2, 2, U)),
    format("Y42B", Yuv, k8, full(Y), subsampled(2, 1, U), subsampled(2, 1, V)),
    format("Y444", Yuv, k8, full(Y), full(U), full(V)),
    format("I420_10LE", Yuv, k10Low, full(Y), subsampled(2, 2, U), subsampled(2, 2, V)),
    format("P010_10LE", Yuv, k10High, full(Y), subsampled(2, 2, U, V)),
    format("P016_LE", Yuv, k16, full(Y), subsampled(2, 2, U, V)),
    format("RGBA", Rgb, k8, full(R, G, B, Alpha)),
    format("BGRA", Rgb, k8, full(B, G, R, Alpha)),
    format("ARGB", Rgb, k8, full(Alpha, R, G, B)),
    format("ABGR", Rgb, k8, full(Alpha, B, G, R)),
    format("RGBx", Rgb, k8, full(R, G, B, Unused)),
    format("BGRx", Rgb, k8, full(B, G, R, Unused)),
    format("RGB", Rgb, k8, full(R, G, B)),
    format("BGR", Rgb, k8, full(B, G, R)),
    format("RGBP", Rgb, k8, full(R), full(G), full(B)),
    format("GRAY8", Gray, k8, full(Y)),
    format("GRAY16_LE", Gray, k16, full(Y)),
};

}  // namespace

bool Format::has(Component component) const {
  return std::ranges::any_of(planes, [&](const PlaneFormat& plane) {
    return std::ranges::count(std::span(plane.components).first(plane.channels), component) > 0;
  });
}

std::span<const Format> all_formats() { return kFormats; }

const Format& format_named(std::string_view name) {
  const auto* found = std::ranges::find(kFormats, name, &Format::name);
  if (found == kFormats.end()) {
    throw Error(Error::Kind::Input, "Format ", name, " is not supported. Add a videoconvert.");
  }
  return *found;
}

}  // namespace cudafilters
