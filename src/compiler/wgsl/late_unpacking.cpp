#include "compiler/wgsl/late_unpacking.hpp"

#include "compiler/wgsl/word_calls.hpp"

#include <llvm/ADT/SetVector.h>

namespace lanewise::compiler::wgsl {

namespace {

/// Phis that feed one another.
using Web = llvm::SetVector<llvm::PHINode*>;

Web web_of(llvm::PHINode& first) {
    Web web;
    web.insert(&first);
    const auto add = [&](llvm::Value* value) {
        if (auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) web.insert(phi);
    };
    for (std::size_t next = 0; next < web.size(); ++next) {
        llvm::for_each(web[next]->incoming_values(), add);
        llvm::for_each(web[next]->users(), add);
    }
    return web;
}

/// A mask or a shift, which makes zero of zero.
llvm::BinaryOperator* as_unpacking(llvm::Value* value) {
    auto* step = llvm::dyn_cast<llvm::BinaryOperator>(value);
    if (step == nullptr) return nullptr;
    const bool masks = step->getOpcode() == llvm::Instruction::And && llvm::isa<llvm::Constant>(step->getOperand(1));
    return masks || step->isShift() ? step : nullptr;
}

bool is_from_view(llvm::Value* word, const std::vector<Root>& roots) {
    while (const llvm::BinaryOperator* step = as_unpacking(word)) word = step->getOperand(0);
    if (auto* lane = llvm::dyn_cast<llvm::ExtractElementInst>(word)) word = lane->getVectorOperand();
    const std::optional<WordCall> load = word_call_of(*word);
    return load && !is_atomic(load->operation) && roots[load->root].kind == RootKind::view;
}

using Steps = llvm::SetVector<llvm::BinaryOperator*>;

/// The web's inputs other than zero, if all are one kind of step in unpacking a loaded word. Otherwise none.
Steps last_steps(const Web& web, const std::vector<Root>& roots) {
    Steps steps;
    for (llvm::PHINode* phi : web) {
        for (llvm::Value* input : phi->incoming_values()) {
            if (llvm::isa<llvm::PHINode>(input) || input == llvm::Constant::getNullValue(phi->getType())) continue;
            llvm::BinaryOperator* step = as_unpacking(input);
            if (step == nullptr || !is_from_view(step, roots)) return {};
            steps.insert(step);
            if (step->getOpcode() != steps.front()->getOpcode()) return {};
        }
    }
    return steps;
}

/// A web of the same shape, which carries one operand of each step.
Web carry_operand(const Web& web, unsigned operand) {
    llvm::DenseMap<llvm::Value*, llvm::PHINode*> twins;
    Web carrier;
    for (llvm::PHINode* phi : web) {
        twins[phi] =
            llvm::PHINode::Create(phi->getType(), 2, operand == 0 ? phi->getName() : "shift", phi->getIterator());
        carrier.insert(twins[phi]);
    }
    for (const auto [phi, twin] : llvm::zip(web, carrier)) {
        for (const auto [input, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
            llvm::Value* value = input.get();
            if (const llvm::BinaryOperator* step = as_unpacking(value)) value = step->getOperand(operand);
            twin->addIncoming(twins.contains(input.get()) ? twins.at(input.get()) : value, block);
        }
    }
    return carrier;
}

/// Returns the web that takes the place of `web`, which is left without uses but for its own.
Web move_steps_to_uses(const Web& web, const Steps& steps) {
    const auto amounts = llvm::map_range(steps, [](llvm::BinaryOperator* step) { return step->getOperand(1); });
    llvm::Value* fixed = llvm::all_equal(amounts) ? llvm::dyn_cast<llvm::Constant>(*amounts.begin()) : nullptr;
    const Web amount = fixed == nullptr ? carry_operand(web, 1) : Web();
    Web words = carry_operand(web, 0);
    for (std::size_t index = 0; index < web.size(); ++index) {
        for (llvm::Use& use : llvm::make_early_inc_range(web[index]->uses())) {
            if (llvm::isa<llvm::PHINode>(use.getUser())) continue;
            llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(use.getUser()));
            use.set(builder.CreateBinOp(steps.front()->getOpcode(), words[index],
                                        fixed != nullptr ? fixed : amount[index]));
        }
    }
    return words;
}

}  // namespace

void unpack_late(llvm::Function& entry, const std::vector<Root>& roots) {
    std::vector<Web> webs;
    llvm::DenseSet<llvm::PHINode*> seen;
    for (llvm::BasicBlock& block : entry) {
        for (llvm::PHINode& phi : block.phis()) {
            if (!phi.getType()->isIntegerTy(32) || seen.contains(&phi)) continue;
            seen.insert_range(webs.emplace_back(web_of(phi)));
        }
    }
    for (Web& web : webs) {
        for (Steps steps = last_steps(web, roots); !steps.empty(); steps = last_steps(web, roots)) {
            web = move_steps_to_uses(web, steps);
        }
    }
}

}  // namespace lanewise::compiler::wgsl
