#include "compiler/wgsl/numbers/rewrite.hpp"
#include "compiler/wgsl/numbers/steps.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lanewise::compiler::wgsl {

namespace {

namespace id = llvm::Intrinsic;

bool is_composite(const llvm::Type* type) { return type->isVectorTy() || type->isAggregateType(); }

unsigned member_count(const llvm::Type* type) {
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) return vector->getNumElements();
    return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

llvm::Type* member_type(llvm::Type* type, unsigned index) {
    return type->getContainedType(type->isStructTy() ? index : 0);
}

unsigned scalar_count(llvm::Type* type) {
    if (!is_composite(type)) return 1;
    if (!type->isStructTy()) return member_count(type) * scalar_count(member_type(type, 0));
    unsigned count = 0;
    for (llvm::Type* member : type->subtypes()) count += scalar_count(member);
    return count;
}

/// How many scalars come before the member at `path`.
unsigned position_of(llvm::Type* type, llvm::ArrayRef<unsigned> path) {
    unsigned position = 0;
    for (const unsigned index : path) {
        for (unsigned before = 0; before < index; ++before) position += scalar_count(member_type(type, before));
        type = member_type(type, index);
    }
    return position;
}

/// The type of one lane of a vector, or of a struct of vectors.
llvm::Type* lane_type(llvm::Type* type) {
    if (!type->isStructTy()) return type->getScalarType();
    llvm::SmallVector<llvm::Type*> members;
    for (llvm::Type* member : type->subtypes()) members.push_back(member->getScalarType());
    return llvm::StructType::get(type->getContext(), members);
}

class Scalariser final : public Splitter {
public:
    using Splitter::Splitter;

private:
    bool is_split(llvm::Type* type) const override { return is_composite(type); }

    Parts split_constant(llvm::Constant& constant) override {
        if (!is_composite(constant.getType())) return {&constant};
        Parts parts;
        for (unsigned index = 0; index < member_count(constant.getType()); ++index) {
            parts.append(split_constant(*constant.getAggregateElement(index)));
        }
        return parts;
    }

    Parts scalars(llvm::Value* value) { return is_composite(value->getType()) ? parts_of(value) : Parts{value}; }

    std::optional<Parts> split(llvm::Instruction& instruction) override {
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return split_call(*call);
        Parts parts = scalars(instruction.getOperand(0));
        if (const auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
            const unsigned first = position_of(extract->getAggregateOperand()->getType(), extract->getIndices());
            return Parts(llvm::ArrayRef(parts).slice(first, scalar_count(extract->getType())));
        }
        if (const auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
            llvm::copy(scalars(instruction.getOperand(1)),
                       parts.begin() + position_of(insert->getType(), insert->getIndices()));
            return parts;
        }
        if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
            parts.append(scalars(instruction.getOperand(1)));
            Parts chosen;
            for (const int lane : shuffle->getShuffleMask()) {
                chosen.push_back(lane < 0 ? llvm::Constant::getNullValue(parts[0]->getType()) : parts[lane]);
            }
            return chosen;
        }
        switch (instruction.getOpcode()) {
            case llvm::Instruction::BitCast: return regroup(parts, instruction.getType());
            case llvm::Instruction::ExtractElement: {
                llvm::Value* chosen = parts[0];
                for (unsigned lane = 1; lane < parts.size(); ++lane) {
                    chosen = builder_.CreateSelect(is_lane(instruction.getOperand(1), lane), parts[lane], chosen);
                }
                return Parts{chosen};
            }
            case llvm::Instruction::InsertElement:
                for (unsigned lane = 0; lane < parts.size(); ++lane) {
                    parts[lane] = builder_.CreateSelect(is_lane(instruction.getOperand(2), lane),
                                                        instruction.getOperand(1), parts[lane]);
                }
                return parts;
            default: return lane_by_lane(instruction);
        }
    }

    llvm::Value* is_lane(llvm::Value* index, unsigned lane) {
        return builder_.CreateICmpEQ(builder_.CreateZExtOrTrunc(index, builder_.getInt32Ty()), builder_.getInt32(lane));
    }

    /// The same bits, lowest first, in the lanes of `type`.
    Parts regroup(const Parts& sources, llvm::Type* type) {
        const unsigned from = sources[0]->getType()->getScalarSizeInBits();
        const unsigned to = type->getScalarSizeInBits();
        llvm::Type* integer = builder_.getIntNTy(to);
        Parts lanes;
        for (unsigned start = 0; start < from * sources.size(); start += to) {
            llvm::Value* lane = llvm::Constant::getNullValue(integer);
            for (unsigned at = start / from * from; at < start + to; at += from) {
                llvm::Value* piece =
                    builder_.CreateLShr(builder_.bits_of(sources[at / from]), std::max(at, start) - at);
                piece = builder_.CreateShl(builder_.CreateZExtOrTrunc(piece, integer), std::max(at, start) - start);
                lane = builder_.CreateOr(lane, piece);
            }
            lanes.push_back(builder_.CreateBitCast(lane, type->getScalarType()));
        }
        return lanes;
    }

    /// An operand that is a scalar serves every lane.
    Parts lane_by_lane(llvm::Instruction& instruction) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        std::vector<Parts> operands;
        for (llvm::Value* operand : call != nullptr ? call->args() : instruction.operands()) {
            operands.push_back(scalars(operand));
        }
        // A select's condition may be a scalar, and its values may be aggregates.
        const std::size_t lanes = operands[llvm::isa<llvm::SelectInst>(instruction) ? 1 : 0].size();
        Parts results(scalar_count(instruction.getType()));
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            Parts values;
            for (const Parts& operand : operands) values.push_back(operand[operand.size() == 1 ? 0 : lane]);
            std::size_t index = lane;
            for (llvm::Value* field : take_apart(on_scalars(instruction, values))) {
                results[index] = field;
                index += lanes;
            }
        }
        return results;
    }

    llvm::Value* on_scalars(llvm::Instruction& instruction, const Parts& values) {
        if (llvm::isa<llvm::SelectInst>(instruction)) return builder_.CreateSelect(values[0], values[1], values[2]);
        llvm::Type* type = lane_type(instruction.getType());
        if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
            return builder_.CreateIntrinsic(type, call->getIntrinsicID(), values);
        }
        llvm::Instruction* copy = instruction.clone();
        copy->mutateType(type);
        for (unsigned index = 0; index < values.size(); ++index) copy->setOperand(index, values[index]);
        return builder_.Insert(copy);
    }

    Parts split_call(llvm::CallInst& call) {
        const id::ID intrinsic = call.getIntrinsicID();
        const llvm::StringRef name = call.getCalledOperand()->getName();
        if (name.starts_with("llvm.vector.reduce.")) return {reduce(call)};
        if (intrinsic == id::vector_reverse) return Parts(llvm::reverse(scalars(call.getArgOperand(0))));
        if (intrinsic != id::not_intrinsic && !call.getCalledFunction()->isTargetIntrinsic() &&
            llvm::isTriviallyScalarizable(intrinsic, nullptr) && call.getArgOperand(0)->getType()->isVectorTy()) {
            return lane_by_lane(call);
        }
        for (llvm::Use& operand : call.args()) {
            const Parts parts = scalars(operand);
            llvm::ArrayRef<llvm::Value*> rest = parts;
            operand = put_together(operand->getType(), rest);
        }
        keep(call);
        builder_.SetInsertPoint(call.getNextNode());
        return take_apart(&call);
    }

    /// In the order of the lanes, after any starting value.
    llvm::Value* reduce(llvm::CallInst& call) {
        Parts lanes;
        for (llvm::Value* operand : call.args()) lanes.append(scalars(operand));
        const id::ID intrinsic = call.getIntrinsicID();
        const bool chooses =
            call.getCalledOperand()->getName().contains("min") || call.getCalledOperand()->getName().contains("max");
        llvm::Value* result = lanes[0];
        for (llvm::Value* lane : llvm::drop_begin(lanes)) {
            result = chooses
                         ? builder_.CreateBinaryIntrinsic(llvm::getMinMaxReductionIntrinsicOp(intrinsic), result, lane)
                         : builder_.CreateNAryOp(llvm::getArithmeticReductionInstruction(intrinsic), {result, lane});
        }
        return result;
    }

    Parts take_apart(llvm::Value* value) {
        if (!is_composite(value->getType())) return {value};
        Parts parts;
        for (unsigned index = 0; index < member_count(value->getType()); ++index) {
            parts.append(take_apart(value->getType()->isVectorTy()
                                        ? builder_.CreateExtractElement(value, builder_.getInt32(index))
                                        : builder_.CreateExtractValue(value, index)));
        }
        return parts;
    }

    /// Takes what it needs from the front of `parts`.
    llvm::Value* put_together(llvm::Type* type, llvm::ArrayRef<llvm::Value*>& parts) {
        if (!is_composite(type)) return parts.consume_front();
        llvm::Value* whole = llvm::Constant::getNullValue(type);
        for (unsigned index = 0; index < member_count(type); ++index) {
            llvm::Value* member = put_together(member_type(type, index), parts);
            whole = type->isVectorTy() ? builder_.CreateInsertElement(whole, member, builder_.getInt32(index))
                                       : builder_.CreateInsertValue(whole, member, index);
        }
        return whole;
    }
};

}  // namespace

void scalarise(llvm::Function& kernel) { Scalariser(kernel).run(); }

}  // namespace lanewise::compiler::wgsl
