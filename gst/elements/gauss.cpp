#include "core/separable/gauss.hpp"

#include <map>

#include "core/memo.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/elements.hpp"

namespace cudafilters {
namespace {

constexpr double kMaxSigma = 10000;

struct GaussSettings {
  double sigma = 2;
  double sigma_x = -1;
  double sigma_y = -1;

  [[nodiscard]] GaussParams params() const {
    return {sigma_x < 0 ? sigma : sigma_x, sigma_y < 0 ? sigma : sigma_y};
  }
};

class Gauss final : public FrameFilter, public Configured<GaussSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{.name = "cudagauss",
                                     .type_name = "GstCudaFiltersGauss",
                                     .long_name = "CUDA Gaussian blur",
                                     .classification = "Filter/Effect/Video",
                                     .description = "Blurs with a true Gaussian of any width",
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
    };
  }

 private:
  BufferPtr process(Frame frame) override {
    const GaussParams params = settings().params();
    if (params == GaussParams{}) return pass_on(std::move(frame));
    return render(frame, [&](Backend& backend, const Picture& source, const Picture& target) {
      for (const Field field : frame.fields()) {
        backend.filter(field_of(source, field), field_of(target, field),
                       plans_[field](*source.format, source.size(), field, params));
      }
    });
  }

  std::map<Field, Memo<plan_gauss>> plans_;
};

}  // namespace

bool register_gauss(GstPlugin* plugin) { return register_filter<Gauss>(plugin); }

}  // namespace cudafilters
