// The meta keeps its relations in a matrix, so each pass over them takes quadratic time. A source
// gets one such pass, which is GStreamer's own copy wherever that will do: only it knows every
// field.
#include "gst/meta/analytics.hpp"

#include <algorithm>
#include <map>
#include <new>
#include <utility>

#include "gst/meta/analytics_entry.hpp"

namespace cudafilters {
namespace {

using namespace analytics;

guint length_of(Meta* meta) {
  return meta != nullptr ? static_cast<guint>(gst_analytics_relation_get_length(meta)) : 0;
}

Meta* meta_of(GstBuffer* buffer) { return gst_buffer_get_analytics_relation_meta(buffer); }

void copy_whole(GstBuffer* from, GstBuffer* to) {
  copy_meta(reinterpret_cast<GstMeta*>(meta_of(from)), from, to);
}

/// That of GStreamer 1.28.0 to 1.28.2 does not.
bool whole_copy_keeps_detections() {
  static const bool kKeeps = [] {
    const BufferPtr original(gst_buffer_new());
    const BufferPtr copy(gst_buffer_new());
    add_detection(add_meta_with_room(original.get(), 1), {});
    copy_whole(original.get(), copy.get());
    return !detections_of(copy.get()).empty();
  }();
  return kKeeps;
}

/// GStreamer's copy visits each pair of entries, and takes several times as long as our search for
/// relations. Up to 1.28 an entry has nothing but its bytes, so large metas can do without it.
bool is_best_copied_whole(std::size_t entries) {
  constexpr std::size_t kMostEntries = 256;
  constexpr guint kLastKnownMinor = 28;
  guint major = 0;
  guint minor = 0;
  guint micro = 0;
  guint nano = 0;
  gst_version(&major, &minor, &micro, &nano);
  return (entries <= kMostEntries || minor > kLastKnownMinor) && whole_copy_keeps_detections();
}

struct Relation {
  guint from;
  guint to;
  GstAnalyticsRelTypes types;
};

/// All that a meta has, or empty if only a pass over its matrix can tell.
using KnownRelations = std::optional<std::vector<Relation>>;

/// One source's entries on their way into another meta.
class Transfer {
 public:
  explicit Transfer(const AnalyticsSource& source)
      : from_(source.buffer), meta_(meta_of(from_)), fates_(length_of(meta_)) {
    auto detection = source.detections.begin();
    for (guint id = 0; id < fates_.size(); ++id) {
      Fate& fate = fates_[id];
      fate.is_detection = detection_in({id, meta_}).has_value();
      fate.kept = kind_of({id, meta_}) != nullptr;
      if (fate.is_detection) {
        fate.detection = *detection++;
        fate.kept = fate.detection.has_value();
      } else if (fate.kept && source.geometry) {
        fate.moved = MovedEntry::of({id, meta_}, from_, *source.geometry);
        fate.kept = fate.moved.has_value();
      }
    }
  }

  /// `known` are the relations of the source, and `written` those of the result.
  void append_to(Meta* result, GstBuffer* to, const KnownRelations& known,
                 KnownRelations& written) {
    if (fates_.empty()) return;
    if (length_of(result) == 0 && std::ranges::all_of(fates_, &Fate::kept) &&
        is_best_copied_whole(fates_.size())) {
      copy_whole(from_, to);
      written.reset();
      for (guint id = 0; id < fates_.size(); ++id) fates_[id].copy = {id, result};
    } else {
      copy_entries(result, to, known ? *known : read_relations(), written);
    }
    for (Fate& fate : fates_) {
      if (fate.detection) change_detection(fate.copy, *fate.detection);
      if (fate.kept && fate.moved && kind_of(fate.copy) != nullptr) fate.moved->replace(fate.copy);
    }
  }

 private:
  struct Fate {
    void relate_to(const Fate& other) {
      if (other.is_detection) (other.kept ? of_kept : of_dropped) = true;
    }

    bool kept = false;
    bool is_detection = false;
    bool is_group = false;
    bool of_kept = false;  ///< Whether it is related to such a detection.
    bool of_dropped = false;
    std::optional<Detection> detection;
    std::optional<MovedEntry> moved;
    Entry copy{};
  };

  [[nodiscard]] std::vector<Relation> read_relations() const {
    std::vector<Relation> relations;
    for (guint id = 0; id < fates_.size(); ++id) {
      gpointer state = nullptr;
      Entry other{};
      while (gst_analytics_relation_meta_get_direct_related(meta_, id, GST_ANALYTICS_REL_TYPE_ANY,
                                                            GST_ANALYTICS_MTD_TYPE_ANY, &state,
                                                            &other) != FALSE) {
        relations.push_back(
            {id, other.id, gst_analytics_relation_meta_get_relation(meta_, id, other.id)});
      }
    }
    return relations;
  }

  /// An entry that contains others may store their ids, as the groups of GStreamer 1.30 do.
  [[nodiscard]] bool starts_at_group(const Relation& relation) const {
    // NOLINTNEXTLINE(misc-const-correctness): GStreamer 1.24 takes no const entry.
    Entry entry{relation.from, meta_};
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type(&entry);
    return (relation.types & GST_ANALYTICS_REL_TYPE_CONTAIN) != 0 &&
           type != gst_analytics_od_mtd_get_mtd_type() &&
           type != gst_analytics_cls_mtd_get_mtd_type() &&
           type != gst_analytics_tracking_mtd_get_mtd_type();
  }

  void copy_entries(Meta* result, GstBuffer* to, const std::vector<Relation>& relations,
                    KnownRelations& written) {
    for (const Relation& relation : relations) {
      fates_[relation.from].relate_to(fates_[relation.to]);
      fates_[relation.to].relate_to(fates_[relation.from]);
      if (starts_at_group(relation)) fates_[relation.from].is_group = true;
    }
    // A group is right only while every id stays, which none does behind other entries.
    const bool ids_shift = length_of(result) > 0;
    bool keeps_ids = false;
    for (Fate& fate : fates_) {
      if (fate.is_detection) continue;
      if ((fate.of_dropped && !fate.of_kept) || (fate.is_group && ids_shift)) fate.kept = false;
      keeps_ids = keeps_ids || (fate.is_group && fate.kept);
    }
    for (guint id = 0; id < fates_.size(); ++id) {
      if (fates_[id].kept) {
        fates_[id].copy = add_copy({id, meta_}, from_, result, to);
      } else if (keeps_ids) {
        add_vacancy(result);
      }
    }
    for (const auto& [one, other, types] : relations) {
      if (!fates_[one].kept || !fates_[other].kept) continue;
      const Relation copy{fates_[one].copy.id, fates_[other].copy.id, types};
      gst_analytics_relation_meta_set_relation(result, types, copy.from, copy.to);
      if (written) written->push_back(copy);
    }
  }

  GstBuffer* from_;
  Meta* meta_;
  std::vector<Fate> fates_;
};

using Added = std::optional<std::span<const Detection>>;

/// `known` are the relations of a single source. The meta gets room for `spare` more entries.
KnownRelations replace_meta(GstBuffer* to, std::span<const AnalyticsSource> sources, Added added,
                            gsize spare, const KnownRelations& known = std::nullopt) {
  bool wanted = added.has_value();
  gsize entries = spare + (added ? added->size() : 0);
  std::vector<Transfer> transfers;
  for (const AnalyticsSource& source : sources) {
    wanted = wanted || has_analytics(source.buffer);
    entries += length_of(meta_of(source.buffer));
    transfers.emplace_back(source);
  }
  if (Meta* old = meta_of(to)) gst_buffer_remove_meta(to, reinterpret_cast<GstMeta*>(old));
  KnownRelations written(std::in_place);
  if (!wanted) return written;
  Meta* result = add_meta_with_room(to, entries);
  for (Transfer& transfer : transfers) transfer.append_to(result, to, known, written);
  if (!added) return written;
  for (const Detection& detection : *added) add_detection(result, detection);
  return written;
}

/// A buffer holds only one meta, so one that is made from its own entries is made on another.
void rewrite_meta(GstBuffer* to, std::span<const AnalyticsSource> sources, Added added,
                  gsize spare) {
  if (length_of(meta_of(to)) == 0 ||
      std::ranges::count(sources, to, &AnalyticsSource::buffer) == 0) {
    replace_meta(to, sources, added, spare);
    return;
  }
  const BufferPtr aside(gst_buffer_new());
  const KnownRelations relations = replace_meta(aside.get(), sources, std::nullopt, 0);
  const std::vector<Detection> kept = detections_of(aside.get());
  const AnalyticsSource source{aside.get(), {kept.begin(), kept.end()}};
  replace_meta(to, {&source, 1}, added, spare, relations);
}

/// One for each track, and one for each box that is not yet a detection.
gsize entries_needed_for(std::span<const TrackedBox> boxes, std::span<const Detection> present) {
  std::vector<BoxIdentity> own(present.size());
  std::ranges::transform(present, own.begin(), &Detection::identity);
  std::ranges::sort(own);
  return boxes.size() + std::ranges::count_if(boxes, [&](const TrackedBox& box) {
           return !std::ranges::binary_search(own, detection_of(box).identity());
         });
}

}  // namespace

bool is_analytics(const GstMeta* meta) {
  return meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE;
}

bool has_analytics(GstBuffer* buffer) { return meta_of(buffer) != nullptr; }

bool has_unreadable_analytics(GstBuffer* buffer) {
  Meta* meta = meta_of(buffer);
  for (guint id = 0; id < length_of(meta); ++id) {
    if (kind_of({id, meta}) == nullptr) return true;
  }
  return false;
}

std::vector<Detection> detections_of(GstBuffer* buffer) {
  std::vector<Detection> detections;
  Meta* meta = meta_of(buffer);
  for (guint id = 0; id < length_of(meta); ++id) {
    if (const auto detection = detection_in({id, meta})) detections.push_back(*detection);
  }
  return detections;
}

void add_tracking_entries(GstBuffer* buffer, std::span<const TrackedBox> boxes) {
  // A meta that has to grow may copy its matrix for every few entries, or overshoot by far.
  constexpr std::size_t kFewBoxes = 256;
  if (boxes.size() > kFewBoxes && has_analytics(buffer)) {
    const std::vector<Detection> all = detections_of(buffer);
    const AnalyticsSource own{buffer, {all.begin(), all.end()}};
    rewrite_meta(buffer, {&own, 1}, std::nullopt, entries_needed_for(boxes, all));
  }
  Meta* meta = meta_of(buffer);
  if (meta == nullptr) meta = add_meta_with_room(buffer, 2 * boxes.size());
  std::multimap<BoxIdentity, guint> untracked;
  for (guint id = 0; id < length_of(meta); ++id) {
    if (const auto found = detection_in({id, meta})) untracked.emplace(found->identity(), id);
  }
  for (const TrackedBox& box : boxes) {
    const Detection found = detection_of(box);
    const auto [own, end] = untracked.equal_range(found.identity());
    const guint detection =
        own != end ? untracked.extract(own).mapped() : add_detection(meta, found).id;
    GstAnalyticsTrackingMtd track{};
    if (gst_analytics_relation_meta_add_tracking_mtd(meta, box.track, box.first_seen, &track) ==
        FALSE) {
      throw std::bad_alloc();
    }
    gst_analytics_tracking_mtd_update_last_seen(&track, box.last_seen);
    if (box.is_predicted) gst_analytics_tracking_mtd_set_lost(&track);
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection,
                                             track.id);
  }
}

void write_analytics(GstBuffer* to, std::span<const AnalyticsSource> sources, Added added) {
  rewrite_meta(to, sources, added, 0);
}

}  // namespace cudafilters
