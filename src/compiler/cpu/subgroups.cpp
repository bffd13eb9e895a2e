#include "compiler/cpu/subgroups.hpp"

#include "compiler/placeholder.hpp"

#include <lanewise/detail/placeholders.hpp>

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler::cpu {

namespace {

using detail::Shuffle;

/// The lane whose value `lane` receives. The builder folds it where `lane` and `operand` are constants.
llvm::Value* source_lane(llvm::IRBuilder<>& builder, Shuffle mode, llvm::Value* lane, llvm::Value* any_operand) {
    // Like CUDA, this reads only the operand's low bits.
    llvm::Value* operand = builder.CreateAnd(any_operand, subgroup_size - 1);
    if (mode == Shuffle::index) return operand;
    if (mode == Shuffle::butterfly) return builder.CreateXor(lane, operand);
    llvm::Value* source = mode == Shuffle::up ? builder.CreateSub(lane, operand) : builder.CreateAdd(lane, operand);
    return builder.CreateSelect(builder.CreateICmpULT(source, builder.getInt32(subgroup_size)), source, lane);
}

/// Lanes write to one array and read from another, because a lane's next operation can hand in its value before
/// the later lanes have read the result of this one.
class Exchange {
public:
    explicit Exchange(Team& lanes)
        : lanes_(lanes),
          builder_(&lanes.function->getEntryBlock().front()),
          word_(builder_.getInt32Ty()),
          vector_(llvm::FixedVectorType::get(word_, subgroup_size)),
          given_(add_array("given")),
          received_(add_array("received")) {}

    void lower_shuffle(llvm::CallInst& call, std::uint32_t site) {
        const auto mode = static_cast<Shuffle>(llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue());
        llvm::Value* operand = call.getArgOperand(2);
        builder_.SetInsertPoint(&call);
        llvm::Instruction* all = gather(call.getArgOperand(1));
        const bool is_permutation = mode != Shuffle::index && llvm::isa<llvm::ConstantInt>(operand);
        llvm::Instruction* last =
            builder_.CreateAlignedStore(is_permutation ? permute(all, mode, operand) : all, received_, alignment);
        llvm::Value* source = is_permutation ? lanes_.member : source_lane(builder_, mode, lanes_.member, operand);
        call.replaceAllUsesWith(builder_.CreateLoad(word_, builder_.CreateInBoundsGEP(word_, received_, source)));
        call.eraseFromParent();
        meet_at(lanes_, *all, *last, site);
    }

    void lower_ballot(llvm::CallInst& call, std::uint32_t site) {
        builder_.SetInsertPoint(&call);
        llvm::Instruction* all = gather(builder_.CreateZExt(call.getArgOperand(0), word_));
        llvm::Value* votes = builder_.CreateBitCast(builder_.CreateIsNotNull(all), word_);
        auto* last = llvm::cast<llvm::Instruction>(builder_.CreateZExt(votes, call.getType()));
        call.replaceAllUsesWith(last);
        call.eraseFromParent();
        meet_at(lanes_, *all, *last, site);
    }

private:
    static constexpr llvm::Align alignment = llvm::Align::Constant<64>();

    llvm::AllocaInst* add_array(const char* name) {
        llvm::AllocaInst* array = builder_.CreateAlloca(llvm::ArrayType::get(word_, subgroup_size), nullptr, name);
        array->setAlignment(alignment);
        lanes_.common_memory.insert(array);
        return array;
    }

    /// Hands in this lane's `value`, and returns the load of all lanes' values, with which the meeting starts.
    llvm::Instruction* gather(llvm::Value* value) {
        builder_.CreateStore(value, builder_.CreateInBoundsGEP(word_, given_, lanes_.member));
        return builder_.CreateAlignedLoad(vector_, given_, alignment);
    }

    llvm::Value* permute(llvm::Value* all, Shuffle mode, llvm::Value* operand) {
        llvm::SmallVector<int, subgroup_size> sources;
        for (std::uint32_t lane = 0; lane < subgroup_size; ++lane) {
            llvm::Value* source = source_lane(builder_, mode, builder_.getInt32(lane), operand);
            sources.push_back(static_cast<int>(llvm::cast<llvm::ConstantInt>(source)->getZExtValue()));
        }
        return builder_.CreateShuffleVector(all, sources);
    }

    Team& lanes_;
    llvm::IRBuilder<> builder_;
    llvm::Type* word_;
    llvm::Type* vector_;
    llvm::AllocaInst* given_;
    llvm::AllocaInst* received_;
};

}  // namespace

bool uses_subgroups(llvm::Function& entry) {
    return llvm::any_of(std::array{Placeholder::shuffle, Placeholder::ballot, Placeholder::subgroup_barrier},
                        [&](Placeholder operation) { return !calls_to(entry, operation).empty(); });
}

void meet_at_subgroup_operations(Team& lanes, const CollectiveSites& sites) {
    llvm::Function& entry = *lanes.function;
    Exchange exchange(lanes);
    for (llvm::CallInst* call : calls_to(entry, Placeholder::shuffle))
        exchange.lower_shuffle(*call, sites.lookup(call));
    for (llvm::CallInst* call : calls_to(entry, Placeholder::ballot)) exchange.lower_ballot(*call, sites.lookup(call));
    for (llvm::CallInst* call : calls_to(entry, Placeholder::subgroup_barrier)) {
        meet_at(lanes, *call, *call, sites.lookup(call));
        call->eraseFromParent();
    }
}

}  // namespace lanewise::compiler::cpu
