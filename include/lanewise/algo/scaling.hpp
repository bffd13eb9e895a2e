#pragma once

namespace lanewise::algo {

/// A product's output becomes `alpha * product + beta * output`. Where `beta` is 0 the output is not read, so it may
/// hold anything.
struct Scaling {
    float alpha = 1;
    float beta = 0;
};

}  // namespace lanewise::algo
