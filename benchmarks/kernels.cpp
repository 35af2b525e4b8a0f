// Backend calls on frames that are on the GPU already, beside NPP and a copy of the input.
#include <bit>
#include <cmath>
#include <format>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/work.hpp"
#include "core/dct/operator.hpp"
#include "core/privacy/operator.hpp"
#include "core/separable/convolve.hpp"
#include "core/separable/gauss.hpp"
#include "core/separable/operator.hpp"
#include "cpu/runtime/backend.hpp"

namespace cudafilters::test {
namespace {

auto filtering(const SeparablePlan& plan) {
  return [plan](Backend& backend, const Picture& source, const Picture& /*next*/,
                const Picture& target) {
    backend.get<SeparableOperator>().filter(source, target, plan, {});
  };
}

Work gauss(const Gpu& gpu, const char* format, double sigma,
           KernelKind kind = KernelKind::Gaussian) {
  const bool gaussian = kind == KernelKind::Gaussian;
  Work work{
      .name = std::format("{}, 4K {}, sigma {}", gaussian ? "Gaussian" : "Deriche", format, sigma),
      .from = video(format, k4K),
      .to = video(format, k4K),
      .run = filtering(plan_gauss(format_named(format), k4K, Field::Both,
                                  {.x = {kind, sigma}, .y = {kind, sigma}})),
      .tolerance = 1};
  if (gaussian && work.from.format == "RGBA" && sigma <= 50) {
    work.make_peer = [&gpu, sigma] { return npp_gauss(gpu, k4K, sigma); };
    work.peer_tolerance = 3;
  }
  return work;
}

/// Boxes move in real video, so every call plans anew.
Work ten_boxes(const char* format) {
  RoiBlurParams params{.boxes = {}, .areas = {}, .relative_sigma = 0.125};
  for (int i = 0; i < 10; ++i) params.boxes.push_back({101 + 350 * i, 77 + 190 * i, 200, 200});
  return {.name = std::format("Gaussian, 4K {}, sigma 25 in ten boxes of 200×200", format),
          .from = video(format, k4K),
          .to = video(format, k4K),
          .run = [params](Backend& backend, const Picture& source, const Picture& /*next*/,
                          const Picture& target) {
            backend.get<RoiBlurOperator>().blur(
                source, target, plan_roi_blur(*source.format, k4K, Field::Both, params));
          }};
}

Work convolve(int taps) {
  const std::vector<double> box(taps, 1);
  const ConvolveParams params{.kernel_x = box, .kernel_y = box, .multiplier = 1.0 / taps / taps};
  return {.name = std::format("Convolution, 4K RGBA, {0} + {0} taps", taps),
          .from = video("RGBA", k4K),
          .to = video("RGBA", k4K),
          .run = filtering(plan_convolve(format_named("RGBA"), k4K, Field::Both, params)),
          .tolerance = 1};
}

Work quantize() {
  return {.name = "DCT quantisation, 4K GRAY8",
          .from = video("GRAY8", k4K),
          .to = video("GRAY8", k4K),
          .run = [plan = plan_quantize(format_named("GRAY8"), jpeg_tables(50))](
                     Backend& backend, const Picture& source, const Picture& /*next*/,
                     const Picture& target) {
            backend.get<DctOperator>().quantize(source, target, plan);
          }};
}

Work denoise(int shifts) {
  return {.name = std::format("DCT denoising, 4K NV12, {} shifts", shifts),
          .from = video("NV12", k4K),
          .to = video("NV12", k4K),
          .run = [shifts, plan = plan_denoise(format_named("NV12"), {10, 10, 10})](
                     Backend& backend, const Picture& source, const Picture& /*next*/,
                     const Picture& target) {
            backend.get<DctOperator>().denoise(source, target, plan, shifts);
          }};
}

std::vector<Work> all_work(const Gpu& gpu) {
  // Sigmas just below 8, 32 and 256 have the longest taps of their pyramid level.
  std::vector all{gauss(gpu, "RGBA", 0.5),
                  gauss(gpu, "RGBA", 2),
                  gauss(gpu, "RGBA", 4),
                  gauss(gpu, "RGBA", 7.9),
                  gauss(gpu, "RGBA", 10),
                  gauss(gpu, "RGBA", 25),
                  ten_boxes("RGBA"),
                  gauss(gpu, "RGBA", 31.9),
                  gauss(gpu, "RGBA", 50),
                  gauss(gpu, "RGBA", 63),
                  gauss(gpu, "RGBA", 255),
                  gauss(gpu, "RGBA", 1000),
                  gauss(gpu, "NV12", 2),
                  gauss(gpu, "NV12", 7.9),
                  gauss(gpu, "NV12", 10),
                  gauss(gpu, "NV12", 25),
                  ten_boxes("NV12"),
                  gauss(gpu, "NV12", 50),
                  gauss(gpu, "NV12", 255),
                  gauss(gpu, "NV12", 1000),
                  gauss(gpu, "P010_10LE", 2),
                  gauss(gpu, "P010_10LE", 10.9),
                  gauss(gpu, "P010_10LE", 13.9),
                  gauss(gpu, "P010_10LE", 21.9),
                  gauss(gpu, "RGBA", 11.9, KernelKind::Deriche),
                  with_alpha(gauss(gpu, "RGBA", 2)),
                  with_alpha(gauss(gpu, "RGBA", 10)),
                  with_alpha(ten_boxes("RGBA")),
                  convolve(5),
                  convolve(255),
                  quantize(),
                  denoise(4),
                  denoise(16),
                  denoise(64)};
  std::ranges::move(resize_work(gpu), std::back_inserter(all));
  std::ranges::move(label_work(gpu), std::back_inserter(all));
  std::ranges::move(mask_work(gpu), std::back_inserter(all));
  all.push_back(background_work());
  std::ranges::move(morph_work(gpu), std::back_inserter(all));
  std::ranges::move(tensor_work(), std::back_inserter(all));
  return all;
}

std::array<std::vector<guint8>, 2> inputs_of(const Work& work) {
  std::array<std::vector<guint8>, 2> inputs;
  if (work.make_input) {
    inputs.fill(work.make_input());
    return inputs;
  }
  for (int i = 0; i < 2; ++i) {
    inputs[i].resize(work.from.info().size);
    gst_buffer_extract((work.is_opaque ? make_opaque_frame : make_frame)(work.from, i).get(), 0,
                       inputs[i].data(), inputs[i].size());
  }
  return inputs;
}

Samples levels_in(const Work& work, Samples samples) {
  if (!work.writes_floats) return samples;
  Samples levels(samples.size() / 2);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const guint32 bits = guint32{samples[2 * i]} | guint32{samples[2 * i + 1]} << 16;
    levels[i] = std::lround(255 * std::bit_cast<float>(bits));
  }
  return levels;
}

struct Expected {
  Samples samples;
  Measured measured;
};

Expected on_cpu(const Work& work, void* source, void* next) {
  const GstVideoInfo info = work.to.info();
  void* target = g_malloc0(info.size);
  const BufferPtr buffer(gst_buffer_new_wrapped(target, info.size));
  const auto backend = cpu::create_backend();
  work.run(*backend, picture_at(source, work.from), picture_at(next, work.from),
           picture_at(target, work.to));
  return {levels_in(work, samples_of(buffer.get(), info)),
          work.finish ? work.finish() : Measured()};
}

void time_work(const Gpu& gpu, const Work& work) {
  std::array inputs = inputs_of(work);
  const Expected expected = on_cpu(work, inputs[0].data(), inputs[1].data());
  const FrameRing sources(gpu, work.from);
  const FrameRing targets(gpu, work.to);
  for (int i = 0; i < sources.size(); ++i) sources.write(i, inputs[i % 2].data());

  const auto checked_time = [&](const char* who, std::optional<int> tolerance, const auto& call) {
    targets.clear();
    const double time = gpu.time(call);
    const int difference = largest_difference(levels_in(work, targets.read(0)), expected.samples);
    if (difference > tolerance.value_or(difference)) {
      throw std::runtime_error(
          std::format("{}: {} result is off by {}.", work.name, who, difference));
    }
    return time;
  };

  const auto backend = gpu.queues.device->create_backend(gpu.queue);
  const double ours = checked_time("our", work.tolerance, [&](int i) {
    work.run(*backend, sources[i], sources[i + 1], targets[i]);
  });
  if (work.finish && work.finish() != expected.measured) {
    throw std::runtime_error(work.name + ": our measurements are wrong.");
  }
  const FrameRing copied(gpu, work.copied.value_or(work.from));
  const FrameRing copies(gpu, work.copied.value_or(work.from));
  const double copy = gpu.time([&](int i) { copies.write(i, copied.bytes(i)); });
  std::cout << std::format("| {} | {:.1f} | {:.1f} | {:.1f} |", work.name, ours, copy, ours / copy);
  if (!work.make_peer) {
    std::cout << " | |\n";
    return;
  }
  const Peer peer = work.make_peer();
  const double theirs = checked_time("NPP's", work.peer_tolerance, [&](int i) {
    peer(sources[i].planes[0], sources[i + 1].planes[0], targets[i].planes[0]);
  });
  std::cout << std::format(" {:.1f} | {:.2f}× |\n", theirs, theirs / ours);
}

}  // namespace

void time_kernels(std::string_view wanted) {
  const Gpu gpu;
  const cudaDeviceProp card = gpu.properties();
  std::cout << std::format("{}, CUDA {}.{}\n\n", std::data(card.name), CUDART_VERSION / 1000,
                           CUDART_VERSION % 1000 / 10)
            << "| Kernel | Ours, µs | Copy, µs | In copies | NPP, µs | Speed against NPP |\n"
               "|---|--:|--:|--:|--:|--:|\n";
  for (const Work& work : all_work(gpu)) {
    if (work.name.find(wanted) != std::string::npos) time_work(gpu, work);
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test
