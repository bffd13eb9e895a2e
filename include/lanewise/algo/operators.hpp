#pragma once
// Operators for reductions and scans, beside those of <functional>.

namespace lanewise::algo {

/// As std::min: the first of two that are equal.
struct Minimum {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return b < a ? b : a;
    }
};

/// As std::max: the first of two that are equal.
struct Maximum {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return a < b ? b : a;
    }
};

}  // namespace lanewise::algo
