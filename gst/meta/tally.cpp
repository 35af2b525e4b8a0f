#include "gst/meta/tally.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "gst/meta/analytics.hpp"
#include "gst/meta/custom.hpp"
#include "gst/meta/search.hpp"

namespace cudafilters {

void Tally::register_meta() {
  std::array<const char*, 1> no_tags{};
  gst_meta_register_custom(
      kTallyMeta, no_tags.data(),
      [](GstBuffer* to, GstCustomMeta* /*meta*/, GstBuffer* from, GQuark /*type*/,
         gpointer /*data*/, gpointer /*user_data*/) -> gboolean {
        recorded_on(from).raise(to);
        count(from).raise(to);
        return TRUE;
      },
      nullptr, nullptr);
}

Tally Tally::count(GstBuffer* buffer) {
  Tally tally;
  gpointer state = nullptr;
  while (const GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    ++tally.counts_[{Kind::Roi,
                     reinterpret_cast<const GstVideoRegionOfInterestMeta*>(meta)->roi_type}];
  }
  for (const Detection& found : detections_of(buffer)) {
    ++tally.counts_[{Kind::Analytics, found.type}];
  }
  for (const Search& search : searches_of(buffer)) {
    if (search.area) {
      tally.counts_[{Kind::PartialSearch, g_quark_from_string(search.type.c_str())}] = 1;
    }
  }
  return tally;
}

Tally Tally::recorded_on(GstBuffer* buffer) {
  Tally tally;
  for (const GstStructure* fields : all_fields_of(buffer, kTallyMeta)) {
    g_autoptr(GBytes) bytes = nullptr;
    gst_structure_get(fields, "rows", G_TYPE_BYTES, &bytes, nullptr);
    gsize size = 0;
    const void* rows = bytes != nullptr ? g_bytes_get_data(bytes, &size) : nullptr;
    for (const Row& row : std::span(static_cast<const Row*>(rows), size / sizeof(Row))) {
      tally.counts_[{row.kind, row.type}] = row.count;
    }
  }
  return tally;
}

void Tally::raise(GstBuffer* buffer) const {
  if (counts_.empty()) return;
  Tally raised = recorded_on(buffer);
  for (const auto& [key, count] : counts_) {
    raised.counts_[key] = std::max(raised.counts_[key], count);
  }
  std::vector<Row> rows;
  rows.reserve(raised.counts_.size());
  for (const auto& [key, count] : raised.counts_) rows.push_back({key.first, key.second, count});
  g_autoptr(GBytes) bytes = g_bytes_new(rows.data(), rows.size() * sizeof(Row));
  gst_structure_set(fields_of(buffer, kTallyMeta), "rows", G_TYPE_BYTES, bytes, nullptr);
}

TypeNames Tally::missing_from(const Tally& present) const {
  TypeNames missing;
  for (const auto& [key, count] : counts_) {
    const auto found = present.counts_.find(key);
    if (key.first != Kind::Repeated && (found == present.counts_.end() || found->second < count)) {
      missing.insert(name_of_type(key.second));
    }
  }
  return missing;
}

}  // namespace cudafilters
