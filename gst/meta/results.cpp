#include "gst/meta/results.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "core/util/error.hpp"
#include "gst/meta/change.hpp"
#include "gst/meta/custom.hpp"
#include "gst/meta/tensors.hpp"
#include "include/gst/cudafilters/regions.h"

namespace cudafilters {
namespace {

constexpr const char* kRegionsMeta = "CudaFiltersRegions";
constexpr const char* kPlanesMeta = "CudaFiltersPlanes";

static_assert(std::endian::native == std::endian::little && sizeof(Region) == 56 &&
                  sizeof(RegionShape) == 56,
              "Rows are stored as they lie in memory");

struct RowWithShape {
  Region region;
  RegionShape shape;
};

GBytes* bytes_of(const RegionTable& table) {
  if (!table.shapes) return g_bytes_new(table.rows.data(), std::span(table.rows).size_bytes());
  auto* const rows = g_new(RowWithShape, table.rows.size());
  std::ranges::transform(
      table.rows, *table.shapes, rows,
      [](const Region& region, const RegionShape& shape) { return RowWithShape{region, shape}; });
  return g_bytes_new_take(rows, table.rows.size() * sizeof(RowWithShape));
}

struct TypeName {
  DataType type;
  const char* name;
};

constexpr auto kTypeNames = std::to_array<TypeName>({{DataType::Uint8, "uint8"},
                                                     {DataType::Uint16, "uint16"},
                                                     {DataType::Uint32, "uint32"},
                                                     {DataType::Uint64, "uint64"},
                                                     {DataType::Int8, "int8"},
                                                     {DataType::Int16, "int16"},
                                                     {DataType::Int32, "int32"},
                                                     {DataType::Int64, "int64"},
                                                     {DataType::Float32, "float32"},
                                                     {DataType::Float64, "float64"}});

bool lists_no_regions(GstCustomMeta* meta) {
  guint count = 0;
  return meta != nullptr &&
         gst_structure_get_uint(gst_custom_meta_get_structure(meta), "count", &count) != FALSE &&
         count == 0;
}

// Dropping a stale meta counts as success, or the caller would go on to a blinder transform.
gboolean transform_results(GstBuffer* to, GstCustomMeta* meta, GstBuffer* /*from*/, GQuark type,
                           gpointer data, gpointer /*user_data*/) {
  const std::optional<Change> change = change_of(type, data);
  if (!change) return FALSE;

  // That nothing was found stays true wherever the pixels go.
  const bool empty = lists_no_regions(meta);
  if ((change->scales || change->rearranges) && !empty) return TRUE;

  GstStructure* fields = copy_fields(meta, to);
  if (empty && change->size) {
    gst_structure_set(fields, "width", G_TYPE_INT, change->size->width, "height", G_TYPE_INT,
                      change->size->height, nullptr);
  }
  return TRUE;
}

}  // namespace

void register_result_metas() {
  for (const char* name : {kRegionsMeta, kPlanesMeta, kTensorsMeta}) {
    gst_meta_register_custom(name, position_tags().data(), transform_results, nullptr, nullptr);
  }
}

void attach_regions(GstBuffer* buffer, const RegionTable& table, std::size_t count, Size frame) {
  GBytes* bytes = bytes_of(table);
  const guint row_size = table.shapes ? sizeof(RowWithShape) : sizeof(Region);
  gst_structure_set(fields_of(buffer, kRegionsMeta), "count", G_TYPE_UINT,
                    static_cast<guint>(count), "truncated", G_TYPE_BOOLEAN,
                    static_cast<gboolean>(table.rows.size() < count), "width", G_TYPE_INT,
                    frame.width, "height", G_TYPE_INT, frame.height, "row-size", G_TYPE_UINT,
                    row_size, "table", G_TYPE_BYTES, bytes, nullptr);
  g_bytes_unref(bytes);
}

void move_regions(GstBuffer* from, GstBuffer* to, const Placement& placement, Size size) {
  GstCudaFiltersRegionTable table{};
  if (gst_cuda_filters_region_table_from_buffer(&table, from) == FALSE) return;
  RegionTable kept;
  if (table.has_shapes != FALSE) kept.shapes.emplace();
  GstCudaFiltersRegion row{};
  for (guint i = 0; gst_cuda_filters_region_table_get_row(&table, i, &row) != FALSE; ++i) {
    const auto [region, shape] = std::bit_cast<RowWithShape>(row);
    if (const auto placed = moved(region, placement, size)) {
      kept.rows.push_back(*placed);
      if (kept.shapes) kept.shapes->push_back(moved(shape, placement));
    }
  }
  const guint unlisted = table.count - std::min(table.count, table.n_rows);
  attach_regions(to, kept, kept.rows.size() + unlisted, size);
  // The labels that `to` has are those of another table, unless the picture stayed as it was.
  if (placement != Placement::stretching(size, size)) remove_plane(to, "labels");
}

bool has_no_regions(GstBuffer* buffer) {
  return lists_no_regions(custom_meta(buffer, kRegionsMeta));
}

bool is_table_of_no_regions(const GstMeta* meta, GstBuffer* buffer) {
  return has_no_regions(buffer) && meta == &custom_meta(buffer, kRegionsMeta)->meta;
}

void keep_no_regions(GstBuffer* from, GstBuffer* to) {
  if (has_no_regions(from)) copy_fields(custom_meta(from, kRegionsMeta), to);
}

void attach_plane(GstBuffer* buffer, const char* name, const OwnedPlane& plane) {
  const Plane& view = plane.view;
  const StructurePtr fields(gst_structure_new(
      "plane", "type", G_TYPE_STRING, name_of(view.sample.type), "width", G_TYPE_INT, view.width,
      "height", G_TYPE_INT, view.height, "channels", G_TYPE_INT, view.channels, "stride",
      G_TYPE_INT, static_cast<int>(view.stride), "buffer", GST_TYPE_BUFFER, plane.values.get(),
      nullptr));
  gst_structure_set(fields_of(buffer, kPlanesMeta), name, GST_TYPE_STRUCTURE, fields.get(),
                    nullptr);
}

const char* name_of(DataType type) {
  return std::ranges::find(kTypeNames, type, &TypeName::type)->name;
}

std::optional<DataType> data_type_named(const char* name) {
  const auto* found = std::ranges::find_if(
      kTypeNames, [&](const TypeName& known) { return g_strcmp0(known.name, name) == 0; });
  return found != kTypeNames.end() ? std::optional(found->type) : std::nullopt;
}

std::vector<std::string> plane_names(GstBuffer* buffer) {
  std::vector<std::string> names;
  if (GstCustomMeta* meta = custom_meta(buffer, kPlanesMeta)) {
    const GstStructure* planes = gst_custom_meta_get_structure(meta);
    for (int i = 0; i < gst_structure_n_fields(planes); ++i) {
      names.emplace_back(gst_structure_nth_field_name(planes, i));
    }
  }
  return names;
}

const GValue* plane_field(GstBuffer* buffer, const char* name) {
  GstCustomMeta* meta = custom_meta(buffer, kPlanesMeta);
  return meta != nullptr ? gst_structure_get_value(gst_custom_meta_get_structure(meta), name)
                         : nullptr;
}

void remove_plane(GstBuffer* buffer, const char* name) {
  if (GstCustomMeta* meta = custom_meta(buffer, kPlanesMeta)) {
    gst_structure_remove_field(gst_custom_meta_get_structure(meta), name);
  }
}

void remove_pixel_results(GstBuffer* buffer) {
  remove_custom_meta(buffer, kPlanesMeta);
  remove_custom_meta(buffer, kTensorsMeta);
}

void remove_results(GstBuffer* buffer) {
  remove_custom_meta(buffer, kRegionsMeta);
  remove_pixel_results(buffer);
}

}  // namespace cudafilters
