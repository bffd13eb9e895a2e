#include "llm/engine/kernels/sampling.hpp"

#include "llm/engine/kernels/group_reduce.hpp"

#include <cmath>
#include <limits>

namespace lanewise::llm {
namespace {

constexpr std::uint32_t threads = 256;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// A bijection in which each input bit reaches every output bit (the finaliser of MurmurHash3).
std::uint32_t scramble(std::uint32_t x) {
    x = (x ^ x >> 16) * 0x85EB'CA6BU;
    x = (x ^ x >> 13) * 0xC2B2'AE35U;
    return x ^ x >> 16;
}

/// The largest of (logit / temperature + such noise) is a draw from the softmax, so sampling is one argmax.
float gumbel_noise(const Progress& progress, std::uint32_t token) {
    const std::uint32_t inner = scramble(scramble(progress.position) ^ progress.seed_low);
    const std::uint32_t outer = scramble(inner + 0x9E37'79B9U) ^ progress.seed_high;
    const std::uint32_t bits = scramble(scramble(token ^ inner) + outer);
    // log1p keeps all 32 bits of resolution in the tail that decides whether a rare token wins.
    return -std::log(-std::log1p((static_cast<float>(bits) + 0.5F) * -0x1.FFFFFEp-33F));
}

Candidate better(Candidate a, Candidate b) {
    return a.score > b.score || (a.score == b.score && a.token < b.token) ? a : b;
}

void nominate(Group<threads> group, Slice<const float> logits, Slice<const Progress> progress,
              Slice<Candidate> candidates) {
    allow_next_launch();
    const Progress now = progress[0];
    wait_for_previous_launch();
    Candidate best{-infinity, no_token};
    for (std::uint32_t token = group.global_id(); token < logits.size(); token += candidate_count * threads) {
        Candidate own{logits[token], token};
        if (!std::isfinite(own.score)) {
            own = {infinity, no_token};
        } else if (now.temperature > 1) {  // Either form has the same argmax; each is used where it cannot overflow.
            own.score = own.score / now.temperature + gumbel_noise(now, token);
        } else if (now.temperature > 0) {
            own.score += now.temperature * gumbel_noise(now, token);
        }
        best = better(best, own);
    }
    best = group_reduce(group, best, better);
    if (group.local_id() == 0) candidates[group.id()] = best;
}

void elect(Group<candidate_count> group, Slice<const Candidate> candidates, Slice<std::uint32_t> tokens,
           Slice<Progress> progress) {
    const std::uint32_t next = progress[0].position + 1;
    wait_for_previous_launch();
    const Candidate best = group_reduce(group, candidates[group.local_id()], better);
    if (group.local_id() == 0) {
        tokens[next] = best.token;
        progress[0].position = next;
    }
}

void next_position(Index only, Disjoint<Progress> progress) {
    wait_for_previous_launch();
    ++progress[only].position;
}

}  // namespace

Result<void> sample(Launcher& launcher, const Draw& draw) {
    LW_TRY(launcher.stream.launch(Groups<threads>{candidate_count}, kernel<nominate>, draw.logits, draw.progress,
                                  draw.candidates));
    return launcher.stream.launch(Groups<candidate_count>{1}, kernel<elect>, draw.candidates, draw.tokens,
                                  draw.progress);
}

Result<void> advance(Launcher& launcher, const BufferSlice<Progress>& progress) {
    return launcher.stream.launch(1, kernel<next_position>, progress);
}

}  // namespace lanewise::llm
