#include "core/separable/gauss.hpp"

#include <map>

#include "core/memo.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

constexpr double kMaxSigma = 10000;
constexpr double kMaxGain = 1e9;
constexpr double kMaxSharpen = 100;

struct GaussSettings {
  double sigma = 2;
  double sigma_x = -1;
  double sigma_y = -1;
  BellKind kernel = BellKind::Gaussian;
  int order_x = 0;
  int order_y = 0;
  double gain = 1;
  double sharpen = 0;
  bool attach_plane = false;

  [[nodiscard]] GaussParams params() const {
    return {.x = {kernel, sigma_x < 0 ? sigma : sigma_x, order_x},
            .y = {kernel, sigma_y < 0 ? sigma : sigma_y, order_y},
            .gain = gain,
            .sharpen = sharpen,
            .unrounded = attach_plane};
  }
};

class Gauss final : public FrameFilter, public Configured<GaussSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudagauss",
      .type_name = "GstCudaFiltersGauss",
      .long_name = "CUDA Gaussian blur",
      .classification = "Filter/Effect/Video",
      .description = "Blurs, sharpens or differentiates with a true Gaussian of any width",
      .interlacing = Interlacing::ByField,
      .drops_late_frames = true};

  static Properties<Settings> properties() {
    return {
        {&Settings::sigma,
         {"sigma", "Sigma", "Standard deviation in luma pixels (0: no blur)"},
         0.0,
         kMaxSigma},
        {&Settings::sigma_x,
         {"sigma-x", "Horizontal sigma", "Overrides sigma across (-1: sigma)"},
         -1.0,
         kMaxSigma},
        {&Settings::sigma_y,
         {"sigma-y", "Vertical sigma", "Overrides sigma downward (-1: sigma)"},
         -1.0,
         kMaxSigma},
        {&Settings::kernel,
         {"kernel", "Kernel", "The shape of the blur"},
         enum_type<BellKind>(
             "GstCudaFiltersGaussKernel",
             {{BellKind::Gaussian, "gaussian", "The sampled Gaussian, as in SciPy"},
              {BellKind::Deriche, "deriche", "That of NVIDIA's recursiveGaussian sample"}})},
        {&Settings::order_x,
         {"order-x", "Horizontal order", "The derivative to take across"},
         0,
         2},
        {&Settings::order_y,
         {"order-y", "Vertical order", "The derivative to take downward"},
         0,
         2},
        {&Settings::gain,
         {"gain", "Gain", "A derivative is written as mid-grey + gain * value"},
         -kMaxGain,
         kMaxGain},
        {&Settings::sharpen,
         {"sharpen", "Sharpen", "Above 0, the output is input + sharpen * (input - blurred)"},
         0.0,
         kMaxSharpen},
        {&Settings::attach_plane,
         {"attach-plane", "Attach plane", "Attach the unrounded result as plane \"gauss\""}},
    };
  }

  [[nodiscard]] bool passes_frames_on() const override {
    return settings().params().changes_nothing();
  }

 private:
  BufferPtr process(Frame frame) override {
    const GaussParams params = settings().params();
    if (params.changes_nothing()) return pass_on(std::move(frame));

    OwnedPlane unrounded;
    BufferPtr result = render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      if (params.unrounded) {
        unrounded = job.write_plane(source.size(), kWideSample, unrounded_channels(*source.format));
      }
      for (const Field field : frame.fields()) {
        job.backend().filter(field_of(source, field), field_of(target, field),
                             plans_[field](*source.format, source.size(), field, params),
                             field_of(unrounded.view, field));
      }
    });
    if (unrounded.values) attach_plane(result.get(), "gauss", "float32", unrounded);
    return result;
  }

  std::map<Field, Memo<plan_gauss>> plans_;
};

}  // namespace

bool register_gauss(GstPlugin* plugin) { return register_filter<Gauss>(plugin); }

}  // namespace cudafilters
