#include "compiler/wgsl/memory/merge_accesses.hpp"

#include "compiler/wgsl/memory/call_words.hpp"
#include "compiler/wgsl/memory/place.hpp"

#include <map>
#include <tuple>

namespace lanewise::compiler::wgsl {

namespace {

/// How far to look for a companion, in accesses. It keeps the pass linear in a long block.
constexpr std::size_t search_distance = 64;

struct Access {
    llvm::Instruction* instruction;  ///< Null once it has been merged into another.
    std::uint32_t root;
    std::size_t base;  ///< The same number for accesses that are a constant distance apart.
    std::int64_t start;
    std::int64_t end;
    bool is_store;
    bool is_final = false;  ///< It is word calls already, and only stands in the way of others.
};

/// A constant at which a base is known to be aligned.
struct Anchor {
    std::int64_t constant;
    llvm::Align alignment;
};

Place place_reached_by(const llvm::Instruction& access) { return place_of(*llvm::getLoadStorePointerOperand(&access)); }

/// Merges within a run of plain loads and stores that nothing else comes between.
class Merger {
public:
    Merger(llvm::ArrayRef<llvm::Instruction*> run, const RootTable& roots) : roots_(roots) {
        std::map<std::tuple<std::uint32_t, llvm::Value*, llvm::Value*, std::uint32_t>, std::size_t> bases;
        for (llvm::Instruction* access : run) {
            const Place place = place_reached_by(*access);
            const Offset& offset = place.offset;
            const auto [known, is_new] =
                bases.try_emplace({place.root, offset.origin, offset.steps, offset.unit}, anchors_.size());
            if (is_new) anchors_.push_back({0, known_alignment(place + -offset.constant, access->getDataLayout())});
            const llvm::Align alignment = llvm::getLoadStoreAlignment(access);
            if (alignment > anchors_[known->second].alignment) anchors_[known->second] = {offset.constant, alignment};
            const std::int64_t bytes = llvm::getLoadStoreType(access)->getIntegerBitWidth() / 8;
            accesses_.push_back({access, place.root, known->second, offset.constant, offset.constant + bytes,
                                 llvm::isa<llvm::StoreInst>(access)});
        }
    }

    void run() {
        for (const Access& access : accesses_) {
            const Anchor& anchor = anchors_[access.base];
            const llvm::Align proven = llvm::commonAlignment(anchor.alignment, access.start - anchor.constant);
            llvm::setLoadStoreAlignment(access.instruction,
                                        std::max(proven, llvm::getLoadStoreAlignment(access.instruction)));
        }
        for (const std::uint32_t width : {word_bytes, quad_bytes}) {
            for (std::size_t first = 0; first < accesses_.size(); ++first) merge_from(first, width);
        }
    }

private:
    /// The start of the aligned word or quad that `access` is a proper part of.
    [[nodiscard]] std::optional<std::int64_t> window_of(const Access& access, std::uint32_t width) const {
        const Anchor& anchor = anchors_[access.base];
        const std::int64_t bytes = access.end - access.start;
        if (access.is_final || anchor.alignment < width || bytes >= width) return std::nullopt;
        const std::int64_t within = (access.start - anchor.constant) & (width - 1);
        if (width == quad_bytes && (bytes != word_bytes || within % bytes != 0 || !roots_.is_public(access.root))) {
            return std::nullopt;
        }
        return within + bytes <= width ? std::optional(access.start - within) : std::nullopt;
    }

    [[nodiscard]] bool conflicts(const Access& access, llvm::ArrayRef<Access*> others) const {
        return llvm::any_of(others, [&](const Access* other) {
            if (!access.is_store && !other->is_store) return false;
            if (access.base == other->base) return access.start < other->end && other->start < access.end;
            return roots_.may_overlap(access.root, other->root);
        });
    }

    /// The parts of one window, from `first` on. The loads can all move up to the first, or the stores down to the
    /// last.
    llvm::SmallVector<Access*> gather(std::size_t first, std::int64_t window, std::uint32_t width) {
        const Access& leader = accesses_[first];
        llvm::SmallVector<Access*> parts;
        llvm::SmallVector<Access*> passed;
        for (Access& access : llvm::MutableArrayRef(accesses_).drop_front(first).take_front(search_distance)) {
            if (access.instruction == nullptr) continue;
            if (leader.is_store && conflicts(access, parts)) break;
            const bool belongs =
                access.is_store == leader.is_store && access.base == leader.base && window_of(access, width) == window;
            (belongs && (leader.is_store || !conflicts(access, passed)) ? parts : passed).push_back(&access);
        }
        return parts;
    }

    void merge_from(std::size_t first, std::uint32_t width) {
        const Access& leader = accesses_[first];
        const std::optional<std::int64_t> window = leader.instruction ? window_of(leader, width) : std::nullopt;
        if (!window) return;
        const llvm::SmallVector<Access*> parts = gather(first, *window, width);
        std::uint32_t covered = 0;
        for (const Access* part : parts) covered |= ((1U << (part->end - part->start)) - 1) << (part->start - *window);
        if (leader.is_store && covered != (1U << width) - 1) {
            if (width == word_bytes) store_part_of_word(parts, *window);
            return;
        }
        // A binding may end inside a quad, so one is read only if its last word is.
        if (width == quad_bytes && (parts.size() < 2 || covered >> (width - 1) == 0)) return;

        Access& kept = leader.is_store ? *parts.back() : *parts.front();
        llvm::IRBuilder<> builder(kept.instruction);
        llvm::Type* type = builder.getInt32Ty();
        if (width == quad_bytes) type = llvm::FixedVectorType::get(type, quad_bytes / word_bytes);
        llvm::Value* pointer = pointer_to(builder, place_reached_by(*kept.instruction) + (*window - kept.start));
        llvm::Instruction* merged = nullptr;
        if (leader.is_store) {
            merged = builder.CreateAlignedStore(join(builder, type, parts, *window), pointer, llvm::Align(width));
        } else {
            merged = builder.CreateAlignedLoad(type, pointer, llvm::Align(width));
            for (const Access* part : parts) {
                const std::int64_t within = part->start - *window;
                part->instruction->replaceAllUsesWith(
                    type->isVectorTy()
                        ? builder.CreateExtractElement(merged, builder.getInt32(within / word_bytes))
                        : builder.CreateTrunc(builder.CreateLShr(merged, within * 8), part->instruction->getType()));
            }
        }
        for (Access* part : parts) std::exchange(part->instruction, nullptr)->eraseFromParent();
        kept = {merged, kept.root, kept.base, *window, *window + width, kept.is_store};
    }

    void store_part_of_word(llvm::ArrayRef<Access*> stores, std::int64_t window) {
        Access& last = *stores.back();
        llvm::IRBuilder<> builder(last.instruction);
        const Place place = place_reached_by(*last.instruction) + (window - last.start);
        llvm::APInt kept = llvm::APInt::getAllOnes(32);
        for (const Access* store : stores) kept.clearBits((store->start - window) * 8, (store->end - window) * 8);
        // From a view's own origin, only its element's type proves alignment: the word is then all in one element.
        const bool is_own = roots_.is_disjoint(place.root) && !llvm::isa<llvm::Constant>(place.offset.origin);
        llvm::Value* word = index_in(builder, place.offset, word_bytes);
        write_bits(builder, place.root, word, builder.getInt(kept), join(builder, builder.getInt32Ty(), stores, window),
                   roots_.is_public(place.root) && !is_own);
        llvm::Instruction* written = last.instruction->getPrevNode();
        for (Access* store : stores) std::exchange(store->instruction, nullptr)->eraseFromParent();
        last = {written, last.root, last.base, window, window + word_bytes, true, true};
    }

    static llvm::Value* join(llvm::IRBuilderBase& builder, llvm::Type* type, llvm::ArrayRef<Access*> stores,
                             std::int64_t window) {
        llvm::Value* whole = llvm::Constant::getNullValue(type);
        for (const Access* store : stores) {
            llvm::Value* part = store->instruction->getOperand(0);
            const std::int64_t within = store->start - window;
            if (type->isVectorTy()) {
                whole = builder.CreateInsertElement(whole, part, builder.getInt32(within / word_bytes));
            } else {
                // Frozen, or one undefined byte would make its neighbours so.
                part = builder.CreateZExt(builder.CreateFreeze(part), type);
                whole = builder.CreateOr(builder.CreateShl(part, within * 8), whole);
            }
        }
        return whole;
    }

    const RootTable& roots_;
    std::vector<Access> accesses_;
    std::vector<Anchor> anchors_;  ///< By base.
};

}  // namespace

void merge_accesses(llvm::Function& entry, const RootTable& roots) {
    std::vector<std::vector<llvm::Instruction*>> runs(1);
    for (llvm::BasicBlock& block : entry) {
        for (llvm::Instruction& instruction : block) {
            if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isVolatile()) {
                runs.back().push_back(&instruction);
            } else if ((instruction.mayReadOrWriteMemory() || instruction.isTerminator()) && !runs.back().empty()) {
                runs.emplace_back();
            }
        }
    }
    for (const std::vector<llvm::Instruction*>& run : runs) Merger(run, roots).run();
}

}  // namespace lanewise::compiler::wgsl
