#include "core/color/primaries.hpp"

#include <numeric>

namespace cudafilters {
namespace {

/// From XYZ to the responses of the cones.
constexpr Matrix3 kBradford{
    {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};

double dot(const Vector3& a, const Vector3& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Matrix3 transposed(const Matrix3& m) {
  return {{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}};
}

Matrix3 diagonal(const Vector3& v) { return {{{v[0], 0, 0}, {0, v[1], 0}, {0, 0, v[2]}}}; }

Vector3 operator*(const Matrix3& m, const Vector3& v) {
  return {dot(m[0], v), dot(m[1], v), dot(m[2], v)};
}

Matrix3 operator*(const Matrix3& a, const Matrix3& b) {
  const Matrix3 columns = transposed(b);
  return {columns * a[0], columns * a[1], columns * a[2]};
}

Matrix3 inverse(const Matrix3& m) {
  const Matrix3 cofactors{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])};
  const double factor = 1 / dot(m[0], cofactors[0]);
  return transposed(cofactors) * diagonal({factor, factor, factor});
}

Vector3 xyz_of(Chromaticity color) { return {color.x, color.y, 1 - color.x - color.y}; }

Vector3 white_of(const Primaries& primaries) {
  const auto [x, y, z] = xyz_of(primaries.white);
  return {x / y, 1, z / y};
}

/// With responses of 1 to white.
Matrix3 rgb_to_cones(const Primaries& primaries) {
  return inverse(diagonal(kBradford * white_of(primaries))) * kBradford * rgb_to_xyz(primaries);
}

}  // namespace

Matrix3 rgb_to_xyz(const Primaries& primaries) {
  const Matrix3 colors =
      transposed({xyz_of(primaries.red), xyz_of(primaries.green), xyz_of(primaries.blue)});
  return colors * diagonal(inverse(colors) * white_of(primaries));
}

Matrix3 rgb_to_rgb(const Primaries& from, const Primaries& to) {
  // The trace that rounding would leave in a channel of no light shows after a steep curve.
  if (from == to) return diagonal({1, 1, 1});
  return inverse(rgb_to_cones(to)) * rgb_to_cones(from);
}

}  // namespace cudafilters
