#pragma once

#include <utility>
#include <vector>

#include "cuda/runtime/copy.hpp"

namespace cudafilters::cuda {

/// Stand-ins for misaligned planes. Another filter could take those as they are, but it would round
/// otherwise, and a result must not depend on the strides.
class AlignedCopies {
 public:
  AlignedCopies(Workspace& workspace, std::size_t bytes) : workspace_(workspace), bytes_(bytes) {}

  Plane to_read(const Plane& plane) {
    if (plane.aligned_to(bytes_)) return plane;
    const Plane copy = lease_like(plane);
    copy_plane(workspace_, plane, copy);
    return copy;
  }

  Plane to_write(const Plane& plane) {
    return plane.aligned_to(bytes_) ? plane : written_.emplace_back(lease_like(plane), plane).first;
  }

  /// After the launch.
  void write_back() const {
    for (const auto& [copy, plane] : written_) copy_plane(workspace_, copy, plane);
  }

 private:
  Plane lease_like(const Plane& plane) {
    const Plane layout = aligned_plane(plane.size(), plane.sample, plane.channels);
    return leases_.emplace_back(workspace_.memory().lease(layout)).view;
  }

  Workspace& workspace_;
  std::size_t bytes_;
  std::vector<Leased<Plane>> leases_;
  std::vector<std::pair<Plane, Plane>> written_;
};

}  // namespace cudafilters::cuda
