#include "gst/elements/dct/dct.hpp"

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "core/copy/operator.hpp"
#include "core/dct/coefficients.hpp"
#include "core/dct/operator.hpp"
#include "core/denoise/denoiser.hpp"
#include "core/util/memo.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/base/noise_level.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

enum class Mode : std::uint8_t { Quantize, Coefficients, Denoise, Deblock };
enum class Shifts : std::uint8_t { Few = 4, Some = 16, All = 64 };

struct DctSettings {
  Mode mode = Mode::Quantize;
  int quality = 75;
  std::vector<double> table;
  double sigma = 5;
  Shifts shifts = Shifts::Some;
  bool attach_plane = false;
  bool post_messages = false;

  bool operator==(const DctSettings&) const = default;

  [[nodiscard]] bool keeps_pixels() const { return mode == Mode::Denoise && sigma == 0; }
  [[nodiscard]] bool needs_coefficients() const {
    return mode == Mode::Coefficients || attach_plane || post_messages;
  }
  [[nodiscard]] bool does_nothing() const { return keeps_pixels() && !needs_coefficients(); }
};

struct Plans {
  QuantizePlan quantize;
  std::optional<DenoisePlan> denoise;  ///< Empty if each picture's noise decides.
  bool is_too_fine = false;            ///< For deblocking.
};

Plans plan_for(const Format& format, const DctSettings& settings) {
  const QuantTables tables =
      settings.table.empty() ? jpeg_tables(settings.quality) : custom_tables(settings.table);
  const QuantizePlan quantize = plan_quantize(format, tables);
  if (settings.mode == Mode::Deblock) {
    return {quantize, plan_deblock(format, tables), is_too_fine_to_deblock(tables)};
  }
  const std::optional<float> sigma = given_sigma(settings.sigma);
  if (!sigma) return {quantize, std::nullopt};
  return {quantize, plan_denoise(format, {*sigma, *sigma, *sigma})};
}

struct Totals {
  Future<std::uint64_t> squared_error;
  Future<std::uint64_t> zeros;
};

class Dct final : public FrameFilter, public Configured<DctSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudadct",
      .type_name = "GstCudaFiltersDct",
      .long_name = "CUDA DCT quantiser and denoiser",
      .classification = "Filter/Effect/Video",
      .description = "Quantises 8x8 DCT blocks as JPEG does, or removes noise and block edges",
      .takes = any_format,
      .interlacing = Interlacing::ByField,
      .drops_late_frames = true};

  static Properties<Settings> properties() {
    const Condition<Settings> quantizes{
        "attach-plane, post-messages or a mode other than denoise",
        [](const Settings& now) { return now.mode != Mode::Denoise || now.needs_coefficients(); }};
    const Condition<Settings> no_table{"an empty table",
                                       [](const Settings& now) { return now.table.empty(); }};
    const Condition<Settings> denoises{
        "mode=denoise", [](const Settings& now) { return now.mode == Mode::Denoise; }};
    const Condition<Settings> slides{
        "mode=denoise or deblock",
        [](const Settings& now) { return now.mode == Mode::Denoise || now.mode == Mode::Deblock; }};
    return {
        {&Settings::mode,
         {"mode", "Mode", "What becomes of the picture"},
         enum_type<Mode>(
             "GstCudaFiltersDctMode",
             {{Mode::Quantize, "quantize", "Lose what JPEG would lose"},
              {Mode::Coefficients, "coefficients", "Show the quantised luma coefficients"},
              {Mode::Denoise, "denoise", "Remove noise of deviation sigma"},
              {Mode::Deblock, "deblock", "Clean a JPEG picture of that quality"}})},
        {&Settings::quality,
         {"quality", "Quality", "JPEG quality, as libjpeg scales its tables"},
         {no_table, quantizes},
         1,
         100},
        {&Settings::table,
         {"table", "Table",
          "64 steps from 1 to 32767, row by row, for all planes (empty: quality)"},
         {quantizes}},
        {&Settings::sigma,
         {"sigma", "Sigma",
          "The noise's standard deviation in 8-bit levels (0: no change; -1: measured)"},
         {denoises},
         kMeasuredSigma,
         kMostSigma},
        {&Settings::shifts,
         {"shifts", "Shifts", "How many blocks cover a pixel"},
         {slides},
         enum_type<Shifts>("GstCudaFiltersDctShifts", {{Shifts::Few, "4", "Fastest"},
                                                       {Shifts::Some, "16", "Balanced"},
                                                       {Shifts::All, "64", "Best"}})},
        {&Settings::attach_plane,
         {"attach-plane", "Attach plane",
          "Attach the quantised luma coefficients as plane \"dct\""}},
        {&Settings::post_messages,
         {"post-messages", "Post messages",
          "Post each frame's PSNR and share of zero coefficients"}},
    };
  }

  [[nodiscard]] bool passes_frames_on() const override { return settings().does_nothing(); }

 private:
  BufferPtr process(Frame frame) override {
    const Settings now = settings();
    const Plans& plans = plans_(input().format(), now);
    if (now.does_nothing()) return pass_on(std::move(frame));

    OwnedPlane coefficients;
    std::optional<Totals> totals;
    BufferPtr result = render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      if (now.needs_coefficients()) coefficients = encode(job, source, frame.fields(), plans);
      for (const Field field : frame.fields()) {
        draw(job, field_of(source, field), field_of(target, field), now, plans,
             field_of(coefficients.view, field));
      }
      if (now.post_messages) {
        auto& dct = job.get<DctOperator>();
        totals = {dct.squared_error(Luma(source), Luma(target)),
                  dct.count_zeros(coefficients.view)};
      }
    });
    if (now.attach_plane) attach_plane(result.get(), kDctPlane, coefficients);
    if (totals) post_result(result.get(), report(*totals, coefficients.view.size()));
    return result;
  }

  static OwnedPlane encode(Job& job, const Picture& source, std::span<const Field> fields,
                           const Plans& plans) {
    OwnedPlane coefficients = job.write_plane(
        coefficient_size(source.size(), static_cast<int>(fields.size())), kCoefficientSample);
    for (const Field field : fields) {
      job.get<DctOperator>().encode_luma(Luma(field_of(source, field)), plans.quantize[0].quantizer,
                                         field_of(coefficients.view, field));
    }
    return coefficients;
  }

  void draw(Job& job, const Picture& source, const Picture& target, const Settings& now,
            const Plans& plans, const Plane& coefficients) const {
    if (now.mode == Mode::Quantize) {
      job.get<DctOperator>().quantize(source, target, plans.quantize);
    } else if (now.mode == Mode::Coefficients) {
      job.get<DctOperator>().show_coefficients(coefficients, source, target, input().color_space());
    } else if (now.keeps_pixels() || plans.is_too_fine) {
      job.get<CopyOperator>().copy(source, target);
    } else {
      const DenoisePlan plan =
          plans.denoise ? *plans.denoise
                        : plan_denoise(*source.format, measure_noise(job.backend(), source));
      job.get<DctOperator>().denoise(source, target, plan, static_cast<int>(now.shifts));
    }
  }

  [[nodiscard]] StructurePtr report(const Totals& totals, Size coefficients) const {
    const auto per_cell = [](const Future<std::uint64_t>& total, Size size) {
      return static_cast<double>(total.get()) / static_cast<double>(size.area());
    };
    const double error = per_cell(totals.squared_error, input().size());
    const double peak = input().format().sample.max_level();
    const double psnr =
        error > 0 ? 10 * std::log10(peak * peak / error) : std::numeric_limits<double>::infinity();
    return StructurePtr(gst_structure_new(kInfo.name, "psnr", G_TYPE_DOUBLE, psnr, "zero-fraction",
                                          G_TYPE_DOUBLE, per_cell(totals.zeros, coefficients),
                                          nullptr));
  }

  Memo<plan_for> plans_;
};

}  // namespace

bool register_dct(GstPlugin* plugin) { return register_filter<Dct>(plugin); }

}  // namespace cudafilters
