#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>
#include <set>

namespace lanewise::compiler::ptx {

/// The offsets, in the argument block, of the views whose elements cannot change while the kernel runs.
using ReadOnlyViews = std::set<std::int64_t>;

/// A read view qualifies unless a writable Slice may overlap it, or an earlier launch may still be writing it.
/// Needs: the views are still placeholders.
ReadOnlyViews find_read_only_views(llvm::Function& kernel, bool overlaps_previous);

/// Marks the loads from `views` as invariant. They become `ld.global.nc`, and may move ahead of any store.
void mark_read_only_loads(llvm::Function& kernel, const ReadOnlyViews& views);

}  // namespace lanewise::compiler::ptx
