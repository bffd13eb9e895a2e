#include "llm/engine/kernels/sampling.hpp"

#include "llm/engine/kernels/group_reduce.hpp"
#include "llm/engine/kernels/gumbel.hpp"

#include <cmath>
#include <limits>

namespace lanewise::llm {
namespace {

constexpr std::uint32_t threads = 256;
constexpr float infinity = std::numeric_limits<float>::infinity();

Candidate better(Candidate a, Candidate b) {
    return a.score > b.score || (a.score == b.score && a.token < b.token) ? a : b;
}

/// `candidate_count` groups share a token's logits.
void nominate(Group<threads> group, std::uint32_t vocabulary, Slice<const float> logits, Slice<const Progress> progress,
              Slice<Candidate> candidates) {
    allow_next_launch();
    const std::uint32_t text = group.id() / candidate_count;
    const Progress now = progress[text];
    wait_for_previous_launch();
    Candidate best{-infinity, no_token};
    for (std::uint32_t token = group.global_id() % (candidate_count * threads); token < vocabulary;
         token += candidate_count * threads) {
        const float logit = logits[text * vocabulary + token];
        best = better(best, std::isfinite(logit) ? Candidate{noisy_score(now, token, logit), token}
                                                 : Candidate{infinity, no_token});
    }
    best = group_reduce(group, best, better);
    if (group.local_id() == 0) candidates[group.id()] = best;
}

void nominate_on_cpu(Group<1> group, std::uint32_t vocabulary, Slice<const float> logits,
                     Slice<const Progress> progress, Slice<Candidate> candidates) {
    target::only<target::Feature::cpu>();
    const std::uint32_t text = group.id() / candidate_count;
    const std::uint32_t share = divide_up(vocabulary, candidate_count);
    const std::uint32_t first = group.id() % candidate_count * share;
    const Progress now = progress[text];
    Candidate best{-infinity, no_token};
    for (std::uint32_t token = first; token < std::min(first + share, vocabulary); ++token) {
        const float logit = logits[text * vocabulary + token];
        if (!std::isfinite(logit)) {
            best = {infinity, no_token};
        } else if (score_bound(now, token, logit) >= best.score) {
            best = better(best, {noisy_score(now, token, logit), token});
        }
    }
    candidates[group.id()] = best;
}

void elect(Group<candidate_count> group, Slice<const Candidate> candidates, Slice<const std::uint32_t> pages,
           Slice<std::uint32_t> tokens, Slice<Progress> progress) {
    Progress next = progress[group.id()];
    ++next.position;
    next.cell = pages[next.pages + next.position / page_cells] * page_cells + next.position % page_cells;
    wait_for_previous_launch();
    next.token = group_reduce(group, candidates[group.global_id()], better).token;
    if (group.local_id() == 0) {
        tokens[drawn_index(group.id(), next.position - 1)] = next.token;
        progress[group.id()] = next;
    }
}

}  // namespace

Result<void> sample(Launcher& launcher, const Draw& draw) {
    const auto launch = [&](auto grid, auto nominator) {
        return launcher.stream.launch(grid, nominator, draw.vocabulary, draw.logits, draw.progress, draw.candidates);
    };
    const std::uint32_t groups = draw.count * candidate_count;
    LW_TRY(launcher.schedule == Schedule::cpu ? launch(Groups<1>{groups}, kernel<nominate_on_cpu>)
                                              : launch(Groups<threads>{groups}, kernel<nominate>));
    return launcher.stream.launch(Groups<candidate_count>{draw.count}, kernel<elect>, draw.candidates, draw.pages,
                                  draw.tokens, draw.progress);
}

}  // namespace lanewise::llm
