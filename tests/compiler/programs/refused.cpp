// Kernels that must not compile. Each comment that starts with "error" gives words of the message for its line.
// clang-format off

#include "launcher.hpp"

#include <cstdio>
#include <cstdlib>
#include <vector>

int gain = 1;
thread_local int per_thread = 1;
int elsewhere(int);
const int computed = elsewhere(1);
extern const int declared;
constexpr const int* pointer_to_gain = &gain;

struct Table {
    const int* rows[4];
};

int helper(int x) {
    return elsewhere(x);  // error: 'elsewhere(int)', which has no body
}

int cached() {
    static const int value = gain;  // error: initialised at run time
    return value;  // error: the global 'value'
}

void descend(Group<64> group, int depth) {
    if (depth == 0) return;
    descend(group, depth - 1);
    group.barrier();
}

int nest(Group<64> group, int depth) {
    auto slot = group.shared<int, 1>();
    return depth == 0 ? slot[0] : nest(group, depth - 1) * slot[0];
}

void launch_all(detail::StreamState& stream, const std::vector<int>& host, Table table, int (*function)(int)) {
    const auto each = [&](auto kernel) { (void)detail::launch(stream, 1, kernel, Numbers{}); };
    const auto together = [&](auto kernel) { (void)detail::launch(stream, Groups<64>{1}, kernel, Numbers{}); };

    each([&host](Index i, Slice<int> y) { y[i] = host[i]; });  // error: reads through a pointer to host memory
    each([table](Index i, Slice<int> y) {
        Table copy = table;
        copy.rows[i % 4] = copy.rows[y[0] % 4];
        y[i] = *copy.rows[y[1] % 4];  // error: pointer to host memory
    });
    each([](Index i, Slice<int> y) { *y.as<int*>()[i] = 1; });                   // error: writes through a pointer
    each([](Index i, Slice<int> y) { y[i] = *reinterpret_cast<int*>(y[0]); });   // error: pointer to host memory
    each([](Index i, Slice<int> y) { y[i] = gain; });                            // error: reads the global 'gain'
    each([](Index i, Slice<int> y) { gain = y[i]; });                            // error: writes the global 'gain'
    each([](Index i, Slice<int> y) { y[i] = *pointer_to_gain; });                // error: the global 'gain'
    each([](Index i, Slice<int> y) { y[i] = computed; });                        // error: sets at run time
    each([](Index i, Slice<int> y) { y[i] = declared; });                        // error: in another file
    each([](Index i, Slice<int> y) { y[i] = per_thread; });                      // error: thread_local
    each([](Index i, Slice<int> y) { y[i] = std::vector<int>(y[0])[y[1]]; });    // error: allocates
    each([](Index i, Slice<int> y) { std::fprintf(nullptr, "%d", y[i]); });       // error: prints
    each([](Index i, Slice<int> y) { std::printf(y[i] ? "a" : "b%d", 1); });     // error: not a constant
    each([](Index i, Slice<int> y) { std::printf("%d %n", y[i], &y[i]); });      // error: '%n' is not a conversion
    each([function](Index i, Slice<int> y) { y[i] = function(1); });             // error: comes from the host
    each([](Index, Slice<int>) { asm volatile("nop"); });                        // error: assembly
    each([](Index i, Slice<int> y) { y[i] = helper(y[0]); });
    each([](Index i, Slice<int> y) { y[i] = cached(); });
    each([](Index i, Slice<int> y) {
        auto* scratch = static_cast<int*>(__builtin_alloca(y.size()));  // error: known only at run time
        scratch[y[0]] = 1;
        y[i] = scratch[y[1]];
    });
    each([](Index i, Slice<int> y) {
        try {
            if (y[i] == 0) throw 1;
        } catch (int) {  // error: catches
            y[i] = 2;
        }
    });
    together([](Group<64> group, Slice<int>) {
        if (group.local_id() < 32) group.barrier();  // error: only some of a group's threads
    });
    together([](Group<64> group, Slice<int>) { descend(group, int(group.id())); });      // error: holds a barrier
    together([](Group<64> group, Slice<int> y) { y[0] = nest(group, int(group.id())); });  // error: a shared array
}
