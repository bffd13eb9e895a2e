#pragma once
// libc++ sorts plain numbers with functions of its shared library, which its headers only declare.

/// Shell's sort, since it needs no stack.
template <class Number>
void sort_numbers(Number* numbers, long long count) {
    long long gap = 1;
    while (gap < count / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (long long next = gap; next < count; ++next) {
            const Number moved = numbers[next];
            long long hole = next;
            for (; hole >= gap && moved < numbers[hole - gap]; hole -= gap) numbers[hole] = numbers[hole - gap];
            numbers[hole] = moved;
        }
    }
}

#define LW_SORT(Number) template void __sort<__less<Number>&, Number*>(Number*, Number*, __less<Number>&);
#define LW_SORT_BOTH_SIGNS(Integer) LW_SORT(signed Integer) LW_SORT(unsigned Integer)

#define LW_SORTS(version)                            \
    namespace std::version {                         \
    template <class T, class U = T>                  \
    struct __less;                                   \
    template <class Less, class Pointer>             \
    void __sort(Pointer first, Pointer last, Less) { \
        sort_numbers(first, last - first);           \
    }                                                \
    LW_SORT(char)                                    \
    LW_SORT(wchar_t)                                 \
    LW_SORT(float)                                   \
    LW_SORT(double)                                  \
    LW_SORT_BOTH_SIGNS(char)                         \
    LW_SORT_BOTH_SIGNS(short)                        \
    LW_SORT_BOTH_SIGNS(int)                          \
    LW_SORT_BOTH_SIGNS(long)                         \
    LW_SORT_BOTH_SIGNS(long long)                    \
    }

#if defined(__EMSCRIPTEN__)
LW_SORTS(__2)
#else
LW_SORTS(__1)
#endif
#if defined(__linux__)
LW_SORTS(__ndk1)
#endif
