#include "benchmarks/work.hpp"
#include "core/tensor/operator.hpp"

namespace cudafilters::test {
namespace {

/// Boxes move in real video, so every call plans its items anew.
Work tensor(const char* name, Size size, const std::vector<Rect>& boxes, Fit fit) {
  const FrameCoding from{
      &format_named("NV12"),
      k1080p,
      {.matrix = Matrix::Bt709, .range = ColorRange::Limited, .site = {.cosited_x = true}}};
  const TensorPlan plan =
      plan_tensor({.from = from, .shape = {size}, .resampling = {}, .mean = {}, .deviation = {}});
  const Size halves{2 * 3 * size.width, size.height * static_cast<int>(boxes.size())};
  return {.name = name,
          .from = video("NV12", k1080p),
          .to = video("GRAY16_LE", halves),
          .run =
              [=](Backend& backend, const Picture& source, const Picture& /*next*/,
                  const Picture& target) {
                std::vector<TensorItem> items;
                items.reserve(boxes.size());
                for (const Rect box : boxes) {
                  items.push_back(plan_item(plan, place(box, {}, size, 1, fit, Align::Center)));
                }
                backend.get<TensorOperator>().fill(source, target.planes[0].data, plan, items);
              },
          .tolerance = 1,
          .copied = video("GRAY16_LE", halves),
          .writes_floats = true};
}

}  // namespace

std::vector<Work> tensor_work() {
  std::vector<Rect> people(100);
  for (int i = 0; i < std::ssize(people); ++i) people[i] = {17 * i, 53 * i % 680, 200, 400};
  return {tensor("Tensor, 1080p NV12 to letterboxed 640×640 floats", {640, 640}, {whole(k1080p)},
                 Fit::Letterbox),
          tensor("Tensor, 100 boxes of 200×400 in NV12 to 128×256 floats", {128, 256}, people,
                 Fit::Stretch)};
}

}  // namespace cudafilters::test
