lanewise_add_algo(fft
    SOURCES fft.cpp real.cpp transform.cpp
    KERNELS mixed_radix.cpp pointwise.cpp power_of_two.cpp)
