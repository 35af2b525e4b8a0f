#include "gst/elements/denoise/denoise.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <span>
#include <utility>

#include "core/denoise/denoiser.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/base/noise_level.hpp"

namespace cudafilters {
namespace {

struct DenoiseSettings : DenoiseShape {
  double sigma = kMeasuredSigma;
  double strength = 1;
  bool post_messages = false;

  [[nodiscard]] DenoiseAmount amount() const {
    return {given_sigma(sigma), static_cast<float>(strength)};
  }
};

void set_noise_fields(GstStructure* message, const Format& format, const PerColor& noise) {
  gst_structure_set(message, "sigma", G_TYPE_DOUBLE, double{noise[0]}, nullptr);
  if (format.model == ColorModel::Gray) return;
  gst_structure_set(message, "sigma-u", G_TYPE_DOUBLE, double{noise[1]}, "sigma-v", G_TYPE_DOUBLE,
                    double{noise[2]}, nullptr);
}

/// A frame is held until its result is due. Each of its fields goes to a denoiser of its own.
class Denoise final : public Filter, public Configured<DenoiseSettings> {
 public:
  using Filter::Filter;

  static constexpr ElementInfo kInfo{
      .name = "cudadenoise",
      .type_name = "GstCudaFiltersDenoise",
      .long_name = "CUDA video denoiser",
      .classification = "Filter/Effect/Video",
      .description = "Measures the noise and removes it along the motion",
      .takes = any_format,
      .interlacing = Interlacing::ByField,
      .drops_late_frames = false};

  static Properties<Settings> properties() {
    return {
        {&Settings::sigma,
         {"sigma", "Sigma", "The noise's standard deviation in 8-bit levels (-1: measured)"},
         kMeasuredSigma,
         kMostSigma},
        {&Settings::strength,
         {"strength", "Strength", "Factor on that deviation; below 1 leaves some grain"},
         0.0,
         4.0},
        {&Settings::radius,
         {"radius", "Radius", "Frames on each side that a block is followed through"},
         0,
         kMaxRadius},
        {&Settings::preset,
         {"preset", "Preset", "Trades time for quality"},
         enum_type<DenoisePreset>(
             "GstCudaFiltersDenoisePreset",
             {{DenoisePreset::Fast, "fast", "One pass, and coarser flow"},
              {DenoisePreset::Balanced, "balanced", "Two passes"},
              {DenoisePreset::Best, "best", "More blocks, and at two sizes"}})},
        {&Settings::live, {"live", "Live", "Use earlier frames only, and add no latency"}},
        {&Settings::post_messages,
         {"post-messages", "Post messages", "Post each frame's measured noise"}},
    };
  }

  [[nodiscard]] guint held_frames() const override { return DenoisePasses(settings()).delay(); }

  void configure() override {
    delay_ = held_frames();
    set_latency_of_held_frames();
  }

  void accept(Frame frame) override {
    const Settings now = settings();
    const guint delay = DenoisePasses(now).delay();
    if (std::exchange(delay_, delay) != delay) {
      set_latency_of_held_frames();
      renew_upstream_allocation();
    }
    // GstBaseTransform flags the next output after a break, so that has to be this frame.
    const std::size_t fields = frame.fields().size();
    if (std::exchange(fields_, fields) != fields || GST_BUFFER_IS_DISCONT(frame.buffer.get())) {
      drain();
      push_pending();
    }
    is_draining_ = false;
    held_.push_back({std::move(frame), now});
  }

  BufferPtr produce() override {
    const auto has_result = [&] {
      return added_ > 0 && std::ranges::all_of(denoisers_of(held_.front()), &Denoiser::has_result);
    };
    while (!has_result() && added_ < held_.size()) add(held_[added_]);
    if (is_draining_ && added_ == held_.size()) {
      std::ranges::for_each(denoisers_, &Denoiser::end_shot);
    }
    return has_result() ? finish_oldest() : nullptr;
  }

  void drain() override { is_draining_ = true; }

  void flush() override {
    drop_leases();
    held_.clear();
  }

  // The frames that are held then begin a shot.
  void drop_leases() override {
    denoisers_ = {};
    added_ = 0;
  }

 private:
  struct Held {
    Frame frame;
    Settings settings;
  };

  std::span<Denoiser> denoisers_of(const Held& held) {
    return std::span(denoisers_).first(held.frame.fields().size());
  }

  void add(Held& held) {
    Job job(engine(), element());
    const Picture source = job.read(held.frame);
    for (std::size_t i = 0; const Field field : held.frame.fields()) {
      denoisers_[i++].add(job.backend(), field_of(source, field), held.settings,
                          held.settings.amount());
    }
    job.finish();
    ++added_;
  }

  BufferPtr finish_oldest() {
    Held held = std::move(held_.front());
    held_.pop_front();
    --added_;
    const std::span<const Field> fields = held.frame.fields();
    PerColor noise{};
    BufferPtr result =
        render(held.frame, [&](Job& job, const Picture& source, const Picture& target) {
          for (std::size_t i = 0; const Field field : fields) {
            const PerColor own = denoisers_[i++].finish(job.backend(), field_of(source, field),
                                                        field_of(target, field));
            for (int color = 0; color < kColors; ++color) {
              noise[color] += own[color] / static_cast<float>(fields.size());
            }
          }
        });
    if (held.settings.post_messages) {
      StructurePtr message(gst_structure_new_empty(kInfo.name));
      set_noise_fields(message.get(), input().format(), noise);
      post_result(result.get(), std::move(message));
    }
    return result;
  }

  std::deque<Held> held_;
  std::size_t added_ = 0;  ///< Those of `held_` that the denoisers have.
  std::array<Denoiser, 2> denoisers_;
  std::size_t fields_ = 1;  ///< Of the last frame.
  guint delay_ = 0;         ///< What the pipeline was last told.
  bool is_draining_ = false;
};

}  // namespace

bool register_denoise(GstPlugin* plugin) { return register_filter<Denoise>(plugin); }

}  // namespace cudafilters
